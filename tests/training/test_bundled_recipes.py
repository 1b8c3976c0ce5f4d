"""The recipes that come with gistkit. Those of the other models are run beside their own tests."""

import json

import pytest
import torch
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel

import gistkit
from gistkit.publishing import convert
from gistkit.training import train
from gistkit.training.arguments import make_arguments
from gistkit.training.lora import check_lora
from gistkit.training.models import check_model
from gistkit.training.recipe import load_recipe, recipe_names


@pytest.fixture
def tiny_size(write_rows, tmp_path):
    return [
        f"data.train={write_rows('rows.jsonl', RECORDS)}",
        f"training.output_dir={tmp_path / 'out'}",
        "training.max_steps=2",
        "training.use_cpu=true",
        "model.generation.min_length=2",
        "model.generation.max_length=8",
    ]


@pytest.fixture
def tiny_data(tiny_size, tmp_path):
    rows = f"data.validation={tmp_path / 'rows.jsonl'}"
    return [*tiny_size, rows, "data.subset=null", "data.validation_guidance=lead", "model.revision=null"]


@pytest.mark.parametrize("name", recipe_names())
def test_every_recipe_passes_the_checks(name, tmp_path):
    plan = load_recipe(name, ["data.train=rows.jsonl", "training.use_cpu=true"])
    make_arguments(plan, tmp_path)
    check_lora(plan.lora or {})
    assert check_model(plan).type in gistkit.modeling.registry.MODELS


@pytest.mark.parametrize("name", ["guided-moe-cnndm", "guided-moe-xsum"])
def test_the_papers_recipes_have_its_settings(name, tiny_data, tmp_path):
    model = AutoModel.from_pretrained(train(name, [*tiny_data, f"model.base={base_folder('bert')}"]))
    config = model.config
    assert (config.num_experts, config.dropout, config.expert_dropout, config.balance_weight) == (
        4,
        0.2,
        0.5,
        0,
    )
    assert (config.guidance_attention, config.label_smoothing, model.generation_config.num_beams) == (
        True,
        0.1,
        5,
    )
    groups = torch.load(tmp_path / "out.checkpoints" / "checkpoint-2" / "optimizer.pt")["param_groups"]
    assert {(group["betas"], group["weight_decay"]) for group in groups} == {((0.9, 0.999), 0)}
    expected = {0: 2e-3 * 3 * 20_000**-1.5, 1: 0.1 * 3 * 10_000**-1.5}  # those of the third step
    assert {group["rate"]: group["lr"] for group in groups} == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_upcycled_recipe_trains_on_predicted_guidance_too(tiny_data):
    changes = [
        f"model.base={base_folder('bart')}",
        "model.processor.max_source_length=128",
        "data.guidance=lead",
    ]
    folder = train("guided-moe-upcycled", [*tiny_data, *changes])
    model = AutoModel.from_pretrained(folder)
    assert model.decoder.layers[0].guidance_attn.out_proj.weight.any()
    assert model.config.guidance_dropout > 0
    assert len(json.loads((folder / "run.json").read_text())["validation"]["expert_load"][0]) == 4


def test_fine_tuning_starts_from_the_default_model_and_credits_its_base(tiny_size, saved, monkeypatch):
    monkeypatch.setattr("gistkit.training.models.default_folder", lambda: saved("guided_moe"))
    folder = train("fine-tune", [*tiny_size, "training.max_steps=1"])
    assert "base_model: facebook/bart-large-cnn" in (folder / "README.md").read_text()


@pytest.mark.parametrize("experts", [None, 4])
def test_a_converted_bart_is_fine_tuned_on_a_users_file(experts, tiny_size, tmp_path):
    start = convert(base_folder("bart"), tmp_path / "converted", experts=experts)
    folder = train("fine-tune", [*tiny_size, f"model.path={start}", "training.warmup_steps=0"])
    before, after = (
        AutoModel.from_pretrained(one).encoder.layers[0].ffn.fc1.weight for one in (start, folder)
    )
    assert not torch.equal(before, after)  # the gradient passes the checkpointed layers
    assert (folder / "README.md").is_file()
    assert gistkit.pipeline(model=folder)(RECORDS[0]["document"])[0]["summary_text"]
