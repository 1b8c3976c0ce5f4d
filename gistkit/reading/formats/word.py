"""Word files, as they read with all tracked changes accepted."""

from collections import Counter
from typing import Any

from gistkit.records import Document

from ..parsing import open_archive
from .converted import add_converted, rewritten
from .draft import NOT_TEXT, Draft, counted

#: Elements that are not read: what each is called, and why.
_UNREAD = {
    "commentReference": ("comment", "not part of the text"),
    "pic": ("picture", NOT_TEXT),
    "imagedata": ("picture", NOT_TEXT),
    "chart": ("chart", NOT_TEXT),
    "relIds": ("SmartArt diagram", "not read"),
    "oMath": ("equation", "not read"),
    "OLEObject": ("embedded file", "not read"),
    "altChunk": ("embedded file", "not read"),
}
_WRAPPERS = ("fldSimple", "dir", "bdo", "ruby", "rubyBase")  # Only what they hold matters.
_SHIFTS = {"superscript": "b", "subscript": "i"}  # see `converted`
_OFF = ("0", "false", "off")


def read_word(data: bytes) -> list[Document]:
    unread: Counter[tuple[str, str]] = Counter()

    def rewrite(name: str, root: Any) -> None:
        if name.removeprefix("word/").startswith(("document", "footnotes", "endnotes", "styles")):
            _simplify(root, unread)

    draft = Draft()
    add_converted(draft, rewritten(open_archive(data), rewrite), "docx")
    for (noun, reason), count in unread.items():
        draft.skip(counted(count, noun), reason)
    return [draft.document()]


def _simplify(root: Any, unread: Counter[tuple[str, str]]) -> None:
    """Leave in a part only what is to be read. The rest is counted in `unread`."""
    from lxml import etree

    def anywhere(*names: str) -> list[str]:  # Strict Open XML has namespaces of its own.
        return [f"{{*}}{name}" for name in names]

    def value(element: Any, default: str) -> str:
        return element.get(f"{{{etree.QName(element).namespace}}}val", default)

    etree.strip_elements(root, *anywhere("b", "bCs", "i", "iCs", "rt"))
    for shift in list(root.iter("{*}vertAlign")):
        if style := _SHIFTS.get(value(shift, "")):
            shift.tag = shift.tag.replace("}vertAlign", f"}}{style}")
            shift.attrib.clear()
    for choice in list(root.iter("{*}AlternateContent")):  # of two forms, the fallback is read
        if choice.find("{*}Fallback") is not None:
            etree.strip_elements(choice, "{*}Choice")
    for element in root.iter(*anywhere(*_UNREAD)):
        if next(element.iterancestors(*anywhere("del", "moveFrom")), None) is None:
            unread[_UNREAD[etree.QName(element).localname]] += 1
    etree.strip_elements(root, *anywhere(*_UNREAD))
    for mark in list(root.iter("{*}vanish")):
        run = mark.getparent().getparent()
        if value(mark, "1") not in _OFF and run is not None and run.find("{*}t") is not None:
            unread["passage", "hidden"] += 1
            run.clear()
    for gallery in list(root.iter("{*}docPartGallery")):
        if value(gallery, "") == "Table of Contents":  # It repeats the headings.
            next(gallery.iterancestors("{*}sdt"), gallery).clear()
    for link in root.iter("{*}hyperlink", "{*}hlinkClick", "{*}br"):
        link.attrib.clear()  # A link's target may be missing, and a page break parts words as any break does.
    etree.strip_tags(root, *anywhere(*_WRAPPERS))
