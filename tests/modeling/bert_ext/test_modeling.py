import pytest
import torch
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel

from gistkit.modeling.encoders import base
from gistkit.modeling.registry import build
from gistkit.records import parse_record

DOCUMENTS = [record["document"] for record in RECORDS]


@pytest.mark.parametrize("config", [{}, {"pooling": "cls", "use_features": False}, {"sentence_window": 2}])
def test_a_batch_scores_as_its_rows_do_alone(config):
    model, processor = tiny_model("bert_ext", **config)
    records = processor.read_batch([" ".join(DOCUMENTS), "One.", DOCUMENTS[1]])
    for record, scores in zip(records, processor.score_sentences(model, records), strict=True):
        assert scores == pytest.approx(processor.score_sentences(model, [record])[0], abs=1e-5)


def test_a_sentence_is_its_cls_state_under_alternating_segments():
    model, processor = tiny_model("bert_ext", pooling="cls")
    batch = processor("A storm cut power. Schools stay shut. Nobody was hurt.", return_tensors="pt")
    types = torch.tensor([[0] * 7 + [1] * 6 + [0] * 6])
    states = AutoModel.from_pretrained(base_folder("bert"))(batch["input_ids"][0], token_type_ids=types)[0]
    vectors = model._read(batch["input_ids"], batch["sentence_ids"], 3)
    torch.testing.assert_close(vectors, states[0, [0, 7, 13]])


def test_the_end_of_a_long_document_is_read_a_few_windows_at_a_time(monkeypatch):
    model, processor = tiny_model("bert_ext", use_features=False)
    start = " ".join(DOCUMENTS * 10)
    records = processor.read_batch([f"{start} Schools stay shut.", f"{start} Prices rose early."])
    first, second = processor.score_sentences(model, records)
    assert len(first) == 211
    assert abs(first[-1] - second[-1]) > 1e-3

    monkeypatch.setattr(base, "TOKENS_AT_ONCE", 100)
    sizes = []
    model.encoder.embeddings.register_forward_hook(lambda _, __, out: sizes.append(out.shape[:2].numel()))
    assert processor.score_sentences(model, records[:1])[0] == pytest.approx(first, abs=1e-5)
    assert max(sizes) <= 100


def test_the_loss_is_cross_entropy_over_real_sentences():
    model, processor = tiny_model("bert_ext")
    batch = processor.collate([processor.encode_record(record) for record in RECORDS[:2]])
    output = model(**batch)
    real = batch["labels"] >= 0
    assert real.sum(1).tolist() == [6, 5]
    expected = torch.nn.functional.binary_cross_entropy(output.logits[real].sigmoid(), batch["labels"][real])
    torch.testing.assert_close(output.loss, expected)
    torch.testing.assert_close(model(**batch, num_items_in_batch=22).loss, expected / 2)


def test_generate_blocks_trigrams_as_select_does():
    model, processor = tiny_model("bert_ext")
    model.score.weight.data.zero_()  # all tie, so the earlier wins
    text = "They closed the old bridge. Buses avoid the old bridge now. A ferry will carry walkers."
    batch = processor([text, "A storm cut the power."], return_tensors="pt")
    assert model.generate(**batch).tolist() == [[0, 2, 1], [0, -100, -100]]
    assert processor.select(model, parse_record(text)).chosen == [0, 2, 1]


def test_soft_labels_and_several_references():
    _, processor = tiny_model("bert_ext")
    record = {"document": DOCUMENTS[2], "references": ["Schools stay shut.", "Fallen trees."]}
    assert processor.encode_record(record)["labels"] == [0, 0.5, 0, 0.5, 0]
    processor.label_temperature = 0.03
    assert sum(processor.encode_record(record)["labels"]) == pytest.approx(3)


def test_tokenized_and_typeset_text_give_the_same_tokens():
    _, processor = tiny_model("bert_ext")
    typeset, tokenized = processor.pieces(["“We don’t — ever.”", "`` we do n't -- ever . ''"], 99)
    assert typeset == tokenized


def test_a_mark_in_the_text_starts_no_sentence():
    _, processor = tiny_model("bert_ext")
    assert set(processor("A [CLS] and [PAD] storm.")["sentence_ids"][0][0]) == {0}


def test_newest_first_halves_the_last_documents_scores():
    model, processor = tiny_model("bert_ext")
    record = parse_record({"documents": DOCUMENTS[1:]})
    plain, dated = (processor.select(model, record, newest_first=flag).scores for flag in (False, True))
    assert [dated[i] / plain[i] for i in (0, 5, 10)] == pytest.approx([1, 0.75, 0.5])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"config": {"pooling": "max"}}, "pooling must be"),
        ({"config": {"sentence_size": 30}}, "multiple of sentence_heads"),
        ({"config": {"encoder_config": {"layers": 1}}}, "has no setting layers"),
        ({"config": {"encoder_config": {"num_hidden_layers": 3}}}, "asks for more than"),
        ({"processor": {"window": 999}}, "from 8 to 128"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        build("bert_ext", base_folder("bert"), **settings)


def test_fewer_layers_are_the_lower_layers_of_the_base():
    model, processor = tiny_model("bert_ext", encoder_config={"num_hidden_layers": 1})
    tokens = processor.tokenizer(DOCUMENTS[2], return_tensors="pt")
    states = AutoModel.from_pretrained(base_folder("bert"))(**tokens, output_hidden_states=True).hidden_states
    torch.testing.assert_close(model.encoder(**tokens)[0], states[1])
