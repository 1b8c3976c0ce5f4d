"""The article of a web page, as trafilatura finds it."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import regex

from gistkit.records import Document
from gistkit.tokenization.sentences import ends_sentence

from ..pieces import Piece
from ..streams import decode_declared
from .draft import Draft, counted
from .markup import drop_hidden, parse_html, pieces

_SHORTEST_PROSE = 25  # letters
_LONGEST_HEADING = 100  # characters
_BOLD = "self::b or self::strong or contains(translate(@style, ' ', ''), 'font-weight:bold')"
_NOT_LETTERS = regex.compile(r"\P{L}+")
_UTF8 = regex.compile(rb"""(?i)<(?:meta|\?xml)[^>]+(?:charset|encoding)\s*=\s*["']?utf-?8""")
_OUTSIDE_FURNITURE = (
    "//p[not(ancestor::nav or ancestor::aside or ancestor::footer or ancestor::header or ancestor::figure"
    " or ancestor::noscript or ancestor::template or ancestor::dialog or ancestor::*[@hidden])]"
)


def read_page(data: bytes) -> list[Document]:
    draft = Draft()
    tree = parse_html(decode_declared(data, "utf-8" if _UTF8.search(data, 0, 10_000) else None), draft)
    _read_print_layout(tree)
    prose = [p for p in tree.xpath(_OUTSIDE_FURNITURE) if _is_prose(p)]
    article = _article(tree)
    kept, missed = _divide(prose, _letters(article))
    if missed and (frame := _wider_frame(kept, missed)) is not None:
        # trafilatura takes the first container that looks like an article's body, so this one must.
        _wrap_content(frame).set("itemprop", "articleBody")
        wider = _article(tree)
        if len(_divide(prose, _letters(wider))[1]) < len(missed):
            article = wider
    if article is not None:
        drop_hidden(tree)
        for control in list(tree.iter("nav", "button", "select", "svg", "noscript")):
            control.drop_tree()
        draft.add_all(_in_article(list(pieces(tree)), article))
        if not draft.blocks:  # Some pages hold their article only in a script's data.
            for part in article:
                draft.add("".join(part.itertext()))
    if missed := _divide(prose, _key(draft.document().text))[1]:
        start = " ".join(missed[0].text_content().split())[:40].strip()
        draft.skip(f'{counted(len(missed), "paragraph")} (from "{start}...")', "not taken for the article")
    return [draft.document()]


def _read_print_layout(tree: Any) -> None:
    """A page that was made from a printed document has page numbers, and bold lines for its headings."""
    for paragraph in tree.xpath("//hr[contains(@style, 'page-break')]/preceding::p[normalize-space()][1]"):
        if paragraph.text_content().strip().isdecimal():
            paragraph.drop_tree()
    if next(tree.iter("h2", "h3", "h4"), None) is None:
        for paragraph in tree.xpath("//p[not(ancestor::table)]"):
            text = paragraph.text_content().strip()
            if 0 < len(text) <= _LONGEST_HEADING and not ends_sentence(text):
                plain = paragraph.xpath(f".//text()[not(ancestor::*[{_BOLD}])]")
                paragraph.tag = "p" if _key("".join(plain)) or not _key(text) else "h2"


def _article(tree: Any) -> Any:
    import trafilatura

    found: Any = trafilatura.bare_extraction(deepcopy(tree), include_comments=False)
    return None if found is None else found.body


def _in_article(page: list[Piece], article: Any) -> Iterator[Piece]:
    """The page's own blocks, since trafilatura's have lost their structure.

    It also drops some headings, tables, code, items and short lines. Within the article, those are kept.
    """
    text, position = _letters(article), 0
    wholes = {_letters(element) for element in article.iter()}
    kept: list[bool] = []
    for one in page:
        key = _key(one.text)
        start = key[:_SHORTEST_PROSE]
        found = position if key and text.startswith(start, position) else -1
        if found < 0 and len(key) >= _SHORTEST_PROSE and (found := text.find(start, position)) < 0:
            found = text.find(start, 0, position + len(start))
        if found >= 0:
            position = found + len(key)
        elif len(key) >= _SHORTEST_PROSE:  # trafilatura may have dropped some of its first words.
            found = text.find(key[-_SHORTEST_PROSE:], position, position + len(key))
        kept.append(found >= 0 or (key in wholes and any(kept[-3:])))
    indices = [index for index, keep in enumerate(kept) if keep]
    for index in range(indices[0], len(page)) if indices else ():
        kind, is_sentence = page[index].block.kind, ends_sentence(page[index].text[-40:])
        if index > indices[-1]:
            kept[index] = kind == "row" and kept[index - 1]
        elif kind in ("row", "code") or (kind == "item" and is_sentence):
            kept[index] = True
        elif not kept[index] and (kind == "item" or is_sentence):
            kept[index] = kept[index - 1] and kept[index + 1]
    for index in reversed(range(len(page) - 1)):
        kind, following = page[index].block.kind, page[index + 1].block.kind
        kept[index] |= kept[index + 1] and (kind == "heading" or kind == following == "row")
    return (one for one, keep in zip(page, kept, strict=True) if keep)


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _letters(element: Any) -> str:
    return "" if element is None else _key("".join(element.itertext()))


def _is_prose(paragraph: Any) -> bool:
    linked = sum(len(_letters(link)) for link in paragraph.iter("a"))
    long = len(_letters(paragraph)) >= max(_SHORTEST_PROSE, 2 * linked)
    return long and ends_sentence(paragraph.text_content()[-40:])


def _divide(paragraphs: list[Any], text: str) -> tuple[list[Any], list[Any]]:
    """The paragraphs that stand in the letters of an article, and the others."""
    kept, missed, position = [], [], 0
    for paragraph in paragraphs:
        start = _letters(paragraph)[:_SHORTEST_PROSE]
        found = text.find(start, position)  # In order, as a rule, which keeps the search short.
        if found >= 0 or start in text:
            kept.append(paragraph)
            position = max(position, found)
        else:
            missed.append(paragraph)
    return kept, missed


def _wider_frame(kept: list[Any], missed: list[Any]) -> Any:
    """What holds both the kept paragraphs and those missed in the same <article> or a like container."""

    def article_of(paragraph: Any) -> Any:
        return next(paragraph.iterancestors("article"), None)

    def container_of(paragraph: Any) -> str | None:
        return next(
            (parent.get("class") for parent in paragraph.iterancestors() if parent.get("class")), None
        )

    articles, containers = set(map(article_of, kept)), set(map(container_of, kept)) - {None}
    more = [p for p in missed if article_of(p) in articles - {None} or container_of(p) in containers]
    if not more:
        return None
    shared = set.intersection(*(set(paragraph.iterancestors()) for paragraph in (*kept, *more)))
    return next(parent for parent in more[0].iterancestors() if parent in shared)


def _wrap_content(element: Any) -> Any:
    wrapper = element.makeelement("div")
    wrapper.text, element.text = element.text, None
    wrapper.extend(list(element))
    element.append(wrapper)
    return wrapper
