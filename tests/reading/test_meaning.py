"""What the files in `inputs/meaning` say, as far as their formats tell it."""

import pytest
from reading.samples import MEANING, blocks_of, document_of, rows_of, skipped_in


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("struck-text.eml", ["for $7,500 in", "buyer pays"], ["refundable"]),
        ("struck-text.html", ["may use the slide", "costs 60 pounds"], []),
        ("struck-text.md", ["dropped that idea"], ["Leeds", "York", "paid"]),
        ("struck-text.pdf", ["may keep a dog", "two years"], []),
        ("price-with-cents.html", ["1¹/₂ spoons", "$4⁹⁹ at"], []),
        ("latin-1-label.eml", ["don’t", "€500", "10–12"], ["office@"]),
        ("blank-line-in-cue.vtt", ["It voted to end the night crossing in March."], []),
        ("unticked-box-and-greater-than.md", [">50% of", "2 * 3 * 5 mg", "10⁶ square"], ["[ ]"]),
        ("code-and-table.md", ["in __init__,", "make publish VERSION=2.1"], ["`"]),
    ],
)
def test_what_is_said(name, said, unsaid):
    seen = document_of(MEANING / name).view.replace("\u200b", "")
    assert [words for words in said + unsaid if words in seen] == said
    assert bool(skipped_in(MEANING / name)) == name.startswith("struck")


@pytest.mark.parametrize(
    ("name", "speakers"),
    [
        ("speaker-with-particle.vtt", ["Mira Olt", "Ben Tarn", "Jan de Vries", "Mira Olt", "Ben Tarn"]),
        ("display-names.vtt", ["Chair", "sales desk | north", "Chair", "iPhone", "sales desk | north"]),
    ],
)
def test_every_turn_keeps_its_speaker(name, speakers):
    document = document_of(MEANING / name)
    turns = blocks_of(document, "speaker", "time")
    assert [turn[2:] for turn in turns] == [(one, f"0:00:0{n}") for n, one in enumerate(speakers)]
    assert document.text == "\n".join(f"{speaker}: {words}" for _, words, speaker, _ in turns)


def test_a_cell_keeps_its_headers():
    assert rows_of(document_of(MEANING / "merged-cells.docx"))[1] == {
        "Site": "North pool",
        "Member": "Child",
        "Fee": "15 pounds",
    }
    assert rows_of(document_of(MEANING / "code-and-table.md")) == [
        {"Item": "Tiles", "2023": "", "2024": "900"},
        {"Item": "Pumps", "2023": "400", "2024": ""},
    ]


def test_a_task_says_whether_it_is_done():
    document = document_of(MEANING / "unticked-box-and-greater-than.md")
    assert [block.done for block in document.blocks if block.kind == "item"] == [False, True]
    assert document.text == (MEANING / "unticked-box-and-greater-than.md").read_text()
