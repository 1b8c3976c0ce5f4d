"""What the page calls a file, a passage and a result. Pages get shared, so paths are cut short."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from gistkit.records import Record
from gistkit.tokenization.words import join_sentences, truncate_words

TITLE_WORDS = 10


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path's file name, with only as many folders as tell it from the others."""
    parts = {path: PureWindowsPath(path).parts or (path,) for path in paths}  # It splits at either slash.
    tails = Counter(own[-size:] for own in set(parts.values()) for size in range(1, len(own) + 1))
    names = {}
    for path, own in parts.items():
        size = next((size for size in range(1, len(own)) if tails[own[-size:]] == 1), len(own))
        names[path] = "/".join(part.rstrip("\\") for part in own[-size:])
    return names


def document_labels(record: Record, names: Sequence[str | None]) -> list[str]:
    """Each document's name or title. Those that share one, as a mailbox's messages do, are numbered."""
    labels = [
        name or document.title or "Source" for document, name in zip(record.documents, names, strict=True)
    ]
    counts, seen = Counter(labels), Counter[str]()
    for index, label in enumerate(labels):
        if counts[label] > 1:
            seen[label] += 1
            labels[index] = f"{label} {seen[label]}" if label == "Source" else f"{label} ({seen[label]})"
    return labels


def page_word(name: str | None) -> str:
    return "slide" if ".pptx" in (name or "").lower() else "page"


def result_title(result: Mapping[str, Any], record: Record, names: Sequence[str | None]) -> str:
    """Its files, its id and title, or else its first words."""
    if files := [*dict.fromkeys(filter(None, names))]:
        return listed(files)
    title = record.documents[0].title or _opening(result, record)
    return title if record.id is None else f"{record.id}: {title}"


def result_heading(record: Record, names: Sequence[str | None]) -> str:
    """Such as "Summary of a.pdf". It stands above the summary, so it does not repeat its first words."""
    own = [str(part) for part in (record.id, record.documents[0].title) if part is not None]
    subject = listed([*dict.fromkeys(filter(None, names))]) or ": ".join(own)
    return f"Summary of {subject}" if subject else "Summary"


def listed(names: Sequence[str]) -> str:
    return " and ".join(names if len(names) < 3 else [names[0], f"{len(names) - 1:,} more"])


def _opening(result: Mapping[str, Any], record: Record) -> str:
    text = join_sentences(one["text"] for one in result["sentences"]) or record.query or "Summary"
    start = truncate_words(text, TITLE_WORDS)
    return start if start.strip() == text.strip() else f"{start.rstrip('…')}…"
