"""What a reader of rendered Markdown sees, with each character at its offset in the file."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import regex

from .formats.draft import lowered, raised
from .formats.markup import BLOCK_TAGS, LINE_THROUGH, STRUCK_TAGS

INVISIBLE = "\u200b"  # Dropped from a sentence, where a space would part "**bold**" from its comma.

_TAG_NAME = regex.compile(r"</?([\w-]+)")
# Any other tag without attributes, as in List<String> or <your-name>, is meant as text.
_INLINE_TAGS = regex.compile(
    "a|abbr|b|big|cite|code|em|font|i|ins|kbd|mark|picture|q|samp|small|span|strong|su[bp]|t(?:body|head|foot)|tt|u|var|wbr"
)
_NOTE_MARK = regex.compile(r"\[\^[\w-]{1,40}\]:?|^\[![A-Z]+\]")
_WIDE_STOP = regex.compile(r"(?<!\\)[\p{P}&&[\u3000-\u303f\uff00-\uffef]]", regex.V1)
_IN_WORD = regex.compile(r"[\p{Latin}\d]")

Span = tuple[int, int]


class Tag(NamedTuple):
    """An HTML tag that starts or ends a block or a cell, such as "p" or "/p"."""

    name: str
    start: int


@cache
def markdown_parser() -> Any:
    """Its `parse` gives blocks only. The last token of a link or an image says where that ends."""
    from markdown_it import MarkdownIt, rules_inline

    def with_end(rule: Callable[..., bool]) -> Callable[..., bool]:
        def run(state: Any, silent: bool) -> bool:
            if (found := rule(state, silent)) and not silent:
                state.tokens[-1].meta["end"] = state.pos
            return found

        return run

    # Indented text is far more often prose than code.
    parser = MarkdownIt("js-default", {"html": True}).disable("code")
    parser.core.ruler.enableOnly(["normalize", "block"])
    for name in ("link", "image", "autolink"):
        parser.inline.ruler.at(name, with_end(getattr(rules_inline, name)))
    return parser


class View:
    """Blank at first. `struck` counts the struck passages that were left invisible."""

    def __init__(self, text: str) -> None:
        self._text, self.struck = text, 0
        self._seen = list(regex.sub(r"[^\r\n]", " ", text))
        self._hiding: list[str] = []  # the open marks and tags whose content is not shown
        self._shifted = 0  # where the open <sup> or <sub> starts
        self._last_closed = {tag[1].lower(): tag.start() for tag in regex.finditer(r"</(\w+)", text)}

    def text(self, start: int = 0, end: int | None = None) -> str:
        return "".join(self._seen[start:end])

    def part(self, end: int, start: int) -> None:
        """Let a paragraph end between two blocks that no blank line parts."""
        gap = self.text(end, start)
        if gap.count("\n") == 1:
            self._seen[end + gap.index("\n")] = "\u2029"

    def show_code(self, spans: list[Span]) -> None:
        for start, end in spans if not self._hiding else ():
            self._seen[start:end] = self._text[start:end]

    def show(self, spans: list[Span], links: dict[str, Any]) -> list[Tag]:
        """Render the lines of one paragraph or cell. `links` holds the file's link definitions."""
        parser, tags = markdown_parser(), list[Tag]()
        # CommonMark does not end emphasis between a stop and a letter, as Chinese needs it to.
        source = _WIDE_STOP.sub("x", "\n".join(self._text[start:end] for start, end in spans))
        places = [place for start, end in spans for place in range(start, end + 1)]
        for start, end in spans:
            self._seen[start:end] = INVISIBLE * (end - start)

        def copy(start: int, end: int) -> None:
            for index in range(start, end) if not self._hiding else ():
                if source[index] != "\n":
                    self._seen[places[index]] = self._text[places[index]]

        at, literal = 0, []
        address = None  # what is left out at the end of a link that is shown as it is written
        for token in parser.inline.parse(source, parser, links, []):
            kind = token.type
            if kind == "link_close" or (kind == "image" and address is None):
                if address is not None:
                    copy(at, token.meta["end"] - len(address))
                at, address = token.meta["end"], None
            if address is not None or "end" in token.meta:
                continue
            written = token.content if kind in ("text", "html_inline") else token.markup
            written = {"link_open": "<" if written else "[", "softbreak": "\n", "hardbreak": "\n"}.get(
                kind, written
            )
            start = source.index(written, at)
            at = start + len(written)
            if kind == "text":
                copy(start, at)
                for mark in _NOTE_MARK.finditer(written):
                    self._put(places[start + mark.start()], places[start + mark.end()], "")
            elif kind == "text_special":  # an entity, or an escaped mark
                self._put(places[start], places[at], "" if self._hiding else token.content)
            elif kind == "code_inline":
                end = regex.compile(f"(?<!`){written}(?!`)").search(source, at).start()
                copy(at, end)
                at = end + len(written)
            elif token.markup == "autolink":
                address = ">"
            elif kind == "link_open" and start > 0 and _IN_WORD.match(source[start - 1]):  # as in a[0][1]
                at, address = start, ""
            elif token.tag in ("em", "strong"):
                if token.nesting > 0:  # as in 2*3*4, where the marks are meant as signs
                    literal.append(start > 0 and _IN_WORD.match(source[start - 1]) is not None)
                if literal[-1] if token.nesting > 0 else literal.pop():
                    copy(start, at)
            elif token.tag == "s":
                self._hide("~~", opens=token.nesting > 0, struck=True)
            elif kind == "html_inline" and not self._apply_tag(written, places[start], places[at], tags):
                copy(start, at)
        return tags

    def _put(self, start: int, end: int, text: str) -> None:
        self._seen[start:end] = text[: end - start].ljust(end - start, INVISIBLE)

    def _hide(self, name: str, *, opens: bool, struck: bool) -> None:
        if opens:
            self.struck += struck and not self._hiding
            self._hiding.append(name)
        elif name in self._hiding:
            self._hiding.remove(name)

    def _apply_tag(self, written: str, start: int, end: int, tags: list[Tag]) -> bool:
        """Whether it is HTML. A comment is."""
        if not (found := _TAG_NAME.match(written)):
            return True
        name, opens = found[1].lower(), not written.startswith("</")
        struck = name in STRUCK_TAGS or LINE_THROUGH.search(written) is not None
        if struck or name in ("script", "style", *self._hiding):
            if opens and self._last_closed.get(name, -1) < start:
                return False
            self._hide(name, opens=opens, struck=struck)
        elif name in ("sup", "sub") and opens:
            self._shifted = start
        elif name in ("sup", "sub") and 0 < start - self._shifted < 100:
            first = self._shifted
            before, text = (
                self.text(*span).replace(INVISIBLE, "")
                for span in ((max(0, first - 40), first), (first, start))
            )
            if "\n" not in text:
                self._put(first, end, (raised if name == "sup" else lowered)(text, before))
        elif name == "br":
            self._seen[start] = "\n"
        elif name in BLOCK_TAGS:
            self._seen[start] = " "
            tags.append(Tag(name if opens else f"/{name}", start))
        else:
            return "=" in written or _INLINE_TAGS.fullmatch(name) is not None
        return True
