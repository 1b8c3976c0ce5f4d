import io

import pptx
import pytest
from PIL import Image
from reading.samples import document_of, headings_of, paragraph, run, skipped_in, word, written

from gistkit.reading import read_files
from gistkit.records import Page


def table(*rows):
    cells = ("".join(f"<w:tc>{c if c.startswith('<') else paragraph(c)}</w:tc>" for c in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


BOX = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
BOTH_FORMS = (
    f"<mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
    f"<mc:Fallback><w:pict><v:shape><v:textbox>{BOX}</v:textbox></v:shape></w:pict></mc:Fallback>"
    "</mc:AlternateContent>"
)
CONTENTS = '<w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj></w:sdtPr>'
WORD_TEXTS = {
    "nested tables": (
        table(("Cost", "13"), ("Parts", table(("Steel", "7")))),
        "Cost\t13\n\nParts\n\nSteel\t7",
    ),
    "a field": (
        paragraph("See ", f'<w:fldSimple w:instr="REF a">{run("Table 2")}</w:fldSimple>'),
        "See Table 2",
    ),
    "moved text": (
        paragraph(f"<w:moveFrom>{run('A')}</w:moveFrom>", "B", f"<w:moveTo>{run('A')}</w:moveTo>"),
        "BA",
    ),
    "a power": (paragraph("10", run("6", '<w:vertAlign w:val="superscript"/>')), "10⁶"),
    "a box in two forms": (paragraph("Before.", f"<w:r>{BOTH_FORMS}</w:r>"), "Before.\n\nBoxed."),
    "a box in one form": (
        paragraph("Before.", f"<w:r><w:drawing>{BOX}</w:drawing></w:r>"),
        "Before.\n\nBoxed.",
    ),
    "a link to nowhere": (paragraph(f'<w:hyperlink r:id="gone">{run("Here")}</w:hyperlink>'), "Here"),
    "a page break": (paragraph("one", '<w:r><w:br w:type="page"/></w:r>', "two"), "one\ntwo"),
    "contents": (
        f"<w:sdt>{CONTENTS}<w:sdtContent>{paragraph('A 1')}</w:sdtContent></w:sdt>{paragraph('A')}",
        "A",
    ),
    "marks": (paragraph("Type &lt;b&gt; &amp;amp; go"), "Type <b> &amp; go"),
}


@pytest.mark.parametrize(("body", "text"), WORD_TEXTS.values(), ids=WORD_TEXTS)
def test_word_text(tmp_path, body, text):
    document = document_of(written(tmp_path / "a.docx", word(body)))
    assert (document.text, document.skipped) == (text, ())


def test_word_notes_follow_the_text_and_headings_keep_their_level(tmp_path):
    heading = paragraph('<w:pPr><w:pStyle w:val="Kop2"/></w:pPr>', "Costs")
    body = heading + paragraph("It costs 4", '<w:r><w:footnoteReference w:id="1"/></w:r>', " million.")
    content = word(
        body,
        footnotes=f'<w:footnote w:id="1">{paragraph("Before tax.")}</w:footnote>',
        styles='<w:style w:type="paragraph" w:styleId="Kop2"><w:name w:val="heading 2"/></w:style>',
    )
    path = written(tmp_path / "a.docx", content)
    assert document_of(path).text == "Costs\n\nIt costs 4 million.\n\nBefore tax."
    assert headings_of(path) == [(2, "Costs")]


def test_what_word_holds_beside_its_text_is_named(tmp_path):
    others = '<w:r><w:commentReference w:id="1"/><w:pict><v:imagedata r:id="gone"/></w:pict></w:r><m:oMath/>'
    body = paragraph("It is ", run("not ", "<w:vanish/>"), run("never ", "<w:strike/>"), "open.", others * 2)
    document = document_of(written(tmp_path / "a.docx", word(body)))
    assert document.text == "It is open."
    assert [(skipped.part, skipped.reason) for skipped in document.skipped] == [
        ("2 comments", "not part of the text"),
        ("2 pictures", "gistkit has no OCR"),
        ("2 equations", "not read"),
        ("1 passage", "hidden"),
        ("1 passage", "struck through"),
    ]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx"])
def test_an_encrypted_office_file_is_refused_as_such(tmp_path, name):
    with pytest.raises(ValueError, match=f"{name} is locked with a password"):
        read_files(written(tmp_path / name, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)))


def test_slides(tmp_path):
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(3))
    first.shapes.title.text, first.placeholders[1].text = "Ramp", "It is old\nIt carried 10"
    power = first.placeholders[1].text_frame.paragraphs[1].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Say why."
    footer = first.shapes.add_textbox(0, 0, 9, 9)
    footer.text = "Board papers"
    footer.element.xpath(".//p:nvPr")[0].get_or_add_ph().set("type", "ftr")
    hidden.shapes.title.text = "Draft"
    hidden.element.set("show", "0")
    last.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped."
    grid = last.shapes.add_table(1, 3, 0, 0, 9, 9).table
    grid.cell(0, 0).merge(grid.cell(0, 1))
    grid.cell(0, 0).text, grid.cell(0, 2).text = "Cost", "13"
    Image.new("L", (1, 1)).save(picture := io.BytesIO(), "PNG")
    last.shapes.add_picture(picture, 0, 0)
    deck.save(path := tmp_path / "a.pptx")

    document = document_of(path)
    assert document.text.split("\n\n") == [
        "Ramp",
        "It is old",
        "It carried 10⁶",
        "Say why.",
        "Grouped.",
        "Cost\t13",
    ]
    assert document.pages == (Page(0, 1), Page(document.text.index("Grouped"), 3))
    assert headings_of(path) == [(1, "Ramp")]
    assert skipped_in(path) == ["slide 2", "the pictures on slide 3"]
