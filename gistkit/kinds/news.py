"""News articles."""

from gistkit.records import Record

from .kind import Kind
from .report import REPORT_WORDS, longest_document

SURE = 0.6  # The least probability.
FEWEST_SENTENCES = 3  # A shorter text is too short to tell, and to be worth a chat model.


def _matches(record: Record, chance: float) -> bool:
    is_news = chance >= SURE or len(record.sentences) < FEWEST_SENTENCES
    return is_news and longest_document(record) < REPORT_WORDS


NEWS = Kind("news", "article", "Begin with the main news.", _matches, is_guided=True)
