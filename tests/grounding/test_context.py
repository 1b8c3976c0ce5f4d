"""What the judge is shown and asked, and what is settled without it."""

from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny.judges import Doubting

from gistkit.grounding.checker import Checker
from gistkit.grounding.claims import clauses_of, split_summary
from gistkit.grounding.figures import foreign_digits, row_for, with_roundings
from gistkit.kinds import prepare
from gistkit.reading import read_files
from gistkit.records import Record, Section, parse_record
from gistkit.tokenization.blocks import Block
from gistkit.tokenization.numerals import find_numbers, rounds

MEANING = Path(__file__).parents[1] / "inputs" / "meaning"


def checked(source, *texts, judge=None, section=None):
    """The entries of these sentences, and the pairs that the judge read."""
    if source.endswith((".eml", ".md", ".docx", ".txt")):
        record = Record(tuple(read_files([str(MEANING / source)]).documents), section=section)
    else:
        record = Record(parse_record(source).documents, section=section)
    judge = judge or Doubting()
    return Checker(judge).check([(prepare(record), texts)])[0], judge.pairs


@pytest.mark.parametrize(
    ("file", "sentence", "shown"),
    [
        (
            "moved-launch.eml",
            "The launch is on Tuesday in the main hall.",
            'Later on 5 May 2026, Mira Olt replied: "Launch: The launch has moved to Thursday.',
        ),
        ("inline-answers.eml", "We plan to invite the press to the opening.", "Please don't."),
        ("changelog.md", "Users can export their notes to CSV.", "Removed: Users can export"),
        (
            "unticked-box-and-greater-than.md",
            "The fire alarm has been tested.",
            "not yet true that: The fire",
        ),
        ("long-denial.txt", "The company knew that the bridge was unsafe.", "It is not true, as"),
        ("merged-cells.docx", "A child pays 15 pounds.", "Site: North pool; Member: Child; Fee: 15 pounds"),
    ],
)
def test_a_sentence_is_judged_with_its_context_even_if_it_is_copied(file, sentence, shown):
    _, [(evidence, _)] = checked(file, sentence)
    assert shown in evidence


def test_a_copied_sentence_without_context_needs_no_judge():
    [entry], pairs = checked("The bridge shut. Rain fell.", "Rain fell.")
    assert (entry["support"], pairs) == (1, [])


def test_a_claim_about_a_sender_cites_that_senders_message():
    [entry], _ = checked("moved-launch.eml", "Mira Olt gave her view.")
    assert entry["sources"][0]["speaker"] == "Mira Olt"


def test_a_sender_and_a_date_are_in_the_source():
    [entry], _ = checked("moved-launch.eml", "On 5 May, Mira Olt moved the launch to Thursday.")
    assert entry["verdict"] == "supported"


def test_an_item_does_not_hold_without_a_heading_that_retracts_it():
    judge = Doubting()
    judge.retracts = lambda heading: heading == "Removed"
    texts = ["Users can export their notes to CSV.", "Removed: Users can export their notes to CSV."]
    entries, _ = checked("changelog.md", *texts, "Passwords are written to the log.", judge=judge)
    assert [entry["verdict"] for entry in entries] == ["unsupported", "supported", "supported"]


def test_a_pronoun_is_judged_with_the_sentence_before_it():
    source = "Ana leads the town. Bo runs the ferry. He resigned."
    entries, _ = checked(source, "Ana leads the town.", "He resigned.", judge=Doubting("town. He"))
    assert [entry["verdict"] for entry in entries] == ["supported", "unsupported"]
    assert checked(source, "Bo runs the ferry.", "He resigned.")[1] == []


def test_a_section_adds_its_own_claim():
    section = Section("Decisions", "the decisions", claim="It was agreed that")
    source, judge = "Maybe the case could be red.", Doubting("agreed that the case")
    assert checked(source, "The case is red.", judge=judge, section=section)[0][0]["verdict"] == "unsupported"
    assert checked(source, "The case is red.", judge=judge)[0][0]["verdict"] == "supported"


@pytest.mark.parametrize(
    ("whole", "clause", "verdict"),
    [(0.3, 0.9, "supported"), (0.3, 0.6, "unsupported"), (0.05, 0.9, "unsupported")],
)
def test_a_sentence_that_sums_up_passes_by_its_clauses_unless_it_is_denied(whole, clause, verdict):
    text, judge = (
        "The old bridge was shut after the storm, and the ferry then took the walkers across.",
        Doubting(),
    )
    judge.read = lambda pairs: [whole if claim == text else clause for _, claim in pairs]
    assert checked("The bridge shut. The ferry ran.", text, judge=judge)[0][0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("The talk is on April 8.", []),
        ("The talk is on June 8.", ["June"]),
        ("The talk is at 8 PM.", []),
        ("Key topics are the talk and the hall.", []),
        ("Okafor talks in the hall.", ["Okafor"]),
    ],
)
def test_a_month_in_digits_and_a_plain_first_word_are_no_new_names(sentence, wrong):
    judge = Doubting()
    judge.is_common = lambda word: word == "Key"
    [entry], _ = checked("We talk on 4/8 in the hall.", sentence, judge=judge)
    assert (entry["unsupported"], entry["verdict"] == "supported") == (wrong, not wrong)


