import pytest
from tiny.bases import RECORDS
from tiny.writers import save_tiny_chat

import gistkit
from gistkit.modeling.kernels import tuning
from gistkit.modeling.progress import watching

GREEDY = {"do_sample": False, "max_new_tokens": 20}


@pytest.fixture
def writer(tmp_path):
    return gistkit.pipeline(model=save_tiny_chat(tmp_path), device="cpu", max_words=12, check=False)


def test_drafting_keeps_a_chat_models_tokens(writer, monkeypatch):
    generate, found, drafts = writer.model.generate, [], []

    def spy(*arguments, **options):
        ids = generate(*arguments, **options)
        found.append(("prompt_lookup_num_tokens" in options, ids.tolist()))
        return ids

    writer.model.generate = spy
    with watching(lambda _, draft: drafts.append(draft)):
        writer(RECORDS[0]["document"])
    monkeypatch.setattr(tuning, "LOOKUP", {})
    writer(RECORDS[0]["document"])
    assert found == [(True, found[0][1]), (False, found[0][1])]
    assert any(drafts)
    assert not any(RECORDS[0]["document"][:40] in draft for draft in drafts)


def test_there_is_no_drafting_where_transformers_has_none(writer):
    model = writer.model
    assert tuning.drafting(model, 1, GREEDY)
    assert not tuning.drafting(model, 2, GREEDY)
    assert not tuning.drafting(model, 1, GREEDY | {"num_beams": 2})
    model.config.layer_types = ["linear_attention"] * model.config.num_hidden_layers
    assert not tuning.drafting(model, 1, GREEDY)
