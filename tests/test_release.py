"""Programs that were written against a release, and what they stored, keep working."""

import inspect
import json
import shutil
from pathlib import Path

import pytest
import transformers
from stored_release import STORED, flags
from tiny import tiny_model
from transformers import dynamic_module_utils

import gistkit
from gistkit_cli.app import app

RELEASE = STORED / "release-0.1.0"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
CALLS = json.loads((RELEASE / "results.json").read_text())


@pytest.mark.parametrize("verb", INTERFACE["flags"])
def test_released_flags_keep_their_defaults(verb):
    old, new = INTERFACE["flags"][verb], flags()[verb]
    assert {flag: new.get(flag) for flag in old} == old
    assert [flag for flag in new.keys() - old.keys() if new[flag][1]] == []


def as_released(new, old):
    """The part of a result that the release gave."""
    if isinstance(old, dict):
        return {key: as_released(new[key], value) for key, value in old.items()}
    return [as_released(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


@pytest.mark.parametrize("call", CALLS, ids=lambda call: str(call["options"]))
def test_a_released_export_gives_its_results(call):
    [result] = gistkit.pipeline(model=RELEASE / "export")(call["text"], **call["options"])
    assert as_released(result, call["result"]) == call["result"]


def test_a_released_export_finds_the_installed_classes(tmp_path, monkeypatch):
    monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    summarize = transformers.pipeline("summarization", model=str(RELEASE / "export"), trust_remote_code=True)
    assert inspect.getmodule(summarize).__name__.startswith("gistkit.")
    assert type(summarize.model) is gistkit.GuidedMoESummarizer
    assert summarize(CALLS[0]["text"])[0]["summary_text"] == CALLS[0]["result"]["summary_text"]


def test_a_released_run_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE / "run", tmp_path / "run"))
    monkeypatch.setattr("gistkit.loading.load", lambda *_, **__: tiny_model("bert_ext"))
    before = Path("out.jsonl").read_text()
    options = ["--method", "extractive", "--extractor", "lead", "--sentences", "1"]
    app(["predict", "rows.jsonl", "-o", "out.jsonl", *options], standalone_mode=False)
    first, second = Path("out.jsonl").read_text().splitlines(keepends=True)
    assert first == before
    assert json.loads(second)["summary_text"] == "Gate 1 shut on Monday."
