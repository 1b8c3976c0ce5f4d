import json
import lzma

import pytest
from compare_seq_copy import measure, span_lengths, table
from derive_cnndm_sentences import find_pairs, main
from measure_headlines import hedges_kept, tokenized
from needs import needs
from pruning import KeepRates, Pruner
from score_headlines import score
from sentence_trees import Word, complete, render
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


def test_text_is_respelt_as_in_a_tokenized_corpus():
    assert (
        tokenized("Ann's firm (IBM) didn't pay $4,500.")
        == "ann 's firm -lrb- ibm -rrb- did n't pay $ #,### ."
    )


@pytest.mark.parametrize(
    ("line", "kept"), [("Lee may be charged", [True]), ("Lee charged", [False]), ("Ann left", [])]
)
def test_a_hedge_counts_only_where_its_word_is_kept(line, kept):
    assert hedges_kept("Lee may be charged after Ann left in May last year", line) == kept


def tree(*rows):
    """From rows of a word, its tag, its relation and its head's place."""
    words = [Word(text, " ", text.lower(), tag, relation) for text, tag, relation, _ in map(str.split, rows)]
    for place, (word, row) in enumerate(zip(words, rows, strict=True)):
        if (head := int(row.split()[-1])) != place:
            word.head, word.fronted = words[head], place < head
            word.head.children.append(word)
    return words


CHARGED = [
    *("A DT det 1", "man NN nsubjpass 4", "has VBZ aux 4", "been VBN auxpass 4", "charged VBN ROOT 4"),
    *("with IN prep 4", "alleged JJ amod 7", "fraud NN pobj 5", "in IN prep 4", "Leeds NNP pobj 8"),
]


def test_a_line_is_completed_with_what_its_words_need():
    words = tree(*CHARGED)
    top, kept = complete(words, [words[7]])
    assert (top.text, render(words, kept)) == ("charged", "A man has been charged with alleged fraud")


def test_pruning_spares_small_words_and_keeps_a_complement_that_the_references_keep():
    words, rates = tree(*CHARGED), KeepRates()
    for _ in range(5):
        rates.add(set(words[:8]))
    assert [render(words, line) for line in Pruner(words, set(words), rates).shorter_lines(words[4])] == [
        "man has been charged with alleged fraud in Leeds",
        "man charged with alleged fraud in Leeds",
        "man charged with alleged fraud",
    ]


def test_a_word_needs_its_head_and_a_head_its_subject_object_and_hedge():
    words = tree(*CHARGED)
    sure = {(a.text, b.text) for a, b, strength in needs(words, set(words), KeepRates()) if strength == 1}
    assert sure >= {("charged", "man"), ("with", "fraud"), ("fraud", "alleged"), ("in", "charged")}
    assert sure.isdisjoint({("man", "A"), ("charged", "in"), ("charged", "has")})
