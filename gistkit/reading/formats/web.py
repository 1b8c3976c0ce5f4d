"""The article of a web page, as trafilatura finds it."""

from copy import deepcopy
from typing import Any

import regex

from gistkit.records import Document
from gistkit.tokenization.sentences import ends_sentence

from ..streams import decode_text
from .draft import Draft, counted
from .markup import Block, blocks, drop_hidden, parse_html

_SHORTEST_PROSE = 30  # letters and digits
_NOT_LETTERS = regex.compile(r"\W+")
_OUTSIDE_FURNITURE = (
    "//p[not(ancestor::nav or ancestor::aside or ancestor::footer or ancestor::header or ancestor::figure"
    " or ancestor::noscript or ancestor::template or ancestor::dialog or ancestor::*[@hidden])]"
)


def read_page(data: bytes) -> list[Document]:
    tree = parse_html(decode_text(data))
    prose = [p for p in tree.xpath(_OUTSIDE_FURNITURE) if _is_prose(p)]
    article = _article(tree)
    kept, missed = _divide(prose, article)
    if missed and (frame := _wider_frame(kept, missed)) is not None:
        # trafilatura takes the first container that looks like an article's body, so this one must.
        _wrap_content(frame).set("itemprop", "articleBody")
        wider = _article(tree)
        if len(still := _divide(prose, wider)[1]) < len(missed):
            article, missed = wider, still
    draft = Draft()
    if article is not None:
        _add_with_headings(draft, article, tree)
    if missed:
        start = " ".join(missed[0].text_content().split())[:40].strip()
        draft.skip(f'{counted(len(missed), "paragraph")} (from "{start}...")', "not taken for the article")
    return [draft.document()]


def _article(tree: Any) -> Any:
    import trafilatura

    found: Any = trafilatura.bare_extraction(deepcopy(tree), include_comments=False)
    return None if found is None else found.body


def _add_with_headings(draft: Draft, article: Any, tree: Any) -> None:
    """trafilatura drops a heading that has a container to itself, so those come from the page."""
    drop_hidden(tree)
    above: dict[str, list[Block]] = {}
    run: list[Block] = []
    for block in blocks(tree):
        if block.level:
            run.append(block)
        elif run:
            above.setdefault(_key(block.text), run)
            run = []
    added = set()
    for block in blocks(article):
        lost = [heading for heading in above.pop(_key(block.text), ()) if _key(heading.text) not in added]
        for one in (*lost, block):
            draft.add(one.text, level=one.level)
        added.add(_key(block.text))


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _letters(element: Any) -> str:
    return _key("".join(element.itertext()))


def _is_prose(paragraph: Any) -> bool:
    linked = sum(len(_letters(link)) for link in paragraph.iter("a"))
    long = len(_letters(paragraph)) >= max(_SHORTEST_PROSE, 2 * linked)
    return long and ends_sentence(paragraph.text_content()[-40:])


def _divide(paragraphs: list[Any], article: Any) -> tuple[list[Any], list[Any]]:
    """The paragraphs that the article holds, and the others."""
    text = "" if article is None else _letters(article)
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
