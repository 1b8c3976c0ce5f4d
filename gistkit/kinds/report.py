"""Long documents."""

from collections import Counter

from gistkit.grounding.evidence import Encode
from gistkit.modeling.budgets import select_among
from gistkit.records import Record, Selection
from gistkit.selection.long_texts import select_from_long_text
from gistkit.tokenization.words import count_words

from .kind import Kind

REPORT_WORDS = 2200  # News is shorter.
FEWEST_WORDS = 900  # A text of this length is a report if it is of no other kind.
TABLE_SHARE = 0.1  # With this share of its sentences in tables, a report is also read for its figures.
REPEATS = 3  # A sentence that stands this often is boilerplate.


def _matches(record: Record, chance: float) -> bool:
    return longest_document(record) >= FEWEST_WORDS


def longest_document(record: Record) -> int:
    return max(count_words(document.view) for document in record.documents)


def _select(record: Record, encode: Encode, max_words: int | None, sentences: int | None) -> Selection:
    repeats = Counter(one.text for one in record.sentences)
    content = [index for index, one in enumerate(record.sentences) if repeats[one.text] < REPEATS]
    return select_among(select_from_long_text, record, content, max_words, sentences)


def _aspects(record: Record) -> tuple[str, ...]:
    rows = sum(bool(one.block and one.block.columns) for one in record.sentences)
    return ("overview", "decisions", *["figures"] * (rows >= TABLE_SHARE * len(record.sentences)))


REPORT = Kind(
    "report",
    "text",
    "Keep its own sentences and wording, with its subject, its main findings and its conclusions, "
    "and leave out the details.",
    _matches,
    _select,
    aspects=_aspects,
    words=130,
    verb="Shorten",  # Asked to summarize, a small model describes: "The document discusses".
)
