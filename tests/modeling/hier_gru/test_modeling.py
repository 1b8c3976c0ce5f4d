import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from tiny.hier_gru import DENSE_STYLE, STARTER_STYLE, reranker_folder
from torch.nn import functional as F
from transformers import AutoConfig, AutoModel, AutoProcessor, AutoTokenizer, Seq2SeqTrainer
from transformers import Seq2SeqTrainingArguments as Arguments

from gistkit.modeling.hier_gru.losses import hinge_loss, sample_windows
from gistkit.modeling.loading import load
from gistkit.modeling.registry import build
from gistkit.records import parse_record
from gistkit.training import train

STYLES = {"paper": {}, "starter": STARTER_STYLE, "dense": DENSE_STYLE, "attsum": {"variant": "attsum"}}
ANSWERS = [3, 4, 2, 2]
every_style = pytest.mark.parametrize("style", STYLES)


def batch_of(processor, records=RECORDS):
    return processor.collate([processor.encode_record(record) for record in records])


@torch.no_grad()
def test_the_score_is_the_papers_cosine():
    model, processor = tiny_model("hier_gru")

    def vector(text):
        words = model.encoder(processor.tokenizer(text, return_tensors="pt").input_ids).last_hidden_state
        states = model.words.gru(words)[0][0]
        return model.words.context(model.words.key(states).tanh())[:, 0].softmax(0) @ states

    sentences = torch.stack([vector(sentence.text) for sentence in parse_record(RECORDS[0]).sentences])
    states = model.sentences.gru(sentences[None])[0][0]
    document = (states @ model.sentences.bilinear(vector(RECORDS[0]["query"])) / 4).softmax(0) @ states
    logits = model(**processor(RECORDS[0], return_tensors="pt")).logits
    torch.testing.assert_close(logits[0], F.cosine_similarity(sentences, document[None]))


@every_style
def test_neither_padding_nor_chunks_change_a_score(style):
    model, processor = tiny_model("hier_gru", **STYLES[style])
    records = [*RECORDS[:2], {"document": RECORDS[2]["document"]}, {"document": "Word"}]
    together = model(**batch_of(processor, records)).logits
    model.config.chunk_tokens = 20
    for row, record in zip(together, records, strict=True):
        alone = model(**batch_of(processor, [record])).logits[0]
        torch.testing.assert_close(row[: len(alone)], alone)


@pytest.mark.parametrize(("variant", "listens"), [("hier_gru", True), ("attsum", True), ("isolation", False)])
def test_only_isolations_network_ignores_the_query(variant, listens):
    model, processor = tiny_model("hier_gru", variant=variant)
    first, second = model(**processor([RECORDS[0]] * 2, ["ferry", "cracks"], return_tensors="pt")).logits
    assert torch.allclose(first, second, atol=1e-6, rtol=0) != listens


def test_the_hinge_loss_is_the_mean_shortfall_of_the_margin():
    scores = torch.tensor([[0.9, 0.6, 0.1, 5.0]])
    positive, mask = torch.tensor([[1, 0, 0, 0]]).bool(), torch.tensor([[1, 1, 1, 0]]).bool()
    assert hinge_loss(scores, positive, mask, 0.5, sample=False).item() == pytest.approx((0.2 + 0) / 2)
    torch.manual_seed(0)
    assert {round(hinge_loss(scores, positive, mask, 0.5, True).item(), 4) for _ in range(20)} == {0.2, 0}


def test_a_long_record_is_sampled_down_around_a_positive():
    torch.manual_seed(0)
    mask = torch.arange(500) < torch.tensor([[500], [30]])
    positive = torch.arange(500) == torch.tensor([[444], [3]])
    for _ in range(20):
        kept = sample_windows(mask, positive, torch.zeros(2, 500), limit=32, window=16)
        assert kept[0, 444] and kept[0].sum() <= 32
        assert kept[1].equal(mask[1])


def test_accumulated_losses_add_up_to_the_whole_batchs():
    model, processor = tiny_model("hier_gru")
    whole = batch_of(processor)
    items = (whole["labels"] >= 0).sum()
    parts = [
        model(**batch_of(processor, part), num_items_in_batch=items) for part in (RECORDS[:1], RECORDS[1:])
    ]
    torch.testing.assert_close(parts[0].loss + parts[1].loss, model(**whole).loss)


@every_style
def test_the_stock_trainer_teaches_it_the_answers(style, tmp_path):
    model, processor = tiny_model("hier_gru", **STYLES[style], tfidf_weight=0.0, length_weight=0.0)
    processor.positives = 1
    data = Dataset.from_list(RECORDS).map(processor.encode_record, remove_columns=list(RECORDS[0]))
    arguments = Arguments(
        tmp_path,
        max_steps=40,
        learning_rate=1e-2,
        predict_with_generate=True,
        save_strategy="no",
        use_cpu=True,
    )
    trainer = Seq2SeqTrainer(
        model, arguments, data_collator=processor.collate, train_dataset=data, processing_class=processor
    )
    trainer.train()
    assert trainer.predict(data).predictions[:, 0].tolist() == ANSWERS

    short = [processor.encode_record({"document": "Only one sentence stands here.", "summary": "One."})]
    for options in ({}, {"max_length": 9}):
        assert [i for i in trainer.predict(short, **options).predictions[0] if i != -100] == [0]


