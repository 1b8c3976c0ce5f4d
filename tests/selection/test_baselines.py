import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from tiny.bases import RECORDS

from gistkit.modeling.budgets import summary_text
from gistkit.records import parse_record
from gistkit.selection import load_extractor, manifold
from gistkit.selection.baselines import BASELINES
from gistkit.selection.simple import select_by_tfidf
from gistkit.tokenization.words import count_words

INPUTS = Path(__file__).parents[1] / "inputs"
SELECTORS = {**BASELINES, "tfidf": select_by_tfidf}
ASKING = [name for name in SELECTORS if name != "lead3"]
CHINESE = "市政府周一关闭了老桥。工程师在桥墩上发现裂缝。维修费用预计为四百万元。渡船将免费运送行人。"


@pytest.mark.parametrize("name", ["LEAD3", "QUERY_SIM", "MultiMR", "ISOLATION"])
def test_the_papers_names_select_the_baselines(name):
    assert load_extractor(name) is BASELINES[name.lower()]


def test_attsum_names_its_recipe():
    with pytest.raises(ValueError, match="gistkit train attsum"):
        load_extractor("AttSum")


def test_lead3_never_goes_past_the_third_sentence():
    record = parse_record(RECORDS[0])
    assert BASELINES["lead3"](record, max_words=500).chosen == [0, 1, 2]
    assert BASELINES["lead3"](record, max_words=14).chosen == [0, 1]


def test_query_sim_is_scikit_learns_cosine():
    record = parse_record(RECORDS[2])
    vectorizer = TfidfVectorizer(stop_words="english")
    matrix = vectorizer.fit_transform(sentence.text for sentence in record.sentences)
    expected = (matrix @ vectorizer.transform([record.query]).T).toarray()[:, 0]
    assert expected.max() > 0
    assert BASELINES["query_sim"](record).scores == pytest.approx(expected)


@pytest.mark.parametrize("name", ASKING)
@pytest.mark.parametrize(
    ("text", "query", "answer"),
    [
        (RECORDS[0]["document"], "What will the repairs cost?", "Repairs will cost 4 million pounds."),
        (CHINESE, "维修费用是多少", "维修费用预计为四百万元。"),
    ],
)
def test_the_answer_comes_first(name, text, query, answer):
    record = parse_record(text, query=query)
    assert summary_text(record, SELECTORS[name](record, sentences=1).chosen) == answer


@pytest.mark.parametrize("name", SELECTORS)
@pytest.mark.parametrize("query", [None, "council", "zebra"])
def test_any_text_gives_distinct_sentences_within_the_budget(name, query):
    files = ("repeated-sentence", "one-word", "no-punctuation", "chinese", "nepali")
    for text in ["It is so. It was not.", *((INPUTS / f"{file}.txt").read_text("utf-8") for file in files)]:
        record = parse_record(text, query=query)
        selection = SELECTORS[name](record, max_words=60)
        texts = [record.sentences[index].text for index in selection.chosen]
        assert len(set(texts)) == len(texts) > 0
        assert len(texts) == 1 or sum(map(count_words, texts)) <= 60
        assert np.isfinite(selection.scores).all()


def test_manifold_ranking_equals_the_closed_form_on_dense_graphs():
    random = np.random.default_rng(0)
    vectors = random.random((8, 6)) * (random.random((8, 6)) < 0.6)
    documents = np.array([0, 0, 0, 1, 1, 2, 2])
    edges = vectors @ vectors.T * (1 - np.eye(8))
    within, across = edges.copy(), edges.copy()
    within[:7, :7] *= documents[:, None] == documents
    across[:7, :7] *= documents[:, None] != documents
    system = np.eye(8)
    for share, graph in ((manifold.WITHIN, within), (manifold.ACROSS, across)):
        system -= share * graph / np.sqrt(np.outer(graph.sum(1), graph.sum(1)))
    expected = np.linalg.solve(system, np.eye(8)[7] * (1 - manifold.WITHIN - manifold.ACROSS))
    ranks = manifold.SentenceGraph(sparse.csr_matrix(vectors[:7]), documents, vectors[7]).rank()
    assert ranks == pytest.approx(expected[:7], abs=1e-5)


def test_multimr_reaches_a_sentence_through_its_neighbour():
    text = "Farmers began the apple harvest early. The bridge rests on cracked piers. Cracked piers need fresh concrete soon."  # noqa: E501
    scores = BASELINES["multimr"](parse_record(text, query="bridge")).scores
    assert scores[1] > scores[2] > scores[0] == pytest.approx(0)


def test_multimr_builds_no_matrix_of_sentences_though_all_are_linked():
    record = parse_record(
        "\n".join(f"Bridge number{i} needs repairs soon." for i in range(3000)), query="bridge"
    )
    assert len(record.sentences) == 3000
    tracemalloc.start()
    BASELINES["multimr"](record, max_words=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 3000
