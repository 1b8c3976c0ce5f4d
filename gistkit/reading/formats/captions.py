"""Captions as running text or, where they name their speakers, as "Name: words" lines."""

import html
from collections.abc import Iterable, Iterator

import regex

from gistkit.records import Document

from ..streams import decode_text
from .draft import Draft, counted

_VOICE = regex.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_TAG = regex.compile(r"<rt>[^<]*|</?[\w:.]+(?:\s[^<>]*)?>")
_NAME = regex.compile(r"(\p{Lu}[\w.'’-]*(?:,? [\p{Lu}\d(][\w.'’()/-]*){0,3}|\p{Han}{2,4})(?::\s+|：)")
_NEW_TURN = regex.compile(r">>+\s*|[-–](?!\d)\s*")
_SOUND = regex.compile(r"\[[^\]]*\]|[♪♫\s]+")  # a line such as [Music]

Line = tuple[str | None, str]  # The voice, if the file marks it, and the words.


def read_subrip(data: bytes) -> list[Document]:
    import pysubs2

    # pysubs2 takes a number on a cue's last line for the next cue's, so the last cue is given a next one.
    text = "\n".join(decode_text(data).splitlines()) + "\n\n0\n"
    cues = pysubs2.SSAFile.from_string(text, format_="srt")
    return _transcript([[(None, line) for line in cue.plaintext.splitlines()] for cue in cues], text)


def read_webvtt(data: bytes) -> list[Document]:
    import webvtt

    text = "\n".join(decode_text(data).strip().splitlines())
    return _transcript([list(_voiced(cue.raw_text)) for cue in webvtt.from_string(text).captions], text)


def _voiced(cue: str) -> Iterator[Line]:
    pieces = [None, *_VOICE.split(cue)]
    for voice, words in zip(pieces[::2], pieces[1::2], strict=True):
        for line in html.unescape(_TAG.sub("", words)).splitlines():
            yield voice and html.unescape(voice).strip(), line


def _transcript(cues: list[list[Line]], source: str) -> list[Document]:
    lines = list(_spoken(cues))
    labels = [found[1] for _, line in lines if (found := _NAME.match(line[_mark_end(line) :]))]
    # One "Note: ..." in a lecture is no speaker.
    labelled = len(labels) >= max(2, len(lines) / 20) and not any(voice for voice, _ in lines)
    draft, speaker, named = Draft(), None, False
    for voice, line in lines:
        marked = _mark_end(line)
        line = line[marked:]
        if labelled and (found := _NAME.match(line)):
            voice, line = found[1], line[found.end() :]
        if voice and voice != speaker:
            draft.add(f"{voice}: {line}", joint="\n")
            speaker, named = voice, True
        elif marked and not voice:
            draft.add(line, joint="\n")
            speaker = None
        else:
            draft.add(line, joint="" if regex.match(r"\p{Han}", line) else " ")
    if (broken := source.count("-->") - len(cues)) > 0:
        draft.skip(counted(broken, "cue"), "the times cannot be read")
    return [draft.document(kind="conversation" if named else None)]


def _mark_end(line: str) -> int:
    found = _NEW_TURN.match(line)
    return found.end() if found else 0


def _spoken(cues: Iterable[list[Line]]) -> Iterator[Line]:
    """Each line once. Captions that roll up begin each cue with the last line of the one before."""
    last = None
    for cue in cues:
        lines = [(voice, line.strip()) for voice, line in cue if line.strip()]
        fresh = lines[1:] if lines[:1] == [last] else lines
        yield from (line for line in fresh if not _SOUND.fullmatch(line[1]))
        last = lines[-1] if lines else last
