"""What users stored with a release still opens, and gives the result that it gave then.

tests/stored/release-5642179/store.py says what is in the archive, and how it was made.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
import transformers
import typer
from datasets import config as datasets_config
from stored_models import STORED, outputs
from transformers import AutoModel, dynamic_module_utils

import gistkit
from gistkit.modeling import loading
from gistkit.training import train
from gistkit_cli.app import app

FIRST, SECOND = STORED / "release-0.1.0", STORED / "release-5642179"
EXPECTED = json.loads((SECOND / "results.json").read_text())
STARTERS = {"key-sentences": "exports/bert_ext-1", "query-scorer": "exports/hier_gru-2"}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(SECOND / "files.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(autouse=True)
def among_the_stored_files(unpacked, tmp_path, monkeypatch):
    """Work in the unpacked archive, with its tiny models in the place of the starters."""
    monkeypatch.chdir(unpacked)
    load = loading.load
    monkeypatch.setattr(loading, "load", lambda name, *a, **k: load(STARTERS.get(name, name), *a, **k))
    monkeypatch.setattr(datasets_config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(unpacked / "modules"))
    monkeypatch.syspath_prepend(unpacked / "modules")


def brief(result):
    """A result's text, and the spans that each sentence cites."""
    spans = [[[s["start"], s["end"]] for s in sentence["sources"]] for sentence in result["sentences"]]
    return {"summary_text": result["summary_text"], "spans": spans}


def assert_outputs(folder, expected):
    found = outputs(folder, expected["record"])
    assert found["generated"] == expected["outputs"]["generated"]
    assert found["loss"] == pytest.approx(expected["outputs"]["loss"], rel=1e-3)


def flags():
    """For each verb, each of its options and arguments, with its default and how many values it takes."""
    return {
        verb: {
            spelling: [repr(p.default), p.required, p.nargs, bool(p.multiple), getattr(p, "is_flag", False)]
            for p in command.params
            for spelling in (*p.opts, *p.secondary_opts)
        }
        for verb, command in typer.main.get_command(app).commands.items()
    }


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda release: release.name)
def test_released_flags_keep_their_defaults_and_no_new_one_is_required(release):
    today = flags()
    for verb, old in json.loads((release / "flags.json").read_text()).items():
        new = today[verb]
        if "--precision" in old:  # The changelog has this step.
            old["--precision"][0] = "'auto'"
        assert {flag: new.get(flag) for flag in old} == old
        assert [flag for flag in new.keys() - old.keys() if new[flag][1]] == []


@pytest.mark.parametrize("name", EXPECTED["exports"])
def test_an_export_gives_its_results(name):
    folder, expected = f"exports/{name}", EXPECTED["exports"][name]
    model, report = AutoModel.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values()) and model.config.format_version == int(name[-1])
    assert_outputs(folder, expected)
    summarize = gistkit.pipeline(model=folder, check=False)
    found = [brief(summarize(expected["text"], **options)[0]) for options in expected["calls"]]
    assert found == expected["gistkit"]


@pytest.mark.parametrize("name", EXPECTED["exports"])
def test_an_export_gives_its_results_through_transformers(name):
    expected = EXPECTED["exports"][name]
    summarize = transformers.pipeline("summarization", model=f"exports/{name}", trust_remote_code=True)
    found = [brief(summarize(expected["text"], **options)[0]) for options in expected["calls"]]
    assert found == expected["transformers"]


@pytest.mark.parametrize("through", ["gistkit", "transformers"])
def test_the_export_of_the_first_release_gives_its_results(through):
    folder = str(FIRST / "export")
    if through == "gistkit":
        summarize = gistkit.pipeline(model=folder)
    else:
        summarize = transformers.pipeline("summarization", model=folder, trust_remote_code=True)
    for call in json.loads((FIRST / "results.json").read_text()):
        [result] = summarize(call["text"], **call["options"])
        assert (brief(result), result["guidance"]) == (brief(call["result"]), call["result"]["guidance"])


