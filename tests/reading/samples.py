"""Small files of each format, made to order, and what the tests ask of a file that was read."""

import io
import zipfile
import zlib
from pathlib import Path

from gistkit.reading import read_files

FILES = Path(__file__).parents[1] / "inputs" / "files"
MEANING = FILES.parent / "meaning"
RAMP = [f"{text}." for text in (FILES / "ramp.txt").read_text("utf-8").removesuffix(".").split(". ")]
_WORD_NAMES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "v": "urn:schemas-microsoft-com:vml",
}


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def document_of(path):
    (document,) = read_files(path).documents
    return document


def sentences_of(path):
    return [sentence.text for sentence in read_files(path).sentences]


def skipped_in(path):
    return [skipped.part for document in read_files(path).documents for skipped in document.skipped]


def headings_of(path):
    document = document_of(path)
    return [(heading.level, document.text[heading.start : heading.end]) for heading in document.headings]


def blocks_of(document, *labels):
    """Each block's kind and visible words, and then these of its fields."""
    return [
        (
            block.kind,
            document.view[block.start : block.end].replace("\u200b", ""),
            *(getattr(block, label) for label in labels),
        )
        for block in document.blocks
    ]


def rows_of(document):
    """Each row of data, as its cells by their headers. Without headers, they go by their numbers."""
    rows = [block for block in document.blocks if block.kind == "row" and not block.is_header]
    return [dict(zip(row.columns or range(len(row.cells)), row.cells, strict=True)) for row in rows]


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def word(body, **parts):
    """A Word file. `parts` are the contents of others than the document, such as `footnotes`."""
    names = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in _WORD_NAMES.items())
    parts["document"] = f"<w:body>{body}</w:body>"
    return zipped({f"word/{part}.xml": f"<w:{part} {names}>{xml}</w:{part}>" for part, xml in parts.items()})


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs):
    return f"<w:p>{''.join(text if text.startswith('<') else run(text) for text in runs)}</w:p>"


def line(text, y, x=50, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def lines(texts, y=700, x=50, size=10):
    return "".join(line(text, y - 12 * index, x, size) for index, text in enumerate(texts))


PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q\n"


def pdf(*pages, page="", catalog="", objects=()):
    """A PDF with these contents. `objects`, which may be (entries, stream), are numbered from 3."""
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    bodies = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    bodies += objects
    for content in pages:
        resources = f"/Resources<<{font}/XObject<</X 3 0 R>>>>/Contents {len(bodies) + 2} 0 R"
        bodies += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{resources}{page}>>", ("", content)]
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        if isinstance(body, tuple):
            packed = zlib.compress(body[1].encode("cp1252"))
            body = f"<<{body[0]}/Filter/FlateDecode/Length {len(packed)}>>stream\n"
            body += f"{packed.decode('latin-1')}\nendstream"
        table += b"%010d 00000 n \n" % len(data)
        data += f"{number} 0 obj\n{body}\nendobj\n".encode("latin-1")
    size = len(bodies) + 1
    return data + b"xref\n0 %d\n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        size,
        table,
        size,
        len(data),
    )


def forms_within_forms(depth):
    """A PDF of a few kilobytes that draws 10 ** depth forms."""
    form = "/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {} 0 R>>>>"
    forms = [(form.format(number + 4), "/X Do " * 10) for number in range(depth)]
    return pdf("/X Do", objects=[*forms, ("/Subtype/Form/BBox[0 0 9 9]", "")])
