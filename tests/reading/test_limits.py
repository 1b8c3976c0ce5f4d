"""Small files that unpack to too much. `scripts/benchmarks/measure_reading.py` times them at full size."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import xlsxwriter
from reading.samples import (
    FILES,
    RAMP,
    forms_within_forms,
    paragraph,
    sentences_of,
    word,
    written,
    zipped,
)

from gistkit.reading import isolation, read_files, read_records


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx", "a.odt", "a.epub"])
def test_an_archive_that_declares_a_gigabyte_is_refused_unread(tmp_path, name):
    data = bytearray(zipped({"a.xml": "x"}))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (1 << 30).to_bytes(4, "little")
    with pytest.raises(ValueError, match=f"{name} unpacks to over the limit of 500 MB"):
        (read_records if name == "a.xlsx" else read_files)(written(tmp_path / name, bytes(data)))


def test_30_mb_of_empty_paragraphs(tmp_path):
    with pytest.raises(ValueError, match=r"a\.docx unpacks to over the limit of 4,000,000 XML tags"):
        read_files(written(tmp_path / "a.docx", word("<w:p/>" * 5_000_000)))


def test_one_endless_piece_of_text(tmp_path):
    with pytest.raises(ValueError, match=r"a\.docx unpacks to over the XML parser's limit"):
        read_files(written(tmp_path / "a.docx", word(paragraph("a" * 11_000_000))))


def test_too_much_text(tmp_path):
    with pytest.raises(ValueError, match=r"a\.docx is over the limit of 5,000,000 characters"):
        read_files(written(tmp_path / "a.docx", word(paragraph("a" * 1_000_000) * 6)))


@pytest.mark.parametrize(
    ("limit", "value", "message"), [("BASE_SECONDS", 0.3, "seconds"), ("MAX_MEMORY", 128 << 20, "GB")]
)
def test_a_parser_is_stopped_at_a_limit_and_the_next_file_is_read(
    tmp_path, monkeypatch, limit, value, message
):
    with monkeypatch.context() as patch, pytest.raises(ValueError, match=rf"a\.pdf takes over .* {message}"):
        patch.setattr(isolation, limit, value)
        read_files(written(tmp_path / "a.pdf", forms_within_forms(9)))
    assert sentences_of(FILES / "running-header.pdf") == RAMP


def test_a_workbook_with_a_cell_in_its_far_corner(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "MAX_MEMORY", 256 << 20)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "It shut."])
        sheet.write("XFD1048576", "x")
    with pytest.raises(ValueError, match=r"a\.xlsx .*limit"):
        read_records(tmp_path / "a.xlsx")


def test_a_parser_may_ask_for_more_time(monkeypatch):
    isolation.isolated(os.getpid, size=0)
    monkeypatch.setattr(isolation, "BASE_SECONDS", 0.1)
    work = "import time, gistkit.reading.isolation as isolation\n{}\nend = time.process_time() + 0.4\n"
    work += "while time.process_time() < end: pass"
    assert isolation.isolated(exec, work.format("isolation.allow_more_time(9)"), {}, size=0) is None
    with pytest.raises(isolation.UnreadableError, match="seconds"):
        isolation.isolated(exec, work.format(""), {}, size=0)


def test_a_crash_of_the_parser_is_a_refusal():
    with pytest.raises(isolation.UnreadableError, match="its parser stopped"):
        isolation.isolated(os._exit, 1, size=0)


def test_the_second_process_is_kept_and_loads_no_torch():
    ask = "__import__('os').getpid(), 'torch' in __import__('sys').modules"
    first, second = (isolation.isolated(eval, ask, size=0) for _ in range(2))
    assert first == second == (first[0], False)
    assert first[0] != os.getpid()


def test_threads_get_their_own_files():
    paths = [FILES / name for name in ("running-header.pdf", "mail.eml", "captions.srt")] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read_files, paths)) == list(map(read_files, paths))


def test_a_json_file_that_unpacks_beyond_reason(tmp_path):
    with pytest.raises(ValueError, match=r"a\.json\.gz unpacks to over the limit"):
        read_records(written(tmp_path / "a.json.gz", gzip.compress(b"[" + b"{}," * 8_000_000 + b"{}]")))


def test_markdown_that_is_slow_to_parse_is_stopped(tmp_path, monkeypatch):
    assert sentences_of(written(tmp_path / "a.md", "**It** shut." + " " * 200_000)) == ["It shut."]
    monkeypatch.setattr(isolation, "BASE_SECONDS", 0.3)
    with pytest.raises(ValueError, match=r"a\.md\.gz takes over the limit"):
        read_files(written(tmp_path / "a.md.gz", gzip.compress(b"a" + b"[" * 4_000_000)))
