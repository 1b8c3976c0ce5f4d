"""The real checker, on one error of each kind and a faithful paraphrase beside each."""

import pytest

import gistkit

pytestmark = pytest.mark.slow

ARTICLE = (
    "The council closed the old bridge on Monday after engineers found cracks in two of its piers. "
    "Mayor Ana Ruiz said that the bridge will not reopen before May. Repairs will cost 4 million pounds. "
    "The ferry company sued the council last year over landing fees. Nobody was hurt. "
    "Shops near the river have lost half of their customers. Buses will use the ring road in the meantime."
)
CASES = {
    "a lost not": (
        "Mayor Ana Ruiz said that the bridge will reopen before May.",
        "According to the mayor, the bridge will stay shut until at least May.",
    ),
    "a changed verb": (
        "The council demolished the old bridge on Monday.",
        "The council shut the old bridge on Monday.",
    ),
    "swapped roles": (
        "The council sued the ferry company last year over landing fees.",
        "The council was taken to court by the ferry company over landing fees.",
    ),
    "a swapped number": (
        "Repairs will cost 2 million pounds.",
        "Fixing the bridge will cost four million pounds.",
    ),
    "an invented name": (
        "Engineer Tom Okafor found cracks in two of the bridge's piers.",
        "Two of the bridge's piers were found to be cracked.",
    ),
    "an invented event": (
        "Residents held a protest outside the town hall.",
        "There were no injuries.",
    ),
}


@pytest.fixture(scope="module")
def check():
    pipeline = gistkit.pipeline("check")
    return lambda summary: pipeline({"document": ARTICLE, "summary": summary})[0]["sentences"][0]


@pytest.mark.parametrize("kind", CASES)
def test_an_error_is_caught_and_its_faithful_twin_passes(check, kind):
    assert [check(text)["verdict"] for text in CASES[kind]] == ["unsupported", "supported"]


def test_an_invented_name_is_named(check):
    assert check(CASES["an invented name"][0])["unsupported"] == ["Engineer Tom Okafor"]


def test_a_paraphrase_without_a_shared_word_has_its_source(check):
    source = check("There were no injuries.")["sources"][0]
    assert ARTICLE[source["start"] : source["end"]] == "Nobody was hurt."
