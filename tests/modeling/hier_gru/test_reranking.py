import pytest
import torch
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from tiny.hier_gru import DENSE_STYLE, tiny_answerer
from transformers import AutoModel, AutoModelForSequenceClassification

from gistkit.modeling.hier_gru.features import SIMILARITY
from gistkit.modeling.hier_gru.layers import NUM_DENSE
from gistkit.modeling.hier_gru.losses import hide_terms
from gistkit.modeling.hier_gru.query_kinds import example_queries
from gistkit.modeling.hier_gru.retrieval import dense_features
from gistkit.pipelines.extractive import ExtractivePipeline
from gistkit.records import parse_record

RECORD = {"documents": [RECORDS[0]["document"], RECORDS[1]["document"]], "query": RECORDS[0]["query"]}


def generate(model, processor, records):
    return model.generate(**processor(records, return_tensors="pt"), return_dict_in_generate=True)


def meaning(model, processor, text):
    return model.encoder(processor.tokenizer(text, return_tensors="pt").input_ids)[0].mean(1)


@torch.no_grad()
def test_an_answer_is_the_cross_encoders_logit_after_the_sentence_before_plus_retrieval():
    model, processor = tiny_answerer(candidates=20)
    reranker = AutoModelForSequenceClassification.from_pretrained(model.config.reranker)
    sentences, query = parse_record(RECORD).sentences, RECORD["query"]
    lexical = processor(RECORD, return_tensors="pt").features[0, :, SIMILARITY]
    fits = []
    for before, one, words in zip([None, *sentences], sentences, lexical, strict=False):
        text = f"{before.text} {one.text}" if before and before.document == one.document else one.text
        logit = reranker(**processor.tokenizer(query, text, return_tensors="pt")).logits[0, 0]
        cosine = torch.cosine_similarity(*(meaning(model, processor, part) for part in (query, one.text)))[0]
        fits.append(logit + 16 * (cosine + words / 2))
    output = generate(model, processor, RECORD)
    torch.testing.assert_close(output.evidence[0], max(fits), atol=1e-3, rtol=0)
    assert output.parts["answer"][0].argsort().equal(torch.stack(fits).argsort())


def test_only_the_candidates_are_read_and_the_best_answer_can_lead():
    model, processor = tiny_answerer(candidates=3, answer_weight=100.0, answer_threshold=-50.0)
    selection = processor.select(model, RECORD, sentences=1)
    answers = torch.tensor(selection.parts["answer"])
    assert (answers.count_nonzero(), answers.max()) == (3, pytest.approx(1))
    assert selection.chosen == [answers.argmax()]


def test_a_batch_gives_each_record_its_own_evidence():
    model, processor = tiny_answerer()
    records = [RECORDS[2], {"document": "No question here."}, RECORD, {"document": "Word", "query": "which"}]
    alone = torch.cat([generate(model, processor, record).evidence for record in records])
    assert alone.isnan().tolist() == [False, True, False, False]
    torch.testing.assert_close(generate(model, processor, records).evidence, alone, equal_nan=True)


def test_a_result_says_whether_the_query_is_answered(caplog):
    model, processor = tiny_answerer()
    summarize = ExtractivePipeline(model, processor, device="cpu")
    evidence = generate(model, processor, RECORD).evidence.item()
    for margin, answered in ((-0.1, True), (0.1, False)):
        model.config.answer_threshold = evidence + margin
        (result,) = summarize(RECORD)
        assert result["answered"] is answered
        # Two of the three nearest sentences have a figure, which would be taken for the answer.
        assert len(result["sentences"]) == (3 if answered else 1)
        assert ("do not seem to answer" in caplog.text) != answered
    assert "answered" not in summarize(RECORDS[0]["document"])[0]


def test_without_a_reranker_it_cannot_tell():
    (result,) = ExtractivePipeline(*tiny_model("hier_gru", **DENSE_STYLE), device="cpu")(RECORD)
    assert result["answered"] is None


@torch.no_grad()
def test_a_broad_query_is_left_to_the_network():
    model, processor = tiny_answerer()
    broad, question, subject = (
        model._kinds(torch.cat([meaning(model, processor, text) for text in texts])).mean(1)
        for texts in example_queries().values()
    )
    assert broad[0] > question[0]
    assert question[1] > subject[1]
    model.config.breadth_threshold = -9.0
    selection = processor.select(model, RECORD)
    assert (selection.answered, any(selection.parts["answer"])) == (None, False)


@pytest.mark.parametrize(("threshold", "is_question"), [(-9.0, True), (9.0, False)])
def test_a_word_budget_is_led_by_an_answer_only_for_a_question(threshold, is_question):
    model, processor = tiny_answerer(question_threshold=threshold)
    selection = processor.select(model, RECORD, max_words=30)
    assert (any(selection.parts["answer"]), selection.answered is None) == (is_question, False)
    assert any(processor.select(model, RECORD, sentences=2).parts["answer"])


def test_the_reranker_is_saved_with_the_model_and_never_trained(tmp_path):
    model, processor = tiny_answerer()
    model.save_pretrained(tmp_path)
    again = AutoModel.from_pretrained(tmp_path)
    assert processor.select(again, RECORD).scores == pytest.approx(
        processor.select(model, RECORD).scores, abs=1e-4
    )
    assert again.probes.equal(model.probes)
    again.train()(**processor.collate([processor.encode_record(RECORDS[0])])).loss.backward()
    for name, parameter in again.named_parameters():  # one that waits for a gradient would stall DDP
        assert parameter.requires_grad == (parameter.grad is not None) != name.startswith("reranker.")


@pytest.mark.parametrize(("kind", "cause"), [("bart", "other tokens"), ("bert", "not a cross-encoder")])
def test_an_unfit_reranker_is_refused(kind, cause):
    with pytest.raises(ValueError, match=cause):
        tiny_answerer(reranker=base_folder(kind))


def test_dense_features_find_the_nearest_sentence_and_its_neighbours():
    meanings = torch.eye(8)[None]
    features = dense_features(meanings, meanings[:, 2], torch.ones(1, 8, dtype=torch.bool))[0]
    assert features.shape == (8, NUM_DENSE)
    assert features[:, 10].tolist() == [0, 0, 2, 0, 0, 0, 0, 0]
    assert set(features[:, 5].topk(2).indices.tolist()) == {1, 3}


def test_terms_are_hidden_only_where_there_is_a_query():
    hidden = hide_terms(torch.ones(2, 3, 48), torch.tensor([[True], [False]]), share=1.0)
    assert hidden[:, 0, SIMILARITY].tolist() == [0, 1]
    assert hidden[0, :, :SIMILARITY].all()
