"""The headline method: shorten a sentence or, of a longer text, its key sentence."""

from collections.abc import Sequence
from typing import Any

import regex

from gistkit.grounding.tracing import Tracer
from gistkit.modeling.seq_copy.processing import SeqCopyProcessor
from gistkit.records import Record
from gistkit.request import Request
from gistkit.results import Result, Source, SummarySentence
from gistkit.tokenization.sentences import Sentence, clean_text, with_stop
from gistkit.tokenization.words import count_words, truncate_words

from .adapter import ExportedPipeline
from .method import Method, logger

SEARCH_OPTIONS = frozenset(
    """max_length max_new_tokens min_length min_new_tokens num_beams length_penalty no_repeat_ngram_size
    do_sample temperature top_k top_p early_stopping min_source_share max_source_share
    min_words keep_reward keep_threshold need_penalty""".split()  # noqa: SIM905
)
SHORTENED_AT_ONCE = 16
NEWS_POOL = 2  # Of this many key sentences, the earliest tells the news, and the others build on it.
_DATELINE = regex.compile(
    r"(?:\p{Lu}[\w.'-]*,? ){0,5}\((?:AFP|AP|CNN|Reuters|Xinhua)\)[\s–—-]*+(?=\W?\p{Lu})"
)

Place = tuple[int, int, int]  # a document's index, and a start and an end in its text


class Headline(Method):
    """Writes with a SeqCopySummarizer. Each copied span is a source, marked `"copied": true`."""

    name = "headline"
    model: Any
    processor: SeqCopyProcessor
    options = Method.options | SEARCH_OPTIONS | {"truncation"}

    def run(self, records: Sequence[Record], request: Request) -> list[Result]:
        """A line for each record or, with `sentences`, that many, which share `max_words` equally.

        A source is always cut to the model's window, and spaced as it was given, whatever `truncation` says.
        """
        max_words, sentences, search = request.max_words, request.sentences or 1, dict(request.search)
        if any(record.guidance for record in records):
            logger.warning("The headline method takes no guidance, so it is ignored.")
        places = [self._places(record, min(sentences, max_words or sentences)) for record in records]
        entries: dict[int, list[SummarySentence]] = {}
        for count in set(map(len, places)):  # Records with as many lines have the same budget for each.
            group = [n for n, some in enumerate(places) if len(some) == count]
            budget = max_words and max_words // count
            written = self._write([(records[n], places[n]) for n in group], budget, search)
            entries.update(zip(group, written, strict=True))
        return [
            self.result(record, request, entries[n] if len(entries[n]) == 1 else [*map(_stopped, entries[n])])
            for n, record in enumerate(records)
        ]

    def shorten(self, record: Record, indices: Sequence[int]) -> list[SummarySentence]:
        """These sentences of the record, shortened, as entries of a result. Each ends with a stop."""
        self.check(record)
        places = [_place(record.sentences[index]) for index in indices]
        return [*map(_stopped, self._write([(record, places)], None, {})[0])]

    def _places(self, record: Record, count: int) -> list[Place]:
        """What to shorten, in reading order."""
        found = record.sentences
        if self.processor.reads_lead and count == 1 and not record.query:
            lead = [sentence for sentence in found if sentence.document == found[0].document]
            return [(lead[0].document, min(one.start for one in lead), max(one.end for one in lead))]
        if len(found) <= count:
            return [*map(_place, found)]
        pool = NEWS_POOL if count == 1 and not record.query else count
        best = self.select(record, sentences=pool).chosen[:pool]
        return [_place(found[index]) for index in sorted(best)[:count]]

    def _write(
        self, jobs: Sequence[tuple[Record, list[Place]]], max_words: int | None, search: dict[str, Any]
    ) -> list[list[SummarySentence]]:
        """For each record, an entry for each of its places."""
        if self.processor.in_order:
            jobs = [(record, [_after_dateline(record, place) for place in places]) for record, places in jobs]
        texts = [record.documents[n].view[start:end] for record, places in jobs for n, start, end in places]
        passages = [*map(self.processor.read_passage, texts)]
        written: list[Any] = []
        size = max(SHORTENED_AT_ONCE, len(jobs))
        for first in range(0, len(passages), size):
            batch = passages[first : first + size]
            inputs = self.processor.encode_passages(batch).to(self.model.device)
            found = self.model.generate(**inputs, max_words=max_words, return_dict_in_generate=True, **search)
            written += map(
                self.processor.write, batch, found.sequences.tolist(), found.copy_positions.tolist()
            )

        lines, results = iter(written), []
        for record, places in jobs:
            tracer = Tracer(record.sentences)
            results.append([self._entry(record, tracer, place, next(lines), max_words) for place in places])
        return results

    def _entry(
        self, record: Record, tracer: Tracer, place: Place, line: Any, limit: int | None
    ) -> SummarySentence:
        """The entry of a line. One without a word gives way to the first words of its source."""
        document, start, end = place
        text, spans = line
        words = count_words(text)
        if not words or (limit and words > limit):
            source = record.documents[document].view[start:end]
            first = truncate_words(source, limit or 8)
            text, spans = clean_text(first), [(0, len(first))]
        sources = [
            Source(document=document, start=start + left, end=start + right, score=1.0, copied=True)
            for left, right in spans
        ]
        traced = tracer.trace(text)
        whole = Source(document=document, start=start, end=end, score=0.0)
        return {**traced, "sources": sources or traced["sources"] or [whole]}


class HeadlinePipeline(ExportedPipeline):
    method_class = Headline


def _stopped(line: SummarySentence) -> SummarySentence:
    return {**line, "text": with_stop(line["text"])}


def _place(sentence: Sentence) -> Place:
    return sentence.document, sentence.start, sentence.end


def _after_dateline(record: Record, place: Place) -> Place:
    """The place, less a "Paris, France (AP) --" at its start."""
    document, start, end = place
    found = _DATELINE.match(record.documents[document].view, start, end)
    return document, found.end() if found else start, end
