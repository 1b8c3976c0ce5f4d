import copy

import pytest
import torch
from tiny.judges import save_tiny_deberta
from transformers import AutoModelForSequenceClassification

from gistkit.grounding.checker import Checker
from gistkit.grounding.deberta import FastDeberta, can_speed_up
from gistkit.grounding.loading import in_float32
from gistkit.modeling.kernels.packed_products import is_supported

pytestmark = pytest.mark.skipif(not is_supported("float32"), reason="no oneDNN")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return AutoModelForSequenceClassification.from_pretrained(
        save_tiny_deberta(tmp_path_factory.mktemp("nli"))
    )


@pytest.mark.parametrize(
    ("precision", "tolerance"), [("float32", 1e-4), ("unpacked", 1e-4), ("bfloat16", 0.3), ("int8", 0.3)]
)
@pytest.mark.parametrize("length", [1, 2, 7, 40, 128])  # Distances past 8 share buckets.
def test_the_logits_are_those_of_transformers(model, precision, tolerance, length):
    if precision != "unpacked" and not is_supported(precision):
        pytest.skip(f"no {precision}")
    ids = torch.randint(
        5, model.config.vocab_size, (length,), generator=torch.Generator().manual_seed(length)
    )
    assert can_speed_up(model)
    logits = FastDeberta(model, 128, precision)(ids.tolist())
    torch.testing.assert_close(logits, model(ids[None]).logits[0], atol=tolerance, rtol=0)


@pytest.mark.parametrize(
    ("name", "value"), [("share_att_key", False), ("pos_att_type", ["c2p"]), ("type_vocab_size", 2)]
)
def test_another_variant_is_left_to_transformers(model, monkeypatch, name, value):
    monkeypatch.setattr(model.config, name, value)
    assert not can_speed_up(model)


def test_a_table_of_words_left_in_16_bits_changes_no_logit(model):
    stored, ids = copy.deepcopy(model).half(), [5, 9, 7, 6]
    expected = FastDeberta(copy.deepcopy(stored).float(), 128, "float32")(ids)
    assert torch.equal(FastDeberta(in_float32(stored), 128, "float32")(ids), expected)
    assert stored.get_input_embeddings().weight.dtype == torch.float16


@pytest.mark.skipif(not is_supported("int8"), reason="this CPU has no int8 kernel")
def test_a_checker_reads_at_the_precision_asked_for(model):
    pairs = [("The old bridge is closed.", "The bridge is open.")]
    exact, rounded = (
        Checker(model.name_or_path, "cpu", one).judge.read(pairs) for one in ("float32", "int8")
    )
    assert rounded != exact
    assert rounded == pytest.approx(exact, abs=0.1)
