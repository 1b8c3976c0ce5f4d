import json
from pathlib import Path

import pytest
from tiny.judges import Doubting

REFERENCES = (
    "\ufeffClippings;;\r\n;;\r\nID;Article;Highlights\r\n"
    "007;The old bridge shut.;the bridge shut\r\n8;Rain.;rain fell\r\n"
)


def save(name, **summaries):
    rows = [{"id": key.lstrip("_"), "summary_text": text} for key, text in summaries.items()]
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def evaluate(gistkit):
    Path("refs.csv").write_bytes(REFERENCES.encode())
    return lambda *options: gistkit("evaluate", "ours.jsonl", "--references", "refs.csv", *options)


def test_rows_are_joined_by_id_to_a_spreadsheet(evaluate):
    save("ours.jsonl", _8="rain", _007="The bridges shut")
    done = evaluate("--json")
    report = json.loads(done.out)
    assert (done.code, done.err) == (0, "")
    assert report["rouge1"] == report["rougeLsum"] == pytest.approx((100 + 200 / 3) / 2)
    assert (report["rouge2"], report["rouge1_precision"], report["rouge1_recall"]) == (50, 100, 75)
    assert report["novel_1grams"] == pytest.approx(100 / 6)
    assert report["signature"].startswith("gistkit-rouge:1|refs:1|")


def test_the_table_compares_two_systems(evaluate):
    save("ours.jsonl", _007="the bridge shut", _8="rain fell")
    save("theirs.jsonl", _007="the bridge shut", _8="snow")
    lines = [line.split() for line in evaluate("--compare", "theirs.jsonl").out.splitlines()]
    own, against = (line for line in lines if line[:1] == ["ROUGE-1"])
    assert (own[1], against[1:3]) == ("100.00", ["50.00", "+50.00"])


def test_an_empty_prediction_scores_zero_with_a_notice(evaluate):
    save("ours.jsonl", _007="the bridge shut", _8="")
    done = evaluate("--json")
    assert (done.code, json.loads(done.out)["rouge1"]) == (0, 50)
    assert done.err == "1 of 2 predictions are empty, and score 0.\n"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"_007": "a"}, "'8' is missing from ours.jsonl"),
        ({"_7": "a", "_8": "b"}, "'7' is missing from refs.csv"),
        ({"_007": "a", "_8": "b", "__8": "c"}, "Duplicate id '8' in ours.jsonl"),
    ],
)
def test_missing_and_duplicate_ids_are_refused(evaluate, rows, message):
    save("ours.jsonl", **rows)
    done = evaluate()
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_one_file_may_hold_both_sides_under_its_own_names(gistkit):
    Path("both.jsonl").write_text('{"id": 1, "gold": "大桥封闭", "outputs": {"ours": "大桥开放"}}')
    names = ("--column", "summary=gold", "--column", "summary_text=outputs.ours")
    done = gistkit("evaluate", "both.jsonl", "--references", "both.jsonl", *names, "--json")
    assert json.loads(done.out)["rouge1"] == 50


def test_a_check_gives_the_share_of_supported_sentences(evaluate, monkeypatch):
    monkeypatch.setattr("gistkit.grounding.loading.load_default", lambda device: Doubting("burned"))
    save("ours.jsonl", _007="A bridge shut. It is old. It burned.", _8="It rained.")
    save("theirs.jsonl", _007="Die alte Brücke ist seit gestern für den Verkehr gesperrt.", _8="")
    report = json.loads(evaluate("--check", "--compare", "theirs.jsonl", "--json").out)
    assert (report["supported_sentences"], report["supported_summaries"]) == (75, 50)
    theirs = report["comparison"]["support"]
    assert (theirs["supported_sentences"], theirs["unchecked_sentences"]) == (None, 1)
    table = evaluate("--check", "--compare", "theirs.jsonl").out
    assert "Supported: 75.0% of 4 sentences; 50.0% of summaries\n" in table
    assert "Supported in theirs.jsonl: sentences unchecked: 1\n" in table
    assert "supported_sentences" not in json.loads(evaluate("--json").out)


def test_a_check_needs_the_documents(gistkit):
    save("ours.jsonl", _8="rain")
    Path("refs.jsonl").write_text('{"id": "8", "summary": "Rain."}\n')
    done = gistkit("evaluate", "ours.jsonl", "--references", "refs.jsonl", "--check")
    assert done.code == 2
    assert "row 8 of refs.jsonl has none" in done.err
