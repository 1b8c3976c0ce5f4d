"""Long documents: their sections, without reference lists, tables of contents and boilerplate."""

from bisect import bisect_right
from collections import Counter
from dataclasses import replace

import regex

from gistkit.records import Document, Heading, Record
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import count_words, terms

REPORT_WORDS = 2200  # News is shorter.
SECTIONED_WORDS = 900  # A text of this length is a report if its headings are a report's.
REPEATS = 3  # A sentence that stands this often is boilerplate.
CONTENTS_WORDS = 15  # A table of contents ends at the first sentence of this length.

_NUMBER = r"(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}\.|[A-Z]\.)\.?[ \t]+)?"
_TITLE = regex.compile(
    rf"(?<=\A\ufeff?|[.!?:。\"”)\d][ \t]{{0,4}}\r?\n|\n[ \t]{{0,4}}\r?\n)(?<marks>#{{0,6}}) ?"
    rf"(?<text>{_NUMBER}[\p{{Lu}}\p{{Lo}}][\p{{L}}\d '’&,:/-]{{1,70}})"
    rf"(?=[ \t]*\r?\n\s*[\p{{Lu}}\p{{Lo}}\d\[#“\"(*•-])"
)
_NO_CONTENT = regex.compile(
    rf"(?i){_NUMBER}(?:references|bibliography|works cited|(?:end|foot)notes|acknowledge?ments?|index"
    rf"|glossary"
    r"|disclaimer|legal notices?|copyright|about the authors?|.{0,40}(?:forward-looking statements"
    r"|safe harbou?r).{0,20}"
    r"|literatur(?:verzeichnis)?|参考文献|致谢):?"
)
_CONTENTS = regex.compile(
    r"(?i)(?:table of )?contents|list of (?:figures|tables)|inhalt(?:sverzeichnis)?|目录"
)
_APPENDIX = regex.compile(rf"(?i){_NUMBER}(?:appendi|annex|chapter\b|part\b)")
OPENING = regex.compile(
    rf"(?i){_NUMBER}(?:abstract|(?:executive )?summary|overview|highlights|key (?:findings|points)|摘要)\b"
)
CLOSING = regex.compile(r"(?i)\b(?:conclu|recommendations|final remarks|summary|fazit)|结论")
_BOILERPLATE = regex.compile(
    r"(?i)(?:\. ?){4,}\s*\d|©|all rights reserved|forward-looking statements|(?:call"
    r"|conference) is being recorded"
    r"|listen-only mode|you may now disconnect"
)
_CITATION = regex.compile(r"\b(?:19|20)\d\d\b")


def is_report(document: Document) -> bool:
    words = count_words(document.text)
    if words < SECTIONED_WORDS or words >= REPORT_WORDS:
        return words >= REPORT_WORDS
    titles = [heading.text for heading in _headings(document)]
    return len(titles) >= 3 and any(OPENING.match(title) or CLOSING.search(title) for title in titles)


def report_sentences(record: Record) -> list[Sentence]:
    """The sentences that are content, each with its section's number and heading."""
    repeats = Counter(tuple(terms(sentence.text)) for sentence in record.sentences)
    headings = [_headings(document) for document in record.documents]
    skipped = [_skipped(found, document) for found, document in zip(headings, record.documents, strict=True)]
    sections: dict[tuple[int, int], int] = {}
    kept, past_contents = [], set()
    for sentence in record.sentences:
        own = headings[sentence.document]
        number = bisect_right(own, sentence.start, key=lambda heading: heading.start) - 1
        heading, place = own[number] if number >= 0 else None, (sentence.document, number)
        if heading and (sentence.end <= heading.end or number in skipped[sentence.document]):
            continue
        if _BOILERPLATE.search(sentence.text) or repeats[tuple(terms(sentence.text))] >= REPEATS:
            continue
        if heading and _CONTENTS.fullmatch(heading.text) and place not in past_contents:
            if count_words(sentence.text) < CONTENTS_WORDS or not sentence.text.endswith("."):
                continue
            past_contents.add(place)
        section = sections.setdefault(place, len(sections))
        kept.append(replace(sentence, section=section, heading=heading.text if heading else None))
    return kept


def _headings(document: Document) -> list[Heading]:
    """Those of the file or, in plain text, the short lines without a stop that stand over a paragraph."""
    return [*document.headings] or [
        Heading(line.start(), line.end(), line["text"].strip(), len(line["marks"]) or 1)
        for line in _TITLE.finditer(document.text)
        if count_words(line["text"]) <= 8 and not _CITATION.search(line["text"][-6:])
    ]


def _skipped(headings: list[Heading], document: Document) -> set[int]:
    """The sections that are no content. What seems a heading within a list of references is none."""
    found, within = set(), None
    for number, heading in enumerate(headings):
        following = headings[number + 1].start if number + 1 < len(headings) else len(document.text)
        body = document.text[heading.end : following]
        listed = 30 * len(_CITATION.findall(body)) >= count_words(body) and not _APPENDIX.match(heading.text)
        if _NO_CONTENT.fullmatch(heading.text):
            within = heading
        elif within and heading.level <= within.level and (document.headings or not listed):
            within = None
        if within:
            found.add(number)
    return found
