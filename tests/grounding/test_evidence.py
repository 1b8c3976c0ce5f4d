import random

import numpy as np
import pytest
from tiny.bases import RECORDS

from gistkit.grounding.claims import claim_of, split_summary
from gistkit.grounding.evidence import Budget, EvidenceFinder
from gistkit.grounding.wording import as_evidence
from gistkit.kinds import prepare
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words

ALL = parse_record({"documents": [record["document"] for record in RECORDS]})
TIGHT = Budget(copy=18, paraphrase=18)


def test_a_claim_rests_on_passages_that_lie_far_apart():
    evidence = EvidenceFinder(ALL, budget=Budget(13, 13)).find(
        "Engineers found cracks, and the cider press opens."
    )
    assert evidence.text == "Engineers found cracks in two piers. The cider press opens in October."


def test_a_paraphrase_without_a_shared_word_is_found_by_meaning():
    def encode(texts):
        return np.array([[1.0, 0] if "hurt" in text or "injur" in text else [0, 1.0] for text in texts])

    evidence = EvidenceFinder(ALL, encode, TIGHT).find("There were no injuries.")
    assert [ALL.sentences[n].text for n in evidence.akin] == ["Nobody was hurt in the storm."]
    assert "hurt" in evidence.text
    assert "hurt" not in EvidenceFinder(ALL, None, TIGHT).find("There were no injuries.").text


def test_the_input_is_encoded_once_and_never_for_a_near_copy():
    encoded = []

    def encode(texts):
        encoded.extend(texts)
        return np.ones((len(texts), 1))

    finder = EvidenceFinder(ALL, encode)
    finder.find("Fallen trees blocked the road.")
    assert encoded == []
    finder.find("There were no injuries.")
    finder.find("Costs went up.")
    assert len(encoded) == len(ALL.sentences) + 2


@pytest.mark.parametrize("seed", range(10))
def test_evidence_keeps_to_its_budget_and_holds_a_copied_sentence(seed):
    chance = random.Random(seed)
    number, words = chance.randrange(len(ALL.sentences)), chance.randint(10, 120)
    evidence = EvidenceFinder(ALL, budget=Budget(words, words)).find(ALL.sentences[number].text)
    assert evidence.numbers[0] == number
    assert len(set(evidence.numbers)) == len(evidence.numbers)
    assert count_words(evidence.text) <= words


def test_a_sentence_from_the_middle_of_a_turn_names_its_speaker():
    record = prepare(parse_record("Ann: The gate is stuck. I will oil it.\nBo: Thanks. I will paint it."))
    assert as_evidence(record, [3, 1]) == "Ann: I will oil it. Bo: I will paint it."
    assert as_evidence(record, [0, 1]) == "Ann: The gate is stuck. I will oil it."


def test_a_summary_loses_its_layout_but_none_of_its_claims():
    summary = (
        "Here is a short summary of the text:\n\n## Key points\n\n- The **bridge** shut.\n- 3 piers cracked\n"
    )
    summary += "\n1. Buses will go round.\n\n**Nobody was hurt in the fire**"
    claims = ["The bridge shut.", "3 piers cracked", "Buses will go round.", "Nobody was hurt in the fire"]
    assert [*map(claim_of, split_summary(summary))] == claims


def test_a_lead_in_that_states_something_is_a_claim():
    lead_in = "In summary, Ruiz stole from these firms:"
    assert split_summary(f"{lead_in}\n- Acme paid.")[0] == lead_in
