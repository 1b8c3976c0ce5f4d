import json
import lzma

import pytest
from compare_seq_copy import measure, span_lengths, table
from derive_cnndm_sentences import find_pairs, main
from score_headlines import score
from tiny import tiny_model
from tiny.bases import RECORDS

from gistkit.records import parse_record

SENTENCE = "On Monday the council closed the old bridge after engineers found cracks."
ARTICLE = f"Shops fear a quiet spring. {SENTENCE}"
HIGHLIGHTS = (
    "Nothing here is in the article .\nThe council closed the old bridge .\nShops fear a quiet spring ."
)


def test_a_highlight_is_paired_only_with_a_sentence_that_it_shortens():
    assert list(find_pairs(ARTICLE, HIGHLIGHTS)) == [
        (1, SENTENCE.lower(), "the council closed the old bridge")
    ]
    assert list(find_pairs("", HIGHLIGHTS)) == []


def test_the_set_is_derived_from_a_copy_of_the_source(tmp_path):
    (tmp_path / "source").mkdir()
    for split in ("train", "validation", "test"):
        row = {"id": split, "article": ARTICLE, "highlights": HIGHLIGHTS}
        (tmp_path / "source" / f"{split}.jsonl").write_text(json.dumps(row))
    main([str(tmp_path), "--source", str(tmp_path / "source"), "--subset", "default"])
    with lzma.open(tmp_path / "cnndm_sentences" / "test.jsonl.xz") as file:
        assert [json.loads(line)["id"] for line in file] == ["test#1"]


def test_the_first_words_are_cut_to_each_headlines_length():
    report = score(["c d"], [parse_record({"document": "a c x d", "summary": "c d"})])
    assert (report["share_of_source"], report["rouge1"]["other"], report["rouge1"]["mean"]) == (0.5, 50, 50)


def test_adjacent_spans_are_counted_apart():
    assert span_lengths([4, 5, 6, -1, 0, -1, -1], [1, 0, 1, 1, 1, 1, 0]) == [2, 1, 1]


@pytest.mark.parametrize("longest", [0, 1, 5])
def test_steps_saved_follow_from_the_span_lengths(longest):
    report = measure(*tiny_model("seq_copy", max_span_length=longest), [*map(parse_record, RECORDS)], 3)
    saved = sum(tokens - tokens // length for length, tokens in report["copied"].items())
    assert report["tokens"] - report["steps"] == saved
    assert (saved > 0) == (longest > 1)
    assert table({"name": json.loads(json.dumps(report))}).endswith(f"| {saved / report['tokens']:.0%} |")
