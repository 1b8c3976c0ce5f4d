"""Tells the kinds of text apart, and reads each in its own way."""

from dataclasses import replace

from gistkit.records import Record

from .reports import is_report, report_sentences
from .reviews import are_reviews, review_sentences
from .threads import is_thread, thread_sentences
from .transcripts import is_transcript, transcript_sentences
from .updates import Encode, mark_outdated


def detect_kind(record: Record) -> str:
    """What the record looks like. "news" stands for any short prose."""
    documents = record.documents
    size = sum(len(document.text) for document in documents)
    for kind, test in (("thread", is_thread), ("conversation", is_transcript), ("report", is_report)):
        if 2 * sum(len(document.text) for document in documents if test(document)) > size:
            return kind
    return "reviews" if are_reviews(documents) else "news"


def with_kind(record: Record) -> Record:
    return record if record.kind else replace(record, kind=detect_kind(record))


def prepare(record: Record, encode: Encode | None = None) -> Record:
    """The record with its kind, and with the sentences that are content. Their offsets stay as they were.

    `encode` gives sentences their vectors, by which a later message is seen to replace an earlier one.
    """
    if record.kept is not None:
        return record
    kind, kept = record.kind or detect_kind(record), None
    if kind == "thread":
        kept = mark_outdated(thread_sentences(record), encode)
    elif kind == "conversation":
        kept = transcript_sentences(record)
    elif kind == "reviews":
        kept = review_sentences(record)
    elif kind == "report" and not record.query:  # An answer may stand in any section.
        kept = report_sentences(record)
    return replace(record, kind=kind, kept=tuple(kept or record.sentences))
