import pytest
from reading.samples import (
    RAMP,
    blocks_of,
    document_of,
    headings_of,
    rows_of,
    sentences_of,
    skipped_in,
    written,
)

from gistkit.reading import read_files

FIRST, SECOND = ("".join(f"<p>{text}</p>" for text in half) for half in (RAMP[:4], RAMP[4:]))
MENU = "<nav><a href='/'>Home</a><a href='/s'>Subscribe</a></nav><script>track()</script>"


@pytest.fixture
def save(tmp_path):
    def save(body, encoding="utf-8"):
        page = f"<html><head><meta charset='{encoding}'></head><body>{MENU}{body}<footer>Cookies</footer>"
        return written(tmp_path / "a.html", page.encode(encoding))

    return save


@pytest.mark.parametrize(
    "body",
    [
        f"<article>{FIRST}{SECOND}</article>",
        f"<div class='article-body'>{FIRST}</div><aside>More</aside><div class='article-body'>{SECOND}</div>",
        f"<article><div class='entry-content'>{FIRST}</div><section class='b'>{SECOND}</section></article>",
        f"<article>{FIRST}{'<div>' * 1000}{SECOND}</article>",
        f"{FIRST}</body></html>{SECOND}",
    ],
    ids=["plain", "like containers", "unlike containers", "deep", "an early end"],
)
def test_the_whole_article_without_its_menus(save, body):
    assert sentences_of(save(body)) == RAMP
    assert skipped_in(save(body)) == []


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_encodings(save, encoding):
    assert sentences_of(save(FIRST + SECOND, encoding)) == RAMP


def test_prose_outside_the_article_is_named(save):
    path = save(f"<article>{FIRST}</article><div class='comments'>{SECOND}</div>")
    assert sentences_of(path) == RAMP[:4]
    assert skipped_in(path) == ['4 paragraphs (from "Drivers will have to use the northern br...")']


def test_too_deep_a_page_is_refused_and_not_cut(save):
    with pytest.raises(ValueError, match=r"a\.html is nested too deeply"):
        read_files(save(f"{FIRST}{'<div>' * 3000}{SECOND}"))


def test_headings_are_kept_once_wherever_they_stand(save):
    path = save(
        f"<h1>Ramp</h1><article>{FIRST}<div class='titlepage'><h3>Traffic</h3></div>{SECOND}</article>"
    )
    assert headings_of(path) == [(1, "Ramp"), (3, "Traffic")]


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("10<sup>-3</sup> m<sup>2</sup>", "10⁻³ m²"),
        ("2<sup>1.5</sup> or 2<sup>k</sup>", "2^1.5 or 2^k"),
        ("the 1<sup>st</sup>", "the 1st"),
        ("CO<sub>2</sub> and 101<sub>2</sub>", "CO2 and 101₂"),
        ("1990<sup><a href='#note'>[3]</a></sup> on", "1990 on"),
        ("old.<sup>3</sup> It", "old. It"),
        ("$4.<sup>99</sup>", "$4.⁹⁹"),
    ],
)
def test_raised_and_lowered_text_changes_no_number(save, marked, text):
    assert document_of(save(f"<article>{FIRST}<p>See {marked} here.</p></article>")).text.endswith(
        f"See {text} here."
    )


def test_a_fragment_is_read(tmp_path):
    assert sentences_of(written(tmp_path / "a.html", "<p>It shut.</p>")) == ["It shut."]


@pytest.fixture
def read(save):
    return lambda html: document_of(save(f"<article>{FIRST}{html}{SECOND}</article>"))


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        (
            "<style>a:hover, p .old {color: red; text-decoration: underline line-through}</style>"
            "<b class='old'>9</b>7 <a>up</a>",
            "7 up",
        ),
        ("<s>8<b>9</b></s>7", "7"),
        ("4<small>99</small> € or $4<span style='vertical-align:super'>50</span>", "4⁹⁹ € or $4⁵⁰"),
        ("3<span class='fraction'>1/2</span>", "3 1/2"),
        ("<span>$20</span><span>24</span> in <b>20</b><i>24</i>", "$2024 in 2024"),
    ],
)
def test_styles_state_no_false_number(read, marked, text):
    assert (
        f"\nThe price of it all is now {text} here.\n"
        in read(f"<p>The price of it all is now {marked} here.</p>").text
    )


