"""Word files, which mammoth turns into HTML: as they read with all tracked changes accepted."""

import io
import zipfile
from collections import Counter
from typing import Any

from gistkit.records import Document

from ..parsing import open_archive
from .draft import NO_OCR, Draft, counted
from .markup import parse_html, pieces

_STYLES = "p[style-name='Title'] => h1:fresh"
#: Elements that are not read: what each is called, and why.
_UNREAD = {
    "commentReference": ("comment", "not part of the text"),
    "pic": ("picture", NO_OCR),
    "imagedata": ("picture", NO_OCR),
    "chart": ("chart", "not text"),
    "relIds": ("SmartArt diagram", "not read"),
    "oMath": ("equation", "not read"),
    "OLEObject": ("embedded file", "not read"),
    "altChunk": ("embedded file", "not read"),
}
#: mammoth passes over these with all that they hold, such as the value of a field.
_WRAPPERS = ("fldSimple", "dir", "bdo", "ruby", "rubyBase")
#: Half of a file's elements are these, and mammoth's time goes by their number.
_NEEDLESS = ["rFonts", "sz", "szCs", "lang", "color", "b", "bCs", "i", "iCs", "spacing", "ind", "jc", "shd"]
_NEEDLESS += ["proofErr", "tabs", "tcBorders", "tcMar", "tcW", "bookmarkStart", "bookmarkEnd", "rt"]
_OFF = ("0", "false", "off")


def read_word(data: bytes) -> list[Document]:
    import mammoth

    unread: Counter[tuple[str, str]] = Counter()
    archive, plain = open_archive(data), io.BytesIO()
    with zipfile.ZipFile(plain, "w") as copy:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                is_text = name.removeprefix("word/").startswith(("document", "footnotes", "endnotes"))
                copy.writestr(
                    name, _simplified(archive.read(name), unread) if is_text else archive.read(name)
                )
    draft = Draft()
    tree = parse_html(mammoth.convert_to_html(plain, style_map=_STYLES).value, draft)
    for link in tree.xpath("//a[starts-with(@href, '#footnote-ref') or starts-with(@href, '#endnote-ref')]"):
        link.drop_tree()  # the arrow from a note back to the text
    for note in tree.xpath("//li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]"):
        note.tag = "div"
    draft.add_all(pieces(tree))
    for (noun, reason), count in unread.items():
        draft.skip(counted(count, noun), reason)
    return [draft.document()]


def _simplified(xml: bytes, unread: Counter[tuple[str, str]]) -> bytes:
    """A part with only what is to be read. The rest is counted in `unread`."""
    from lxml import etree

    def anywhere(*names: str) -> list[str]:  # Strict Open XML has namespaces of its own.
        return [f"{{*}}{name}" for name in names]

    def value(element: Any, default: str) -> str:
        return element.get(f"{{{etree.QName(element).namespace}}}val", default)

    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    etree.strip_elements(root, *anywhere(*_NEEDLESS))
    for choice in list(root.iter("{*}AlternateContent")):  # mammoth reads the fallback, of two forms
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
    for box in list(root.iter("{*}drawing")):  # a text box that has no older form as its fallback
        if contents := list(box.iter("{*}txbxContent")):
            box.tag, box[:] = box.tag.replace("}drawing", "}pict"), contents
    etree.strip_tags(root, *anywhere(*_WRAPPERS))
    return etree.tostring(root)
