"""What a new user runs first, with the real default models. CI runs these, in a few minutes."""

from pathlib import Path

import pytest

import gistkit
from gistkit.modeling import loading
from gistkit_cli import main

pytestmark = [pytest.mark.slow, pytest.mark.smoke]

FILE = Path(__file__).parents[1] / "examples" / "article.txt"
ARTICLE = FILE.read_text("utf-8")


@pytest.fixture(scope="module")
def summarize():
    return gistkit.pipeline(device="cpu")


def test_the_demo_prints_the_summary_that_the_quick_start_shows(capsys):
    with pytest.raises(SystemExit) as ended:
        main(["summarize", str(FILE), "--device", "cpu"])
    assert (ended.value.code, capsys.readouterr().out) == (
        0,
        "The new crossing cost $46 million and was finished seven weeks ahead of schedule. The old bridge, "
        "built in 1961, failed when waves drove a drifting gravel barge into its central pier.\n",
    )


@pytest.mark.parametrize(
    ("summary", "supported"),
    [
        ("Building the crossing took less time than planned.", True),
        ("A barge struck the old bridge.", True),
        ("The new crossing cost $64 million.", False),
        ("The new crossing was finished seven weeks late.", False),
    ],
)
def test_the_checker_tells_a_paraphrase_from_an_error(summarize, summary, supported):
    [result] = summarize({"document": ARTICLE, "summary": summary}, method="check")
    assert result["supported"] is supported


def test_key_sentences_are_quoted_from_the_opening(summarize):
    [result] = summarize(ARTICLE, method="extractive")
    spans = [sentence["sources"][0] for sentence in result["sentences"]]
    assert [ARTICLE[span["start"] : span["end"]] for span in spans] == [
        s["text"] for s in result["sentences"]
    ]
    assert (result["model"], len(spans)) == ("key-sentences", 3) and spans[0]["start"] < len(ARTICLE) / 4


@pytest.mark.parametrize("query", ["How much did the new crossing cost?", "新桥花了多少钱？"])
def test_a_question_finds_its_answer(summarize, query):
    [result] = summarize(ARTICLE, method="extractive", query=query, sentences=1)
    assert "$46 million" in result["summary_text"] and result["answered"]


def test_a_headline_keeps_the_news(summarize):
    sentence = "The council closed the old bridge on Monday after engineers found cracks in two of its piers."
    [result] = summarize(sentence, method="headline", max_words=6)
    assert "closed" in result["summary_text"] and "bridge" in result["summary_text"]
    assert len(result["summary_text"].split()) <= 6


def test_a_chat_goes_to_the_users_own_chat_model_and_is_checked(monkeypatch):
    monkeypatch.setenv("GISTKIT_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    chat = (
        "Tenant: The boiler has stopped.\nLandlord: I will send a plumber on Friday.\nTenant: Thanks a lot."
    )
    [result] = gistkit.pipeline(device="cpu")(chat)
    assert (result["kind"], result["model"]) == ("conversation", "HuggingFaceTB/SmolLM2-135M-Instruct")
    assert result["supported"] and all(one["sources"][0]["speaker"] for one in result["sentences"])


def test_an_extract_of_mail_loads_no_writer(monkeypatch):
    monkeypatch.setattr(loading, "default_folder", None)
    [result] = gistkit.pipeline("extractive", device="cpu")(
        Path(__file__).with_name("inputs") / "threads" / "outlook.txt"
    )
    assert result["kind"] == "thread" and result["summary_text"]
