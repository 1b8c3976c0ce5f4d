"""What can be taken away from each verb: Markdown, a page and a table."""

import csv
import json
from pathlib import Path

import pytest
from pages import INPUTS
from tiny.writers import chat_server, completion

from gistkit.templates import load_template

CHAT = "Customer: My pump leaks.\nAgent: We will send new seals on Friday.\nCustomer: Thank you."


def text_of(name):
    return Path(name).read_text(encoding="utf-8-sig")


@pytest.fixture
def writer(monkeypatch):
    """The user's own server. It has something for the first and the last section of `status`."""
    first, _, last = load_template("status")
    replies = {first.say: "The pump leaks.", last.ask: "New seals will be sent on Friday."}

    def answer(prompt):
        return completion(next((reply for say, reply in replies.items() if say in prompt), "NONE"))

    with chat_server(answer) as (url, _):
        monkeypatch.setenv("GISTKIT_ENDPOINT", url)
        yield


def test_a_templates_sections_reach_the_table_and_the_markdown(gistkit, writer):
    Path("in.jsonl").write_text(json.dumps({"id": "T-1", "document": CHAT}))
    assert (
        gistkit("predict", "in.jsonl", "-o", "out.csv", "--template", "status", "--markdown", "out.md").code
        == 0
    )
    [row] = csv.DictReader(text_of("out.csv").splitlines(keepends=True))
    assert [*row.items()][3:] == [
        ("Request", "The pump leaks."),
        ("Outcome", ""),
        ("Next step", "New seals will be sent on Friday."),
        ("verdict", "supported"),
        ("error", ""),
    ]
    assert "## Request\n\n- The pump leaks. [1]\n\n## Outcome\n\n*Nothing found.*" in text_of("out.md")
    assert "1. Customer: “My pump leaks.”" in text_of("out.md")


def test_an_unanswered_question_says_so_everywhere(gistkit, writer):
    Path("a.txt").write_text(CHAT)
    done = gistkit("summarize", "a.txt", "--query", "Who won?", "--markdown", "a.md", "--html", "a.html")
    for text in (done.err, text_of("a.md"), text_of("a.html")):
        assert "The documents do not seem to answer" in text


def test_a_guide_that_does_not_fit_is_named(gistkit):
    guide = "The removal firm has quoted 5,300 pounds."
    thread = INPUTS / "threads/outlook.txt"
    done = gistkit("summarize", thread, "--method", "extractive", "--guidance", guide, "--max-words", 22)
    assert "22 May" in done.out and f"Not covered: {guide}\n" in done.err


def test_a_page_of_rows_counts_the_rest_and_lists_the_failures(gistkit, lead):
    rows = [{"id": n, "document": f"Pier {n} was shut." if n != 3 else ""} for n in range(54)]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    gistkit("predict", "in.jsonl", "-o", "out.jsonl", *lead, "--html", "out.html", "--markdown", "out.md")
    assert "leaves out 3 more results" in text_of("out.html") and ">line 4: " in text_of("out.html")
    assert text_of("out.md").count("# Summary of") == 53 and "# Failed\n\n- line 4: " in text_of("out.md")


def test_check_writes_markdown_and_no_output_replaces_another(gistkit):
    Path("a.txt").write_text("The pump leaks badly.")
    Path("summary.txt").write_text("The pump leaks.")
    gistkit("check", "summary.txt", "a.txt", "--markdown", "out.md")
    assert "The pump leaks. [1]\n\n## Sources\n\n1. a.txt: “The pump leaks badly.”" in text_of("out.md")
    for more in (["--markdown", "a.txt"], ["--markdown", "x", "--html", "x"]):
        assert "would overwrite" in gistkit("summarize", "a.txt", *more).err
