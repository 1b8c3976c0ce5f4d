"""From the document model that anydoc gives for a word processor's file, to blocks.

That model has no superscripts, so 10 to the 6th would read as 106. It does have bold and italic, which are
of no use here. So each reader first rewrites its file: raised text as bold, and lowered text as italic.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..grid import Cell, cell_of, table_rows
from ..isolation import UnreadableError
from ..pieces import Piece, piece
from .draft import NOT_TEXT, Draft, counted, list_marker, lowered, raised

_NUMBERING = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_HEADER_MARK = re.compile(rb"tblHeader|table-header-rows|\\trhdr")  # Without one, anydoc guesses.
_UNREAD = {"image": ("picture", NOT_TEXT), "math": ("equation", "not read")}


def rewritten(archive: zipfile.ZipFile, rewrite: Callable[[str, Any], None]) -> bytes:
    """The archive's XML parts, after `rewrite` has changed the tree of each."""
    from lxml import etree

    with zipfile.ZipFile(data := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            if name.endswith(".xml") and (xml := archive.read(name)):
                root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
                rewrite(name, root)
                copy.writestr(name, etree.tostring(root, encoding="utf-8"))
            elif name.endswith((".rels", "mimetype")):
                copy.writestr(name, archive.read(name))
    return data.getvalue()


def add_converted(draft: Draft, data: bytes, form: Any) -> None:
    """Add the file's text, and then its footnotes. `form` is anydoc's name of its format."""
    import anydoc

    try:
        document = anydoc.to_document(data, form)  # Unlike `to_markdown`, this has no hosted mode.
    except anydoc.EncryptedError:
        raise UnreadableError("is locked with a password: save an unlocked copy") from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"unpacks to over its parser's limit ({error.limit}): split it") from None
    converter = _Converter(draft, marks_headers=_HEADER_MARK.search(data) is not None)
    for blocks in (document.blocks, *(note.blocks for note in document.notes)):
        draft.add_all(converter.pieces(blocks))
    for kind, (noun, reason) in _UNREAD.items():
        if count := converter.unread.count(kind):
            draft.skip(counted(count, noun), reason)


class _Converter:
    def __init__(self, draft: Draft, *, marks_headers: bool) -> None:
        self._draft, self._marks_headers = draft, marks_headers
        self.unread: list[str] = []

    def pieces(self, blocks: list[Any], level: int = 0) -> Iterator[Piece]:
        """`level` is the number of lists around the blocks."""
        for block in blocks:
            if block.kind in ("paragraph", "heading"):
                if text := self._text(block.content).strip():
                    yield piece(text, block.kind, level=block.level or 0)
            elif block.kind == "list":
                yield from self._items(block.list, level + 1)
            elif block.kind == "table":
                yield from self._rows(block.table)
            elif block.kind == "block_quote":
                for one in self.pieces(block.blocks, level):
                    yield Piece(one.text, replace(one.block, depth=one.block.depth + 1))
            elif block.kind == "code_block":
                yield piece(block.text, "code")
            else:
                self.unread.append(block.kind)

    def _items(self, items: Any, level: int) -> Iterator[Piece]:
        style = _NUMBERING.get(items.marker)
        for number, item in enumerate(items.items, items.start):
            marker = (item.marker_label or f"{list_marker(number, style)}.") if style else "•"
            for index, one in enumerate(self.pieces(item.blocks, level)):
                opens = index == 0 and one.block.kind == "paragraph"
                yield piece(one.text, "item", level=level, marker=marker) if opens else one

    def _rows(self, table: Any) -> Iterator[Piece]:
        def read(cell: Any, row: int) -> Cell:
            content = list(self.pieces(cell.blocks))
            is_header = self._marks_headers and row < table.header_rows
            return cell_of(content, cell.col_span, cell.row_span, is_header=is_header)

        rows = [[read(slot.cell, n) for slot in row if slot.cell] for n, row in enumerate(table.grid)]
        return table_rows(rows)

    def _text(self, inlines: list[Any], text: str = "") -> str:
        """`text`, and after it the words of the inlines."""
        for inline in inlines:
            if inline.kind == "link":
                text = self._text(inline.content, text)
            elif inline.kind == "line_break":
                text += "\n"
            elif inline.kind == "checkbox":
                text += "☒ " if inline.checked else "☐ "
            elif inline.kind != "text":
                self.unread.append(inline.kind)
            elif inline.style.strike:
                self._draft.struck += bool(inline.text.strip())
            else:
                shift = raised if inline.style.bold else lowered if inline.style.italic else None
                text += shift(inline.text, text) if shift else inline.text
        return text
