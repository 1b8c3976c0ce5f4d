"""E-books: an archive of HTML chapters, and a list of them in reading order."""

import posixpath
import re
from typing import Any
from urllib.parse import unquote

from gistkit.records import Document

from ..isolation import UnreadableError
from ..parsing import open_archive
from ..streams import decode_declared
from .draft import NOT_TEXT, Draft, counted
from .markup import add_html

_EMPTY_TAG = re.compile(r"<(?!br\b)([\w:]+)((?:\s[^<>]*)?)/>")  # HTML would leave <title/> open.
_STYLE_SHEET = re.compile(r"""<link\b[^<>]*\bhref=["']([^"'<>]+\.css)["'][^<>]*>""")
_PICTURE = re.compile(r"<(?:img|image)\b")


def read_epub(data: bytes) -> list[Document]:
    from lxml import etree

    archive = open_archive(data)
    names = set(archive.namelist())

    def xml(name: str) -> Any:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))

    def text(name: str) -> str:
        return decode_declared(archive.read(name), "utf-8") if name in names else ""

    contents = xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package, locks = xml(contents), unquote(text("META-INF/encryption.xml"))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    draft, pictures = Draft(), 0
    for item in dict.fromkeys(items[entry.get("idref")] for entry in package.iter("{*}itemref")):
        name = _linked(contents, item.get("href"))
        if name in locks:
            raise UnreadableError("is locked against copying (DRM)")
        if name not in names or "html" not in item.get("media-type", "html"):
            draft.skip(f"the chapter {name}", NOT_TEXT if name in names else "missing")
        elif "nav" not in item.get("properties", "").split():  # The table of contents repeats the headings.
            html = text(name)
            styles = "".join(text(_linked(name, sheet)) for sheet in set(_STYLE_SHEET.findall(html)))
            add_html(draft, _EMPTY_TAG.sub(r"<\1\2></\1>", html) + f"<style>{styles}</style>")
            pictures += len(_PICTURE.findall(html))
    if pictures:
        draft.skip(counted(pictures, "picture"), NOT_TEXT)
    return [draft.document(title=package.findtext(".//{*}title") or None)]


def _linked(source: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(address)))
