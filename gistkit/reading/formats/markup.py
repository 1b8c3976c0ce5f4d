"""From HTML to paragraphs and headings. Web pages, mail and Word files all pass through it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..isolation import UnreadableError
from .draft import Draft, lowered, raised

# With HTML's own tags stand those that trafilatura turns them into: item, list, quote, row, cell and lb.
_BLOCKS = {
    *(
        "p",
        "div",
        "pre",
        "hr",
        "section",
        "article",
        "main",
        "header",
        "footer",
        "aside",
        "address",
        "center",
    ),
    *("ul", "ol", "li", "dl", "dt", "dd", "list", "item", "figure", "figcaption", "details", "summary"),
    *("table", "caption", "tr", "row", "blockquote", "quote", "h1", "h2", "h3", "h4", "h5", "h6", "head"),
}
_CELLS = ("td", "th", "cell")
_HIDDEN = "//head | //script | //style | //template | //rt | //rp | //*[@hidden][not(@hidden='until-found')]"
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")
_AROUND_BREAK = re.compile(r" ?([\t\n]) ?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Block:
    text: str
    level: int  # of a heading, else 0
    quoted: int  # how many quotations it lies in


def parse_html(html: str) -> Any:
    """The tree of a page, with its superscripts and subscripts made plain text."""
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # Browsers read on after these end tags, and libxml2 does not. The last tag gives an empty page a tree.
    html = re.sub(r"(?i)</(?:body|html)\s*>", "", _NOT_IN_XML.sub(" ", html)) + "<p>"
    tree = lxml.html.document_fromstring(html.encode(errors="replace"), parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise UnreadableError("is nested too deeply")
    for element in list(tree.iter("sup", "sub")):
        text, before = element.text_content(), "".join(element.xpath("preceding::text()[1]"))
        if element.tag == "sub":
            text = lowered(text, before)
        elif element.xpath(".//a[contains(@href, '#')] | parent::a[contains(@href, '#')]"):
            text = ""  # the mark of a footnote
        else:
            text = raised(text, before)
        element.clear(keep_tail=True)
        element.tag, element.text = "span", text
    return tree


def drop_hidden(tree: Any) -> None:
    styled = [
        element for element in tree.xpath("//body//*[@style]") if _NOT_DISPLAYED.search(element.get("style"))
    ]
    for element in (*tree.xpath(_HIDDEN), *styled):
        if element.getparent() is not None:
            element.drop_tree()


def blocks(tree: Any) -> Iterator[Block]:
    """The tree's paragraphs in order. A table's row is one, with tabs between its cells."""
    from lxml.etree import iterwalk

    parts: list[str] = []
    level = quoted = verbatim = 0
    for event, element in iterwalk(tree, events=("start", "end")):
        tag, opens = element.tag, event == "start"
        if tag in _BLOCKS and not _fills_cell(element):
            if text := _AROUND_BREAK.sub(r"\1", re.sub(" +", " ", "".join(parts))).strip():
                yield Block(text, level, quoted)
            parts = []
        step = 1 if opens else -1
        if found := re.fullmatch("h([1-6])", element.get("rend", "h2") if tag == "head" else tag):
            level = int(found[1]) if opens else 0
        elif tag in ("blockquote", "quote"):
            quoted += step
        elif tag in ("pre", "code"):
            verbatim += step
        elif opens and tag in ("br", "lb"):
            parts.append("\n")
        elif opens and tag in _CELLS:
            parts.append("\t")
        text = (element.text if opens else element.tail) or ""
        parts.append(text if verbatim else _SPACES.sub(" ", text))
    if text := "".join(parts).strip():
        yield Block(text, level, quoted)


def _fills_cell(element: Any) -> bool:
    """Whether it is the one paragraph of a cell, which then stays in its row."""
    parent = element.getparent()
    alone = element.getprevious() is None and element.getnext() is None
    return element.tag == "p" and alone and parent is not None and parent.tag in _CELLS


def add_blocks(draft: Draft, tree: Any) -> None:
    for block in blocks(tree):
        draft.add(block.text, level=block.level)
