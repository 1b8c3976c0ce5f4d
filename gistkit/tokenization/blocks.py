"""The structure of a document. A block labels a span of the text, and never changes or removes any."""

import datetime
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal["text", "paragraph", "heading", "item", "row", "code", "turn", "header", "signature"]


@dataclass(frozen=True)
class Message:
    """One mail. Its blocks need not be adjacent, since a reply may stand between the lines that it quotes.

    Args:
        sent: In the sender's own time zone, which it carries where that is known.
        quoted: It is known only from a later message that quotes it.
        number: Its place in its document's thread, from 0 for the oldest.
    """

    sender: str | None = None
    sent: datetime.datetime | None = None
    subject: str = ""
    quoted: bool = False
    number: int = 0


@dataclass(frozen=True, slots=True)
class Block:
    """The words at `start:end` of a document's text. A list's marker or a speaker's label lies before them.

    Args:
        kind: `text` is bare text, whose blocks are yet to be guessed. A `header` is a mail's From and Date
            lines, or its "On ... wrote:".
        level: Of a heading, where 1 is the highest, or the depth of an item, from 1.
        marker, done: Of an item: such as "2." or "•", and for a task whether it is ticked.
        cells, columns: Of a row: the text of each cell, and the header above it. A merged cell is repeated
            in each row that it covers. A row of headers, and one of a table without any, has no `columns`.
        is_header: The row holds its table's headers.
        speaker, time: Of a turn, as the format writes them.
        depth: How many quotations it lies in.
    """

    kind: BlockKind
    start: int
    end: int
    level: int = 0
    marker: str = ""
    done: bool | None = None
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    is_header: bool = False
    speaker: str | None = None
    time: str | None = None
    depth: int = 0
    message: Message | None = None