def test_lists_code_and_quotations(read):
    tasks = "<ul><li><input type='checkbox'> Test the alarm</li>"
    tasks += "<li><input type='checkbox' checked> Paint</li></ul>"
    html = f"<ol start='4' type='i'><li>Shut it{tasks}</li></ol><pre>a  = 1\n  b</pre>"
    html += "<blockquote><p>No.</p></blockquote>"
    assert blocks_of(read(html), "level", "marker", "done", "depth")[4:-4] == [
        ("item", "Shut it", 1, "iv.", None, 0),
        ("item", "Test the alarm", 2, "•", False, 0),
        ("item", "Paint", 2, "•", True, 0),
        ("code", "a  = 1\n  b", 0, "", None, 0),
        ("paragraph", "No.", 0, "", None, 1),
    ]


def table(*rows):
    """A row is its cells between bars. A cell may start with its attributes, as in "colspan=2>"."""
    cells = (
        "".join(f"<td {cell if '>' in cell else '>' + cell}</td>" for cell in row.split("|")) for row in rows
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        (
            table(
                "||colspan=6>Year",
                "In dollars:||colspan=2>2021||colspan=2>2020|",
                "Income||$|2,111||$|(2,208|)",
                "Tax|||5|%|||",
            ),
            [
                {"In dollars:": "Income", "Year 2021": "$2,111", "Year 2020": "$(2,208)"},
                {"In dollars:": "Tax", "Year 2021": "5%", "Year 2020": ""},
            ],
        ),
        (
            table("Site|Adult|Child", "rowspan=2>North|colspan=2>9", "|4"),
            [{"Site": "North", "Adult": "9", "Child": "9"}, {"Site": "North", "Adult": "", "Child": "4"}],
        ),
        (
            table("Patents|4 - 20 years", "Marks|9 - 12 years"),
            [{0: "Patents", 1: "4 - 20 years"}, {0: "Marks", 1: "9 - 12 years"}],
        ),
        (
            "<table><tr><th>Chair<td>Ann<tr><th>Clerk<td>Bo</table>",
            [{0: "Chair", 1: "Ann"}, {0: "Clerk", 1: "Bo"}],
        ),
        ("<table><thead><tr><td>Size<td>10<tbody><tr><td>Fee<td>7</table>", [{"Size": "Fee", "10": "7"}]),
    ],
    ids=["financial", "merged", "no header", "headers of rows", "thead"],
)
def test_a_cell_keeps_its_headers(read, html, rows):
    assert rows_of(read(html)) == rows


def test_a_table_that_only_lays_out_a_page_gives_no_rows(save, read):
    assert sentences_of(save(table(f"><h1>Ramp</h1>{FIRST}|>{SECOND}"))) == RAMP
    assert blocks_of(read(table("•|Steel for the legs of the ramp") + table("It shut.", "It opens.")))[
        4:-4
    ] == [("item", "Steel for the legs of the ramp"), ("paragraph", "It shut."), ("paragraph", "It opens.")]


def test_a_printed_report_s_page_numbers_and_bold_headings(read):
    html = "<p>4</p><hr style='page-break-after:always'><p style='font-weight:bold'>ITEM 2. PROPERTIES</p>"
    assert blocks_of(read(html))[4:-4] == [("heading", "ITEM 2. PROPERTIES")]


def test_a_stray_byte_garbles_nothing_else(tmp_path):
    page = f"<meta charset='utf-8'>{FIRST}<p>It’s €5 @ or so.</p>".encode().replace(b"@", b"\x96")
    assert sentences_of(written(tmp_path / "a.html", page)) == [*RAMP[:4], "It’s €5 – or so."]
