"""Captions as turns. Where they name their speakers, the text has "Name: words" lines."""

import datetime
import html
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from gistkit.records import Document
from gistkit.tokenization.sentences import ends_sentence

from ..streams import decode_text
from .draft import Draft, counted

_VOICE = regex.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_TAG = regex.compile(r"<rt>[^<]*|</?[\w:.]+(?:\s[^<>]*)?>")
_LABEL = regex.compile(r"([^\s:：][^:：]{0,79}?)\s*(?::(?:\s+|$)|：)")
_NEW_TURN = regex.compile(r">>+\s*|[-–](?!\d)\s*")
_SOUND = regex.compile(r"\[[^\]]*\]|[♪♫\s]+")  # a line such as [Music]
_NO_CUE = regex.compile(r"(?:NOTE|STYLE|REGION)\b")
_LONGEST_RUN = 400  # characters of one block, in captions that have no stops


@dataclass(frozen=True)
class _Line:
    words: str
    seconds: int  # at which its cue starts
    speaker: str | None = None
    opens_cue: bool = False
    opens_turn: bool = False  # A dash or ">>" stood before it.


def read_subrip(data: bytes) -> list[Document]:
    import pysubs2

    # pysubs2 takes a number on a cue's last line for the next cue's, so the last cue is given a next one.
    text = "\n".join(decode_text(data).splitlines()) + "\n\n0\n"
    cues = pysubs2.SSAFile.from_string(text, format_="srt")
    return _transcript(
        [[_Line(line, cue.start // 1000) for line in cue.plaintext.splitlines()] for cue in cues], text
    )


def read_webvtt(data: bytes) -> list[Document]:
    import webvtt

    parts: list[str] = []
    for part in regex.split(r"\n\s*\n", "\n".join(decode_text(data).strip().splitlines())):
        # A blank line ends a cue, but programs also write one within it.
        goes_on = parts and "-->" not in part and not _NO_CUE.match(part) and "-->" in parts[-1]
        parts.append(f"{parts.pop()}\n{part}" if goes_on else part)
    text = "\n\n".join(part for part in parts if not regex.fullmatch(r"(?:.*\n)?.*-->.*", part))
    cues = webvtt.from_string(text).captions
    return _transcript([list(_voiced(cue.raw_text, cue.start_in_seconds)) for cue in cues], text)


def _voiced(cue: str, seconds: int) -> Iterator[_Line]:
    parts = [None, *_VOICE.split(cue)]
    for voice, words in zip(parts[::2], parts[1::2], strict=True):
        for line in html.unescape(_TAG.sub("", words)).splitlines():
            yield _Line(line, seconds, voice and " ".join(html.unescape(voice).split()))


def _transcript(cues: list[list[_Line]], source: str) -> list[Document]:
    lines = list(_spoken(cues))
    if not any(line.speaker for line in lines):
        lines = _with_labels_read(lines)
    always_named = _nearly_all([line.speaker is not None for line in lines if line.opens_cue])
    has_stops = 20 * sum(ends_sentence(line.words) for line in lines) > len(lines)
    draft, speaker, label, finished, length = Draft(), None, "", True, 0
    for line in lines:
        # Where each cue names its speaker, one that does not is not known to be the last speaker's.
        unnamed = speaker is not None and always_named and line.opens_cue and finished
        if line.speaker != speaker if line.speaker else line.opens_turn or unnamed:
            speaker, label, length = line.speaker, f"\n{line.speaker}: " if line.speaker else "\n", 0
        if not line.words:  # a label on a line of its own
            continue
        joint = "" if regex.match(r"\p{Han}", line.words) else " "
        if not length or (line.opens_cue and (finished or (length > _LONGEST_RUN and not has_stops))):
            time = str(datetime.timedelta(seconds=line.seconds))
            draft.add(line.words, "turn", joint=label or joint, speaker=speaker, time=time)
            label, length = "", 0
        else:
            draft.extend(line.words, joint)
        finished, length = ends_sentence(line.words), length + len(line.words)
    if (broken := source.count("-->") - len(cues)) > 0:
        draft.skip(counted(broken, "cue"), "the times cannot be read")
    return [draft.document(kind="conversation" if any(line.speaker for line in lines) else None)]


def _nearly_all(values: list[bool]) -> bool:
    return 4 * sum(values) >= 3 * len(values)


def _with_labels_read(lines: list[_Line]) -> list[_Line]:
    """What stands before a colon is a speaker if nearly all cues start so, or if enough turns do."""
    found = [_LABEL.match(line.words) for line in lines]
    counts = Counter(label[1] for label in found if label)
    dense = _nearly_all(
        [label is not None for label, line in zip(found, lines, strict=True) if line.opens_cue]
    )
    labelled, finished = [], True
    for label, line in zip(found, lines, strict=True):
        if label and (
            (dense and line.opens_cue)
            or counts[label[1]] > 1
            or ((finished or line.opens_turn or line.opens_cue) and _may_be_name(label[1]))
        ):
            line = replace(line, speaker=" ".join(label[1].split()), words=line.words[label.end() :])
        labelled.append(line)
        finished = ends_sentence(line.words)
    # One "Note: ..." in a lecture is no speaker.
    return (
        labelled if sum(line.speaker is not None for line in labelled) >= max(2, len(lines) / 50) else lines
    )


def _may_be_name(label: str) -> bool:
    """For a label that stands only once, among cues without any: "Jan de Vries", but not "It is this"."""
    words = label.split()
    return len(words) <= 5 and not words[-1].islower()


def _spoken(cues: list[list[_Line]]) -> Iterator[_Line]:
    """Each line once. Captions that roll up begin each cue with the last line of the one before."""
    cues = [[replace(line, words=line.words.strip()) for line in cue if line.words.strip()] for cue in cues]
    cues = [cue for cue in cues if cue]
    repeats = [
        index > 0
        and (cue[0].speaker, cue[0].words) == (cues[index - 1][-1].speaker, cues[index - 1][-1].words)
        for index, cue in enumerate(cues)
    ]
    rolls = 5 * sum(repeat and len(cue) > 1 for repeat, cue in zip(repeats, cues, strict=True)) > len(cues)
    for repeat, cue in zip(repeats, cues, strict=True):
        lines = [line for line in cue[rolls and repeat :] if not _SOUND.fullmatch(line.words)]
        for index, line in enumerate(lines):
            mark = _NEW_TURN.match(line.words)
            words = line.words[mark.end() :] if mark else line.words
            yield replace(line, words=words, opens_cue=index == 0, opens_turn=mark is not None)
