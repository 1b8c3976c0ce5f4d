"""Chats, calls and meetings."""

from gistkit.grounding.evidence import Encode
from gistkit.records import Record, Selection
from gistkit.selection.long_texts import select_from_long_text
from gistkit.tokenization.words import count_words

from .kind import Kind

MEETING_WORDS, GROUP_WORDS = 1200, 250  # A meeting has so many words, or the fewer with three speakers.


def _is_shown(record: Record) -> bool:
    spoken = sum(bool(one.block and one.block.speaker) for one in record.sentences)
    return 2 * spoken > len(record.sentences)


def _select(record: Record, encode: Encode, max_words: int | None, sentences: int | None) -> Selection:
    return select_from_long_text(record, max_words=max_words, sentences=sentences, spoken=True)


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
    "Cover it from its start to its end.",
    _is_shown,
    _select,
    _template,
)
