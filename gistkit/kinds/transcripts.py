"""Conversations: each sentence with its speaker, and without the fillers and markers of speech."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from gistkit.records import Document, Record
from gistkit.tokenization.languages import can_read
from gistkit.tokenization.progress import through
from gistkit.tokenization.sentences import Sentence, can_end_on, ends_sentence, split_sentences, with_stop
from gistkit.tokenization.words import has_word

LONGEST_PREAMBLE = 0.25  # The share of a transcript that may come before its first turn.
MOST_TURN_WORDS = 1500  # On average. Labels that are further apart are headings.

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:[ \u202f]?[AaPp][Mm])?"
_STAMP = rf"[\[(]?(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},? )?{_CLOCK}[\])]?"
_NAME = r"(?<name>[\p{Lu}\p{Lo}#@][\w.'’#-]{0,25}(?:,? [\p{Lu}\d(][\w.'’()-]{0,25}){0,4}|\p{Ll}[\w.-]{1,20})"
_TURN = regex.compile(
    rf"^[ \t\ufeff\u200e]{{0,8}}(?:{_STAMP}(?: -)?[ \t]{{1,4}})?(?:\*\*)?{_NAME}(?:\*\*)?"
    rf"(?:(?: {{1,2}}{_STAMP})? ?(?::(?:\*\*)?(?=\s)|：)"  # "Ann: ..." and "[10:02] Ann: ..."
    rf"|[ \t]{{1,8}}{_STAMP}[ \t]*(?=\r?$)"  # "Ann Lee   0:03", above what she says
    r"| -- \p{Lu}[^.\r\n]{1,80}(?=\r?$))",  # "Ann Lee -- Chief Executive"
    regex.MULTILINE,
)
_MARKER = regex.compile(
    rf"\{{[a-z_ -]{{2,20}}\}}|<unk>|\[{_CLOCK}\]|[\[(<](?i:inaudible|unintelligible|cross-?talk"
    rf"|laugh\w{{0,3}}"
    r"|applause|music|silence|pause|noise|cough\w{0,3}|sighs?|media omitted)[\d: .]{0,12}[\])>]"
)
_FILLER = regex.compile(
    r"(?:, )?(?<![\w'’-]|\d )(?:[Uu]h-huh|[Mm]m-hmm|[Uu][hm]m*|[Ee]rm?|[Hh]m+|[Mm]m+|[Mm]hm"
    r"|[Aa]h)(?![\w'’-]),?"
    r"|(?<=^|, )(?:[Yy]ou know|I mean),"
)
_STUTTER = regex.compile(r"(?i)\b(?!(?:had|that|very)\b)((?:[\p{L}'’]+ ){0,2}[\p{L}'’]+)(?:,? \1(?![\w'’]))+")
_SPELLED = regex.compile(r"\b(?:\p{Lu}_){2,}")  # "L_C_D_"
_LOOSE = regex.compile(
    r" (?=[,.?!;](?:\s|$)|['’] ?(?:s|t|m|d|re|ve|ll)\b|n't\b)|(?<=\w ?['’]) (?=(?:s|t|m|d|re|ve|ll)\b)"
)
_LEFT_OVER = regex.compile(r"^[,.;\s]+|,(?=[,.?!])")


@dataclass(frozen=True)
class Turn:
    """The speaker's name stands at `label`, and the words at `start:end`."""

    speaker: str | None
    label: int
    start: int
    end: int


def is_transcript(document: Document) -> bool:
    """Whether two or more speakers take turns through most of the text."""
    preamble, *turns = _turns(document.text)
    speakers, size = {turn.speaker for turn in turns}, len(document.text)
    # Labels that never come back are a form's, unless two people say a few sentences each.
    brief = (
        len(speakers) == 2
        and not preamble.end
        and all("\n" not in document.text[t.start : t.end].strip() for t in turns)
        and all(document.text[t.start : t.end].rstrip().endswith((".", "?", "!")) for t in turns)
    )
    alternating = (brief or 2 <= len(speakers) <= 0.75 * len(turns)) and size <= 6 * MOST_TURN_WORDS * len(
        turns
    )
    return document.kind == "conversation" or (alternating and preamble.end <= LONGEST_PREAMBLE * size)


def transcript_sentences(record: Record) -> list[Sentence]:
    """Each reads "Speaker: words", and its `section` is the number of its turn."""
    english = can_read(["en"], record.text, record.language)
    found, section = [], 0
    for number, document in enumerate(record.documents):
        view = _MARKER.sub(lambda marker: " " * len(marker[0]), document.text)
        for turn in through(view, _turns(document.text), lambda turn: turn.end):
            section += 1
            pieces = split_sentences(view[turn.start : turn.end], number, record.language)
            for place, piece in enumerate(pieces):
                if has_word(text := clean_speech(piece.text, english)):
                    start = turn.start + piece.start if place or not turn.speaker else turn.label
                    text = _closed(text)
                    said = f"{turn.speaker}: {text}" if turn.speaker else text
                    found.append(Sentence(said, number, start, turn.start + piece.end, section, turn.speaker))
    return found


def clean_speech(text: str, english: bool = True) -> str:
    """As it would be written. Other languages keep their words: "um" and "er" are German."""
    text = _LOOSE.sub("", _SPELLED.sub(lambda letters: letters[0].replace("_", ""), text))
    if not english:
        return text
    plain = _LEFT_OVER.sub("", _STUTTER.sub(r"\1", " ".join(_FILLER.sub(" ", text).split())))
    plain = _LOOSE.sub("", plain)
    return plain[:1].upper() + plain[1:] if text[:1].isupper() else plain


def _closed(text: str) -> str:
    """With a stop, so that it does not run into the next turn. What was broken off gets an ellipsis."""
    if ends_sentence(text) or text.endswith("."):
        return text
    text = text.rstrip(",;")
    return with_stop(text) if can_end_on(text) else f"{text}..."


def _turns(text: str) -> Iterator[Turn]:
    """What comes before the first speaker, which may be nothing, and then each turn."""
    speaker, label, start = None, 0, 0
    for found in _TURN.finditer(text):
        yield Turn(speaker, label, start, found.start())
        speaker, label, start = found["name"], found.start("name"), found.end()
    yield Turn(speaker, label, start, len(text))
