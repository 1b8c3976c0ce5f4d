"""Scans and pictures. The slow tests run the OCR models."""

import io
import sys
import textwrap

import pypdfium2
import pytest
from PIL import Image
from reading.samples import PICTURE, RAMP, document_of, line, lines, pdf, sentences_of, written

from gistkit.reading import read_files


def scan(content):
    return pypdfium2.PdfDocument(pdf(content))[0].render(2.5).to_pil()


@pytest.mark.slow
def test_a_scanned_page_is_read_among_the_others(tmp_path):
    scan(line("Costs", 730, size=20) + lines(textwrap.wrap(" ".join(RAMP[2:]), 70))).save(
        scanned := io.BytesIO(), "PDF", resolution=180
    )
    file = pypdfium2.PdfDocument(pdf(lines(RAMP[:2])))
    file.import_pages(pypdfium2.PdfDocument(scanned.getvalue()))
    file.save(path := tmp_path / "a.pdf")
    record = read_files(path)
    (document,) = record.documents
    assert [sentence.text for sentence in record.sentences] == RAMP
    assert [block.kind for block in document.blocks] == ["paragraph", "heading", "paragraph"]
    assert (document.page_at(len(document.text) - 1), document.skipped) == (2, ())


@pytest.mark.slow
def test_a_photograph_that_its_camera_turned(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    scan(lines(RAMP[:2])).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    assert sentences_of(tmp_path) == RAMP[:2]


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match=r"a\.png.*gistkit\[ocr\]"):
        read_files(tmp_path / "a.png")
    written(tmp_path / "b.txt", "It shut.")
    assert ["gistkit[ocr]" in one.reason for one in document_of(tmp_path).skipped] == [True]


def test_too_many_pages_or_pixels_are_refused_unread(tmp_path):
    with pytest.raises(ValueError, match="over the limit of 200"):
        read_files(written(tmp_path / "a.pdf", pdf(*[PICTURE] * 201)))
    Image.new("1", (11_000, 10_000)).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match="over the limit of 100,000,000 pixels"):
        read_files(tmp_path / "a.png")
