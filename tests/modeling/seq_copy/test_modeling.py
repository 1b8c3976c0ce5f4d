import random

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from tiny import tiny_model
from tiny.bases import RECORDS
from transformers import (
    AutoModel,
    AutoModelForSeq2SeqLM,
    AutoProcessor,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from gistkit.modeling.registry import build
from gistkit.modeling.seq_copy.layers import kept_shares, split_spans

VARIANTS = {
    "attention": {"selective_gate": False, "max_span_length": 0},
    "seass": {"max_span_length": 0},
    "word": {"max_span_length": 1},
    "span": {},
    "starter": {
        "max_span_length": 30,
        "read_copied": True,
        "end_reads_start": True,
        "keep_head": True,
        "shape_size": 4,
        "encoder_layers": 2,
        "tie_word_embeddings": True,
        "target_vocab_size": 40,
    },
}
TEXTS = ["The council closed the old Zyx bridge on Monday.", "Prices rose", "Qorm says a storm cut the road"]
TARGETS = ["The council closed the old Zyx bridge quickly", "Prices will rise", "storm cut road, Qorm says"]


@pytest.fixture(scope="module", params=VARIANTS)
def pair(request):
    return tiny_model("seq_copy", **VARIANTS[request.param])


def test_the_probabilities_of_all_first_actions_sum_to_one(pair):
    model, processor = pair
    inputs = processor(TEXTS, return_tensors="pt")
    source, state = model.encode(inputs.input_ids, inputs.attention_mask, inputs.shape_ids)
    scores = model.score_actions(source, torch.cat(state, -1)[:, None])[:, 0]
    torch.testing.assert_close(scores.exp().sum(-1), torch.ones(3))
    spans = sum(min(model.config.max_span_length, 2 - start) for start in range(2))
    assert (scores[1].exp() > 0).sum() == model.config.output_size + spans


def test_a_beams_score_is_the_forward_pass_on_its_actions(pair):
    model, processor = pair
    inputs = processor(TEXTS, return_tensors="pt")
    found = model.generate(**inputs, num_return_sequences=3, min_length=6, return_dict_in_generate=True)
    scored = model(
        **{name: rows.repeat_interleave(3, 0) for name, rows in inputs.items()},
        labels=found.sequences.masked_fill(found.sequences == model.config.pad_token_id, -100),
        copy_positions=found.copy_positions,
        action_begins=found.action_begins,
    )
    torch.testing.assert_close(scored.action_log_probs.sum(-1), found.log_probs, atol=1e-4, rtol=1e-5)
    tokens = (found.sequences != model.config.pad_token_id).sum(-1)
    torch.testing.assert_close(found.sequences_scores, found.log_probs / tokens)
    assert (found.action_begins.sum(-1) < tokens).any() == (model.config.max_span_length > 1)


def test_padding_changes_neither_scores_nor_summaries(pair):
    model, processor = pair
    together = model(**processor(TEXTS, TARGETS, return_tensors="pt")).action_log_probs
    for row, text, target in zip(together, TEXTS, TARGETS, strict=True):
        alone = model(**processor(text, target, return_tensors="pt")).action_log_probs[0]
        torch.testing.assert_close(row[: len(alone)], alone, atol=1e-5, rtol=1e-5)
    for beams in (1, 4):
        batch = model.generate(**processor(TEXTS, return_tensors="pt"), num_beams=beams)
        for row, text in zip(batch, TEXTS, strict=True):
            alone = model.generate(**processor(text, return_tensors="pt"), num_beams=beams)[0]
            assert row[row != 0].tolist() == alone.tolist()


def test_every_parameter_learns_and_survives_saving(pair, tmp_path):
    model, processor = pair
    inputs = processor(TEXTS, TARGETS, return_tensors="pt")
    loss = model(**inputs).loss
    assert all(grad.abs().sum() > 0 for grad in torch.autograd.grad(loss, list(model.parameters())))
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    again = AutoProcessor.from_pretrained(tmp_path)(TEXTS, TARGETS, return_tensors="pt")
    for auto in (AutoModel, AutoModelForSeq2SeqLM):
        loaded = auto.from_pretrained(tmp_path)
        assert loaded(**again).loss == loss
        assert loaded.generation_config.num_beams == 3


def test_the_selective_gate_scales_each_state_by_the_whole_sentence():
    model, processor = tiny_model("seq_copy")
    ids = processor(TEXTS[0], return_tensors="pt").input_ids
    encoder = model.selective_encoder
    plain = encoder.gru(model._embed(ids))[0][0]
    sentence = torch.cat([plain[-1, :12], plain[0, 12:]])
    expected = torch.stack([h * torch.sigmoid(encoder.gate(torch.cat([h, sentence]))) for h in plain])
    torch.testing.assert_close(model.encode(ids)[0].states[0], expected)


def test_the_transducer_is_a_gru_cell():
    copier, cell = tiny_model("seq_copy")[0].copier, torch.nn.GRUCell(24, 16)
    copier.transducer_input.load_state_dict({"weight": cell.weight_ih, "bias": cell.bias_ih})
    copier.transducer_hidden.load_state_dict({"weight": cell.weight_hh, "bias": cell.bias_hh})
    read, state = torch.randn(3, 24), torch.randn(3, 16)
    torch.testing.assert_close(copier.transduce(read, state), cell(read, state))


def test_a_long_copy_is_split_into_spans_of_the_models_limit():
    begins, ends = split_spans(torch.tensor([[-1, 0, 1, 2, 3, 4, 9, -1, 0]]), None, 3)
    assert begins.int().tolist() == [[1, 1, 0, 0, 1, 0, 1, 1, 1]]
    assert ends.tolist() == [[-1, 2, 2, 2, 4, 4, 9, -1, 0]]


def test_a_repeated_source_token_shares_its_matches():
    shares = kept_shares(torch.tensor([[5, 6, 5, 7, 0]]), torch.tensor([[5, 7, 7, -100]]))
    assert shares.tolist() == [[0.5, 0, 0.5, 1, 0]]


def test_accumulated_batches_give_the_loss_of_one_batch(pair):
    model, processor = pair
    whole = processor(TEXTS, TARGETS, return_tensors="pt")
    items = (whole.labels != -100).sum()
    parts = [processor(*row, return_tensors="pt") for row in zip(TEXTS, TARGETS, strict=True)]
    total = sum(model(**part, num_items_in_batch=items).loss for part in parts)
    torch.testing.assert_close(total, model(**whole).loss)


def test_a_tiny_model_learns_to_copy_spans_of_unseen_words():
    chance = random.Random(0)

    def words(most):
        return " ".join(
            "".join(chance.choices("bcdfgh", k=7)).title() for _ in range(chance.randint(1, most))
        )

    def record():
        span = words(4)
        return {"document": f"{words(3)} from {span} until {words(3)}", "summary": f"see {span}"}

    torch.manual_seed(0)
    sizes = {"embedding_size": 16, "encoder_size": 16, "hidden_size": 24, "attention_size": 16}
    records = [record() for _ in range(64)]
    config = {**sizes, "pointer_size": 16, "dropout": 0.0, "min_frequency": 10}
    model, processor = build("seq_copy", config=config, records=records)
    batch = processor.collate([processor.encode_record(one) for one in records])
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()

    unseen = [record() for _ in range(20)]
    found = model.eval().generate(**processor(unseen, return_tensors="pt"), return_dict_in_generate=True)
    assert processor.batch_decode(found.sequences, unseen) == [one["summary"] for one in unseen]
    assert found.action_begins.sum(-1).tolist() == [3] * 20  # a word, a span, the end


@pytest.mark.parametrize("lora", [False, True])
def test_the_stock_trainer_trains_and_predicts_without_seeing_labels(lora, tmp_path):
    model, processor = tiny_model("seq_copy")
    if lora:
        model = get_peft_model(model, LoraConfig(task_type="SEQ_2_SEQ_LM", target_modules="all-linear"))
    data = Dataset.from_list(RECORDS).map(processor.encode_record, remove_columns=list(RECORDS[0]))
    arguments = Seq2SeqTrainingArguments(
        tmp_path,
        max_steps=4,
        learning_rate=0.01,
        predict_with_generate=True,
        use_cpu=True,
        save_strategy="no",
    )
    trainer = Seq2SeqTrainer(
        model, arguments, data_collator=processor.collate, train_dataset=data, processing_class=processor
    )
    before = trainer.evaluate(data)["eval_loss"]
    trainer.train()
    output = trainer.predict(data)
    assert output.metrics["test_loss"] < before
    direct = model.generate(**processor(RECORDS, return_tensors="pt"))
    assert processor.batch_decode(output.predictions, RECORDS) == processor.batch_decode(direct, RECORDS)