def test_a_guarded_headline_folder_runs_as_one_without_the_rules(tmp_path):
    plain = shutil.copytree("guarded", tmp_path / "plain")
    for file, key in {"processor_config.json": "guarded", "generation_config.json": "cut_penalty"}.items():
        settings = json.loads((plain / file).read_text())
        assert settings.pop(key)
        (plain / file).write_text(json.dumps(settings))
    guarded, expected = (
        [
            brief(result)
            for result in gistkit.pipeline(model=folder)(EXPECTED["guarded"]["texts"], max_words=9)
        ]
        for folder in ("guarded", plain)
    )
    assert guarded == expected and all(result["summary_text"] for result in guarded)


def test_an_index_is_read_and_nothing_is_encoded_again():
    def written():
        return {file.name: file.stat().st_mtime_ns for file in Path("index").iterdir()}

    expected, before = EXPECTED["index"], written()
    [result] = gistkit.pipeline(model="exports/hier_gru-2")(expected["record"], index="index", scores=True)
    assert brief(result) == expected["result"]
    assert [one["score"] for one in result["scores"]] == pytest.approx(expected["scores"], abs=1e-4)
    assert written() == before


def test_a_starter_folder_gives_its_outputs():
    assert_outputs("starter", EXPECTED["starter"])


def test_a_copy_of_each_bundled_recipe_passes_the_checks():
    """A recipe is checked before its data are read, so one that passes stops at the missing file."""
    recipes = sorted(Path("recipes").glob("*.yaml"))
    changes = ["data.train=missing.jsonl", "training.use_cpu=true", "training.output_dir=unused"]
    assert len(recipes) == 18
    for recipe in recipes:
        with pytest.raises(FileNotFoundError, match=r"missing\.jsonl"):
            train(recipe, changes)
    for section in ("model.config", "model.processor", "model.generation", "lora", "training"):
        with pytest.raises(ValueError, match="unknown key"):
            train("recipes/headline.yaml", [*changes, f"{section}.misspelt=1"])


@pytest.mark.parametrize("name", EXPECTED["training"])
def test_a_stopped_training_run_resumes_to_the_model_of_a_whole_run(name):
    state = Path(f"runs/{name}.checkpoints/checkpoint-2/trainer_state.json")
    stored, mark = json.loads(state.read_text()), {"step": 2, "resumed": 1}
    state.write_text(json.dumps(stored | {"log_history": [*stored["log_history"], mark]}))

    folder, expected = train(f"{name}.yaml"), EXPECTED["training"][name]
    assert mark in json.loads((folder / "run.json").read_text())["log"]
    assert outputs(folder, expected["record"])["loss"] == pytest.approx(expected["loss"], rel=1e-3)


@pytest.mark.parametrize("output", EXPECTED["predictions"])
def test_a_stopped_prediction_run_resumes_from_its_output_and_its_journal(output):
    expected, before = EXPECTED["predictions"][output], Path(output).read_text()
    journal = Path(f".{output}.run/0.journal")
    journal.write_text(journal.read_text().replace('"id": "library"', '"id": "library", "resumed": 1'))
    assert before and "library" not in before

    app(expected["command"], standalone_mode=False)
    after = Path(output).read_text()
    rows = [json.loads(line) for line in after.splitlines()]
    assert after.startswith(before)
    assert [(row["id"], row["summary_text"]) for row in rows] == list(expected["summaries"].items())
    assert [row["id"] for row in rows if "resumed" in row] == ["library"]


def test_a_prediction_run_of_the_first_release_resumes(tmp_path):
    run = shutil.copytree(FIRST / "run", tmp_path / "run")
    before = (run / "out.jsonl").read_text()
    options = ["--method", "extractive", "--extractor", "lead", "--sentences", "1"]
    app(["predict", str(run / "rows.jsonl"), "-o", str(run / "out.jsonl"), *options], standalone_mode=False)
    first, second = (run / "out.jsonl").read_text().splitlines(keepends=True)
    assert first == before
    assert json.loads(second)["summary_text"] == "Gate 1 shut on Monday."
