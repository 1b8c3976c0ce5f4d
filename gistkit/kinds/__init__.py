"""The kinds of text. Each has a file, and no other file branches on a kind's name."""

from dataclasses import replace

from gistkit.records import Record
from gistkit.structure.sentences import structured

from .conversation import CONVERSATION
from .document import DOCUMENT
from .kind import Kind
from .news import NEWS
from .report import REPORT
from .reviews import REVIEWS
from .thread import THREAD

KINDS = {kind.name: kind for kind in (THREAD, CONVERSATION, REPORT, REVIEWS, NEWS, DOCUMENT)}


def prepare(record: Record) -> Record:
    """The record with its blocks, its sentences and its kind."""
    record = structured(record)
    if record.kind:
        return record
    return replace(record, kind=next((kind for kind in KINDS.values() if kind.is_shown(record)), NEWS).name)


def kind_of(record: Record) -> Kind:
    return KINDS[record.kind or NEWS.name]
