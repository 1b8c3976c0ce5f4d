"""Each sample input, by each method that applies, with the real models."""

import json
from pathlib import Path

import pytest

from gistkit.reading import read_text
from gistkit.tokenization.languages import is_chinese
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words, terms

pytestmark = pytest.mark.slow

INPUTS = Path(__file__).parents[1] / "inputs"
METHODS = ("abstractive", "extractive", "headline")
ENGLISH = ("clean", "hard-wrapped-crlf", "notepad-utf16", "upper-case", "no-punctuation", "repeated-sentence")
ENGLISH += ("one-sentence", "one-word", "markup")
CHINESE = ("chinese", "chinese-gbk", "chinese-ascii-stops")
BUDGET = 40


def text_of(name):
    return read_text(str(INPUTS / f"{name}.txt"))


def summarize(gistkit, names, *options):
    done = gistkit("summarize", *(INPUTS / f"{name}.txt" for name in names), "--each", "--json", *options)
    assert done.code == 0, done.err
    return dict(zip(names, map(json.loads, done.out.splitlines()), strict=True)), done.err


@pytest.mark.parametrize("method", METHODS)
def test_english(gistkit, method):
    Path("ruler.txt").write_text("=" * 100_000 + "\n" + text_of("clean"), encoding="utf-8")
    names = (*ENGLISH, str(Path("ruler").resolve()))
    results, _ = summarize(gistkit, names, "--method", method, "--max-words", BUDGET)
    texts = {name: result["summary_text"] for name, result in results.items()}

    for name, result in results.items():
        assert 0 < count_words(texts[name]) <= BUDGET, name
        sentences = [sentence["text"] for sentence in result["sentences"]]
        assert len(set(sentences)) == len(sentences), name
        for sentence in result["sentences"]:
            cited = " ".join(text_of(name)[s["start"] : s["end"]] for s in sentence["sources"])
            words = set(terms(sentence["text"]))
            assert len(words & set(terms(cited))) >= len(words) / 2, name
    assert texts["hard-wrapped-crlf"] == texts["notepad-utf16"] == texts[names[-1]] == texts["clean"]
    assert set(terms(texts["one-word"])) == set(terms(text_of("one-word")))
    if method != "headline":
        assert all(texts[name] == text_of(name).strip() for name in ("one-word", "one-sentence"))
        assert ends_sentence(texts["clean"])
    if method == "extractive":
        assert texts["upper-case"].isupper()


@pytest.mark.parametrize("options", [(), ("--query", "维修要花多少钱？")])
def test_chinese_is_extracted(gistkit, options):
    results, _ = summarize(gistkit, CHINESE, "--method", "extractive", *options)
    assert results["chinese-gbk"]["summary_text"] == results["chinese"]["summary_text"]
    for name, result in results.items():
        assert " " not in result["summary_text"]
        assert result["sentences"]
        assert all(sentence["text"] in text_of(name) for sentence in result["sentences"])


def test_chinese_is_written_in_chinese_by_default(gistkit):
    [result] = summarize(gistkit, ["chinese"])[0].values()
    print(result["summary_text"])
    assert result["method"] == "abstractive" and result["supported"]
    assert is_chinese(result["summary_text"]) and "桥" in result["summary_text"]


def test_nepali_is_extracted(gistkit):
    results, _ = summarize(gistkit, ["nepali"], "--method", "extractive", "--sentences", 2)
    assert [sentence["text"] in text_of("nepali") for sentence in results["nepali"]["sentences"]] == [
        True
    ] * 2


@pytest.mark.parametrize("model", ["guided-bart", "key-sentences", "headline"])
def test_an_english_model_says_that_it_cannot_read_nepali(gistkit, model):
    done = gistkit("summarize", INPUTS / "nepali.txt", "--model", model)
    assert (done.code, done.out) == (2, "")
    assert "cannot read" in done.err


@pytest.mark.parametrize("method", METHODS)
def test_the_spreadsheet_within_fewer_words_than_the_default_model_likes(gistkit, method):
    done = gistkit(
        "predict", INPUTS / "spreadsheet.csv", "-o", "out.jsonl", "--method", method, "--max-words", 8
    )
    assert done.code == 0, done.err
    rows = [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]
    assert [row["id"] for row in rows] == ["007", "008"]
    assert all(0 < count_words(row["summary_text"]) <= 8 for row in rows)
