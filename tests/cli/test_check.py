import json
from pathlib import Path

import pytest
from tiny.bases import RECORDS
from tiny.judges import Doubting
from tiny.writers import chat_server, completion

BRIDGE, LIBRARY = (record["document"] for record in RECORDS[:2])


@pytest.fixture
def check(gistkit, monkeypatch):
    monkeypatch.setattr("gistkit.grounding.loading.load_default", lambda device: Doubting(" no "))
    Path("bridge.txt").write_text(BRIDGE)
    Path("library.txt").write_text(LIBRARY)

    def run(summary, *options, encoding="utf-8"):
        Path("summary.md").write_text(summary, encoding, newline="")
        return gistkit("check", "summary.md", "bridge.txt", "library.txt", *options)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sound_summary_exits_with_0(check, encoding):
    done = check("The bridge was\r\nclosed. A library opened.\r\n", encoding=encoding)
    assert done == (0, "Supported sentences: 2 of 2.\n", "")


def test_a_doubtful_sentence_is_shown_beside_its_nearest_passage(check):
    done = check("The bridge was closed. It holds 50,000 books.")
    assert done.code == 1
    assert done.out.splitlines() == [
        "Check sentence 2: it is unsupported (support 0.00), and its sources do not hold 50,000.",
        "  summary: It holds 50,000 books.",
        "  nearest: It holds 30,000 books and a music room. [library.txt]",
        "Supported sentences: 1 of 2.",
    ]


def test_an_unchecked_summary_does_not_pass(check):
    done = check("Der Stadtrat hat die Brücke am Montag für den Verkehr gesperrt.")
    assert (done.code, done.out.splitlines()[-1]) == (1, "Supported sentences: 0 of 1, unchecked: 1.")
    assert "reads only English" in done.err


def test_json_and_the_page_hold_the_verdicts(check):
    result = json.loads(check("Engineers found no <b>cracks</b>.", "--json", "--html", "out.html").out)
    assert (result["supported"], result["files"]) == (False, ["bridge.txt", "library.txt"])
    page = Path("out.html").read_text("utf-8")
    assert "Engineers found no" in page
    assert "<b>cracks" not in page


def test_a_page_never_overwrites_the_summary(check):
    assert check("The bridge was closed.", "--html", "summary.md").code == 2
    assert Path("summary.md").read_text() == "The bridge was closed."


def test_without_its_checker_the_command_fails_and_says_why(check, monkeypatch):
    def offline(device):
        raise OSError("no network")

    monkeypatch.setattr("gistkit.grounding.loading.load_default", offline)
    done = check("The bridge was closed.")
    assert (done.code, done.out) == (2, "")
    assert "no network" in done.err


def test_predict_checks_each_rows_own_summary(check, gistkit):
    summaries = ["The bridge was closed.", "Engineers found no cracks.", None]
    Path("rows.jsonl").write_text(
        "".join(json.dumps({"document": BRIDGE, "summary": s}) + "\n" for s in summaries)
    )
    gistkit("predict", "rows.jsonl", "--method", "check", "--output", "out.jsonl")
    sound, faulty, missing = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert (sound["summary_text"], sound["supported"], faulty["supported"]) == (summaries[0], True, False)
    assert "no summary to check" in missing["error"]


@pytest.mark.parametrize(
    ("reply", "code", "tally"),
    [("Yes", 0, "1 of 1."), ("No", 1, "0 of 1."), ("Hm", 1, "0 of 1, unchecked: 1.")],
)
def test_an_endpoint_judges_in_any_language(check, reply, code, tally):
    with chat_server(lambda prompt: completion(reply)) as (url, seen):
        done = check("Sie wurde für den ganzen verkehr gesperrt.", "--endpoint", url, "--model", "judge")
    assert (done.code, done.out.splitlines()[-1]) == (code, f"Supported sentences: {tally}")
    assert [one["model"] for one in seen] == ["judge"]
