"""`push_to_hub` on models, processors, pipelines and trainers, and LoRA adapters."""

import json

import pytest
import torch
from datasets import Dataset
from huggingface_hub import ModelCard
from peft import LoraConfig, PeftModel, get_peft_model
from tiny import tiny_model
from tiny.bases import RECORDS
from transformers import AutoModel, AutoProcessor, Seq2SeqTrainer, Seq2SeqTrainingArguments, pipeline

import gistkit
from gistkit import training
from gistkit.modeling import base as modeling_base
from gistkit.publishing import push, write_card
from gistkit.publishing.trainer import CardTrainer

REPO = "user/model"


def card_of(hub, repo=REPO):
    return ModelCard(hub.repositories[repo].files()["README.md"].decode())


def assert_holds(hub, folder):
    """The repository has the weights, the processor and the code of this folder."""
    files = hub.repositories[REPO].files()
    assert {file.name for file in folder.iterdir()} <= files.keys()
    assert files["model.safetensors"] == (folder / "model.safetensors").read_bytes()


def logits(model):
    processor = tiny_model("guided_moe")[1]
    inputs = processor(RECORDS[0]["document"], text_target=RECORDS[0]["summary"], return_tensors="pt")
    return model.eval()(**inputs).logits


def adapted(base):
    torch.manual_seed(0)
    settings = LoraConfig(r=2, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    return get_peft_model(AutoModel.from_pretrained(base), settings)


def assert_pipelines_adapt(model):
    ours, stock = gistkit.pipeline(model=REPO), pipeline("summarization", model=REPO, trust_remote_code=True)
    for summarize in (ours, stock):
        torch.testing.assert_close(logits(summarize.model), logits(model))
    assert ours(RECORDS[0], check=False)[0]["sentences"] == stock(RECORDS[0])[0]["sentences"]


def test_a_model_brings_its_processor_code_and_card(hub, save):
    folder = save()
    commit = AutoModel.from_pretrained(folder).push_to_hub(REPO, tags=["news"])
    assert commit.oid == hub.repositories[REPO].branches["main"]
    assert_holds(hub, folder)
    assert "news" in card_of(hub).data.tags
    assert f'name = "{REPO}"' in card_of(hub).text


@pytest.mark.parametrize("model_type", ["guided_moe", "seq_copy"])
def test_a_pipeline_pushes_both_parts(hub, save, model_type):
    folder = save(model_type)
    summarize = gistkit.pipeline(model=str(folder))
    summarize(RECORDS[0])
    summarize.push_to_hub(REPO)
    assert_holds(hub, folder)


def test_a_new_model_asks_for_its_processor(hub, save, caplog):
    model, processor = tiny_model("bert_ext")
    model.push_to_hub(REPO)
    assert "processor.push_to_hub('user/model')" in caplog.text
    processor.push_to_hub(REPO)
    assert_holds(hub, save("bert_ext"))
    assert "BertExtScorer" in card_of(hub).text


def test_a_model_leaves_a_processor_that_was_pushed_before(hub, save):
    folder = save()
    AutoProcessor.from_pretrained(folder, languages=["de"]).push_to_hub(REPO)
    AutoModel.from_pretrained(folder).push_to_hub(REPO)
    assert AutoProcessor.from_pretrained(REPO).languages == ["de"]


def test_save_pretrained_can_push(hub, save, tmp_path):
    for part in tiny_model("bert_ext"):
        part.save_pretrained(tmp_path / "model", push_to_hub=True, private=True)
    assert_holds(hub, tmp_path / "model")
    assert hub.repositories[REPO].private
    assert "BertExtScorer" in card_of(hub).text


def test_scores_go_only_with_the_weights_that_earned_them(hub, save):
    folder = save()
    write_card(folder, {"scores": [{"data": "News", "split": "test", "rows": 9, "rouge1": 41.5}]})
    model = AutoModel.from_pretrained(folder)
    model.push_to_hub(REPO, tags="news")
    assert card_of(hub).data.eval_results[0].metric_value == 41.5
    model.lm_head.bias.data += 1
    model.push_to_hub(REPO)
    assert card_of(hub).data.eval_results is None
    assert "No scores were measured" in card_of(hub).text


def test_push_to_hub_names_a_refusal(hub):
    with pytest.raises(OSError, match="needs write access"):
        tiny_model("bert_ext")[0].push_to_hub("other/model")


def train(kind, model, processor, out):
    data = Dataset.from_list(RECORDS)
    data = data.map(processor.encode_record, remove_columns=data.column_names)
    steps = {"max_steps": 2, "logging_steps": 2, "save_steps": 2, "eval_strategy": "steps", "eval_steps": 2}
    arguments = Seq2SeqTrainingArguments(out, **steps, use_cpu=True, push_to_hub=True, hub_model_id=REPO)
    parts = {"train_dataset": data, "eval_dataset": data, "processing_class": processor}
    trainer = kind(model, arguments, data_collator=processor.collate, **parts)
    trainer.train()
    return trainer


@pytest.mark.parametrize("model_type", ["guided_moe", "hier_gru", "seq_copy"])
def test_the_stock_trainer_uploads_a_whole_model_at_each_checkpoint(hub, tmp_path, model_type):
    model, processor = tiny_model(model_type)
    trainer = train(Seq2SeqTrainer, model, processor, tmp_path / "out")
    for part in (model, processor):
        part.save_pretrained(tmp_path / "expected")
    assert_holds(hub, tmp_path / "expected")
    trainer.push_to_hub()
    assert_holds(hub, tmp_path / "expected")
    assert {"gistkit", "generated_from_trainer"} <= set(card_of(hub).data.tags)

    push(tmp_path / "out", "user/again")  # completes the Trainer's draft
    text = card_of(hub, "user/again").text
    assert "pip install" in text
    assert "- training_steps: 2" in text
    assert "More information needed" not in text


@pytest.mark.parametrize("lora", [False, True])
def test_the_card_trainer_completes_its_draft(hub, save, tmp_path, lora):
    push(save(), "user/base")
    model = adapted("user/base") if lora else AutoModel.from_pretrained("user/base")
    trainer = train(CardTrainer, model, AutoProcessor.from_pretrained("user/base"), tmp_path / "out")
    trainer.push_to_hub(license="mit")
    card = card_of(hub)
    assert (card.data.license, card.data.base_model) == ("mit", "user/base")
    assert f"- Loss: {trainer.state.log_history[1]['eval_loss']:.4f}" in card.text
    assert f'name = "{REPO}"' in card.text
    assert (" peft " in card.text) == lora
    torch.testing.assert_close(logits(AutoModel.from_pretrained(REPO)), logits(model))


def test_an_adapter_on_a_published_base_goes_up_alone(hub, save, tmp_path):
    push(save(), "user/base")
    model = adapted("user/base")
    model.save_pretrained(tmp_path / "adapter")
    push(tmp_path / "adapter", REPO)

    files = hub.repositories[REPO].files()
    assert "model.safetensors" not in files
    assert {"adapter_model.safetensors", "processor_config.json", "modeling_guided_moe.py"} <= files.keys()
    assert (card_of(hub).data.library_name, card_of(hub).data.base_model) == ("peft", "user/base")
    assert not torch.allclose(logits(AutoModel.from_pretrained("user/base")), logits(model), atol=1e-3)
    torch.testing.assert_close(logits(AutoModel.from_pretrained(REPO)), logits(model))
    assert_pipelines_adapt(model)

    model.push_to_hub("user/by-peft")
    back = PeftModel.from_pretrained(AutoModel.from_pretrained("user/base"), "user/by-peft")
    torch.testing.assert_close(logits(back), logits(model))


def test_an_adapter_on_a_local_base_takes_the_base_along(hub, save, tmp_path, monkeypatch):
    base = save()
    model = adapted(base)
    model.save_pretrained(tmp_path / "adapter")
    push(tmp_path / "adapter", REPO)
    base.rename(tmp_path / "gone")

    files = hub.repositories[REPO].files()
    assert [name for name, data in files.items() if str(tmp_path).encode() in data] == []
    assert json.loads((tmp_path / "adapter/adapter_config.json").read_text())[
        "base_model_name_or_path"
    ] == str(base)
    torch.testing.assert_close(logits(AutoModel.from_pretrained(REPO)), logits(model))
    assert_pipelines_adapt(model)
    with pytest.raises(ValueError, match=r"base model .* cannot be found"):
        push(tmp_path / "adapter", REPO)

    monkeypatch.setattr(modeling_base, "is_peft_available", lambda: False)
    with pytest.raises(ImportError, match="pip install peft"):
        AutoModel.from_pretrained(REPO)


def test_a_recipe_pushes_its_merged_model_with_the_adapter_and_the_run(hub, save, tmp_path):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    recipe = {
        "model": {"path": str(save())},
        "data": {"train": str(tmp_path / "rows.jsonl")},
        "lora": {"r": 2},
        "training": {
            "max_steps": 1,
            "output_dir": str(tmp_path / "out"),
            "push_to_hub": True,
            "hub_model_id": REPO,
        },
    }
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
    out = training.train(tmp_path / "recipe.yaml")

    files = hub.repositories[REPO].files()
    assert files.keys() == {file.relative_to(out).as_posix() for file in out.rglob("*.*")}
    assert "adapter/adapter_model.safetensors" in files
    assert [name for name, data in files.items() if str(tmp_path).encode() in data] == []
    assert "### Recipe" in card_of(hub).text
    torch.testing.assert_close(
        logits(AutoModel.from_pretrained(REPO)), logits(AutoModel.from_pretrained(out))
    )
