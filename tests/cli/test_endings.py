"""How a real process ends: refused, killed, interrupted, or out of disk."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, limits and devices")

# The command, with a summarizer that needs no model: it logs its rows, and can signal its own process.
COMMAND = """
import os, resource, signal, sys
from gistkit_cli import main
from gistkit_cli import options

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"

def run(self, rows, read=None, window=None):
    from gistkit.results import Outcome

    for number, row in enumerate(rows):
        with open("seen", "a+") as seen:
            if seen.tell() >= 3 * 16 and "SIGNAL" in os.environ:
                os.kill(os.getpid(), int(os.environ["SIGNAL"]))
            seen.write(read(row)["id"] + "\\n" if read else "")
        yield Outcome(number, row, None, {"summary_text": "It shut. " * 20, "sentences": []})

options.Summarizer.run = run
if "DISK" in os.environ:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(os.environ["DISK"]),) * 2)
try:
    main()
finally:
    assert "torch" not in sys.modules
"""
IDS = [f"{n:02}" for n in range(50)]
PREDICT = ("predict", "in.jsonl", "--output", "out.jsonl")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("It shut. It opens in May.")
    rows = [{"id": name, "document": "word " * (1 + n * 7 % 11)} for n, name in enumerate(IDS)]
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def run(*arguments, stdout=subprocess.PIPE, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, str(int(value)))
            line = [sys.executable, "-B", "-c", COMMAND, *arguments]
            done = subprocess.run(line, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=120)
        assert "Traceback" not in done.stderr
        return done

    return run


def written():
    return [json.loads(line)["id"] for line in Path("out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes(command, sent, code):
    stopped = command(*PREDICT, SIGNAL=sent)
    assert stopped.returncode == code
    assert ("Interrupted. Finished rows are kept" in stopped.stderr) == (sent == signal.SIGINT)
    resumed = command(*PREDICT)
    assert resumed.returncode == 0
    assert "Resuming: 16 of 50 rows" in resumed.stderr
    assert written() == sorted(Path("seen").read_text().split()) == IDS


def test_a_full_disk_ends_cleanly_and_the_run_resumes(command):
    full = command(*PREDICT, DISK=5000)
    assert full.returncode == 2
    assert full.stderr.startswith("Error: out.jsonl: File too large. Finished rows are kept")
    assert command(*PREDICT).returncode == 0
    assert written() == IDS


def test_a_full_standard_output(command):
    with Path("/dev/full").open("w") as full:
        done = command("summarize", "a.txt", stdout=full)
    assert (done.returncode, done.stderr) == (2, "Error: standard output: No space left on device.\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "word " * 1_000_001, "limit of 5,000,000"),
        ("a.jsonl", json.dumps({"document": "word " * 1_000_001}), "limit of 5,000,000"),
        ("a.jsonl", '{"document": ' + "[" * 1_000_000, "nested too deeply"),
        ("a.json", "[" * 1_000_000, "nested too deeply"),
    ],
    ids=["text", "row", "nested-row", "nested-file"],
)
def test_what_is_over_a_limit_is_refused_before_torch_loads(command, name, content, message):
    Path(name).write_text(content)
    done = command("summarize", name) if name == "a.txt" else command("predict", name, "-o", "out.jsonl")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert not Path("seen").exists()


def test_help_lists_the_verbs_without_loading_torch(command):
    done = command("--help")
    assert done.returncode == 0
    assert all(
        verb in done.stdout for verb in ("summarize", "predict", "train", "evaluate", "convert", "push")
    )


@pytest.mark.parametrize("module", ["typer", "gistkit_cli.summarize", "gistkit", "gistkit.reading"])
def test_ctrl_c_during_an_import(module):
    program = f"""
import signal, sys

class Interrupter:
    def find_spec(name, *others):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter)
from gistkit_cli import main
main(["summarize", "a.txt"])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")
