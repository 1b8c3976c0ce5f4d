import json
import lzma
import random

import derive_queries
import hier_gru_experiments
import measure_questions
import pytest
import torch
from fit_query_weights import fit
from query_cases import rouge1, score_cases
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from tiny.hier_gru import STARTER_STYLE, tiny_answerer

from gistkit.evaluation import evaluate
from gistkit.pipelines.extractive import ExtractivePipeline
from gistkit.records import parse_record


def write(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(lzma.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))
    return str(file)


@pytest.mark.parametrize("reranks", [False, True])
def test_a_measurement_equals_the_pipeline_and_evaluate(reranks):
    model, processor = (
        tiny_answerer(coverage_weight=0.5) if reranks else tiny_model("hier_gru", **STARTER_STYLE)
    )
    cases = score_cases(model, processor, RECORDS, 20)
    results = ExtractivePipeline(model, processor, device="cpu")([c.record for c in cases], max_words=20)
    texts = [result["summary_text"] for result in results]
    assert [case.summary(model.config) for case in cases] == texts
    expected = evaluate(texts, [case.record.references for case in cases])["rouge1"]
    assert rouge1(texts, cases).mean() == pytest.approx(expected)


def test_the_untrained_score_is_the_frozen_encoders_cosine():
    model, processor = tiny_model("hier_gru", **STARTER_STYLE, frozen_encoder=True)
    (case,) = score_cases(model, processor, RECORDS[:1], 20)
    texts = [case.record.query, *(sentence.text for sentence in case.record.sentences)]
    inputs = [processor.tokenizer(text, return_tensors="pt").input_ids for text in texts]
    vectors = torch.cat([model.encoder(ids).last_hidden_state.mean(1) for ids in inputs])
    cosines = torch.cosine_similarity(vectors[:1], vectors[1:])
    expected = (cosines - cosines.min()) / (cosines.max() - cosines.min())
    torch.testing.assert_close(case.neural["untrained"], expected, atol=1e-4, rtol=0)


def test_fitting_turns_to_the_query_when_the_network_says_nothing():
    model, processor = tiny_model("hier_gru", tfidf_weight=0.0, length_weight=0.0)
    cases = score_cases(model, processor, RECORDS, 8)
    for case in cases:
        case.neural["trained"] = torch.zeros_like(case.neural["trained"])
    before = rouge1([case.summary(model.config) for case in cases], cases).mean()
    best, after = fit(model.config, {"news": cases}, "trained")
    assert best["query_weight"] > 0
    assert after > before + 20


def test_the_mix_holds_each_kind_and_only_its_own_split(tmp_path):
    rows = [{**row, "id": f"{row['id']}{copy}"} for copy in range(2) for row in RECORDS]
    for name in ("cnndm", "cnndm_uncased"):
        write(tmp_path / name / "train.jsonl.xz", rows)
    for name in derive_queries.REPEATS:
        queried = [{**row, "documents": [{"text": row["document"]}], "document": None} for row in rows]
        write(tmp_path / name / "train.jsonl.xz", queried)
    mixed = derive_queries.mix(tmp_path, "train", 0.01)
    assert {row["id"].split("-")[0] for row in mixed} == {*derive_queries.REPEATS, *derive_queries.SIZES}
    assert all(parse_record(row).references for row in mixed)
    assert mixed == derive_queries.mix(tmp_path, "train", 0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_derived_fact_stands_once_in_its_documents(seed):
    row = derive_queries.fact(RECORDS, random.Random(seed))
    assert [sentence.text for sentence in parse_record(row).sentences].count(row["summary"]) == 1


def test_answers_and_refusals_are_counted_by_language():
    rows = [{"query_language": code, "answer": answer} for code in ("de", "en") for answer in ("May", None)]
    results = [{"summary_text": "In May.", "answered": answered} for answered in (True, None, False, False)]
    assert measure_questions.table(rows, results).splitlines()[2:] == [
        "| de | 100% (1 of 1) | 0% (0 of 1) | 0% (0 of 1) |",
        "| en | 100% (1 of 1) | 100% (1 of 1) | 100% (1 of 1) |",
        "| all | 100% (2 of 2) | 50% (1 of 2) | 50% (1 of 2) |",
    ]


def test_tokenized_text_is_closed_up():
    assert (
        derive_queries.untokenize("he did n't go . `` why ? '' she said") == 'He didn\'t go. "Why?" She said'
    )


def test_the_experiments_write_every_table_and_the_plot(tmp_path):
    data = write(tmp_path / "rows.jsonl.xz", RECORDS)
    small = ["--small", "--encoders", base_folder("bert"), "--folds", "2", "--max-words", "20"]
    hier_gru_experiments.main([data, str(tmp_path), *small])
    lines = (tmp_path / "results.md").read_text().splitlines()
    cells = {line.split(" | ")[0][2:]: line.split(" | ")[1] for line in lines if line}
    assert {"lead3", "multimr", "attsum, trained", "isolation, trained", "0.1", "0.9"} < set(cells)
    assert cells["hier-gru"] == cells["+ recency"] == cells["0.7"]
    assert float(cells["query_sim"]) > float(cells["lead3"])
    assert (tmp_path / "lambda.png").read_bytes().startswith(b"\x89PNG")
