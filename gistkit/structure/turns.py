"""Finds a transcript's speakers by the position of their labels, whatever the letters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words

from .lines import Line

LONGEST_LABEL = 8  # words, or Han characters
LONGEST_PREAMBLE = 0.25  # The share of a transcript that may come before its first turn.
LONGEST_TURN = 9000  # characters, on average. Labels that are further apart are headings.
MOST = 0.75

_CLOCK = r"\d{1,2}[:.]\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:[ \u202f]?[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"[\[(]?(?<time>(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{_CLOCK})[\])]?"
_NAME = r"(?:\*\*)?(?<name>[^\s:：*\"“][^:：?!。，]{0,60}?)(?:\*\*)?"
_OPEN = r"[ \t\ufeff\u200b\u200e]{0,8}+"
_LEADING_STAMP = regex.compile(rf"{_OPEN}{_STAMP}(?: -)?[ \t]{{1,4}}")
_LABEL = regex.compile(
    rf"{_OPEN}(?:{_STAMP}(?: -)?[ \t]{{1,4}})?+"
    rf"(?:{_NAME}(?: {{1,2}}{_STAMP})? ?(?::(?:\*\*|\u200b*)(?=\s|$)|：)"  # "Ann: ..." and "[10:02] Ann: ..."
    r"|<[ @+]?(?<name>[^\s<>]{1,30})>(?=\s)"  # "<ann> ..."
    rf"|{_NAME}[ \t]{{1,8}}{_STAMP}[ \t]*$"  # "Ann Lee   0:03", above what she says
    rf"|{_NAME} -- \p{{Lu}}[^.]{{1,80}}$)"  # "Ann Lee -- Chief Executive"
)


@dataclass(frozen=True, slots=True)
class _Label:
    name: str
    time: str | None
    length: int


def label_turns(lines: Sequence[Line], view: str) -> None:
    """If the lines are a transcript, give each its speaker, and start it after the label."""
    spoken = [line for line in lines if line.text]
    labels = _speakers(spoken, [_label(view[line.start : line.end]) for line in spoken])
    if not _is_transcript(spoken, labels):
        return
    current = None
    for line, label in zip(spoken, labels, strict=True):
        if label:
            current, line.start, line.opens = label, line.start + label.length, True
        elif current and current.time and _LEADING_STAMP.match(line.text):  # the program's own notice
            current, line.opens = None, True
        if current:
            line.kind, line.speaker, line.time = "turn", current.name, current.time


def _label(line: str) -> _Label | None:
    found = _LABEL.match(line)
    if not found or count_words(found["name"]) > LONGEST_LABEL:
        return None
    return _Label(found["name"].replace("\u200b", "").strip(), found["time"], found.end())


def _speakers(lines: Sequence[Line], labels: Sequence[_Label | None]) -> list[_Label | None]:
    """The labels that are speakers', and not the words before a colon in a turn's further line."""
    counts = Counter(label.name for label in labels if label)
    timed = Counter(label.name for label in labels if label and label.time)
    if timed.total() >= max(2, counts.total() / 2):
        return [label if label and label.time else None for label in labels]
    if counts.total() >= MOST * len(lines):
        return [*labels]
    return [
        label if label and (counts[label.name] > 1 or _starts_afresh(before, line)) else None
        for before, line, label in zip([None, *lines], lines, labels, strict=False)
    ]


def _starts_afresh(before: Line | None, line: Line) -> bool:
    return before is None or line.start - before.end > len("\r\n") or line.opens or ends_sentence(before.text)


def _is_transcript(lines: Sequence[Line], labels: Sequence[_Label | None]) -> bool:
    """Labels that never come back are a form's, unless each has a time, or whole sentences after it."""
    turns = [(line, label) for line, label in zip(lines, labels, strict=True) if label]
    names = {label.name for _, label in turns}
    if len(names) < 2:
        return False
    size = lines[-1].end - lines[0].start
    if len(turns) >= MOST * len(lines):
        finished = sum(bool(label.time) or ends_sentence(line.text) for line, label in turns)
        return len(names) < len(turns) or finished > len(turns) / 2
    if len(turns) < len(lines) / 3 and sum(_is_phrase(label) for _, label in turns) >= len(turns) / 2:
        return False
    early = turns[0][0].start - lines[0].start <= LONGEST_PREAMBLE * size or len(turns) >= len(lines) / 2
    recurs = len(names) <= MOST * len(turns) or all(label.time for _, label in turns)
    return early and recurs and size <= LONGEST_TURN * len(turns)


def _is_phrase(label: _Label) -> bool:
    """It is capitalized as a sentence is, like the "He said:" that opens a few paragraphs of an article."""
    return not label.time and label.name[:1].isupper() and label.name.rpartition(" ")[2].islower()
