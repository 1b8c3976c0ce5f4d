import json

import datasets
import derive_cnndm
import measure_key_sentences
import pytest
from tiny.bases import RECORDS

from gistkit.reading import read_records
from gistkit.records import parse_record
from gistkit.selection.simple import select_oracle


def test_text_is_tokenized_as_the_uncased_set_is():
    text = 'Mr. Lee’s U.S. firm paid $1,000.50 (a one-off).\n"I don\'t know," he said.'
    expected = "mr. lee 's u.s. firm paid $ 1,000.50 ( a one-off ) .\n`` i do n't know , '' he said ."
    assert derive_cnndm.tokenize(text) == expected


def test_the_sets_are_derived_and_measured(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    source, data = tmp_path / "source", tmp_path / "data"
    source.mkdir()
    rows = [
        {"id": "library", "article": RECORDS[1]["document"], "highlights": RECORDS[1]["summary"]},
        {"id": "empty", "article": "", "highlights": "Nothing."},
    ]
    for split in ("train", "validation", "test"):
        (source / f"{split}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    derive_cnndm.main([str(data), "--source", str(source), "--subset", "default"])
    [row] = read_records(data / "cnndm_uncased" / "train.jsonl.xz")
    assert row["summary"] == "the old building will become a clinic ."

    measure_key_sentences.main([str(data), "--sets", "cnndm", "--extractors", "oracle"])
    lead, oracle = (line.split(" | ") for line in capsys.readouterr().out.splitlines()[2:])
    assert lead[1:3] == ["lead-3", "12.12"]  # "the" and "a", among 26 words and 7
    assert oracle[1:3] == ["oracle", "100.00"]
    assert oracle[-1].startswith("+87.88")


def test_only_the_oracle_is_shown_a_reference():
    with pytest.raises(ValueError, match='has no "summary"'):
        measure_key_sentences.summarize([parse_record(RECORDS[0])], "key-sentences", select_oracle)
