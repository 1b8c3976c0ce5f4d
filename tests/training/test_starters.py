"""A starter holds only what differs from its base, and makes the trained model again."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel, AutoProcessor

from gistkit.starters import load_starter
from gistkit.starters.packing import find_sources, pack_starter
from gistkit.training import train

CONFIGS = {
    "bert_ext": {"sentence_size": 16, "sentence_heads": 2, "sentence_ffn_size": 32},
    "match_sum": {},
    "hier_gru": {"gru_size": 8, "context_size": 8},
    "guided_moe": {"num_experts": 2, "guidance_attention": True},
}


def assert_same_model(starter, folder):
    model, processor = load_starter(starter)
    trained = AutoModel.from_pretrained(folder)
    torch.testing.assert_close(model.state_dict(), trained.state_dict(), atol=1e-4, rtol=1e-3)
    row = processor.encode_record(RECORDS[0])
    batch, expected = processor.collate([row]), AutoProcessor.from_pretrained(folder)
    torch.testing.assert_close(dict(batch), dict(expected.collate([expected.encode_record(RECORDS[0])])))
    torch.testing.assert_close(model(**batch).loss, trained(**batch).loss, atol=1e-2, rtol=1e-2)
    assert model.generation_config.to_diff_dict() == trained.generation_config.to_diff_dict()


@pytest.mark.parametrize("model_type", CONFIGS)
def test_a_lora_starter_stores_factors_and_new_parts_in_float16(model_type, recipe, tmp_path):
    base = base_folder("bart" if model_type == "guided_moe" else "bert")
    model = {"type": model_type, "base": base, "config": CONFIGS[model_type]}
    folder = train(recipe(model, training={"max_steps": 2}, lora={"r": 2}, starter=True))
    assert_same_model(folder / "starter", folder)
    stored = load_file(folder / "starter" / "starter.safetensors")
    assert {tensor.dtype for tensor in stored.values()} == {torch.float16}
    assert any(name.endswith(".lora_up") and tensor.any() for name, tensor in stored.items())
    assert not [name for name in stored if "word_embeddings" in name or "embed_tokens" in name]
    assert not [
        file for file in (folder / "starter").iterdir() if file.suffix == ".py" or "token" in file.name
    ]
    assert str(tmp_path) not in (folder / "starter" / "run.json").read_text()


def test_a_starter_without_a_base_has_its_own_tokenizer(recipe, saved):
    folder = train(recipe({"path": saved("seq_copy")}, training={"max_steps": 1}, starter=True))
    assert_same_model(folder / "starter", folder)


@pytest.fixture
def packed(tmp_path):
    model, processor = tiny_model("bert_ext")
    base = base_folder("bert")
    pack_starter(tmp_path / "starter", model, processor, base, None, find_sources(model, base, None))
    return tmp_path / "starter"


def test_settings_can_be_changed_on_loading(packed):
    model, processor = load_starter(packed, config={"summary_sentences": 2}, processor={"window": 16})
    assert (model.config.summary_sentences, processor.window, model.training) == (2, 16, False)


def test_loading_needs_no_peft(packed, monkeypatch):
    import sys

    for name in [name for name in sys.modules if name.split(".")[0] == "peft"]:
        monkeypatch.setitem(sys.modules, name, None)  # importing it now fails
    assert load_starter(packed)[0].config.model_type == "bert_ext"


def test_a_damaged_starter_is_named(packed, tmp_path):
    with pytest.raises(OSError, match="does not fit its config"):
        load_starter(packed, config={"sentence_size": 8})
    other = shutil.copytree(packed, tmp_path / "other")
    manifest = json.loads((other / "starter.json").read_text())
    (other / "starter.json").write_text(json.dumps(manifest | {"base": base_folder("bart")}))
    with pytest.raises(OSError, match="which the starter needs"):
        load_starter(other)
    (packed / "starter.safetensors").write_text("cut short")
    with pytest.raises(OSError, match="is damaged"):
        load_starter(packed)
    with pytest.raises(OSError, match="is not a starter's folder"):
        load_starter(tmp_path)
