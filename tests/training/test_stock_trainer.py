"""Every model in transformers' own Seq2SeqTrainer, as a user's script has it."""

from pathlib import Path

import datasets
import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import Seq2SeqTrainer, Seq2SeqTrainingArguments

from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.registry import build
from gistkit.publishing import convert

NO_DROPOUT = {"dropout": 0.0, "expert_dropout": 0.0}


def make_trainer(model, processor, folder, records=RECORDS, **settings):
    data = Dataset.from_list(records)
    data = data.map(processor.encode_record, remove_columns=data.column_names, new_fingerprint="encoded")
    defaults = {"max_steps": 20, "per_device_train_batch_size": 4, "learning_rate": 0.01}
    arguments = Seq2SeqTrainingArguments(
        folder, use_cpu=True, save_strategy="no", disable_tqdm=True, **defaults | settings
    )
    return Seq2SeqTrainer(
        model,
        arguments,
        data_collator=processor.collate,
        train_dataset=data,
        eval_dataset=data,
        processing_class=processor,
    )


def upcycled(**config):
    config = {"num_experts": 4, "guidance_attention": True, **NO_DROPOUT, **config}
    return build("guided_moe", base_folder("bart"), config=config)


def with_lora(model):
    torch.manual_seed(0)
    return get_peft_model(model, LoraConfig(r=8, lora_alpha=32, target_modules="all-linear"))


@pytest.mark.parametrize("lora", [False, True], ids=["whole", "lora"])
@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_twenty_steps_lower_the_loss_by_a_tenth(model_type, lora, tmp_path):
    model, processor = tiny_model(model_type)
    trainer = make_trainer(with_lora(model) if lora else model, processor, tmp_path)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.9 * before


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_predictions_do_not_depend_on_the_references(model_type, tmp_path):
    model, processor = tiny_model(model_type)
    others = [{**record, "summary": record["document"].split(". ")[1]} for record in RECORDS]
    texts = []
    for records in (RECORDS, others):
        settings = {"predict_with_generate": True, "per_device_eval_batch_size": 3}
        trainer = make_trainer(model, processor, tmp_path, records, **settings)
        rows = trainer.predict(trainer.eval_dataset).predictions
        texts.append(
            [processor.decode_prediction(*pair) for pair in zip(rows.tolist(), RECORDS, strict=True)]
        )
    assert texts[0] == texts[1]
    assert all(texts[0])


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_mixed_precision_gives_nearly_the_same_loss(model_type, tmp_path):
    losses = []
    for bf16 in (True, False):
        trainer = make_trainer(*tiny_model(model_type), tmp_path, max_steps=1, learning_rate=1e-6, bf16=bf16)
        losses.append(trainer.train().training_loss)
        assert all(parameter.isfinite().all() for parameter in trainer.model.parameters())
    assert losses[0] != losses[1]
    assert losses[0] == pytest.approx(losses[1], rel=0.1)


def test_the_guidance_attention_learns_under_lora(tmp_path):
    model, processor = upcycled(guidance_strength=0.0)
    record = RECORDS[0]

    def effect_of_guidance():
        first, second = (
            model.eval()(
                **processor(
                    record["document"], guidance=[one], text_target=record["summary"], return_tensors="pt"
                )
            ).logits
            for one in ("Repairs will cost 4 million pounds.", "A ferry will carry walkers for free.")
        )
        return (first - second).abs().max()

    assert effect_of_guidance() < 1e-4
    adapted = with_lora(model)
    make_trainer(adapted, processor, tmp_path).train()
    model = adapted.merge_and_unload()
    assert effect_of_guidance() > 1e-2


def test_accumulation_gives_the_step_of_one_batch(tmp_path):
    weights = []
    for size in (4, 1):
        model, processor = upcycled(balance_weight=0.0, label_smoothing=0.1)  # the balance is of each batch
        settings = {"per_device_train_batch_size": size, "gradient_accumulation_steps": 4 // size}
        make_trainer(
            model, processor, tmp_path, max_steps=1, optim="sgd", max_grad_norm=0, **settings
        ).train()
        weights.append(model.state_dict())
    torch.testing.assert_close(*weights, atol=1e-6, rtol=0)
    assert not torch.allclose(weights[0]["lm_head.bias"], upcycled()[0].lm_head.bias, atol=1e-5)


def test_the_trainers_own_smoothing_may_not_drop_the_balance_loss(tmp_path):
    trainer = make_trainer(*upcycled(), tmp_path, label_smoothing_factor=0.1)
    with pytest.raises(ValueError, match="balance loss"):
        trainer.train()


def test_the_manuals_script_runs(write_rows, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    script = manual.split("```python\n")[1].split("```")[0]
    convert(base_folder("bart"), tmp_path / "converted", experts=4)
    write_rows("reports.jsonl", RECORDS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    names = {}
    exec(script, names)
    assert names["scores"]["eval_words"] > 0
