"""Chats, calls and meetings."""

from gistkit.grounding.evidence import Encode
from gistkit.records import Record, Selection
from gistkit.selection.long_texts import select_from_long_text
from gistkit.tokenization.words import count_words

from .kind import Kind

MEETING_WORDS, GROUP_WORDS = 1200, 250  # A meeting has so many words, or the fewer with three speakers.
WITH_SPEAKERS, WITHOUT_SPEAKERS = 0.3, 0.6  # The least probability.
FEWEST_WORDS = 40  # A shorter text without speakers is too short to tell.


def _matches(record: Record, chance: float) -> bool:
    """A contract or a FAQ has labels like speakers', and a transcript may have none."""
    if all(document.kind == CONVERSATION.name for document in record.documents):
        return True
    spoken = sum(bool(one.block and one.block.speaker) for one in record.sentences)
    if 2 * spoken > len(record.sentences):
        return chance >= WITH_SPEAKERS
    return chance >= WITHOUT_SPEAKERS and count_words(record.text) >= FEWEST_WORDS


def _select(record: Record, encode: Encode, max_words: int | None, sentences: int | None) -> Selection:
    return select_from_long_text(record, max_words=max_words, sentences=sentences, spoken=True)


def _aspects(record: Record) -> tuple[str, ...]:
    return ("overview", "decisions", "actions") if count_words(record.text) >= MEETING_WORDS else ()


def _template(record: Record) -> str | None:
    speakers = {one.speaker for one in record.sentences} - {None}
    return (
        "minutes"
        if count_words(record.text) >= (GROUP_WORDS if len(speakers) > 2 else MEETING_WORDS)
        else None
    )


CONVERSATION = Kind(
    "conversation",
    "conversation",
    "Give its main point and its outcome, not each turn.",
    _matches,
    _select,
    _template,
    _aspects,
    is_quotable=False,
)
