import sys
import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reading.samples import (
    FILES,
    PICTURE,
    RAMP,
    blocks_of,
    document_of,
    headings_of,
    line,
    lines,
    pdf,
    rows_of,
    sentences_of,
    skipped_in,
    written,
)

from gistkit.reading import read_files
from gistkit.reading.formats.hyphens import Hyphens
from gistkit.reading.formats.pdf import read_pdf
from gistkit.reading.formats.pdf_lines import plain_letters
from gistkit.reading.isolation import UnreadableError

NARROW = textwrap.wrap(" ".join(RAMP), 44)


@pytest.fixture
def save(tmp_path):
    return lambda *pages, **options: written(tmp_path / "a.pdf", pdf(*pages, **options))


def test_each_sentence_knows_the_page_on_which_it_starts():
    record = read_files(FILES / "running-header.pdf")
    assert [record.documents[0].page_at(s.start) for s in record.sentences] == [1, 1, 2, 2, 2, 3, 4, 4]


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_one_after_the_other(save, across, count):
    texts = textwrap.wrap(" ".join(RAMP), 96 // count)
    height = -(-len(texts) // count)
    places = sorted(range(len(texts)), key=lambda index: index % height if across else 0)
    page = "".join(line(texts[i], 700 - 12 * (i % height), 30 + 570 // count * (i // height)) for i in places)
    assert sentences_of(save(line(RAMP[0].replace("Tuesday", "Monday"), 720) + page))[1:] == RAMP


def test_a_table_is_read_by_rows(save):
    rows = [("Steel for the two legs", "13"), ("Concrete for the deck", "7"), ("Paint for all of it", "2")]
    page = "".join(line(a, 700 - 12 * i) + line(b, 700 - 12 * i, 300) for i, (a, b) in enumerate(rows))
    assert document_of(save(page)).text == "\n\n".join(map("\t".join, rows))


@settings(derandomize=True, deadline=None, max_examples=20, suppress_health_check=list(HealthCheck))
@given(
    st.integers(40, 90),
    st.integers(2, 3),
    st.sampled_from(["{}", "- {} -", "Page {} of 9", "Board papers, page {}", "Confidential. Do not copy."]),
    st.sampled_from([30, 100, 765]),
)
def test_no_page_break_or_footer_changes_the_sentences(save, width, height, footer, y):
    texts = textwrap.wrap(" ".join(RAMP), width)
    pages = [texts[start : start + height] for start in range(0, len(texts), height)]
    path = save(*(lines(page) + line(footer.format(number), y) for number, page in enumerate(pages, 1)))
    assert sentences_of(path) == RAMP


def test_a_header_may_name_its_chapter(save):
    names = ("Ramp", "Costs", "Traffic", "Shops")
    pages = [line(f"{name} {i + 11}", 765) + lines(RAMP[2 * i : 2 * i + 2]) for i, name in enumerate(names)]
    assert sentences_of(save(*pages)) == RAMP


def test_lines_that_only_resemble_each_other_are_kept(save):
    texts = [[f"The ramp shut for {7 * n} days.", RAMP[n], f"{n} See the survey."] for n in (1, 2, 3)]
    path = save(*(line(a, 760) + line(b, 600) + line(c, 40) for a, b, c in texts))
    assert document_of(path).text.split() == " ".join(map(" ".join, texts)).split()


def test_a_footnote_does_not_part_a_sentence(save):
    note = line("1 The survey was made in May.", 60, size=8)
    record = read_files(save(lines(NARROW[:3]) + note, lines(NARROW[3:])))
    assert [sentence.text for sentence in record.sentences] == [*RAMP, "The survey was made in May."]
    assert record.documents[0].page_at(record.sentences[-1].start) == 1


def test_a_power_is_kept_and_the_mark_of_a_footnote_is_not(save):
    def up(text):
        return f"/F 6 Tf 4 Ts ({text}) Tj /F 10 Tf 0 Ts"

    page = f"BT /F 10 Tf 50 700 Td (It carried 10) Tj {up(6)} ( cars.) Tj {up(2)} ( It is old.) Tj ET"
    assert sentences_of(save(page)) == ["It carried 10⁶ cars.", "It is old."]


def test_headings_are_known_by_their_size_or_a_bookmark(save):
    page = line("Ferry ramp", 720, size=18) + lines(RAMP[:3], 690) + line("Costs", 630) + lines(RAMP[3:], 605)
    outline = ["<</First 4 0 R>>", "<</Title(Ferry ramp)/First 5 0 R>>", "<</Title(Costs)>>"]
    path = save(page, catalog="/Outlines 3 0 R", objects=outline)
    assert headings_of(path) == [(1, "Ferry ramp"), (2, "Costs")]


def test_a_page_on_its_side_is_read_as_it_is_shown(save):
    pages = [
        f"0 1 -1 0 612 0 cm {lines(part, 500)}{line('Board papers', 590)}"
        for part in (NARROW[:5], NARROW[5:])
    ]
    assert sentences_of(save(*pages, page="/Rotate 90")) == RAMP


def test_words_broken_at_a_line_s_end_are_joined(save):
    path = save(lines(["The con-", "struction is long-", "term, and long."]))
    assert document_of(path).text == "The construction is long-term, and long."


def test_a_program_that_breaks_no_words_keeps_every_hyphen():
    assert Hyphens([*NARROW * 5, "a self-", "contained ramp"]).ending("a self-", "contained") == (
        "a self-",
        "",
    )


def test_glyphs_become_letters():
    assert plain_letters("\u2f24桥延\u2ed3，\u2ecb停。 The \ufb01rst") == "大桥延长，车停。 The first"


def test_a_form_s_values_follow_their_labels_and_comments_are_named(save):
    widget = "<</Type/Annot/Subtype/Widget/FT/Tx/T({0})/V({0})/Rect[120 {1} 300 {2}]{3}>>"
    objects = [
        widget.format("Quill Point", 696, 710, ""),
        widget.format("hunter2", 596, 610, "/Ff 8192"),
        "<</Type/Annot/Subtype/Text/Contents(Is it?)/Rect[0 0 9 9]>>",
        "<</Type/Annot/Subtype/FreeText/Contents(It was typed on.)/Rect[50 400 300 414]>>",
    ]
    path = save(
        line("Place:", 700) + line(RAMP[0], 650),
        page="/Annots[3 0 R 4 0 R 5 0 R 6 0 R]",
        catalog="/AcroForm<</Fields[3 0 R 4 0 R]>>",
        objects=objects,
    )
    assert sentences_of(path) == ["Place: Quill Point", RAMP[0], "It was typed on."]
    assert skipped_in(path) == ["the comments on page 1"]


def test_without_ocr_scans_are_named_even_with_a_stamp_and_blank_pages_are_not(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    pages = lines(RAMP), PICTURE, "", PICTURE + line("4", 30), PICTURE, PICTURE + line("Exhibit A", 400)
    (document,) = read_pdf(pdf(*pages))
    assert [one.part for one in document.skipped] == ["pages 2, 4-5", "the pictures that fill page 6"]
    with pytest.raises(UnreadableError, match=r"has no text.*gistkit\[ocr\]"):
        read_pdf(pdf(PICTURE))


def test_a_table_s_cells_keep_their_columns(save):
    rows = [
        {305: "2023", 405: "2024"},
        {50: "Tiles", 370: "$", 410: "900"},
        {50: "Other parts:"},
        {50: "Pumps for the", 310: "400"},
        {50: "north pool"},
    ]
    table = "".join(line(text, 670 - 12 * n, x) for n, row in enumerate(rows) for x, text in row.items())
    document = document_of(save(line(RAMP[0], 700) + table + line(RAMP[1], 610)))
    assert rows_of(document) == [
        {"": "Tiles", "2023": "", "2024": "$900"},
        {"": "Other parts:", "2023": "", "2024": ""},
        {"": "Pumps for the north pool", "2023": "400", "2024": ""},
    ]
    assert [blocks_of(document)[index] for index in (0, -1)] == [("paragraph", text) for text in RAMP[:2]]


def test_list_items(save):
    document = document_of(
        save(lines(["It needs:", "• steel for", "the legs", "• paint.", "2. Shut it for", "3. days"]))
    )
    assert blocks_of(document, "marker") == [
        ("paragraph", "It needs:", ""),
        ("item", "steel for\nthe legs", "•"),
        ("item", "paint.", "•"),
        ("item", "Shut it for\n3. days", "2."),
    ]


def test_a_dash_at_a_line_s_end_takes_no_space(save):
    path = save(lines(["The 737–", "9 and COVID-", "19 and one –", "two."]))
    assert sentences_of(path) == ["The 737–9 and COVID-19 and one – two."]


STRIKE_OUT = "<</Type/Annot/Subtype/StrikeOut/Rect[82 698 97 708]/QuadPoints[82 708 97 708 82 698 97 698]>>"


@pytest.mark.parametrize(
    ("drawn", "page", "text", "skipped"),
    [
        ("82 703 m 97 703 l 9 9 m 99 9 l S", "", "It may keep a dog.", ["the words on page 1"]),
        ("2 0 0 2 0 0 cm 41 351.3 7.5 0.3 re f", "", "It may keep a dog.", ["the words on page 1"]),
        ("", "/Annots[3 0 R]", "It may keep a dog.", ["the words on page 1"]),
        ("82 698.5 m 97 698.5 l S", "", "It may not keep a dog.", []),
        ("9 703 m 600 703 l S", "", "It may not keep a dog.", ["the lines drawn through text on page 1"]),
    ],
    ids=["a line", "a box", "an annotation", "underlined", "a rule"],
)
def test_struck_words(save, drawn, page, text, skipped):
    path = save(line("It may not keep a dog.", 700, 52) + drawn, page=page, objects=[STRIKE_OUT])
    assert (document_of(path).text, skipped_in(path)) == (text, skipped)


def test_an_attachment_is_named(save):
    names = "/Names<</EmbeddedFiles<</Names[(costs.csv)<</Type/Filespec/F(costs.csv)>>]>>>>"
    assert skipped_in(save(lines(RAMP), catalog=names)) == ["the attachment costs.csv"]


def test_a_locked_file_is_refused_by_name():
    with pytest.raises(ValueError, match=r"aes-locked\.pdf is locked with a password"):
        read_files(FILES / "aes-locked.pdf")
