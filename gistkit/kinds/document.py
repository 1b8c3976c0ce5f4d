"""Short prose that is not news, such as a policy, an agenda or a manual. When in doubt, it is this."""

from gistkit.records import Record
from gistkit.tokenization.words import count_words

from .kind import Kind

FEWEST_WORDS = 250  # A shorter one has little boilerplate, so its key sentences will do.


def _aspects(record: Record) -> tuple[str, ...]:
    return ("overview", "decisions") if count_words(record.text) >= FEWEST_WORDS else ()


DOCUMENT = Kind(
    "document",
    "text",
    "Begin with whose it is, what it is about, and when.",
    aspects=_aspects,
)
