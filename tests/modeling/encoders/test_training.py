"""What BertExt and MatchSum must both do on the stock stack."""

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from tiny import tiny_model
from tiny.bases import RECORDS
from transformers import AutoModel, AutoProcessor, Seq2SeqTrainer, Seq2SeqTrainingArguments

from gistkit.records import parse_record

pytestmark = pytest.mark.parametrize("model_type", ["bert_ext", "match_sum"])


@pytest.mark.parametrize("lora", [False, True])
def test_the_stock_trainer_lowers_the_loss_and_predicts(model_type, lora, tmp_path):
    model, processor = tiny_model(model_type)
    if lora:
        model = get_peft_model(model, LoraConfig(target_modules="all-linear", lora_alpha=32))
    data = Dataset.from_list(RECORDS).map(processor.encode_record, remove_columns=list(RECORDS[0]))
    arguments = Seq2SeqTrainingArguments(
        tmp_path,
        max_steps=20,
        learning_rate=0.01,
        per_device_eval_batch_size=3,
        predict_with_generate=True,
        save_strategy="no",
        use_cpu=True,
        disable_tqdm=True,
    )
    trainer = Seq2SeqTrainer(
        model, arguments, data_collator=processor.collate, train_dataset=data, processing_class=processor
    )
    before = trainer.evaluate(data)["eval_loss"]
    trainer.train()
    output = trainer.predict(data)
    assert output.metrics["test_loss"] < 0.9 * before
    for ids, record in zip(output.predictions, RECORDS, strict=True):
        chosen = model.generate(**processor(record["document"], return_tensors="pt"))[0]
        assert ids[ids >= 0].tolist() == chosen[chosen >= 0].tolist()  # no padding passes for a sentence
        texts = [sentence.text for i, sentence in enumerate(parse_record(record).sentences) if i in ids]
        assert processor.decode_prediction(ids, record) == " ".join(texts)


def test_a_saved_folder_gives_the_same_scores(model_type, tmp_path):
    model, processor = tiny_model(model_type)
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    text = RECORDS[0]["document"]
    batch = AutoProcessor.from_pretrained(tmp_path)(text, return_tensors="pt")
    expected = model(**processor(text, return_tensors="pt")).logits
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path)(**batch).logits, expected)


def test_a_reference_adds_labels_and_changes_no_input(model_type):
    _, processor = tiny_model(model_type)
    blind = processor(RECORDS[0])
    labelled = processor(RECORDS[0], text_target=RECORDS[0]["summary"])
    assert set(labelled) - set(blind) - {"reference_ids", "reference_mask"} == {"labels"}
    assert all(labelled[name] == blind[name] for name in blind)
    with pytest.raises(ValueError, match="one entry for each of the 2 texts"):
        processor(RECORDS[:2], text_target="One.")


def test_every_parameter_gets_a_gradient(model_type):
    model, processor = tiny_model(model_type)
    model.train()(**processor.collate([processor.encode_record(RECORDS[0])])).loss.backward()
    assert [name for name, parameter in model.named_parameters() if parameter.grad is None] == []


def test_mixed_precision_gives_nearly_the_same_loss(model_type):
    model, processor = tiny_model(model_type)
    batch = processor.collate([processor.encode_record(record) for record in RECORDS])
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(**batch).loss
    loss.backward()
    torch.testing.assert_close(loss, model(**batch).loss, rtol=0.05, atol=0)
