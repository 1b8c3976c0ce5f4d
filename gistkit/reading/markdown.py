"""The prose of a Markdown file. Marks are blanked, not removed, so offsets still refer to the file."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import regex

from gistkit.records import Document, Heading, ListItem

INVISIBLE = "\u200b"  # Dropped from a sentence, where a space would part "**bold**" from its comma.

_LINE = regex.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_FRONT_MATTER = regex.compile(r"---[ \t]*\r?\n[\w-]+:(?:.*+\n){1,200}?---[ \t]*(?=\r?\n)")
_QUOTE = regex.compile(r"[ \t>]*+")
_ITEM = regex.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]++(?:\[[ xX]\][ \t])?|#{1,6}[ \t]")
_HEADING_WORDS = regex.compile(r"(?s)[^\s#](?:.*[^\s#])?(?:#(?<!\s#))?")
_FIRST_MARK = regex.compile(r"\S")
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,200}+\)){0,2000}+\)|\[[^\[\]\n]{1,200}+\])"
# In each pattern, the groups named `mark` are blanked. An escaped mark stays.
_INLINE = [
    regex.compile(pattern)
    for pattern in (
        rf"(?<!\\)(?P<mark>!\[[^\[\]]{{0,500}}+\]{_TARGET}|\[\^\w{{1,40}}\]:?)",
        rf"(?<![\\\p{{Latin}}\]])(?P<mark>\[)[^\[\]]{{0,500}}+(?P<mark>\]{_TARGET})",
        r"(?<![\\*\p{Latin}\d])(?P<mark>\*{1,3}+)(?=\S)[^*]{1,500}+(?<=[^\s\\])(?P<mark>\*{1,3}+)",
        r"(?<![\\\w])(?P<mark>_{1,3}+)(?=\S)[^_]{1,500}+(?<=[^\s\\])(?P<mark>_{1,3}+)(?!\w)",
        r"(?<![\\`])(?P<mark>`)[^`]{1,500}+(?P<mark>`)(?!`)",
        r"(?P<mark>\\)[*_`#\[\]().!-]",
    )
]


def read_markdown(text: str) -> Document:
    """The text at the same length, without front matter, code blocks, HTML comments, targets and marks."""
    from markdown_it import MarkdownIt

    if front := _FRONT_MATTER.match(text):
        text = _spaces(front[0]) + text[front.end() :]
    lines = _LINE.findall(text)
    starts = [0, *accumulate(map(len, lines))]
    found: dict[str, Any] = {}
    # Indented text is far more often prose than code.
    tokens = MarkdownIt().disable(["inline", "code"]).parse(text, found)
    hidden = [token.map for token in tokens if token.type == "fence" or token.content.startswith("<!--")]
    hidden += [reference["map"] for reference in found.get("references", {}).values()]
    blocks = [(*span, False) for span in hidden if span]
    blocks += [(*token.map, True) for token in tokens if token.type == "inline" and token.map]
    parts, position = [], 0
    for first, last, prose in sorted(blocks):
        if starts[first] >= position:
            block = lines[first:last]
            parts += [text[position : starts[first]], _prose(block) if prose else _spaces("".join(block))]
            position = starts[last]
    text = "".join(parts) + text[position:]
    headings = []
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open" and content.map:
            first, last = content.map
            if words := _HEADING_WORDS.search(text, starts[first], starts[last]):
                title = " ".join(words[0].replace(INVISIBLE, "").split())
                headings.append(Heading(words.start(), words.end(), title, int(opening.tag[1])))
    return Document(text, headings=tuple(headings), list_items=tuple(_list_items(tokens, text, starts)))


def _list_items(tokens: list[Any], text: str, starts: list[int]) -> Iterator[ListItem]:
    for token in tokens:
        if token.type == "list_item_open" and (
            first := _FIRST_MARK.search(text, starts[token.map[0]], starts[token.map[1]])
        ):
            marker = token.info + token.markup if token.info else "•"
            yield ListItem(first.start(), marker, (token.level + 1) // 2)


def _prose(lines: list[str]) -> str:
    """A paragraph, heading or list item."""
    lines = [_QUOTE.sub(lambda marks: _spaces(marks[0]), line, count=1) for line in lines]
    text = "".join(lines)
    if item := _ITEM.match(text, len(text) - len(text.lstrip(" "))):
        text = _spaces(text[: item.end() - 1]) + "\n" + text[item.end() :]
        if item[0].startswith("#") and text.endswith("\n"):
            text = text[:-1] + "\u2029"  # No blank line need follow a heading.
    for pattern in _INLINE:
        text = pattern.sub(_without_marks, text)
    return text


def _without_marks(match: regex.Match) -> str:
    text = match[0]
    for start, end in match.spans("mark"):
        text = text[: start - match.start()] + INVISIBLE * (end - start) + text[end - match.start() :]
    return text


def _spaces(text: str) -> str:
    return regex.sub(r"[^\r\n]", " ", text)
