"""OpenDocument text, as it reads with all tracked changes accepted."""

from collections import Counter
from typing import Any

from gistkit.records import Document

from ..isolation import UnreadableError
from ..parsing import open_archive
from .converted import add_converted, rewritten
from .draft import NOT_TEXT, Draft, counted

_NAME = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}{}".format
_WEIGHT, _SLANT = (_NAME("xsl-fo-compatible", name) for name in ("font-weight", "font-style"))
#: Elements that are not read: what each is called, and why.
_UNREAD = {
    _NAME("office", "annotation"): ("comment", "not part of the text"),
    _NAME("drawing", "image"): ("picture", NOT_TEXT),
    _NAME("drawing", "object"): ("chart or equation", "not read"),
}


def read_open_document(data: bytes) -> list[Document]:
    from lxml import etree

    unread: Counter[tuple[str, str]] = Counter()

    def rewrite(name: str, root: Any) -> None:
        if name == "content.xml":
            unread.update(_UNREAD[element.tag] for element in root.iter(*_UNREAD))
        unwanted = (*_UNREAD, _NAME("text", "table-of-content"), _NAME("text", "tracked-changes"))
        etree.strip_elements(root, *unwanted, with_tail=False)
        for style in root.iter("{*}text-properties"):
            _restyle(style.attrib)

    archive, draft = open_archive(data), Draft()
    if any(
        name.endswith("manifest.xml") and b"encryption-data" in archive.read(name)
        for name in archive.namelist()
    ):
        raise UnreadableError("is locked with a password: save an unlocked copy")
    add_converted(draft, rewritten(archive, rewrite), "odt")
    for (noun, reason), count in unread.items():
        draft.skip(counted(count, noun), reason)
    return [draft.document()]


def _restyle(style: Any) -> None:
    """Raised text becomes bold and lowered text italic, for `converted`. Hidden text becomes struck."""
    style.pop(_WEIGHT, None)
    style.pop(_SLANT, None)
    if position := style.get(_NAME("style", "text-position"), "").split():
        lowered, level = position[0].startswith(("sub", "-")), position[0] in ("0", "0%")
        style[_WEIGHT] = "normal" if lowered or level else "bold"
        style[_SLANT] = "italic" if lowered else "normal"
    if style.get(_NAME("text", "display")) == "none":
        style[_NAME("style", "text-line-through-style")] = "solid"
