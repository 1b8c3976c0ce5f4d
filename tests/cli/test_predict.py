import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from tiny.bases import RECORDS

SPREADSHEET = Path(__file__).parents[1] / "inputs" / "spreadsheet.csv"


def save(rows):
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def load(name="out.jsonl"):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def test_a_spreadsheet_is_predicted_and_evaluated(gistkit, lead):
    done = gistkit("predict", SPREADSHEET, "--output", "out.jsonl", *lead, "--html", "out.html")
    assert done == (0, "", "2 of 2 rows are summarized in out.jsonl.\n")
    assert [row["id"] for row in load()] == ["007", "008"]
    assert load()[0]["summary_text"].startswith("The city council voted")
    assert Path("out.html").read_text(encoding="utf-8").count("<article") == 2
    assert (
        json.loads(gistkit("evaluate", "out.jsonl", "--references", SPREADSHEET, "--json").out)["rows"] == 2
    )


def test_a_bad_row_gives_exit_code_1(gistkit, lead):
    save([{"key": "a", "body": "It shut."}, {"key": "b", "body": ""}, {"key": "c", "body": "It opened."}])
    done = gistkit(
        "predict", "in.jsonl", "-o", "out.jsonl", *lead, "--column", "id=key", "--column", "document=body"
    )
    assert done.code == 1
    assert done.err.startswith("in.jsonl, line 2: The row's document is empty.\n2 of 3 rows")
    assert [(row["id"], row.get("summary_text")) for row in load()] == [
        ("a", "It shut."),
        ("b", None),
        ("c", "It opened."),
    ]


def test_a_changed_option_is_named(gistkit, lead):
    save(RECORDS)
    command = ("predict", "in.jsonl", "-o", "out.jsonl", *lead)
    assert gistkit(*command).code == gistkit(*command, "--batch-size", 2).code == 0
    done = gistkit(*command, "--max-words", 5)
    assert done.code == 2
    assert "--max-words changed" in done.err


def test_an_unknown_model_leaves_no_file(gistkit):
    save(RECORDS)
    done = gistkit("predict", "in.jsonl", "-o", "out.jsonl", "--model", "nonesuch")
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]


def test_a_reference_does_not_reach_its_prediction(gistkit, folder_of):
    for name, summary in (("a", "Shops fear a quiet spring."), ("b", "A ferry will carry walkers.")):
        save([{"document": RECORDS[0]["document"], "summary": summary}])
        assert gistkit("predict", "in.jsonl", "-o", name, "--model", folder_of("guided_moe")).code == 0
    assert load("a") == load("b")


@pytest.mark.slow
def test_two_processes_give_what_one_gives(gistkit, folder_of):
    save([{**record, "id": n} for n, record in enumerate(RECORDS * 2)])
    command = ["predict", "in.jsonl", "--model", str(folder_of("bert_ext")), "--device", "cpu", "-o"]
    assert gistkit(*command, "one.jsonl").code == 0
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    # accelerate starts several CPU processes only through MPI, or through the launcher behind --multi_gpu.
    launch = [
        "launch",
        "--multi_gpu",
        "--num_processes",
        "2",
        "--main_process_port",
        port,
        "-m",
        "gistkit_cli",
    ]
    accelerate = Path(sys.executable).with_name("accelerate")
    done = subprocess.run(
        [accelerate, *launch, *command, "two.jsonl"], capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("8 of 8 rows are summarized") == 1
    assert load("two.jsonl") == load("one.jsonl")


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_table_gets_a_page_and_can_be_evaluated(gistkit, lead, name):
    done = gistkit("predict", SPREADSHEET, "--output", name, *lead, "--html", "out.html")
    assert done == (0, "", f"2 of 2 rows are summarized in {name}.\n")
    assert Path("out.html").read_text(encoding="utf-8").count("<article") == 2
    gistkit("predict", SPREADSHEET, "--output", "out.jsonl", *lead)
    scores = [gistkit("evaluate", one, "--references", SPREADSHEET, "--json") for one in (name, "out.jsonl")]
    assert scores[0].code == 0 and scores[0].out == scores[1].out
