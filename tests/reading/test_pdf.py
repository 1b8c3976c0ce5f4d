import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reading.samples import (
    FILES,
    PICTURE,
    RAMP,
    document_of,
    headings_of,
    line,
    lines,
    pdf,
    sentences_of,
    skipped_in,
    written,
)

from gistkit.reading import read_files
from gistkit.reading.formats.hyphens import Hyphens
from gistkit.reading.formats.pdf_lines import plain_letters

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


def test_scans_are_named_even_with_a_stamp_and_blank_pages_are_not(save, caplog):
    path = save(lines(RAMP), PICTURE, "", PICTURE + line("4", 30), PICTURE, PICTURE + line("Exhibit A", 400))
    assert skipped_in(path) == ["pages 2, 4-5", "the pictures that fill page 6"]
    assert f"Skipped pages 2, 4-5 in {path}: only pictures" in caplog.text


def test_an_attachment_is_named(save):
    names = "/Names<</EmbeddedFiles<</Names[(costs.csv)<</Type/Filespec/F(costs.csv)>>]>>>>"
    assert skipped_in(save(lines(RAMP), catalog=names)) == ["the attachment costs.csv"]


def test_scanned_and_locked_files_are_refused_by_name(save):
    with pytest.raises(ValueError, match=r"a\.pdf has no text.*OCR"):
        read_files(save(PICTURE))
    with pytest.raises(ValueError, match=r"aes-locked\.pdf is locked with a password"):
        read_files(FILES / "aes-locked.pdf")
