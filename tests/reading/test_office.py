import io

import docx
import pptx
import pytest
from PIL import Image
from reading.samples import (
    blocks_of,
    document_of,
    headings_of,
    paragraph,
    rows_of,
    run,
    skipped_in,
    word,
    written,
)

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
        ("2 pictures", "not text"),
        ("2 equations", "not read"),
        ("1 passage", "hidden"),
        ("1 passage", "struck through"),
    ]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx"])
def test_an_encrypted_office_file_is_refused_as_such(tmp_path, name):
    with pytest.raises(ValueError, match=f"{name} is locked with a password"):
        read_files(written(tmp_path / name, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)))


def test_word_tables_know_their_headers(tmp_path):
    def rows(*given, marked=False):
        xml = table(*given).replace("<w:tr>", "<w:tr><w:trPr><w:tblHeader/></w:trPr>", marked)
        return rows_of(document_of(written(tmp_path / "a.docx", word(xml))))

    assert rows(("Fee", "10"), ("Ann", "7"), marked=True) == [{"Fee": "Ann", "10": "7"}]
    assert rows(("Bo", "10"), ("Ann", "7")) == [{0: "Bo", 1: "10"}, {0: "Ann", 1: "7"}]
    assert rows(("Name:", "Bo"), ("Place:", "York")) == [{0: "Name:", 1: "Bo"}, {0: "Place:", 1: "York"}]
    assert rows(("Item", "2023", "2024"), ("Tiles", "", "9")) == [{"Item": "Tiles", "2023": "", "2024": "9"}]


def test_word_s_numbering_goes_on_after_a_paragraph_and_a_style_may_strike(tmp_path):
    def item(text, level=0):
        return paragraph(
            f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>', text
        )

    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate([("decimal", "%1."), ("lowerLetter", "(%2)")])
    )
    struck = run("not ", '<w:rStyle w:val="Gone"/>') + run("never ", "<w:dstrike/>")
    content = word(
        item("Rent")
        + paragraph("It is ", struck, run("due", "<w:b/>"), " on day ", run("1", "<w:b/>"))
        + item("Pets")
        + item("Dogs", 1),
        numbering=f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        styles='<w:style w:type="character" w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>',
    )
    assert blocks_of(document_of(written(tmp_path / "a.docx", content)), "marker", "level") == [
        ("item", "Rent", "1.", 1),
        ("paragraph", "It is due on day 1", "", 0),
        ("item", "Pets", "2.", 1),
        ("item", "Dogs", "(a)", 2),
    ]


def test_a_file_from_word_s_own_template(tmp_path):
    file = docx.Document()
    for text, style in [
        ("Plan", "Title"),
        ("Costs", "Heading 2"),
        ("Steel", "List Bullet"),
        ("So it is.", "Quote"),
    ]:
        file.add_paragraph(text, style)
    file.save(path := tmp_path / "a.docx")
    assert blocks_of(document_of(path), "level", "depth") == [
        ("heading", "Plan", 1, 0),
        ("heading", "Costs", 2, 0),
        ("item", "Steel", 1, 0),
        ("paragraph", "So it is.", 0, 1),
    ]


def test_a_slide_s_table_and_struck_text(tmp_path):
    deck = pptx.Presentation()
    grid = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(3, 2, 0, 0, 9, 9).table
    grid.cell(1, 0).merge(grid.cell(2, 0))
    for place, text in {(0, 0): "Site", (0, 1): "Fee", (1, 0): "North", (1, 1): "40", (2, 1): "15"}.items():
        grid.cell(*place).text = text
    struck = grid.cell(2, 1).text_frame.paragraphs[0].add_run()
    struck.text = "0"
    struck.font._element.set("strike", "sngStrike")
    deck.save(path := tmp_path / "a.pptx")
    assert rows_of(document_of(path)) == [{"Site": "North", "Fee": "40"}, {"Site": "North", "Fee": "15"}]
    assert skipped_in(path) == ["1 passage"]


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
    assert [block.kind for block in document.blocks] == [
        "heading",
        "item",
        "item",
        "paragraph",
        "paragraph",
        "row",
    ]
    assert skipped_in(path) == ["slide 2", "the pictures on slide 3"]
