"""Saved folders carry their code: they load without gistkit, and with it that code is not run."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import transformers
from environments import make_environment, run
from loopback_hub import Hub
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel, AutoProcessor

import gistkit
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.registry import MODELS
from gistkit.publishing import convert, write_card

TEXTS = [record["document"] for record in RECORDS]
SENTENCES = [text.partition(". ")[0] + "." for text in TEXTS]
OLD_ARGUMENTS = {"max_length": 12, "min_length": 4, "do_sample": False, "truncation": True, "batch_size": 3}
EXTRACTS = [(TEXTS[0], {}), (TEXTS, {"max_words": 20, "batch_size": 2})]
#: Calls in which no second model takes part.
CALLS = {
    "guided_moe": [
        (TEXTS[0], {}),
        (TEXTS, OLD_ARGUMENTS),
        (TEXTS[1], {"guidance": ["The roof makes its own power."]}),
    ],
    "bert_ext": EXTRACTS,
    "match_sum": EXTRACTS,
    "hier_gru": [(RECORDS, {"sentences": 2})],
    "seq_copy": [(SENTENCES[0], {}), (SENTENCES, OLD_ARGUMENTS)],
}


def block(card, language):
    return re.search(rf"```{language}\n(.*?)```", card, re.DOTALL)[1]


def assert_same(results, expected):
    """Equal, but for the last digits of a score, and for the name by which the model was loaded."""
    alike = {"parse_float": lambda x: round(float(x), 4), "object_hook": lambda one: one | {"model": None}}
    rounded = [json.loads(json.dumps(one), **alike) for one in (results, expected)]
    assert rounded[0] == rounded[1]


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    """The folder of the saved models, and what a Python with only their cards' packages made of them."""
    root, jobs, packages = tmp_path_factory.mktemp("remote"), {}, set()
    for kind in MODEL_TYPES:
        if kind == "guided_moe":
            convert(base_folder("bart"), root / kind, experts=2)
        else:
            for part in tiny_model(kind):
                part.save_pretrained(root / kind)
        card = write_card(root / kind).read_text()
        packages.add(tuple(shlex.split(block(card, "sh"))[2:]))
        jobs[kind] = {
            "calls": CALLS[kind],
            "snippet": block(card, "python"),
            "writes": MODEL_TYPES[kind].writes,
        }
        jobs[kind]["save_to"] = f"{kind}-again"
        jobs[f"{kind}-again"] = {"calls": CALLS[kind][:1]}
    config = shutil.copytree(root / "seq_copy", root / "newer") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    jobs["newer"] = {}
    jobs["user/model"] = {"calls": CALLS["guided_moe"], "then_offline": True}
    (root / "jobs.json").write_text(json.dumps(jobs))

    python = make_environment(root / "venv", set().union(*packages))
    with Hub() as hub:
        hub.add("user/model", {file.name: file.read_bytes() for file in (root / "guided_moe").iterdir()})
        script = shutil.copy(Path(__file__).with_name("without_gistkit.py"), root)
        home = {
            "HF_HOME": root / "hf",
            "HF_HUB_CACHE": root / "hf/hub",
            "HF_MODULES_CACHE": root / "hf/modules",
        }
        run(python, script, cwd=root, HF_ENDPOINT=hub.url, HF_HUB_OFFLINE=0, no_proxy="127.0.0.1", **home)
    return root, json.loads((root / "answers.json").read_text())


@pytest.mark.parametrize("kind", MODEL_TYPES)
def test_without_gistkit_the_results_are_gistkits(downloads, kind):
    root, answers = downloads
    assert answers[kind]["modules"] == ["transformers_modules"] * 2
    assert answers[kind].get("writer") == (MODELS[kind][0].__name__ if MODEL_TYPES[kind].writes else None)
    summarize = gistkit.pipeline(model=str(root / kind), check=False)  # the checker is a second model
    own = [summarize(inputs, **options) for inputs, options in CALLS[kind]]
    for result in (result for results in own for result in results):
        result.pop("uncovered", None)  # Only gistkit's router lists the guidance that was left out.
    assert_same(answers[kind]["results"], own)


@pytest.mark.parametrize("kind", MODEL_TYPES)
def test_without_gistkit_a_model_can_be_saved_again(downloads, kind):
    root, answers = downloads
    code = [
        {file.name: file.read_bytes() for file in (root / name).glob("*.py")}
        for name in (kind, f"{kind}-again")
    ]
    assert code[0] == code[1]
    assert_same(answers[f"{kind}-again"]["results"], answers[kind]["results"][:1])


@pytest.mark.parametrize("kind", MODEL_TYPES)
def test_the_cards_snippet_prints_a_summary_and_its_sources(downloads, kind):
    summary, sources = downloads[1][kind]["printed"].rstrip("\n").rsplit("\n", 1)
    assert summary.strip()
    assert sources.startswith("[")


def test_without_gistkit_a_model_loads_from_a_hub_and_then_offline(downloads):
    answers = downloads[1]
    assert_same(answers["user/model"]["results"], answers["guided_moe"]["results"])
    assert_same(answers["user/model"]["offline"], answers["guided_moe"]["results"][0])


def test_without_gistkit_a_newer_format_is_refused(downloads):
    assert "stored in format 99" in downloads[1]["newer"]["refusal"]


@pytest.mark.parametrize("kind", MODEL_TYPES)
@pytest.mark.parametrize("trust", [None, True])
def test_with_gistkit_no_code_of_the_folder_runs(save, kind, trust):
    folder = save(kind)
    for file in folder.glob("*.py"):
        file.write_text("raise AssertionError('remote code ran')")
    model, processor = (
        auto.from_pretrained(folder, trust_remote_code=trust) for auto in (AutoModel, AutoProcessor)
    )
    assert (type(model), type(processor)) == MODELS[kind]
    assert gistkit.pipeline(model=str(folder))(CALLS[kind][0][0])[0]["summary_text"]


def test_with_gistkit_the_summarization_task_gets_gistkits_classes(save, hub):
    folder = save("bert_ext")
    for file in set(folder.glob("*.py")) - {folder / "auto_bert_ext.py"}:
        file.write_text("raise AssertionError('remote code ran')")
    summarize = transformers.pipeline("summarization", model=str(folder), trust_remote_code=True)
    assert type(summarize).__module__ == "gistkit.pipelines.extractive"
    assert summarize(TEXTS[0]) == gistkit.pipeline(model=str(folder))(TEXTS[0])


def test_pickled_weights_are_not_loaded(save):
    folder = save("bert_ext")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(OSError, match="safetensors"):
        AutoModel.from_pretrained(folder)
