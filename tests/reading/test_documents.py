import io
import sys
from pathlib import Path

import pytest
from reading.samples import FILES, RAMP, sentences_of, written

from gistkit.reading import list_documents, read_files, read_text, with_files_read
from gistkit.records import parse_record

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = (INPUTS / "clean.txt").read_text(encoding="utf-8")


def text_of(path):
    (text,) = map(read_text, list_documents([path]))
    return text


def test_encodings():
    assert text_of(INPUTS / "notepad-utf16.txt").split() == CLEAN.split()
    assert text_of(INPUTS / "chinese-gbk.txt").split() == (INPUTS / "chinese.txt").read_text("utf-8").split()


@pytest.mark.parametrize("name", ["hard-wrapped-crlf.txt", "markup.txt", "nepali.txt", "one-word.txt"])
def test_text_is_kept_as_given(name):
    assert text_of(INPUTS / name) == (INPUTS / name).read_bytes().decode("utf-8-sig")


@pytest.mark.parametrize(
    "text",
    [
        "=" * 300_000 + "\nThe café closed.",
        "Set charset=cp1251 for the café.",
        "\x1b[31mThe café\x1b[0m closed.",
        "\x1b]0;title\x07The café closed.\x1a",
        "C++ and +AGE- or ~{ab~}",
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_utf8_stays_utf8(tmp_path, text):
    (tmp_path / "a.md").write_bytes(text.encode())
    assert text_of(tmp_path / "a.md") == text


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfOne.\r\nTwo.")))
    assert text_of("-") == "One.\r\nTwo."


def test_a_folder_is_read_in_natural_order(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    for name in ("part-10.txt", "part-2.md", "sub/z.txt", ".hidden.txt", "~$open.docx", "logo.gif"):
        (tmp_path / name).write_text(name)
    assert [read_text(name) for name in list_documents([tmp_path])] == [
        "part-2.md",
        "part-10.txt",
        "sub/z.txt",
    ]
    assert "logo.gif" in caplog.text


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    path = FILES / "running-header.pdf"
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ValueError, match=r"pip install 'gistkit\[documents\]'"):
        text_of(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \r\n", "is empty"),
        ("a.png", b"\x89PNG", "is not a readable picture"),
        ("a.gif", b"GIF89a", "save it as PNG"),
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


def test_what_a_folder_loses_is_named_and_the_rest_is_read(tmp_path, caplog):
    for name, content in {"a.txt": "It shut.", "b.docx": "no zip", "c.txt": " ", "logo.gif": "x"}.items():
        written(tmp_path / name, content)
    (tmp_path / "gone.txt").symlink_to("nowhere")
    (document,) = read_files(tmp_path).documents
    assert (document.name, document.text) == (str(tmp_path / "a.txt"), "It shut.")
    assert {skipped.part: skipped.reason for skipped in document.skipped} == {
        "b.docx": "it is not a readable Word file (File is not a zip file)",
        "c.txt": "it is empty: it holds no text",
        "gone.txt": "a broken link, a pipe or a device",
        "logo.gif": "not a kind of document that gistkit reads",
    }
    assert sorted(caplog.messages) == sorted(map(str, document.skipped))


def test_a_file_that_was_asked_for_is_never_skipped(tmp_path):
    with pytest.raises(ValueError, match=r"b\.docx is not a readable"):
        read_files([FILES / "ramp.txt", written(tmp_path / "b.docx", "no zip")])
    with pytest.raises(ValueError, match=r"No document in the folder .* b\.docx"):
        read_files(tmp_path)


def test_files_share_the_limit_of_a_record(tmp_path):
    paths = [written(tmp_path / f"{number}.txt", "word " * 600_000) for number in (1, 2)]
    with pytest.raises(ValueError, match=r"files up to .*2\.txt: .* 5,000,000"):
        read_files([*paths, tmp_path / "never-opened.txt"])


def test_a_path_is_a_file_and_a_string_is_text():
    path, text = FILES / "mail.eml", " ".join(RAMP)

    def texts(value):
        return [document.text for document in parse_record(with_files_read(value)).documents]

    assert texts(path) == texts({"document": path}) == [text]
    assert texts({"documents": ["It shut.", path, str(path)]}) == ["It shut.", text, str(path)]
    assert texts(str(path)) == [str(path)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-le"])
def test_one_accent_survives(tmp_path, encoding):
    assert sentences_of(written(tmp_path / "a.txt", " ".join(RAMP).encode(encoding))) == RAMP
