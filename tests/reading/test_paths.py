"""A `Path` that is given to a pipeline is read as a file."""

import pytest
from reading.samples import FILES, RAMP
from tiny import tiny_model

import gistkit
from gistkit.reading import read_files

WORD = FILES / "tracked-changes.docx"


@pytest.fixture(scope="module")
def lead():
    model, processor = tiny_model("bert_ext")
    return gistkit.pipeline(model=model, processor=processor, extractor="lead", sentences=3)


@pytest.mark.parametrize(
    "given",
    [WORD, [WORD], {"document": WORD}, {"documents": [WORD]}, read_files(WORD)],
    ids=lambda given: type(given).__name__,
)
def test_a_path_is_read(lead, given):
    (result,) = lead(given)
    assert (result["summary_text"], result["files"]) == (" ".join(RAMP[:3]), [str(WORD)])
    source = result["sentences"][2]["sources"][0]
    assert result["texts"][0][source["start"] : source["end"]] == RAMP[2]


def test_a_string_is_never_taken_for_a_file(lead):
    (result,) = lead(str(WORD))
    assert "files" not in result
    assert result["summary_text"] == str(WORD)


def test_the_result_names_what_was_skipped(lead):
    (result,) = lead(FILES.with_name("meaning") / "struck-text.html")
    assert [(one["part"], one["reason"]) for one in result["skipped"]] == [("4 passages", "struck through")]
