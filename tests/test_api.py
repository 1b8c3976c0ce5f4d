import pytest
import torch
import transformers
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder

import gistkit
from gistkit.modeling import loading
from gistkit.modeling.kernels.packed_products import is_supported

BRIDGE = RECORDS[0]["document"]
CHINESE = "我们在这个地方，他们不在。这是一个大国，有人来了。他们要出国，我们不要。"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    saved = {}
    for model_type in ("guided_moe", "bert_ext", "hier_gru", "seq_copy"):
        saved[model_type] = tmp_path_factory.mktemp(model_type)
        for part in tiny_model(model_type):
            part.save_pretrained(saved[model_type])
    return saved


@pytest.fixture
def loaded(folders, monkeypatch):
    """Tiny models stand in for the starters. The list names those that have been loaded."""
    stand_ins = dict(zip(loading.STARTERS, folders.values(), strict=True))
    names, load = [], loading.load

    def tiny_load(name, device=None):
        names.append(name)
        return load(stand_ins.get(name, name), device)

    monkeypatch.setattr(loading, "load", tiny_load)
    return names


@pytest.mark.parametrize(
    ("model_type", "method"),
    [("guided_moe", "abstractive"), ("hier_gru", "extractive"), ("seq_copy", "headline")],
)
def test_the_method_follows_the_model(folders, model_type, method):
    summarize = gistkit.pipeline(model=folders[model_type], extractor="lead")
    assert isinstance(summarize, transformers.Pipeline)
    assert summarize(BRIDGE)[0]["method"] == method


def test_a_loaded_model_and_a_plain_bart_serve_too(folders):
    model = transformers.AutoModel.from_pretrained(folders["guided_moe"])
    assert gistkit.pipeline(model=model)(BRIDGE) == gistkit.pipeline(model=folders["guided_moe"])(BRIDGE)
    assert type(gistkit.pipeline(model=base_folder("bart")).model) is gistkit.GuidedMoESummarizer


def test_an_extractor_gives_the_writer_its_guidance(folders):
    [result] = gistkit.pipeline(model=folders["guided_moe"], extractor="lead")(BRIDGE)
    assert " ".join(result["guidance"]) == BRIDGE[: BRIDGE.index(" Repairs")]


def test_a_second_model_loads_when_it_is_first_needed(loaded):
    summarize = gistkit.pipeline()
    assert summarize(BRIDGE)[0]["guidance"] == []
    assert loaded == ["guided-bart"]
    guidance = summarize(BRIDGE, query="What will the repairs cost?")[0]["guidance"]
    assert guidance
    assert all(sentence in BRIDGE for sentence in guidance)
    assert loaded == ["guided-bart", "query-scorer"]


def test_chinese_is_extracted_where_the_chat_model_cannot_be_had(loaded, caplog):
    assert [result["method"] for result in gistkit.pipeline()([CHINESE, BRIDGE])] == [
        "extractive",
        "abstractive",
    ]
    assert "exact extracts" in caplog.text
    with pytest.raises(ValueError, match="cannot read this text, which is in Chinese"):
        gistkit.pipeline("abstractive")(CHINESE)


@pytest.mark.parametrize(
    ("method", "text", "query", "starter"),
    [
        (None, BRIDGE, None, "guided-bart"),
        (None, CHINESE, None, "query-scorer"),
        ("extractive", BRIDGE, None, "key-sentences"),
        ("extractive", BRIDGE, "the cost", "query-scorer"),
    ],
)
def test_a_call_loads_only_the_model_that_it_needs(loaded, method, text, query, starter):
    summarize = gistkit.pipeline(method)
    assert loaded == []
    assert summarize(text, query=query, kind="news")[0]["model"] == starter
    assert loaded == [starter]


def test_a_call_may_name_another_method_and_no_model_is_loaded_twice(loaded):
    summarize = gistkit.pipeline(num_beams=2)
    for method in ("extractive", "headline", "abstractive"):
        for query in (None, "the cost"):
            assert summarize(BRIDGE, method=method, query=query)[0]["method"] == method
    summarize(CHINESE)
    summarize(BRIDGE, method="extractive", shorten=True, max_words=12)
    assert summarize({"document": BRIDGE, "summary": "It shut."}, method="check")[0]["method"] == "check"
    assert sorted(loaded) == sorted(loading.STARTERS)


def test_a_named_model_serves_its_own_method_and_a_starter_any_other(folders, loaded):
    summarize = gistkit.pipeline(model=folders["bert_ext"])
    assert summarize(BRIDGE, method="extractive")[0]["model"] == str(folders["bert_ext"])
    assert summarize(BRIDGE, method="headline")[0]["model"] == "headline"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "poem"}, "Unknown method 'poem'"),
        ({"model": "no-such-model"}, "Unknown model 'no-such-model'"),
        ({"model": "./no-such-folder"}, "Unknown model"),
        ({"precision": "int3"}, "Unknown precision 'int3'"),
        ({"precision": "float16", "device": "cpu"}, "float16 does not run on cpu"),
        ({"device": "cuda:99"}, "device 'cuda:99' cannot be used"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises((ValueError, OSError), match=message):
        gistkit.pipeline(**arguments)


def test_a_folder_of_the_wrong_kind_is_named(folders, tmp_path):
    with pytest.raises(ValueError, match="serves the headline method"):
        gistkit.pipeline("extractive", folders["seq_copy"])
    with pytest.raises(ValueError, match="is a bert model"):
        gistkit.pipeline(model=base_folder("bert"))
    with pytest.raises((ValueError, OSError), match=r"config\.json"):
        gistkit.pipeline(model=tmp_path)


@pytest.mark.skipif(not is_supported("int8"), reason="this CPU has no int8 kernel")
def test_packing_from_the_file_equals_packing_from_memory(folders):
    summarize = gistkit.pipeline(model=folders["guided_moe"], precision="int8")
    batch = summarize.processor(BRIDGE, text_target="A bridge.", return_tensors="pt")
    with torch.no_grad():
        from_file = summarize.model(**batch).logits
        assert not torch.equal(summarize.model.tune(None)(**batch).logits, from_file)
        assert torch.equal(summarize.model.tune("int8")(**batch).logits, from_file)


def test_the_default_model_is_converted_once_and_a_failure_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(loading.constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(loading, "DEFAULT_BASE", "/no/such/checkpoint")
    with pytest.raises(OSError, match="could not be loaded"):
        loading.default_folder()
    assert not any(path.is_dir() for path in tmp_path.glob("*/*/*/*"))

    monkeypatch.setattr(loading, "DEFAULT_BASE", base_folder("bart"))
    first = loading.load("guided-bart")[0]
    monkeypatch.setattr(loading, "build", None)
    torch.testing.assert_close(loading.load("guided-bart")[0].state_dict(), first.state_dict())
