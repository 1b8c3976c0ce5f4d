import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.modeling.budgets import fill_budget, rank, select_by_scores, summary_text
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words

TEXTS = [
    "The council closed the old bridge on Monday.",  # 8 words
    "Engineers from the county found long cracks in two of its piers.",  # 12
    "Buses will use another road.",  # 5
    "Repairs will cost 4 million pounds.",  # 6
    "Yes.",
]


@pytest.mark.parametrize(
    ("budget", "chosen"),
    [
        ({}, [0, 1, 2]),
        ({"sentences": 1}, [0]),
        ({"sentences": 9}, [0, 1, 2, 3, 4]),
        ({"max_words": 20}, [0, 1]),
        ({"max_words": 19}, [0, 2, 3]),
        ({"max_words": 19, "sentences": 2}, [0, 2]),
        ({"max_words": 9}, [0]),  # the scrap would fit
        ({"max_words": 3}, [0]),  # the best one, to be cut
    ],
)
def test_a_budget_is_filled_in_order_with_what_fits(budget, chosen):
    assert fill_budget(TEXTS, range(5), **budget) == chosen


def test_scraps_come_last_but_are_better_than_nothing():
    assert fill_budget(TEXTS, [4, 3, 2], sentences=2) == [3, 2]
    assert fill_budget(["Yes.", "No.", "yes"], range(3), max_words=10) == [0, 1]


@pytest.mark.parametrize(
    ("first", "repeat"),
    [
        (TEXTS[0], "THE COUNCIL CLOSED THE OLD BRIDGE ON MONDAY"),
        (TEXTS[0], "Sadly, the council closed the old bridge on Monday night, officials said."),
        ("市政府周一关闭了老桥。", "据报道，市政府周一关闭了老桥！"),
    ],
)
def test_a_repeat_is_never_taken(first, repeat):
    assert fill_budget([first, repeat, TEXTS[3]], range(3)) == [0, 2]


def test_a_repeated_trigram_is_taken_only_to_reach_the_count():
    texts = [TEXTS[0], "Nobody crosses the old bridge any more.", TEXTS[3]]
    assert fill_budget(texts, range(3), sentences=2) == [0, 1]
    assert fill_budget(texts, range(3), sentences=2, block_trigrams=True) == [0, 2]
    assert fill_budget(texts, range(3), sentences=3, block_trigrams=True) == [0, 2, 1]


def test_the_order_is_read_no_further_than_needed():
    order = iter(range(5))
    fill_budget(TEXTS, order, sentences=2)
    assert next(order) == 2


@pytest.mark.parametrize("name", ["max_words", "sentences"])
@pytest.mark.parametrize("value", [0, -1, 2.5, True, "3"])
def test_a_bad_budget_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be a whole number"):
        fill_budget(TEXTS, range(5), **{name: value})


def test_of_equal_scores_the_earlier_wins():
    assert rank([0.1, 0.5, 0.1, 0.5]) == [1, 3, 0, 2]


def test_the_choice_is_best_first_and_the_text_in_reading_order():
    record = parse_record(" ".join(TEXTS))
    chosen = select_by_scores(record, [0.5, 0, 0, 0.9, 1], sentences=2).chosen
    assert chosen == [3, 0]
    assert summary_text(record, chosen) == f"{TEXTS[0]} {TEXTS[3]}"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from(["Ant", "bee", "7", "桥", "x-ray"]), min_size=1), min_size=1),
    st.none() | st.integers(1, 30),
    st.none() | st.integers(1, 4),
    st.randoms(use_true_random=False),
)
def test_budgets_hold_and_no_summary_is_empty(rows, max_words, sentences, random):
    record = parse_record({"documents": [" ".join(row) + "." for row in rows]})
    scores = [random.random() for _ in record.sentences]
    chosen = select_by_scores(record, scores, max_words=max_words, sentences=sentences).chosen
    assert 0 < len(chosen) == len(set(chosen)) <= (sentences or max_words or 3)
    assert count_words(summary_text(record, chosen, max_words)) > 0
    if max_words and len(chosen) > 1:
        assert count_words(summary_text(record, chosen)) <= max_words
