"""OpenDocument, RTF, EPUB and Outlook's messages."""

import io
import struct

import compressed_rtf
import pytest
from reading.samples import blocks_of, document_of, rows_of, skipped_in, written, zipped

from gistkit.reading import read_files, read_stream

EXPECTED = [("heading", "Café"), ("paragraph", "It costs $7 for 10⁶ cars and 2 vans."), ("item", "Steel")]


def odt(body, **parts):
    names = {"fo": "xsl-fo-compatible"} | {name: name for name in ("office", "text", "style", "table")}
    spaces = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in names.items())
    styles = {
        "S": 'style:text-line-through-style="solid"',
        "U": 'style:text-position="super 58%"',
        "B": 'fo:font-weight="bold"',
    }
    defined = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {style}/></style:style>'
        for name, style in styles.items()
    )
    content = f"<office:automatic-styles>{defined}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped(
        {"content.xml": f"<office:document-content {spaces}>{content}</office:document-content>", **parts}
    )


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def epub(first, second, **parts):
    items = '<item id="a" href="text/b%20c.xhtml"/><item id="b" href="text/a.xhtml"/>'
    head = '<?xml version="1.0"?><html><head><title/><link href="../s.css" rel="stylesheet"/></head>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": f'<package>{items}<itemref idref="a"/><itemref idref="b"/></package>',
            "book/text/a.xhtml": f"{head}<body>{second}</body></html>",
            "book/text/b c.xhtml": f"{head}<body>{first}</body></html>",
            "book/s.css": ".old {text-decoration: line-through}",
            **parts,
        }
    )


def odt_row(*cells):
    xml = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
    return f"<table:table-row>{xml}</table:table-row>"


FILES = {
    "a.odt": odt(
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>Gone.</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>"
        f'<text:h text:outline-level="1">Café</text:h>'
        f"<text:p>It costs ${span('S', 9)}7 for 10{span('U', 6)} cars and {span('B', 2)} vans.</text:p>"
        "<text:list><text:list-item><text:p>Steel</text:p></text:list-item></text:list>"
        f"<table:table>{odt_row('Item', '2023', '2024')}{odt_row('Tiles', '', '900')}</table:table>"
    ),
    "a.rtf": rb"{\rtf1\ansi\ansicpg1252{\stylesheet{\s1\outlinelevel0\b heading 1;}}"
    rb"\pard\s1\outlinelevel0 Caf\'e9\par\pard "
    rb"It costs ${\strike 9}{\deleted 8}{\v 5}7 for 10\super 6\nosupersub  cars and {\b 2} vans.\par"
    rb"{\listtext\bullet\tab}\pard\ls1 Steel\par\pard"
    + b"".join(
        rb"\trowd\cellx1000\cellx2000\cellx3000\intbl %s\cell %s\cell %s\cell\row" % row
        for row in [(b"Item", b"2023", b"2024"), (b"Tiles", b"", b"900")]
    )
    + b"}",
    "a.epub": epub(
        '<h1>Café</h1><p>It costs $<i class="old">9</i>7 for 10<sup>6</sup> cars and <b>2</b> vans.</p>',
        "<ul><li>Steel</li></ul><table><tr><td>Item</td><td>2023</td><td>2024</td></tr>"
        "<tr><td>Tiles</td><td/><td>900</td></tr></table>",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_blocks_without_what_is_struck(tmp_path, name):
    written(tmp_path / name, FILES[name])
    for document in (document_of(tmp_path), *read_stream(io.BytesIO(FILES[name]), name)):
        assert blocks_of(document)[:3] == EXPECTED
        assert rows_of(document) == [{"Item": "Tiles", "2023": "", "2024": "900"}]
        assert [one.reason for one in document.skipped] == ["struck through"]


def test_a_comment_in_open_document_is_named_and_not_read(tmp_path):
    path = written(
        tmp_path / "a.odt",
        odt("<text:p>It <office:annotation><text:p>No!</text:p></office:annotation>shut.</text:p>"),
    )
    assert (document_of(path).text, skipped_in(path)) == ("It shut.", ["1 comment"])


def test_rtf_is_known_under_another_name_and_its_pictures_bytes_are_no_text(tmp_path):
    path = written(tmp_path / "a.txt", rb"{\rtf1 It {\pict\pngblip\bin5 \b }}}shut \\b \u22823?.\par}")
    assert document_of(path).text == "It shut \\b 大."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.odt", odt("", **{"META-INF/manifest.xml": "<encryption-data/>"}), "is locked with a password"),
        (
            "a.epub",
            epub("A", "B", **{"META-INF/encryption.xml": '<a URI="book/text/a.xhtml"/>'}),
            "is locked against copying",
        ),
        ("a.odt", FILES["a.odt"][:99], "is not a readable OpenDocument file"),
        ("a.epub", FILES["a.odt"], "is not a readable EPUB file"),
        ("a.rtf", b"It shut.", "is not RTF"),
        ("a.msg", b"It shut.", "is not an Outlook message"),
        ("a.rtf", rb"{\rtf1 " + (b"a" * 999_999 + rb"\par ") * 6 + b"}", "is over the limit of 5,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=f"{name} {message}"):
        read_files(written(tmp_path / name, content))


def outlook(values):
    """A .msg file with these properties: a compound file whose streams each have 512 bytes of room."""
    streams, entries, end = {}, bytes(32), 0xFFFFFFFE
    for number, value in values.items():
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
        entries += struct.pack("<HHIQ", kind, number, 6, len(data))
    streams["__properties_version1.0"] = entries

    def entry(name, kind, right, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xIQ", name, len(name), kind, 1, -1, right, child, start, size)

    def sector(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers).ljust(512, b"\xff")

    count, small = len(streams), []
    folder = entry("Root Entry", 5, -1, 1, 4, 512 * count)
    for index, (name, data) in enumerate(streams.items()):
        folder += entry(name, 2, index + 2 if index + 1 < count else -1, -1, 8 * index, len(data))
        small += [8 * index + n + 1 if 64 * (n + 1) < len(data) else end for n in range(8)]
    header = struct.pack(
        "<8s16x5H10x8I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, 3, 1, end, 0
    )
    table = sector([0xFFFFFFFD, 2, end, end, *range(5, 4 + count), end])
    room = b"".join(data.ljust(512, b"\0") for data in streams.values())
    return (header + bytes(4)).ljust(512, b"\xff") + table + folder.ljust(1024, b"\0") + sector(small) + room


@pytest.mark.parametrize(
    ("bodies", "block"),
    [
        ({0x1000: "It costs $7.\r\n> Or not?"}, ("text", "It costs $7.\n> Or not?")),
        ({0x1000: "It costs $97.", 0x1013: "It costs $<s>9</s>7."}, ("paragraph", "It costs $7.")),
        (
            {0x1009: compressed_rtf.compress(rb"{\rtf1 It costs ${\strike 9}7.\par}")},
            ("paragraph", "It costs $7."),
        ),
    ],
    ids=["plain", "HTML", "RTF"],
)
def test_an_outlook_message(tmp_path, bodies, block):
    headers = "From: =?utf-8?q?Zo=C3=AB?= <z@example.com>\r\nDate: 3 Feb 2024 23:30:00 -0500\r\n"
    document = document_of(written(tmp_path / "a.msg", outlook({0x37: "Ramp", 0x7D: headers, **bodies})))
    assert blocks_of(document) == [block]
    assert (document.kind, document.title, document.message.sender) == (
        "thread",
        "Ramp",
        "Zoë <z@example.com>",
    )
    assert document.message.sent.isoformat() == "2024-02-03T23:30:00-05:00"
