"""Each guided sentence is covered, or the result names it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import read
from tiny import tiny_model
from tiny.writers import chat_server, completion

from gistkit import pipeline
from gistkit.tokenization.words import count_words

FACTS = [
    "The old bridge shut on Monday after engineers found cracks.",
    "Ferries will sail every hour from the north quay.",
    "Tolls begin in spring for lorries and coaches.",
    "Oysters breed on the reef below the second pier.",
    "Cyclists may use the railway tunnel until then.",
    "Shopkeepers fear that their trade will halve.",
    "The mayor promised a public meeting in June.",
]
TEXT = " ".join(FACTS)
OLD = ["We plan to move to the third floor on Tuesday 12 May.", "The removal firm has quoted 5,300 pounds."]


def replying(text):
    return chat_server(lambda prompt: completion(text))


def test_a_guide_is_quoted_or_named_whatever_the_length():
    with replying(" ".join(FACTS[:3])) as (url, _):
        methods = [pipeline(endpoint=url, extractor="lead"), pipeline("extractive", extractor="lead")]

        @settings(derandomize=True, max_examples=30, deadline=None)
        @given(
            st.sampled_from(methods),
            st.lists(st.sampled_from(FACTS), min_size=1, unique=True),
            st.sampled_from([None, 12, 30, 60]),
        )
        def run(summarize, picks, most):
            [result] = summarize(TEXT, guidance=picks, max_words=most)
            assert result.get("uncovered", []) == [one for one in picks if one not in result["summary_text"]]
            assert count_words(result["summary_text"]) <= (most or 100)
            if count_words(" ".join(picks)) <= (most or 100):
                assert "uncovered" not in result

        run()


def test_a_paraphrase_covers_its_guide():
    with replying("Lorries must pay tolls from spring.") as (url, _):
        [result] = pipeline(endpoint=url, extractor="lead")(TEXT, guidance=FACTS[2])
    assert (result["summary_text"], "uncovered" in result) == ("Lorries must pay tolls from spring.", False)


def test_what_the_guided_model_skips_is_named(caplog):
    model, processor = tiny_model("guided_moe")
    [result] = pipeline(model=model, processor=processor, extractor="lead")(
        TEXT, guidance=FACTS, max_words=10
    )
    assert len(result["uncovered"]) >= 6 and set(result["uncovered"]) <= set(FACTS)
    assert "does not cover all of the guidance" in caplog.text


@pytest.mark.parametrize("method", ["extractive", "abstractive"])
@pytest.mark.parametrize(("words", "uncovered"), [(None, []), (22, OLD)])
def test_the_current_date_of_a_thread_stays_ahead_of_the_picks(method, words, uncovered):
    now = "The move is now set for Friday 22 May, because the lift cannot be booked any sooner."
    with replying(now) as (url, _):
        summarize = pipeline(method, endpoint=url if method == "abstractive" else None)
        [result] = summarize(read("threads/outlook.txt"), guidance=OLD, max_words=words, template="none")
    assert result["sentences"][0]["text"] == now
    assert result.get("uncovered", []) == uncovered
