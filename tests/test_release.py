"""Programs that were written against a release, and what they stored, keep working."""

import inspect
import json
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest
import transformers
from stored_release import STORED, arguments, flags
from tiny import tiny_model
from transformers import dynamic_module_utils

import gistkit
from gistkit_cli.app import app

RELEASE = STORED / "release-0.1.0"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
CALLS = json.loads((RELEASE / "results.json").read_text())


def breaks(old, new):
    """How a call that suited the arguments `old` could go wrong with `new`."""
    found = []
    later = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    kinds = {kind for _, kind, _ in new}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR_"):
            found += [] if kind in kinds else [f"*{name} is gone"]
        elif name not in later:
            found += [] if kind == "KEYWORD_ONLY" and "VAR_KEYWORD" in kinds else [f"{name} is gone"]
        elif kind != "KEYWORD_ONLY" and later[name][:2] != (place, kind):
            found.append(f"{name} has moved")
        elif default not in (None, later[name][2]):
            found.append(f"{name} has another default")
    needed = {name for name, kind, default in new if default is None and not kind.startswith("VAR_")}
    return found + [f"{name} is now needed" for name in needed - {name for name, _, _ in old}]


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a: None, ["b is gone"]),
        (lambda a, c=2, b=1: None, ["b has moved"]),
        (lambda a, b=2: None, ["b has another default"]),
        (lambda a, b=1, *, c: None, ["c is now needed"]),
    ],
)
def test_a_break_is_seen(new, fault):
    assert breaks(arguments(lambda a, b=1: None), arguments(new)) == fault


def test_released_names_take_their_arguments():
    faults = {}
    for name, old in INTERFACE["names"].items():
        thing = resolve_name(name)
        if old is not None:
            faults[name] = breaks(old, arguments(thing))
    assert {name: found for name, found in faults.items() if found} == {}


def test_released_packages_list_their_names():
    for name in INTERFACE["names"]:
        module, _, member = name.partition(":")
        package = resolve_name(module)
        if hasattr(package, "__path__") and module != "gistkit" and "." not in member:
            assert member in package.__all__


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
