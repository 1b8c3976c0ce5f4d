"""The commands of docs/teaching.md, with the real models, on a few rows."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest
from loopback_hub import USER
from loopback_hub import hub as hub

from gistkit_cli import main

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8").replace("owner/", f"{USER}/")
BRIEFLY = ["training.max_steps=1", "training.predict_with_generate=false", "overwrite=true"]
GOODS = ("parcel", "kettle", "bicycle")


def test_a_csv_of_chats_becomes_a_model_on_the_hub(tmp_path, monkeypatch, request, capsys):
    monkeypatch.chdir(tmp_path)
    with Path("chats.csv").open("w", newline="") as file:
        chats = (f"Ann: My {one} is late. Where is it?\nBo: Sorry. It will come on Friday." for one in GOODS)
        summaries = (f"Ann's {one} will come on Friday." for one in GOODS)
        csv.writer(file).writerows([("document", "summary"), *zip(chats, summaries, strict=True)])
    for command in re.findall(r"^gistkit (.*)", PAGE, re.MULTILINE):
        arguments = shlex.split(command)
        if arguments[0] == "train":
            arguments += [*BRIEFLY, *["compare=null"] * (arguments[1] == "fine-tune")]
        if arguments[0] == "push":
            server = request.getfixturevalue("hub")
        with pytest.raises(SystemExit) as ended:
            main(arguments)
        assert ended.value.code == 0, capsys.readouterr().err
    assert json.loads(Path("chat-summarizer/run.json").read_text())["comparison"]["default"]["rouge1"] > 30
    assert Path("summaries.csv").read_text("utf-8-sig").count("Friday") >= len(GOODS)
    assert server.repositories[f"{USER}/my-model"].private
    capsys.readouterr()
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    assert "parcel" in capsys.readouterr().out
