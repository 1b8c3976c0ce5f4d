"""The bundled starter."""

import json
import random
from pathlib import Path

import pytest
from tiny.bases import RECORDS

import gistkit
from gistkit.starters import starter_folder
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import count_words
from gistkit.training.recipe import load_recipe

ROOT = Path(__file__).parents[2]
FACTS = [
    ("The key to the archive is kept by Marta Oyelaran in room 214.", "Who keeps the key to the archive?"),
    ("The vaccine must be stored at minus 70 degrees.", "At what temperature is the vaccine stored?"),
    ("Her flight to Lisbon leaves at 6:40 on Sunday morning.", "When does the plane depart for Portugal?"),
    ("The vaccine must be stored at minus 70 degrees.", "Wie kalt muss der Impfstoff gelagert werden?"),
]
IN_OTHER_WORDS = [
    ("The train to Madrid goes at noon on Friday.", "When does the railway service leave for Spain?"),
    ("The surgeon removed the tumour last week.", "Which doctor treated the cancer?"),
    ("Repairs will come to 4 million pounds.", "How expensive is the fix?"),
    ("Hundreds of workers were laid off in March.", "job losses"),
    ("Heavy rain left the village under water.", "flood damage"),
    ("The puppy bit a postman on the leg.", "dog attack"),
    ("She was sentenced to ten years.", "prison term"),
    ("Profits doubled in the second quarter.", "company earnings growth"),
    ("Pupils must wear a uniform from autumn.", "school dress code"),
    ("The blaze destroyed three houses.", "How many homes burned in the fire?"),
    ("He scored twice in the final.", "football goals"),
    ("Voters go to the polls in May.", "When is the election?"),
    ("The remote will have a rubber case.", "Which material covers the controller?"),
    ("The child has a fever and a cough.", "symptoms of illness"),
    ("Tickets are free for pensioners.", "Do old people pay?"),
    ("The couple wed in a small chapel.", "marriage ceremony"),
]


def read(name):
    return (ROOT / "tests" / "inputs" / name).read_text("utf-8")


@pytest.fixture(scope="module")
def summarize():
    return gistkit.pipeline("extractive", "query-scorer", device="cpu")


def test_it_is_small_and_has_its_recipes_settings():
    folder = starter_folder("query-scorer")
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 6e6
    settings = load_recipe("query-scorer").model.config
    config = json.loads((folder / "config.json").read_text())
    assert settings.items() <= config.items()


@pytest.mark.slow
@pytest.mark.parametrize(("fact", "query"), FACTS)
def test_a_fact_late_in_ten_thousand_words_is_found(summarize, fact, query):
    text = read("clean.txt") + (ROOT / "examples" / "article.txt").read_text("utf-8")
    pool, rng = [sentence.text for sentence in split_sentences(text)], random.Random(0)
    sentences = rng.choices(pool, k=11_000 * len(pool) // count_words(text))
    sentences.insert(-30, fact)
    document = " ".join(sentences)
    assert count_words(document) > 10_000
    (result,) = summarize(document, query=query, max_words=60)
    assert fact in result["summary_text"]


@pytest.mark.slow
def test_most_facts_are_found_by_a_query_in_other_words(summarize):
    text = (ROOT / "examples" / "article.txt").read_text("utf-8")
    article = [sentence.text for sentence in split_sentences(text)]
    found = 0
    for fact, query in IN_OTHER_WORDS:
        (result,) = summarize("\n".join([*article[:-3], fact, *article[-3:]]), query=query, max_words=60)
        found += fact in result["summary_text"]
    assert found >= 0.7 * len(IN_OTHER_WORDS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("维修要花多少钱", "四百万元"),
        ("行人怎么过河", "渡船"),
        ("What cracked?", "裂缝"),
    ],
)
def test_a_query_steers_chinese(summarize, query, answer):
    documents = [
        "市政府周一宣布关闭城东的老桥。工程师在两座桥墩上发现了裂缝。公交车将绕行环城路直到五月。",
        "河边的商户担心春天生意冷清。维修费用预计为四百万元。一艘渡船将免费运送行人过河。",
    ]
    (result,) = summarize({"documents": documents}, query=query, sentences=2)
    assert answer in result["summary_text"]
    assert " " not in result["summary_text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "answered"),
    [
        ("What will the repairs cost?", True),
        ("Was kostet die Reparatur?", True),
        ("Who won the chess tournament?", False),
        ("谁赢得了象棋比赛？", False),
        ("Sum up the text for me", None),
    ],
)
def test_it_says_whether_a_question_is_answered(summarize, query, answered):
    (result,) = summarize({"documents": [record["document"] for record in RECORDS]}, query=query, sentences=1)
    assert result["answered"] is answered
    assert not answered or result["summary_text"] == "Repairs will cost 4 million pounds."


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chinese.txt", "nepali.txt"])
def test_text_that_key_sentences_cannot_read_comes_here(name):
    (result,) = gistkit.pipeline("extractive", device="cpu")(read(name), sentences=2, scores=True)
    assert len(result["sentences"]) == 2
    assert "recency" in result["scores"][0]["parts"]
