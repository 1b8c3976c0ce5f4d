"""The text of HTML, PDF and Word files, each through one library of the `documents` extra."""

import io
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import regex

# A PDF names glyphs, so Chinese characters come back as the radicals that look like them, and "fi" as one.
_GLYPHS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
)
_DECOMPOSABLE = regex.compile("[\u2f00-\u2fd5\ufb00-\ufb06]")
_BROKEN_WORD = regex.compile(r"\b(\p{L}*\p{Ll})[-\u2010] ?\n(\p{Ll}+)")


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
    text = _DECOMPOSABLE.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text)
    return _unhyphenated(text.translate(_GLYPHS))


def _unhyphenated(text: str) -> str:
    """Join words broken at a line's end. The hyphen stays if only a half is a word of the text."""
    words = set(regex.findall(r"\p{L}+", _BROKEN_WORD.sub(" ", text).lower()))

    def join(found: regex.Match) -> str:
        first, second = found[1].lower(), found[2]
        compound = first + second not in words and any(len(w) > 3 and w in words for w in (first, second))
        return f"{found[1]}{'-' if compound else ''}{second}"

    return _BROKEN_WORD.sub(join, text)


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
