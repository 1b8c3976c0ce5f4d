"""The blocks of a Markdown file. Its text stays as it is, so offsets refer to the file."""

from itertools import accumulate, pairwise
from typing import Any

import regex

from gistkit.records import Document, Skipped
from gistkit.tokenization.blocks import Block, BlockKind

from .formats.draft import STRUCK, counted
from .markdown_view import INVISIBLE, Span, Tag, View, markdown_parser

_LINE = regex.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_FRONT_MATTER = regex.compile(r"(---|\+\+\+)[ \t]*\r?\n[\w-]+ ?[:=](?:.*+\n){1,200}?\1[ \t]*(?=\r?\n)")
_SIGN = regex.compile(r"(?<=(?:^|[\r\n])[\s>*+\d.)-]{0,40})(?<!-)>(?=[=\d\p{Sc}])")  # ">50%" is no quotation.
_TASK = regex.compile(r"\[([ xX])\]\s+")
_VISIBLE = regex.compile(rf"(?s)[^\s{INVISIBLE}](?:.*[^\s{INVISIBLE}])?")


def read_markdown(text: str, name: str = "") -> Document:
    """In `unmarked`, front matter, comments, link targets, struck words and marks are invisible."""
    reader = _Reader(text)
    try:
        reader.read()
    except RecursionError:
        raise ValueError(f"{name or 'The Markdown'} is nested too deeply.") from None
    view = reader.view
    for block, following in pairwise(reader.blocks):
        view.part(block.end, following.start)
    skipped = (Skipped(name, counted(view.struck, "passage"), STRUCK),) if view.struck else ()
    return Document(text, blocks=tuple(reader.blocks), unmarked=view.text(), skipped=skipped)


class _Reader:
    def __init__(self, text: str) -> None:
        self.view, self.blocks = View(text), list[Block]()
        front = _FRONT_MATTER.match(text)
        body = regex.sub(r"[^\r\n]", " ", front[0]) + text[front.end() :] if front else text
        self._source = _SIGN.sub("x", body).replace("\0", "x")  # as the parser is to see it
        self._starts = [0, *accumulate(map(len, _LINE.findall(text)))]
        self._links: dict[str, Any] = {}
        self._depth = self._level = 0
        self._marker = ""  # of the item whose first words are yet to come
        self._columns: tuple[str, ...] = ()

    def read(self) -> None:
        tokens = markdown_parser().parse(self._source, self._links)
        if any(token.level >= markdown_parser().options.maxNesting - 1 for token in tokens):
            raise RecursionError  # The parser has passed over the rest.
        cells: list[str] = []
        for index, token in enumerate(tokens):
            before = tokens[index - 1]
            if token.tag == "blockquote":
                self._depth += token.nesting
            elif token.tag == "li":
                self._level += token.nesting
                self._marker = "" if token.nesting < 0 else token.info + token.markup if token.info else "•"
            elif token.type == "fence":
                spans = self._spans(token.content, token.map[0] + 1)
                self.view.show_code(spans)
                self._add("code", spans)
            elif token.type == "html_block":
                self._add_html(self._spans(token.content, token.map[0]))
            elif token.type == "tr_open":
                cells, line = [], token.map[0]
            elif token.type == "tr_close":
                self._add_table_line(cells, line, is_header=before.tag == "th")
            elif token.type == "inline" and before.tag in ("th", "td"):
                cells.append(token.content.replace("|", "\\|"))
            elif token.type == "inline":
                level = int(before.tag[1]) if before.type == "heading_open" else 0
                self._add_prose(self._spans(token.content, token.map[0]), level)

    def _spans(self, content: str, first: int) -> list[Span]:
        """Where the lines of a token's content stand in the file, behind their quotation and list marks."""
        spans: list[Span] = []
        for number, line in enumerate(content.split("\n"), first):
            if words := line.strip():
                # The parser strips a paragraph of lines that hold only wide spaces.
                start = self._source.rfind(words, self._starts[number], self._starts[number + 1])
                start = (
                    start
                    if start >= 0
                    else self._source.index(words, spans[-1][1] if spans else self._starts[number])
                )
                spans.append((start, start + len(words)))
        return spans

    def _add(self, kind: BlockKind, spans: list[Span], **labels: Any) -> None:
        if spans and (words := _VISIBLE.search(self.view.text(spans[0][0], spans[-1][1]))):
            start, end = (spans[0][0] + offset for offset in words.span())
            self.blocks.append(Block(kind, start, end, depth=self._depth, **labels))
            self._marker = ""

    def _add_prose(self, spans: list[Span], level: int) -> None:
        task = _TASK.match(self._source, *spans[0]) if self._marker and spans else None
        if task:
            spans[0] = task.end(), spans[0][1]
        self.view.show(spans, self._links)
        if level:
            self._add("heading", spans, level=level)
        elif self._marker:
            self._add(
                "item", spans, level=self._level, marker=self._marker, done=task[1] != " " if task else None
            )
        else:
            self._add("paragraph", spans)

    def _add_table_line(self, cells: list[str], line: int, *, is_header: bool) -> None:
        spans, end = [], self._starts[line]
        for cell in cells:
            start = self._source.index(cell, end)
            spans.append((start, end := start + len(cell)))
            self.view.show(spans[-1:], self._links)
        self._add_row(spans, is_header=is_header)

    def _add_row(self, spans: list[Span], *, is_header: bool) -> None:
        cells = tuple(" ".join(self.view.text(*span).replace(INVISIBLE, "").split()) for span in spans)
        if is_header:
            self._columns = cells if any(cells) else ()
        if len(cells) == 1:
            self._add("paragraph", spans)
        else:
            columns = self._columns if not is_header and len(self._columns) == len(cells) else ()
            self._add("row", spans, cells=cells, columns=columns, is_header=is_header)

    def _add_html(self, spans: list[Span]) -> None:
        """The text between two tags such as <p> is a block, except within a table's row."""
        if not spans:
            return
        tags = [Tag("p", spans[0][0]), *self.view.show(spans, self._links), Tag("/tr", spans[-1][1])]
        cells: list[Span] = []
        is_header = True
        for tag, following in pairwise(tags):
            span = tag.start, following.start
            if tag.name in ("td", "th"):
                cells.append(span)
                is_header = is_header and tag.name == "th"
            elif cells:
                cells[-1] = cells[-1][0], following.start
            elif heading := regex.fullmatch(r"h([1-6])", tag.name):
                self._add("heading", [span], level=int(heading[1]))
            elif tag.name == "li":
                self._add("item", [span], level=self._level + 1, marker="•")
            else:
                self._add("code" if tag.name == "pre" else "paragraph", [span])
            if cells and following.name in ("tr", "/tr", "/table"):
                self._add_row(cells, is_header=is_header)
                cells, is_header = [], True
            if tag.name == "table":
                self._columns = ()
