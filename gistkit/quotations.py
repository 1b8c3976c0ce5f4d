"""The source's own words, as sentences of a summary. Whatever is left out between them shows as "…"."""

from collections.abc import Iterable

from gistkit.results import Source, SummarySentence, unchecked, with_support
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import count_words, join_sentences, truncate_words

GAP = "…"


def quoted(*sentences: Sentence) -> SummarySentence:
    """One quotation of these sentences, with the context that they need. Their own sources come first."""
    parts = {(one.document, one.start): one for s in sentences for one in (*s.under, s, *s.needs)}
    ordered = sorted(parts.values(), key=_as_it_happened)
    cited = {(one.document, one.start): source_of(one, 1.0) for one in (*sentences, *ordered)}
    return with_support(unchecked(_wording(ordered), [*cited.values()], []), 1.0) | {"quoted": True}


def source_of(sentence: Sentence, score: float) -> Source:
    source = Source(document=sentence.document, start=sentence.start, end=sentence.end, score=score)
    if sentence.speaker:
        source["speaker"] = sentence.speaker
    if sentence.time:
        source["time"] = sentence.time
    return source


def cut_short(sentence: SummarySentence, most: int) -> SummarySentence:
    """The sentence or, if it has over `most` words, its start."""
    if count_words(sentence["text"]) <= most:
        return sentence
    start = truncate_words(sentence["text"], most).rstrip(f" {GAP}")
    return sentence | {"text": start + GAP, "truncated": True}


def _as_it_happened(sentence: Sentence) -> tuple[int, int, int]:
    return sentence.document, sentence.message.number if sentence.message else 0, sentence.start


def _wording(parts: Iterable[Sentence]) -> str:
    """A table's row has its headers in its own text, so their row is cited and not repeated."""
    shown = [one for one in parts if not (one.block and one.block.is_header)]
    several_senders = len({one.message for one in shown}) > 1
    pieces = []
    for before, part in zip([None, *shown], shown, strict=False):
        text = part.spoken if before and before.speaker == part.speaker else part.text
        if several_senders and part.speaker and (not before or before.message != part.message):
            text = f"{part.speaker}: {text}"
        if part.block and part.block.kind == "heading" and part is not shown[-1] and text[-1].isalnum():
            text += ":"
        pieces.append(GAP * (part.number != before.number + 1 if before else part.resumes) + text)
    return join_sentences(pieces) + GAP * shown[-1].breaks_off
