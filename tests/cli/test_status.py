import gc
import sys
from pathlib import Path

import pytest
from tiny.guided_moe import TEXTS

from gistkit.modeling.progress import report
from gistkit_cli import status, terminal


def screen(written):
    """The lines that a terminal is left with."""
    lines = []
    for line in written.split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return lines


@pytest.fixture
def in_terminal(capsys, monkeypatch):
    return lambda: monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True, raising=False)


def test_stages_and_drafts_show_and_leave_no_trace(gistkit, folder_of, in_terminal):
    Path("a.txt").write_text(" ".join(TEXTS))
    command = "summarize", "a.txt", "--model", folder_of("guided_moe"), "--no-check"
    usual, piped = gc.get_threshold(), gistkit(*command)
    in_terminal()
    seen = gistkit(*command)
    assert (seen.code, seen.out) == (0, piped.out)
    assert "\r" not in piped.err
    assert screen(seen.err) == screen(piped.err)
    places = [
        seen.err.index(stage) for stage in ("\rReading...", "\rStarting...", "\rLoading", "\rWriting: ")
    ]
    assert places == sorted(places)
    assert gc.get_threshold() == usual


def test_an_error_has_its_line_to_itself(gistkit, in_terminal):
    piped = gistkit("summarize", "missing.txt")
    in_terminal()
    assert screen(gistkit("summarize", "missing.txt").err) == screen(piped.err)


@pytest.mark.parametrize(
    ("draft", "line"),
    [
        ("one two three\nfour", "Writing: three four"),
        ("一二三四五六七", "Writing: 三四五六七"),
        ("a\x1b[2J", "Writing: a\\x1b[2J"),
    ],
)
def test_a_draft_stays_text_on_one_line(capsys, monkeypatch, in_terminal, draft, line):
    monkeypatch.setattr(status, "_columns", lambda: 20)
    in_terminal()
    with terminal.stages():
        report("Writing", draft)
        assert screen(capsys.readouterr().err) == [line]
