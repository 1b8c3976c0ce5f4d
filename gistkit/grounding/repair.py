"""A sentence of our own that fails is written again, replaced by a quotation, or taken out."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from gistkit.quotations import cut_short, quoted
from gistkit.records import Record
from gistkit.results import Source, SummarySentence
from gistkit.tokenization.numerals import find_numbers
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import count_words, join_sentences

from .checker import Checker
from .claims import refers_back
from .drafts import content_words, repeats
from .facts import Statement, Usage

logger = logging.getLogger("gistkit")

RELATED = 0.35  # A source with a lower score does not say what the sentence tried to.
SECOND_TRY = 0.7  # The least support of a rewritten sentence, which gets a second chance to fool the judge.
SAME_POINT = 0.5  # The least share of a rewritten sentence's words that the first one had.
RUN_ON = 40  # A source of more words, and over twice as long as the sentence, cannot stand in for it.
FROM_GUIDANCE = 0.5  # With this share of its words from guidance alone, a sentence says what it was told to.

#: Given sentences, each with its evidence, gives each one's correction, or "" for none.
Rewrite = Callable[[Sequence[tuple[str, str]]], list[str]]


@dataclass(frozen=True)
class Repair:
    """`allows` says whether a text is within the summary's limits."""

    checker: Checker
    record: Record
    allows: Callable[[str], bool]
    rewrite: Rewrite | None = None
    quotes: bool = True

    def __call__(self, draft: Sequence[str]) -> tuple[list[SummarySentence], list[SummarySentence]]:
        """The sentences that stand, which may be none, and those that were taken out."""
        entries = self.checker.check_own(self.record, draft)
        faulty = [number for number, entry in enumerate(entries) if self._fails(entry)]
        kept = {number: entry for number, entry in enumerate(entries) if number not in faulty}
        for number, rewritten in zip(faulty, self._rewritten([entries[n] for n in faulty]), strict=True):
            said = [entry["text"] for entry in kept.values()]
            for other in (*rewritten, *self._quotations(entries[number])):
                if not repeats(other["text"], said) and self.allows(join_sentences([*said, other["text"]])):
                    kept[number] = other | {"repaired": True, "replaces": draft[number]}
                    break
        for number in sorted(kept):  # "He" may now follow another sentence than it was written after.
            earlier = [kept[other]["text"] for other in sorted(kept) if other < number][-1:]
            if earlier and earlier != [draft[number - 1]] and refers_back(draft[number]):
                again = self.checker.check_own(self.record, [*earlier, draft[number]])[-1]
                if number not in faulty and self._fails(again):
                    entries[number] = again
                    del kept[number]
        if faulty:
            logger.info(f"The check replaced or took out {len(faulty)} of {len(draft)} sentences.")
        return [kept[n] for n in sorted(kept)], [one for n, one in enumerate(entries) if n not in kept]

    def last_resort(self, dropped: Sequence[SummarySentence]) -> SummarySentence:
        """For a summary that may not be empty: as much as is allowed of the nearest source sentence."""
        sources = (self._sentence(source) for entry in dropped for source in entry["sources"])
        entry = quoted(next(sources, self.record.sentences[0]))
        entry |= {"repaired": True, "replaces": dropped[0]["text"]}
        starts = (cut_short(entry, words) for words in range(count_words(entry["text"]), 0, -1))
        return next((start for start in starts if self.allows(start["text"])), cut_short(entry, 1))

    def _fails(self, entry: SummarySentence) -> bool:
        return entry["verdict"] == "unsupported" and not _is_told(self.record, entry["text"])

    def _rewritten(self, entries: Sequence[SummarySentence]) -> list[list[SummarySentence]]:
        """For each sentence, the writer's second try, if that passes."""
        if not (entries and self.rewrite):
            return [[] for _ in entries]
        texts = [entry["text"] for entry in entries]
        make = self.checker.case_maker(self.record, texts)
        tries = self.rewrite([(_with_gaps(one), make.finder.find(one["text"]).text) for one in entries])
        checked = [
            self.checker.check_own(self.record, [new]) if _is_correction(new, entry) else []
            for entry, new in zip(entries, tries, strict=True)
        ]
        return [[entry for entry in own if (entry["support"] or 0) >= SECOND_TRY] for own in checked]

    def _quotations(self, entry: SummarySentence) -> Iterator[SummarySentence]:
        """Its related sources. Talk, mail, a table's row and a run-on read badly among written sentences."""
        most = max(RUN_ON, 2 * count_words(entry["text"]))
        for source in entry["sources"]:
            sentence = self._sentence(source)
            is_prose = not (sentence.speaker or sentence.message or (sentence.block and sentence.block.cells))
            quotation = quoted(sentence)
            if (
                self.quotes
                and is_prose
                and source["score"] >= RELATED
                and count_words(quotation["text"]) <= most
            ):
                yield quotation

    def _sentence(self, source: Source) -> Sentence:
        place = source["document"], source["start"]
        return next(one for one in self.record.sentences if (one.document, one.start) == place)


def _with_gaps(entry: SummarySentence) -> str:
    """The sentence with "___" for each wrong figure, since a small model copies one that it is shown."""
    text = entry["text"]
    for number in reversed(find_numbers(text)):
        if text[number.start : number.end] in entry["unsupported"]:
            text = f"{text[: number.start]}___{text[number.end :]}"
    return text


def _is_correction(new: str, entry: SummarySentence) -> bool:
    """Whether it is the same sentence, mended. A figure or a name comes only in the place of another."""
    old = entry["text"]
    figures, given = (
        {number.values for number in find_numbers(text) if not number.vague} for text in (new, old)
    )
    doubted = sum(len(find_numbers(words)) for words in entry["unsupported"])
    usage = Usage([new, old])
    names, named = (
        sum(bool(fact.words) and not fact.doubtful for fact in Statement(text, usage).facts)
        for text in (new, old)
    )
    words = content_words(new)
    is_akin = new not in ("", old) and len(words & content_words(old)) >= SAME_POINT * len(words)
    return is_akin and "___" not in new and len(figures - given) <= doubted and names <= named


def _is_told(record: Record, text: str) -> bool:
    """Whether the sentence follows guidance that is not in the input. It then stays, with its verdict."""
    guidance = {word for guide in record.guidance for word in content_words(guide)}
    new = content_words(text) - content_words(record.text) if guidance else set()
    return bool(new) and len(new & guidance) >= FROM_GUIDANCE * len(new)
