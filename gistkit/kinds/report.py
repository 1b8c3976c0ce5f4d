"""Long documents."""

from collections import Counter

import regex

from gistkit.grounding.evidence import Encode
from gistkit.modeling.budgets import select_among
from gistkit.records import Record, Selection
from gistkit.selection.long_texts import CLOSING, NUMBER, OPENING, select_from_long_text
from gistkit.tokenization.words import count_words

from .kind import Kind

REPORT_WORDS = 2200  # News is shorter.
SECTIONED_WORDS = 900  # A text of this length is a report if its headings are a report's.
REPEATS = 3  # A sentence that stands this often is boilerplate.

_NO_CONTENT = regex.compile(
    rf"(?i){NUMBER}(?:references|bibliography|works cited|(?:end|foot)notes|acknowledge?ments?|index"
    rf"|glossary"
    r"|disclaimer|legal notices?|copyright|about the authors?|.{0,40}(?:forward-looking statements"
    r"|safe harbou?r).{0,20}"
    r"|literatur(?:verzeichnis)?|参考文献|致谢):?"
)


def _is_shown(record: Record) -> bool:
    words = max(count_words(document.view) for document in record.documents)
    titles = {one.heading for one in record.sentences if one.heading}
    sectioned = len(titles) >= 3 and any(OPENING.match(title) or CLOSING.search(title) for title in titles)
    return words >= (SECTIONED_WORDS if sectioned else REPORT_WORDS)


def _select(record: Record, encode: Encode, max_words: int | None, sentences: int | None) -> Selection:
    repeats = Counter(one.text for one in record.sentences)
    content = [
        index
        for index, one in enumerate(record.sentences)
        if repeats[one.text] < REPEATS and not _NO_CONTENT.fullmatch(one.heading or "")
    ]
    return select_among(select_from_long_text, record, content, max_words, sentences)


REPORT = Kind(
    "report",
    "document",
    "Give its purpose, its main findings and its conclusions.",
    _is_shown,
    _select,
    words=130,
)