@pytest.mark.parametrize("recipe", ["hier-gru", "attsum", "isolation", "query-scorer"])
def test_each_recipe_trains_a_folder_that_loads(recipe, tmp_path):
    Dataset.from_list(RECORDS).to_json(tmp_path / "train.jsonl")
    overrides = [f"model.base={base_folder('bert')}", "model.revision=null", "model.config.gru_size=8"]
    overrides += [
        f"data.folder={tmp_path}",
        f"training.output_dir={tmp_path / 'out'}",
        "training.max_steps=2",
    ]
    if recipe == "query-scorer":
        overrides += [f"model.config.reranker={reranker_folder()}", "model.config.reranker_revision=null"]
    folder = train(recipe, [*overrides, "model.config.encoder_config={num_hidden_layers: 1}"])
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    selection = processor.select(model, RECORDS[0], sentences=2)
    assert len(set(selection.chosen)) == 2
    if recipe == "query-scorer":  # its starter borrows the reranker, as it does the base
        assert not [
            name for name in load_file(folder / "starter" / "starter.safetensors") if "rerank" in name
        ]
        model, processor = load(folder / "starter", "cpu")
        again = processor.select(model, RECORDS[0], sentences=2)
        assert again.scores == pytest.approx(selection.scores, abs=0.01)


@every_style
def test_saving_keeps_the_scores_and_the_settings(style, tmp_path):
    model, processor = tiny_model("hier_gru", **STYLES[style], mmr_lambda=0.4, length_weight=0.1)
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    again = AutoModel.from_pretrained(tmp_path)
    assert again.config.mmr_lambda == 0.4
    assert AutoProcessor.from_pretrained(tmp_path).select(again, RECORDS[0]) == processor.select(
        model, RECORDS[0]
    )


@pytest.mark.parametrize("kind", ["ernie", "roberta", "distilbert", "electra"])
def test_any_bert_like_encoder_is_fine_tuned(kind, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(base_folder("bert"))
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "vocab_size": len(tokenizer),
    }
    for part in (tokenizer, AutoModel.from_config(AutoConfig.for_model(kind, **sizes, pad_token_id=0))):
        part.save_pretrained(tmp_path)
    model, processor = build("hier_gru", str(tmp_path), config={"gru_size": 4})
    model(**batch_of(processor)).loss.backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    model.save_pretrained(tmp_path / "saved")
    assert AutoModel.from_pretrained(tmp_path / "saved").encoder.config.model_type == kind


def test_an_encoder_keeps_its_lower_layers():
    base = AutoModel.from_pretrained(base_folder("bert"))
    model, processor = tiny_model("hier_gru", encoder_config={"num_hidden_layers": 1})
    ids = processor.tokenizer("The bridge is closed.", return_tensors="pt").input_ids
    assert base.config.num_hidden_layers > 1
    expected = base(ids, output_hidden_states=True).hidden_states[1]
    torch.testing.assert_close(model.encode(ids, torch.ones_like(ids)), expected)


@pytest.mark.parametrize(
    ("changes", "cause"), [({"num_hidden_layers": 9}, "more than"), ({"layers": 1}, "no setting layers")]
)
def test_an_encoder_is_never_left_with_random_weights(changes, cause):
    with pytest.raises(ValueError, match=cause):
        tiny_model("hier_gru", encoder_config=changes)


def test_it_trains_under_peft_and_autocast():
    model, processor = tiny_model("hier_gru", **STARTER_STYLE)
    model = get_peft_model(model, LoraConfig(target_modules=["query"])).train()
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(**batch_of(processor)).loss
    loss.backward()
    assert all(p.grad.any() for name, p in model.named_parameters() if "lora_B" in name)


@pytest.mark.parametrize(("cache_tokens", "encodes_again"), [(10_000, False), (0, True)])
def test_a_frozen_encoder_reads_each_sentence_once(cache_tokens, encodes_again):
    settings = {"frozen_encoder": True, "cache_tokens": cache_tokens, "dropout": 0.0}
    model, processor = tiny_model("hier_gru", **STARTER_STYLE, **settings)
    batch, calls = batch_of(processor), []
    exact = model(**batch).logits
    model.train()(**batch).loss.backward()
    assert all((p.grad is None) == name.startswith("encoder.") for name, p in model.named_parameters())
    model.encoder.register_forward_hook(lambda *_: calls.append(1))
    torch.testing.assert_close(model(**batch).logits, exact, atol=0.01, rtol=0)
    assert bool(calls) == encodes_again
    assert model.eval()(**batch).logits.equal(exact)


def test_labels_do_not_reach_the_choice():
    model, processor = tiny_model("hier_gru", **STARTER_STYLE)
    assert model.generate(**batch_of(processor)).equal(
        model.generate(**processor(RECORDS, return_tensors="pt"))
    )


@pytest.mark.parametrize(
    "setting", [{"mmr_lambda": 1.5}, {"variant": "cnn"}, {"gru_size": 0}, {"objective": "listwise"}]
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        AutoConfig.for_model("hier_gru", **setting)
