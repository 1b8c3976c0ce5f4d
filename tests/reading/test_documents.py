import io
import sys
from pathlib import Path

import docx
import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from gistkit.reading import list_documents, read_document

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = (INPUTS / "clean.txt").read_text(encoding="utf-8")


def text_of(path):
    (document,) = map(read_document, list_documents([path]))
    return document.text


def pdf(path, pages, password=None):
    def names(**values):
        return DictionaryObject(
            {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
        )

    writer = pypdf.PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        content.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
        font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = names(Font=names(F1=font))
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)
    return path


def test_encodings():
    assert text_of(INPUTS / "notepad-utf16.txt").split() == CLEAN.split()
    assert text_of(INPUTS / "chinese-gbk.txt").split() == (INPUTS / "chinese.txt").read_text("utf-8").split()


@pytest.mark.parametrize("name", ["hard-wrapped-crlf.txt", "markup.txt", "nepali.txt", "one-word.txt"])
def test_text_is_kept_as_given(name):
    assert text_of(INPUTS / name) == (INPUTS / name).read_bytes().decode("utf-8-sig")


@pytest.mark.parametrize("text", ["=" * 100_000 + "\nThe café closed.", "Set charset=cp1251 for the café."])
def test_odd_utf8_stays_utf8(tmp_path, text):
    (tmp_path / "a.md").write_bytes(text.encode())
    assert text_of(tmp_path / "a.md") == text


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfOne.\r\nTwo.")))
    assert text_of("-") == "One.\r\nTwo."


def test_a_folder_is_read_in_natural_order(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    for name in ("part-10.txt", "part-2.md", "sub/z.txt", ".hidden.txt", "~$open.docx", "logo.png"):
        (tmp_path / name).write_text(name)
    assert [read_document(name).text for name in list_documents([tmp_path])] == [
        "part-2.md",
        "part-10.txt",
        "sub/z.txt",
    ]
    assert "logo.png" in caplog.text


def test_html_gives_the_article_without_its_menus(tmp_path):
    body = "".join(f"<p>{line}</p>" for line in CLEAN.splitlines() if line)
    (tmp_path / "a.html").write_text(
        "<html><body><nav><a href='/'>Home</a><a href='/s'>Subscribe</a></nav><script>track()</script>"
        f"<article>{body}</article><footer>Cookie settings</footer></body></html>"
    )
    assert text_of(tmp_path / "a.html").split() == CLEAN.split()


def test_pdf_pages_join_mid_sentence(tmp_path):
    assert text_of(pdf(tmp_path / "a.pdf", ["The bridge will", "close."])) == "The bridge will\nclose."


def test_word_keeps_tables_in_reading_order(tmp_path):
    document = docx.Document()
    document.add_heading("Bridge")
    cells = document.add_table(1, 3).rows[0].cells
    cells[0].merge(cells[1]).text, cells[2].text = "Cost", "13"
    document.add_paragraph("It closes.")
    document.save(tmp_path / "a.docx")
    assert text_of(tmp_path / "a.docx") == "Bridge\n\nCost\t13\n\nIt closes."


def test_scanned_and_locked_pdfs_are_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match=r"scan\.pdf has no text"):
        text_of(pdf(tmp_path / "scan.pdf", [""]))
    with pytest.raises(ValueError, match=r"secret\.pdf is locked"):
        text_of(pdf(tmp_path / "secret.pdf", ["Text."], password="x"))


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    path = pdf(tmp_path / "a.pdf", ["Text."])
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(ValueError, match=r"pip install 'gistkit\[documents\]'"):
        text_of(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \r\n", "is empty"),
        ("a.png", b"\x89PNG", "is a picture"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 4, "is not a text file"),
        ("a.docx", b"not a zip", "is not a readable Word file"),
        ("a.csv", b"text\nA.", "gistkit predict"),
        ("a.txt", b"word " * 1_000_001, "limit of 5,000,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals_name_the_file(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        text_of(tmp_path / name)


def test_missing_files_and_empty_folders(tmp_path):
    with pytest.raises(OSError, match=r"gone\.txt does not exist"):
        text_of(tmp_path / "gone.txt")
    with pytest.raises(ValueError, match="holds no documents"):
        text_of(tmp_path)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("\u2f24桥延\u2ed3，\u2ecb停。 The \ufb01rst", "大桥延长，车停。 The first"),
        ("The con-\nstruction is long-\nterm, and long.", "The construction is long-term, and long."),
    ],
)
def test_a_pdf_gives_words_not_glyphs(tmp_path, monkeypatch, page, text):
    monkeypatch.setattr(pypdf.PageObject, "extract_text", lambda self: page)
    assert text_of(pdf(tmp_path / "a.pdf", [""])) == text
