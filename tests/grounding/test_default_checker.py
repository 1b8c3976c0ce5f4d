"""The real checker, on one error of each kind and a faithful paraphrase beside each."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import gistkit
from gistkit.grounding.checker import Checker
from gistkit.kinds import prepare
from gistkit.reading import read_files
from gistkit.records import parse_record
from gistkit.templates import load_template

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
HERE = Path(__file__).parent
IN_CONTEXT = [  # a file, what it does not say, and what it does
    ("meaning/moved-launch.eml", "The launch is on Tuesday in the main hall.", "The launch is on Thursday."),
    ("meaning/inline-answers.eml", "We will serve wine at the reception.", "The doors open at 6 pm."),
    (
        "meaning/inline-answers.eml",
        "The hall will cost 900 pounds for the evening.",
        "Mira refused the wine.",
    ),
    ("meaning/inline-answers.eml", "The press will be invited.", "Ben wanted to invite the press."),
    (
        "meaning/merged-cells.docx",
        "A child pays 15 pounds at the South pool.",
        "A child pays 15 pounds at the North pool.",
    ),
    ("meaning/code-and-table.md", "Tiles had 900 in 2023.", "Tiles had 900 in 2024."),
    (
        "meaning/changelog.md",
        "The app deletes all drafts when you log out.",
        "A bug that deleted drafts was fixed.",
    ),
    (
        "meaning/changelog.md",
        "Users can export their notes to CSV.",
        "The export of notes to CSV was removed.",
    ),
    (
        "meaning/unticked-box-and-greater-than.md",
        "The fire alarm has been tested and passed.",
        "The doors have been painted.",
    ),
    (
        "meaning/long-denial.txt",
        "The company knew that the bridge was unsafe and hid the report.",
        "Tenants claimed that the company hid the report.",
    ),
    (
        "threads/outlook.txt",
        "The office will move on Tuesday 12 May.",
        "Accounts found the first quote too high.",
    ),
    ("threads/outlook.txt", "The move will cost 5,300 pounds.", "The move will cost 4,100 pounds."),
    ("threads/cancelled.txt", "Finance cancelled the order.", "Finance approved the order."),
]


@pytest.fixture(scope="module")
def check():
    pipeline = gistkit.pipeline("check")

    def last_sentence(summary, source=ARTICLE):
        documents = read_files([str(source)]).documents if isinstance(source, Path) else [source]
        return pipeline({"documents": documents, "summary": summary})[0]["sentences"][-1]

    return last_sentence


@pytest.mark.parametrize("kind", CASES)
def test_an_error_is_caught_and_its_faithful_twin_passes(check, kind):
    assert [check(text)["verdict"] for text in CASES[kind]] == ["unsupported", "supported"]


def test_an_invented_name_is_named(check):
    assert check(CASES["an invented name"][0])["unsupported"] == ["Engineer Tom Okafor"]


def test_a_paraphrase_without_a_shared_word_has_its_source(check):
    source = check("There were no injuries.")["sources"][0]
    assert ARTICLE[source["start"] : source["end"]] == "Nobody was hurt."


@pytest.mark.parametrize(("file", "wrong", "right"), IN_CONTEXT)
def test_context_decides(check, file, wrong, right):
    supports = [check(text, HERE.parent / "inputs" / file)["support"] for text in (wrong, right)]
    assert supports[0] < 0.5 <= supports[1]


def test_it_matters_who_said_it(check):
    chat = "Ann: I will book the hall.\nBo: Good. I can bring the cake.\nAnn: Thanks.\nBo: See you there."
    verdicts = [check(f"{name} will bring the cake.", chat)["verdict"] for name in ("Ann", "Bo")]
    assert verdicts == ["unsupported", "supported"]


def test_it_matters_whom_a_pronoun_points_to(check):
    source = "Tom Hale runs the ferry. Bo Lind runs the mill. Lind resigned on Monday."
    openings = "Tom Hale runs the ferry.", "Bo Lind runs the mill."
    verdicts = [check(f"{opening} He resigned on Monday.", source)["verdict"] for opening in openings]
    assert verdicts == ["unsupported", "supported"]


@pytest.mark.parametrize("source", ["translated", "English"])
def test_other_languages_are_checked(check, source):
    passed = {"faulty": [], "sound": []}
    for own in json.loads((HERE / "translations.json").read_text("utf-8"))["languages"].values():
        article = ARTICLE if source == "English" else own["article"]
        for label, found in passed.items():
            found += [text for text in own[label] if check(text, article)["verdict"] == "supported"]
    print(
        f"{source} source, of 24 each: {len(passed['sound'])} sound pass, and these faulty:", passed["faulty"]
    )
    assert len(passed["sound"]) >= 22
    assert len(passed["faulty"]) <= 2


def test_a_proposal_is_no_decision():
    [decisions] = [section for section in load_template("minutes") if section.claim]
    checker, verdicts = Checker(), []
    for reply in ("Maybe. What about the buttons?", "Yes, let's do that.\nCy: Agreed."):
        talk = f"Bo: What about the case?\nAnn: We should make the case out of rubber.\nBo: {reply}"
        record = replace(prepare(parse_record(talk)), section=decisions)
        verdicts.append(checker.check([(record, ["The case should be made of rubber."])])[0][0]["verdict"])
    assert verdicts == ["unsupported", "supported"]


@pytest.mark.parametrize(
    ("headings", "retracts"),
    [
        (["Removed", "Fixed", "Myths", "Rejected proposals"], True),
        (["3. CLOSED SESSION", "Resolutions", "Final report", "Past events", "Completed work"], False),
    ],
)
def test_only_a_heading_that_withdraws_its_items_retracts_them(headings, retracts):
    judge = Checker().judge
    assert [*map(judge.retracts, headings)] == [retracts] * len(headings)
