"""The selectors of the kinds of text that have their own."""

from gistkit.kinds.updates import Encode
from gistkit.records import Record, Selection
from gistkit.tokenization.languages import can_read

from .latest import select_latest
from .long_texts import select_from_long_text
from .opinions import Praise, select_opinions


def select_by_kind(
    encode: Encode | None,
    praise: Praise | None,
    record: Record,
    *,
    max_words: int | None = None,
    sentences: int | None = None,
) -> Selection:
    """With `praise`, the sentences get lead-ins that say whose they are."""
    if record.kind == "thread":
        return select_latest(record, max_words=max_words, sentences=sentences, named=praise is not None)
    if record.kind != "reviews":
        return select_from_long_text(record, max_words=max_words, sentences=sentences)
    if not can_read(["en"], record.text, record.language):
        encode = praise = None
    return select_opinions(record, max_words=max_words, sentences=sentences, praise=praise, encode=encode)
