"""From HTML to blocks. Web pages, mail and e-books all pass through it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import regex

from ..grid import Cell, cell_of, table_rows
from ..isolation import UnreadableError
from ..pieces import Piece, piece
from .draft import Draft, list_marker, lowered, raised

BLOCK_TAGS = {
    *("p", "div", "pre", "hr", "section", "article", "main", "header", "footer", "aside", "nav"),
    *("ul", "ol", "li", "dl", "dt", "dd", "figure", "figcaption", "details", "summary", "address"),
    *("table", "caption", "tr", "td", "th", "blockquote", "center", "h1", "h2", "h3", "h4", "h5", "h6"),
}
STRUCK_TAGS = ("s", "strike", "del")
LINE_THROUGH = re.compile(r"text-decoration(?:-line)?\s*:[^;:]*line-through", re.IGNORECASE)

_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_LOWERED = re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE)
_HIDDEN = "//head | //script | //style | //template | //rt | //rp | //*[@hidden][not(@hidden='until-found')]"
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SIGNATURES = {"gmail_signature", "moz-signature", "Signature", "ms-outlook-mobile-signature"}
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")
_AROUND_BREAK = re.compile(r" ?\n ?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WHOLE_PRICE = regex.compile(r"\p{Sc} ?\d+(?:[,.]\d{3})*$")


def parse_html(html: str, draft: Draft) -> Any:
    """The tree of a page, without struck text, and with superscripts and subscripts as plain text."""
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # Browsers read on after these end tags, and libxml2 does not. The last tag gives an empty page a tree.
    html = re.sub(r"(?i)</(?:body|html)\s*>", "", _NOT_IN_XML.sub(" ", html)) + "<p>"
    tree = lxml.html.document_fromstring(html.encode(errors="replace"), parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise UnreadableError("is nested too deeply")
    for element in [*tree.iter(*STRUCK_TAGS), *_styled(tree, LINE_THROUGH)]:
        draft.struck += bool(element.text_content().strip()) and tree in element.iterancestors()
        element.text, element[:] = None, []  # A cell keeps its place.
    for tag, style in (("sup", _RAISED), ("sub", _LOWERED)):
        for element in _styled(tree, style):
            element.tag = element.tag if element.tag in BLOCK_TAGS else tag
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


def _styled(tree: Any, declaration: re.Pattern[str]) -> list[Any]:
    """The elements that get this declaration from their attribute, or from a rule in the page itself."""
    from cssselect import SelectorError

    found = [element for element in tree.xpath("//*[@style]") if declaration.search(element.get("style"))]
    for sheet in tree.iter("style"):
        for rule in re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--", "", sheet.text or "").split("}"):
            selectors, _, body = rule.rpartition("{")
            for selector in re.split("[{;]", selectors)[-1].split(",") if declaration.search(body) else ():
                with suppress(SelectorError):
                    found += tree.cssselect(selector)
    return found


def drop_hidden(tree: Any) -> None:
    styled = [
        element for element in tree.xpath("//body//*[@style]") if _NOT_DISPLAYED.search(element.get("style"))
    ]
    for element in (*tree.xpath(_HIDDEN), *styled):
        if element.getparent() is not None:
            element.drop_tree()


def add_html(draft: Draft, html: str) -> None:
    """Add all that the HTML shows."""
    tree = parse_html(html, draft)
    drop_hidden(tree)
    draft.add_all(pieces(tree))


def pieces(root: Any, outer: Piece | None = None) -> Iterator[Piece]:
    """The blocks within an element, in order. `outer` has the labels that its ancestors give."""
    from lxml.etree import iterwalk

    parts: list[str] = []
    blocks = [(outer or piece("")).block]  # For each open element, what text in it would be.
    numbers = [0]  # of the last item, in each open list
    marker, look = "", None
    walk = iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, opens, block = element.tag, event == "start", blocks[-1]
        if tag in BLOCK_TAGS or element is root or _is_signature(element):
            text = "".join(parts)
            if block.kind != "code":
                text = _AROUND_BREAK.sub("\n", re.sub(" +", " ", text))
            if text := text.strip():
                is_item = marker and block.kind == "paragraph"
                yield Piece(
                    text,
                    replace(block, kind="item", level=len(numbers) - 1 or 1, marker=marker)
                    if is_item
                    else block,
                )
                marker = ""
            parts = []
            blocks.append(_labelled(block, element)) if opens else blocks.pop()
        if tag in ("ul", "ol"):
            numbers.append(_number(element, "start", 1) - 1) if opens else numbers.pop()
        elif tag == "li" and opens:
            numbers[-1], parent = _number(element, "value", numbers[-1] + 1), element.getparent()
            marker = list_marker(numbers[-1], parent.get("type", "1")) + "." if parent.tag == "ol" else "•"
        elif tag == "li":
            marker = ""
        elif opens and tag == "br":
            parts.append("\n")
        elif opens and tag == "input" and element.get("type") == "checkbox":
            parts.append("☒ " if "checked" in element.attrib else "☐ ")
        elif opens and tag == "table" and (rows := _rows(element)):
            yield from _table(element, rows, Piece("", blocks[-1]))
            walk.skip_subtree()
            continue
        if text := element.text if opens else "" if element is root else element.tail:
            holder = element if opens else element.getparent()
            last, look = look, (holder.tag, holder.get("class"), holder.get("style"))
            if opens and parts and look != last:
                text = _set_apart(text, "".join(parts[-4:])[-30:], element.tail or "")
            parts.append(text if blocks[-1].kind == "code" else _SPACES.sub(" ", text))


def _is_signature(element: Any) -> bool:
    return not _SIGNATURES.isdisjoint([element.get("id"), *element.get("class", "").split()])


def _labelled(block: Any, element: Any) -> Any:
    if element.tag == "blockquote":
        return replace(block, kind="paragraph", depth=block.depth + 1)
    if block.kind == "signature" or _is_signature(element):
        return replace(block, kind="signature", level=0)
    if heading := re.fullmatch("h([1-6])", element.tag):
        return replace(block, kind="heading", level=int(heading[1]))
    return replace(block, kind="code") if element.tag == "pre" else block


def _set_apart(text: str, before: str, after: str) -> str:
    """Digits in a style of their own, such as cents or a fraction, must not lengthen the number before."""
    if not (before[-1:].isdecimal() and text[0].isdecimal()):
        return text
    if re.fullmatch(r"\d\d", text) and (_WHOLE_PRICE.search(before) or regex.match(r"\s?\p{Sc}", after)):
        return raised(text, before)
    return f" {text}" if re.match(r"\d[/⁄](?:\d|$)", text + after) else text


def _number(element: Any, name: str, default: int) -> int:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*", element.get(name, ""))
    return int(found[1]) if found else default


def _rows(table: Any) -> list[Any]:
    """The rows, or none if the table only lays out a page or has text outside its cells."""
    rows = table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")
    held = [cell for row in rows for cell in row.iterchildren("td", "th")] + table.findall("caption")
    whole = len("".join(table.text_content().split())) == sum(
        len("".join(one.text_content().split())) for one in held
    )
    return rows if whole and table.get("role") not in ("presentation", "none") else []


def _table(table: Any, rows: list[Any], outer: Piece) -> Iterator[Piece]:
    def read(cell: Any) -> Cell:
        is_header = cell.tag == "th" or cell.getparent().getparent().tag == "thead"
        width, height = min(_number(cell, "colspan", 1), 1000) or 1, _number(cell, "rowspan", 1) or len(rows)
        return cell_of(list(pieces(cell, outer)), width, height, is_header=is_header, depth=outer.block.depth)

    for caption in table.iterchildren("caption"):
        yield from pieces(caption, outer)
    for one in table_rows([[read(cell) for cell in row.iterchildren("td", "th")] for row in rows]):
        if outer.block.kind == "signature":
            yield Piece(one.text, outer.block)
        else:
            yield Piece(one.text, replace(one.block, depth=max(one.block.depth, outer.block.depth)))
