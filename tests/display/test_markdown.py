import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pages import INPUTS, SUMMARY, named, read, summarize

from gistkit import pipeline
from gistkit.display import render_markdown
from gistkit.display.markdown import escaped
from gistkit.quotations import quoted
from gistkit.records import Document, Page


def test_sections_citations_and_doubts_are_kept():
    report = Document(
        "It costs 12 pounds. It shut today.", name="/home/a/r.pdf", pages=(Page(0, 1), Page(20, 3))
    )
    texts = ["It shut today.", "It costs 14 pounds."]
    result, record = summarize(
        {"documents": [report]}, texts, ["supported", "unsupported"], sections=["A", "B", "C"]
    )
    result["sentences"].append(quoted(record.sentences[1]))
    for sentence, section in zip(result["sentences"], "AAC", strict=True):
        sentence["section"] = section
    assert render_markdown([(result, record)]).split("\n\n") == [
        "# Summary of r.pdf",
        "*1 doubtful · 1 supported · 1 quoted*",
        "## A",
        "- It shut today. [1]\n"
        "- It costs 14 pounds. [2] **(doubtful: support 0.10; not in its sources: 14)**",
        "## B",
        "*Nothing found.*",
        "## C",
        "- “It shut today.” [1]",
        "## Sources",
        "1. r.pdf, page 3: “It shut today.”\n2. r.pdf, page 1: “It costs 12 pounds.”\n",
    ]


def test_prose_stays_a_paragraph_and_an_unanswered_question_says_so():
    prose = named(summarize(read("clean.txt"), SUMMARY, ["supported", "supported"]), "a.txt")
    assert f"\n{SUMMARY[0]} [1] {SUMMARY[1]} [2]\n" in render_markdown([prose])
    nothing = summarize({"document": "It shut.", "query": "Who?"}, [], answered=False)
    assert render_markdown([nothing]) == (
        "# Summary\n\n**Question:** Who?\n\n*Not answered*\n\nThe documents do not seem to answer this.\n"
    )


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"\\`*_[]()<>#+-=!|~&.:1a \n", "&amp;", "<b>", "__init__"]), min_size=1))
def test_text_stays_text(pieces):
    text = " ".join("".join(pieces).split()) or "a"
    for before, tags in {"": ["p"], "# ": ["h1"], "- ": ["ul", "li"]}.items():
        shown = lxml.html.fromstring(MarkdownIt("js-default", {"html": True}).render(before + escaped(text)))
        assert ([one.tag for one in shown.iter()], shown.text_content().strip()) == (tags, text)


def test_python_writes_it_too_but_never_over_an_input(tmp_path):
    summarize, out = pipeline("extractive", extractor="lead", sentences=1), tmp_path / "out.md"
    [result, _] = summarize([INPUTS / "clean.txt", ""], markdown=out, errors="return")
    written = out.read_text(encoding="utf-8")
    assert f"1. clean.txt: “{result['summary_text']}”" in written
    assert "# Failed\n\n- row 1: " in written
    with pytest.raises(ValueError, match="would overwrite"):
        summarize([out], markdown=out)
    assert out.read_text(encoding="utf-8") == written
