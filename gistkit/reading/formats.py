"""The text of HTML, PDF and Word files, each through one library of the `documents` extra."""

import io
from collections.abc import Callable, Iterator
from typing import Any


class _UnreadableError(Exception):
    """The file is sound, but its text cannot be had."""


def extract_text(data: bytes, suffix: str, name: str) -> str:
    kind, extract = EXTRACTORS[suffix]
    try:
        return extract(data)
    except ImportError as error:
        raise ValueError(
            f"To read {name}, install {kind} support: pip install 'gistkit[documents]'"
        ) from error
    except _UnreadableError as error:
        raise ValueError(f"{name} {error}.") from error
    except Exception as error:  # the parsers raise many types, with no common base, for a broken file
        raise ValueError(f"{name} is not a readable {kind} file ({error}).") from error


def _html(data: bytes) -> str:
    import trafilatura

    text = trafilatura.extract(data, include_comments=False) or ""
    # Each line is a block, and a blank line keeps a heading out of the next sentence.
    return "\n\n".join(text.splitlines())


def _pdf(data: bytes) -> str:
    import pypdf

    try:
        text = "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
    except pypdf.errors.FileNotDecryptedError as error:
        raise _UnreadableError("is locked with a password: save an unlocked copy") from error
    except pypdf.errors.DependencyError as error:
        raise _UnreadableError(
            f"is locked or packed in a way that needs another package ({error})"
        ) from error
    if not text.strip():
        raise _UnreadableError("has no text, so it may be scanned: run it through OCR first")
    return text


def _word(data: bytes) -> str:
    import docx

    return "\n\n".join(text for text in _word_blocks(docx.Document(io.BytesIO(data))) if text.strip())


def _word_blocks(container: Any) -> Iterator[str]:
    """Paragraphs, and tables a row at a time, in reading order."""
    for block in container.iter_inner_content():
        if not hasattr(block, "rows"):
            yield block.text
            continue
        for row in block.rows:
            # A merged cell is listed once for each column that it spans.
            yield "\t".join("\n\n".join(_word_blocks(cell)) for cell in dict.fromkeys(row.cells))


EXTRACTORS: dict[str, tuple[str, Callable[[bytes], str]]] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("HTML", _html)),
    ".pdf": ("PDF", _pdf),
    ".docx": ("Word", _word),
}
