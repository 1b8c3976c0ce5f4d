"""What a result says of the files that it came from: their names, pages and texts, and what was skipped."""

from collections import defaultdict
from dataclasses import asdict

from gistkit.records import Record
from gistkit.results import Result, Source

from .formats.draft import numbered


def with_origin(result: Result, record: Record) -> Result:
    """The result with `files`, `texts`, `skipped` and each source's `page`, if its record came from files."""
    documents = record.documents
    if not any(document.name for document in documents):
        return result

    def paged(source: Source) -> Source:
        page = documents[source["document"]].page_at(source["start"])
        return {**source, "page": page} if page else source

    # Offsets into a PDF, say, are of no use without the text that was read.
    texts = [document.text if document.extracted else None for document in documents]
    result = result | {"files": [document.name for document in documents]}
    result["sentences"] = [one | {"sources": [*map(paged, one["sources"])]} for one in result["sentences"]]
    if any(texts):
        result["texts"] = texts
    result["skipped"] = [asdict(skipped) for document in documents for skipped in document.skipped]
    return result


def citations(result: Result, record: Record) -> list[str]:
    """Lines such as "From report.pdf, page 3: sentences 1-2", where there is more than one place."""
    if not (record.query or record.documents[1:] or record.documents[0].pages[1:]):
        return []
    sentences: dict[str, list[int]] = defaultdict(list)
    for number, entry in enumerate(result["sentences"], 1):
        for source in entry["sources"]:
            sentences[_place(record, source)].append(number)
    return [f"From {place}: {numbered('sentence', numbers)}" for place, numbers in sentences.items()]


def _place(record: Record, source: Source) -> str:
    document = record.documents[source["document"]]
    parts = [document.name or f"document {source['document'] + 1}"]
    if document.pages:
        pages = (document.page_at(offset) or 1 for offset in (source["start"], source["end"] - 1))
        parts.append(numbered("slide" if ".pptx" in parts[0].lower() else "page", pages))
    if sum(other.name == document.name for other in record.documents) > 1:  # the messages of a mailbox
        parts += [f'"{document.title}"'] if document.title else []
        parts += [str(document.date)] if document.date else []
    return ", ".join(parts)
