"""Reviews: one a document or, in a single text, one a paragraph."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

import regex

from gistkit.records import Document, Record
from gistkit.tokenization.sentences import Sentence, split_sentences
from gistkit.tokenization.words import count_words, has_word

FEWEST, FEWEST_IN_ONE_TEXT = 3, 5
LONGEST = 250  # words, on average
# The shares of the reviews that pass a judgment, and that speak as "I". Paragraphs must be clearer about it.
JUDGING, PERSONAL, JUDGING_IN_ONE_TEXT = 0.5, 0.25, 0.6

_JUDGES = regex.compile(
    r"(?i)\b(?:lov(?:e|ed|ely)|great|good|nice|perfect\w*|excellent|amazing|recommend\w*|happy|pleased"
    r"|delicious|friendly"
    r"|comfortable|easy|disappoint\w*|terrible|awful|poor\w*|bad|worst|rude|waste|broke|cheap|flimsy|returned"
    r"|quality|price\w?|bought|purchase\w?|ordered|product|works|worth|stars?)\b|\d/5\b|★"
)
_PERSONAL = regex.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
_QUOTED = regex.compile(r"[\"“][^\"”]{0,600}[\"”]?|\bsa(?:id|ys)\b.{0,600}|.{0,600}?['’] \w+ (?:said|added)")
_PARAGRAPH, _LINE = regex.compile(r"\n\s*\n"), regex.compile(r"\n")
_RUN_TOGETHER = regex.compile(r"(?<=\p{Ll}{2}[.!?]{1,4})(?=\p{Lu}\p{Ll}|I )")


def are_reviews(documents: Sequence[Document]) -> bool:
    """Whether these are several short texts in which people judge something in their own voice."""
    alone = len(documents) == 1
    texts = [
        one.text[a:b] for one in documents for a, b in _spans(one.text, alone) if has_word(one.text[a:b])
    ]
    if len(texts) < (FEWEST_IN_ONE_TEXT if alone else FEWEST) or mean(map(count_words, texts)) > LONGEST:
        return False
    own = [_QUOTED.sub(" ", text[:2000]) for text in texts[:200]]
    judging = mean(bool(_JUDGES.search(text)) for text in own)
    personal = mean(bool(_PERSONAL.search(text)) for text in own)
    return judging >= (JUDGING_IN_ONE_TEXT if alone else JUDGING) and personal >= PERSONAL


def review_sentences(record: Record) -> list[Sentence]:
    """The sentences, with the number of each one's review as its `section`."""
    alone = len(record.documents) == 1
    starts = [start for start, _ in _spans(record.documents[0].text, alone)]
    return [
        replace(piece, section=bisect_right(starts, sentence.start) - 1 if alone else sentence.document)
        for sentence in record.sentences
        for piece in _apart(sentence, record)
    ]


def _apart(sentence: Sentence, record: Record) -> list[Sentence]:
    """Shops strip a review's line breaks, which leaves "a charge.Its going"."""
    text = record.documents[sentence.document].text
    cuts = [cut.start() for cut in _RUN_TOGETHER.finditer(text, sentence.start, sentence.end)]
    if not cuts:
        return [sentence]
    return [
        replace(one, start=start + one.start, end=start + one.end)
        for start, end in zip([sentence.start, *cuts], [*cuts, sentence.end], strict=True)
        for one in split_sentences(text[start:end], sentence.document, record.language)
    ]


def _spans(text: str, alone: bool) -> list[tuple[int, int]]:
    between = _PARAGRAPH if _PARAGRAPH.search(text.strip()) else _LINE
    starts = [0, *(gap.end() for gap in between.finditer(text) if alone)]
    return [*zip(starts, [*starts[1:], len(text)], strict=True)]
