"""The kinds of text. Each has a file, and no other file branches on a kind's name."""

from dataclasses import replace

from gistkit.records import Record
from gistkit.structure.sentences import structured

from .classifier import probabilities
from .conversation import CONVERSATION
from .document import DOCUMENT
from .kind import Kind
from .news import NEWS
from .report import REPORT
from .reviews import REVIEWS
from .thread import THREAD

#: The first that matches a record is its kind.
KINDS = {kind.name: kind for kind in (THREAD, CONVERSATION, REVIEWS, NEWS, REPORT, DOCUMENT)}


def prepare(record: Record) -> Record:
    """The record with its blocks, its sentences and its kind."""
    record = structured(record)
    kind = KINDS[record.kind] if record.kind else _recognize(record)
    return replace(record, kind=kind.name, aspects=kind.aspects(record))


def _recognize(record: Record) -> Kind:
    chances = probabilities(record)
    return next(
        (kind for kind in KINDS.values() if kind.matches(record, chances.get(kind.name, 0))), DOCUMENT
    )


def kind_of(record: Record) -> Kind:
    return KINDS[record.kind or NEWS.name]
