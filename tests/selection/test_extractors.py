import pytest
from tiny import tiny_model
from tiny.bases import RECORDS

from gistkit.modeling import loading
from gistkit.records import parse_record
from gistkit.selection import extractor_names, load_extractor, model_selector
from gistkit.selection.extractors import NEEDS_TRAINING
from gistkit.training.recipe import recipe_names

SUMMARY = "Repairs will cost 4 million pounds. The old bridge closed on Monday."
BRIDGE = parse_record({"document": RECORDS[0]["document"], "summary": SUMMARY})
CHINESE = parse_record("市政府周一关闭了老桥。工程师在两个桥墩上发现了裂缝。")


@pytest.fixture
def loaded(monkeypatch):
    """The starters that were asked for. A tiny model stands in for each."""
    names = []

    def load(name, device=None):
        names.append(name)
        return tiny_model("bert_ext")

    monkeypatch.setattr(loading, "load", load)
    return names


def test_lead_takes_the_first_sentences_however_short():
    record = parse_record("Yes. It rained all day long. Nobody came. The match was put off.")
    assert load_extractor("lead")(record).chosen == [0, 1, 2]
    assert load_extractor("LEAD")(BRIDGE, max_words=14).chosen == [0, 1]


def test_the_oracle_reads_the_reference_and_needs_one():
    oracle = load_extractor("oracle")
    assert oracle(BRIDGE).chosen == [3, 0]
    assert oracle(BRIDGE, sentences=1).chosen == oracle(BRIDGE, max_words=10).chosen == [3]
    with pytest.raises(ValueError, match='has no "summary"'):
        oracle(CHINESE)


@pytest.mark.parametrize("name", ["BertExt", "match-sum", "hier_gru", "AttSum"])
def test_an_untrained_method_names_its_recipe(name):
    with pytest.raises(ValueError, match="needs training: run `gistkit train"):
        load_extractor(name)


def test_the_recipes_that_are_named_exist():
    assert set(NEEDS_TRAINING.values()) <= set(recipe_names())


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=f"Unknown extractor 'leed'.*{', '.join(extractor_names())}"):
        load_extractor("leed")


def test_a_trained_folder_selects_as_its_model_does(tmp_path):
    model, processor = tiny_model("bert_ext")
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    found, expected = load_extractor(tmp_path)(BRIDGE), processor.select(model, BRIDGE)
    assert found.chosen == expected.chosen
    assert found.scores == pytest.approx(expected.scores, abs=1e-5)


def test_the_default_follows_query_and_language_and_loads_each_model_once(loaded):
    select = load_extractor()
    assert loaded == []
    select(BRIDGE)
    select(BRIDGE)
    assert loaded == ["key-sentences"]
    select(CHINESE)
    load_extractor()(parse_record(BRIDGE, query="cost"))
    assert loaded == ["key-sentences", "query-scorer", "query-scorer"]


def test_match_sum_reranks_the_key_sentences(loaded):
    selection = model_selector(*tiny_model("match_sum"))(BRIDGE)
    assert loaded == ["key-sentences"]
    assert selection.parts["first_stage"] == load_extractor("key-sentences")(BRIDGE).scores


def test_a_language_that_the_model_cannot_read_is_refused():
    model, processor = tiny_model("bert_ext")
    processor.languages = ["en"]
    with pytest.raises(ValueError, match="reads only English"):
        model_selector(model, processor)(CHINESE)


def test_a_writer_is_no_extractor():
    with pytest.raises(ValueError, match="cannot serve as an extractor"):
        model_selector(*tiny_model("seq_copy"))
