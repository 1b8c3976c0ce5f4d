import logging

import pytest
from tiny.bases import RECORDS
from tiny.judges import Doubting

from gistkit.grounding.checker import Checker
from gistkit.grounding.repair import Repair, _is_correction
from gistkit.kinds import prepare
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words

BRIDGE = RECORDS[0]["document"]
SOUND, WRONG = "The old bridge was closed on Monday.", "Engineers found no cracks in two piers."


def repair_of(document=BRIDGE, words=100, rewrites=None, **row):
    def rewrite(faulty):
        assert all(evidence for _, evidence in faulty)
        return [(rewrites or {}).get(text, "") for text, _ in faulty]

    record = prepare(parse_record({"document": document, **row}))
    checker = Checker(Doubting(" no ", "Wolves", "Monday. He"))
    return Repair(checker, record, lambda text: count_words(text) <= words, rewrite)


def repaired(draft, *arguments, **options):
    repair = repair_of(*arguments, **options)
    kept, dropped = repair(draft)
    return kept or [repair.last_resort(dropped)]


def texts(entries):
    return [entry["text"] for entry in entries]


def test_an_unsupported_sentence_gives_way_to_its_source():
    first, second = repaired([WRONG, SOUND])
    assert texts([first, second]) == ["Engineers found cracks in two piers.", SOUND]
    [source] = first["sources"]
    assert BRIDGE[source["start"] : source["end"]] == first["text"]
    assert (first["verdict"], first["replaces"], "replaces" in second) == ("supported", WRONG, False)


def test_an_invention_is_taken_out_and_listed():
    kept, [dropped] = repair_of()([SOUND, "Wolves ate a piano."])
    assert (texts(kept), dropped["text"], dropped["support"]) == ([SOUND], "Wolves ate a piano.", 0.02)


def test_a_rewrite_stands_only_if_it_passes():
    [entry] = repaired([WRONG], rewrites={WRONG: "Two piers were cracked."})
    assert (entry["text"], entry["replaces"], "quoted" in entry) == ("Two piers were cracked.", WRONG, False)
    assert texts(repaired([WRONG], rewrites={WRONG: "It had no cracks."})) == [
        "Engineers found cracks in two piers."
    ]


def test_a_rewrite_that_makes_another_point_is_refused():
    assert texts(repaired([WRONG], rewrites={WRONG: "Buses will take the ring road."})) == [
        "Engineers found cracks in two piers."
    ]


def test_a_rewrite_brings_no_figure_that_was_not_in_doubt():
    source, wrong = (
        "The first quote was 5,300 pounds. The second was 4,100 pounds.",
        "Wolves quoted 4,100 pounds.",
    )
    assert "5,300" not in repaired([wrong], source, rewrites={wrong: "A quote was 5,300 pounds."})[0]["text"]
    wrong, right = "The second quote was 4,900 pounds.", "The second quote was 4,100 pounds."
    assert texts(repaired([wrong], source, rewrites={"The second quote was ___ pounds.": right})) == [right]


def test_a_rewrite_credits_nobody_whom_the_sentence_did_not_name():
    unnamed, named = (
        {"text": text, "unsupported": []}
        for text in ("The thread found no cracks.", "The Roads Office found cracks.")
    )
    assert not _is_correction("The Harbour Board found cracks.", unnamed)
    assert _is_correction("The thread found cracks.", unnamed)
    assert _is_correction("The Harbour Board found cracks.", named)


def test_a_turn_of_a_chat_does_not_stand_in_for_a_sentence():
    chat = "Ann: I found cracks in two piers.\nBo: Close the bridge.\nAnn: I will.\nBo: Good."
    kept, dropped = repair_of(chat)(["Ann found no cracks in two piers."])
    assert (kept, texts(dropped)) == ([], ["Ann found no cracks in two piers."])


def test_a_pronoun_is_judged_again_once_the_sentence_before_it_is_gone():
    kept, dropped = repair_of()([SOUND, "Wolves ate a piano.", "He found cracks."])
    assert (texts(kept), texts(dropped)) == ([SOUND], ["Wolves ate a piano.", "He found cracks."])


def test_a_source_that_is_said_already_is_not_said_twice():
    assert texts(repaired(["Engineers found cracks in piers.", WRONG])) == [
        "Engineers found cracks in piers."
    ]


@pytest.mark.parametrize("words", range(1, 15))
def test_a_repair_keeps_to_the_limit_and_is_never_empty(words):
    draft = ["Buses use no road."] if words < 11 else [SOUND, "Buses use no road."]
    assert 0 < count_words(" ".join(texts(repaired(draft, words=words)))) <= words


def test_a_sentence_that_follows_outside_guidance_stays_with_its_verdict():
    entries = repaired([SOUND, "Wolves ate a piano."], guidance=["Wolves ate the piano."])
    assert [entry["verdict"] for entry in entries] == ["supported", "unsupported"]


def test_without_its_checker_a_summary_comes_unchecked_with_a_notice(monkeypatch, caplog):
    tries = []

    def offline(device):
        tries.append(device)
        raise OSError("no network")

    monkeypatch.setattr("gistkit.grounding.loading.load_default", offline)
    reviewer, record = Checker(), parse_record(BRIDGE)
    with caplog.at_level(logging.WARNING, "gistkit"):
        for _ in range(2):
            [entry] = reviewer.check_own(record, ["Repairs will cost 9 million pounds."])
    assert (entry["verdict"], entry["support"], entry["unsupported"]) == ("unchecked", None, ["9 million"])
    assert "The summary is unchecked" in caplog.text
    assert "no network" in caplog.text
    assert len(tries) == 1


def test_a_run_on_does_not_stand_in_for_a_short_sentence():
    captions = "Engineers found cracks in two piers" + " and a view of the river" * 7
    assert texts(repaired([SOUND, WRONG], f"The old bridge closed on Monday. {captions}.")) == [SOUND]


def test_a_source_that_holds_a_kept_sentence_is_not_added_to_it():
    document = "Engineers found cracks in two piers and so the old bridge was closed on Monday. Rain fell."
    assert texts(repaired([SOUND, WRONG], document)) == [SOUND]
