"""The extractive method for the kinds of text that have a selector of their own."""

from typing import Any

from gistkit.kinds.updates import Encode
from gistkit.records import Record, Selection
from gistkit.selection.latest import select_latest
from gistkit.selection.long_texts import select_from_long_text
from gistkit.selection.opinions import Praise, select_opinions
from gistkit.tokenization.languages import can_read

from .base import NoWeights
from .extractive import ExtractivePipeline


def select_by_kind(
    record: Record, praise: Praise | None = None, encode: Encode | None = None, **budget: Any
) -> Selection:
    """With `praise`, the sentences get lead-ins that say whose they are."""
    if record.kind == "thread":
        return select_latest(record, named=praise is not None, **budget)
    if record.kind == "reviews":
        english = can_read(["en"], record.text, record.language)
        models: dict[str, Any] = {"praise": praise, "encode": encode} if english else {}
        return select_opinions(record, **models, **budget)
    return select_from_long_text(record, **budget)


class DigestPipeline(ExtractivePipeline):
    def __init__(self, praise: Praise | None = None, encode: Encode | None = None, **kwargs: Any) -> None:
        def select(record: Record, max_words: int | None = None, sentences: int | None = None) -> Selection:
            return select_by_kind(record, praise, encode, max_words=max_words, sentences=sentences)

        super().__init__(NoWeights(), None, selector=select, **kwargs)
