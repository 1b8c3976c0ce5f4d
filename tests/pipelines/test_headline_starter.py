"""The bundled starter, on sentences as people write them."""

import json
from pathlib import Path

import pytest

import gistkit
from gistkit.starters import starter_folder
from gistkit.tokenization.words import count_words
from gistkit.training.recipe import load_recipe

# A sentence, what its headline must keep, and what it must lose.
CASES = [
    (
        "On Monday, the council closed the old bridge after engineers found deep cracks in two of its piers, "
        "a spokesman said.",
        "The council closed the old bridge",
        "spokesman",
    ),
    (
        "LAGOS, Nigeria (CNN) -- Oluwaseun McAdeyemi, who is 61, has won £4,500.50 in a lottery, according "
        "to a statement that was released by his family.",
        "has won £4,500.50 in a lottery",
        "CNN",
    ),
    (
        "Speaking to reporters on Tuesday, the minister said that the government will not raise income tax, "
        "despite pressure from the unions.",
        "will not raise income tax",
        "reporters",
    ),
    (
        "However, prosecutors claim the driver was drunk when he hit a wall near the school, a court heard.",
        "rosecutors claim the driver was drunk",
        "However",
    ),
    (
        "Meanwhile, the festival will be cancelled if the river rises again, the organisers said on Friday.",
        "if the river rises",
        "organisers",
    ),
]


@pytest.fixture(scope="module")
def write():
    return gistkit.pipeline("headline", device="cpu")


def test_it_is_at_most_6_mb():
    assert 0 < sum(file.stat().st_size for file in starter_folder("headline").iterdir()) <= 6e6


def test_it_searches_as_its_recipe_says():
    wanted = load_recipe("headline").model.config["initial_generation"]
    assert (
        wanted.items()
        <= json.loads((starter_folder("headline") / "generation_config.json").read_text()).items()
    )


@pytest.mark.slow
@pytest.mark.parametrize(("sentence", "kept", "lost"), CASES)
def test_it_keeps_the_news_and_cites_exact_spans(write, sentence, kept, lost):
    [entry] = write(sentence)[0]["sentences"]
    assert kept in entry["text"] and lost not in entry["text"]
    assert entry["sources"] and not entry["unsupported"]
    assert all(sentence[source["start"] : source["end"]] in entry["text"] for source in entry["sources"])


@pytest.mark.slow
def test_a_phrase_that_the_source_repeats_breaks_no_sentence(write):
    sentence = "The mayor of the town, on the border, was quoted as saying half of the town was under water."
    assert write(sentence)[0]["summary_text"].endswith("half of the town was under water")


@pytest.mark.slow
def test_a_batch_gives_what_each_gives_alone_within_a_budget(write):
    sentences = [case[0] for case in CASES]
    results = write(sentences, max_words=8)
    assert results == [write(sentence, max_words=8)[0] for sentence in sentences]
    assert all(4 <= count_words(result["summary_text"]) <= 8 for result in results)


@pytest.mark.slow
def test_shortening_fits_the_lead_into_a_budget_that_it_exceeds():
    article = (Path(__file__).parents[2] / "examples" / "article.txt").read_text(encoding="utf-8")
    summarize = gistkit.pipeline("extractive", device="cpu", max_words=30)
    whole, short = (summarize(article, shorten=shorten)[0]["summary_text"] for shorten in (False, True))
    assert "reopened its harbour bridge" in short and "reopened" not in whole
    assert count_words(short) <= 30


HEDGED = [
    ("The council will not close the old bridge on Monday, despite cracks in two of its piers.", "not"),
    ("Toyota may recall thousands of cars in Europe because of a fault in their brakes, it said.", "may"),
    (
        "A teacher from Leeds allegedly stole money from the school where she had worked for years.",
        "allegedly",
    ),
    ("the senate did n't pass the farm bill on tuesday , after ## hours of debate , aides said .", "n't"),
]


@pytest.mark.slow
@pytest.mark.parametrize("budget", [5, 6, 8, 12, 20])
def test_a_hedge_on_the_main_verb_stays_under_any_budget(write, budget):
    for (_, hedge), result in zip(HEDGED, write([text for text, _ in HEDGED], max_words=budget), strict=True):
        assert hedge in result["summary_text"].split()
        assert 4 <= count_words(result["summary_text"]) <= budget