def test_the_doubtful_clause_of_a_long_sentence_is_named():
    text = "The old bridge was shut after the storm, and angry wolves then ate the piano in the hall."
    [entry], _ = checked("The old bridge shut after the storm.", text, judge=Doubting("wolves"))
    assert entry["unsupported"] == ["and angry wolves then ate the piano in the hall"]
    assert clauses_of("Rain fell, and the bridge shut.") == []


@pytest.mark.parametrize(
    ("source", "sentence", "wrong"),
    [
        ("The FAA grounded the jet.", "The FAI grounded the jet.", ["FAI"]),
        ("It made $6,003,576 in cash.", "It made $6.0 million.", []),
        ("It made $6,003,576 in cash.", "It made $6.1 million.", ["6.1 million"]),
        ("It made $6,003,576 in cash.", "It made €6.0 million.", ["6.0 million"]),
        ("Sales rose by 12.46% in all.", "Sales rose by 12.5%.", []),
        ("Sales rose by 12% in all.", "Sales rose by $12.", ["12"]),
        ("Sales rose by 12% in all.", "Sales rose by 12.4%.", ["12.4"]),
    ],
)
def test_a_wrong_name_or_figure_fails_whatever_the_judge_says(source, sentence, wrong):
    [entry], _ = checked(source, sentence)
    assert (entry["unsupported"], entry["verdict"] == "supported") == (wrong, not wrong)


def test_the_judge_is_shown_a_rounding():
    shown = with_roundings("It made $6,003,576, up 95.3%.", "It made $6.0 million, up 95%.")
    assert shown == "It made $6.0 million (exactly $6,003,576), up 95% (exactly 95.3%)."


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(2 * 10**6, 10**9), st.integers(0, 3))
def test_a_figure_agrees_with_its_rounding_and_not_with_the_next(exact, places):
    def agrees(millions):
        [value] = find_numbers(f"{millions:f} million")[0].values
        return rounds(value, Decimal(exact))

    rounded = round(Decimal(exact).scaleb(-6), places)
    assert agrees(rounded)
    assert not agrees(rounded + 2 * Decimal(1).scaleb(-places))


def test_a_row_shows_the_claimed_cell_with_its_sign():
    row = Block("row", 0, 1, cells=("Net income (loss)", "$2,111", "$(2,208)"), columns=("", "2021", "2020"))
    assert row_for(row, "It lost $2,111 in 2020.") == "Net income; 2021: $2,111"
    assert row_for(row, "It did well.") == "Net income; 2021: $2,111. Net loss; 2020: $2,208"
    row = Block("row", 0, 1, cells=("Weight (kg)", "4", "5"), columns=("", "Old", "New"))
    assert row_for(row, "It weighs 5 kg.") == "Weight (kg); New: 5"


def test_figures_are_compared_by_their_digits_across_languages():
    source = "It made $6,083,576 from 1,400 sales at 3.5% on five days."
    assert foreign_digits("6,1 Millionen, 1.400 Verkäufe, 3,5 %, 5 Tage, 608万", source) == []
    assert foreign_digits("6,3 millions et 1 500 ventes", source) == ["6,3", "1 500"]


@pytest.mark.parametrize(
    "heading", ["# Summary", "## What the council decided on Monday", "Summary\n======="]
)
def test_a_heading_is_no_claim(heading):
    assert split_summary(f"{heading}\nThe bridge shut.\n\n{heading}\n\n- Rain fell.") == [
        "The bridge shut.",
        "- Rain fell.",
    ]


def test_a_documents_title_is_evidence_for_a_claim_that_names_it():
    minutes = "# Harbour Board\n\n# Minutes\n\nMet on 4 May\n\nThe dredging was approved."
    _, [(evidence, _)] = checked(minutes, "The Harbour Board met on 4 May.")
    assert evidence.count("Harbour Board") == 1 and "4 May. The dredging" in evidence


@pytest.mark.parametrize(
    ("first", "alone", "verdict"), [(0.3, 0.99, True), (0.3, 0.8, False), (0.01, 0.99, False)]
)
def test_a_doubted_sentence_in_another_language_is_read_again_with_its_sources_alone(first, alone, verdict):
    notice = "Die Bibliothek bleibt im Juni geschlossen. Mahngebühren fallen nicht an."
    notice += " Die Onleihe steht zur Verfügung."
    judge = Doubting()
    judge.languages = None
    judge.read = lambda pairs: [first if "Juni" in evidence else alone for evidence, _ in pairs]
    [entry], _ = checked(
        notice, "Mahngebühren fallen nicht an, und die Onleihe steht zur Verfügung.", judge=judge
    )
    assert entry["verdict"] == ("supported" if verdict else "unsupported")
