"""Each sample file gives its eight sentences, and nothing of its format."""

import gzip

import pytest
from reading.samples import FILES, RAMP, document_of, sentences_of, written

from gistkit.reading import read_files, read_text

OTHERWISE = ("heading-and-power.html", "aes-locked.pdf")


@pytest.mark.parametrize("name", sorted(file.name for file in FILES.iterdir() if file.name not in OTHERWISE))
def test_a_sample_gives_the_eight_sentences(name):
    document = document_of(FILES / name)
    assert sentences_of(FILES / name) == RAMP
    assert (document.name, document.extracted) == (str(FILES / name), not name.endswith(".txt"))
    assert bool(document.skipped) == (name == "part-scanned.pdf")
    assert read_text(str(FILES / name)) == document.text


def test_a_heading_is_no_sentence_and_a_power_stays_one():
    assert sentences_of(FILES / "heading-and-power.html") == [
        RAMP[0],
        "The old ramp has carried 10⁶ cars since it was built.",
    ]


def test_a_compressed_file_is_read_by_its_inner_name(tmp_path):
    packed = gzip.compress((FILES / "tracked-changes.docx").read_bytes())
    assert sentences_of(written(tmp_path / "a.DOCX.gz", packed)) == RAMP


@pytest.mark.parametrize("name", ["running-header.pdf", "text-box.docx"])
@pytest.mark.parametrize("share", [0.01, 0.1])
def test_a_file_that_was_cut_short_is_refused_by_name(tmp_path, name, share):
    data = (FILES / name).read_bytes()
    with pytest.raises(ValueError, match=f"{name} is not a readable"):
        read_files(written(tmp_path / name, data[: int(share * len(data))]))
