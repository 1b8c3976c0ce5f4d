import copy
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from tiny import tiny_model
from tiny.bases import base_folder
from tiny.guided_moe import GUIDANCE, TEXTS, batch_of, shaken
from transformers import AutoModelForSeq2SeqLM

from gistkit.modeling.guided_moe import generation as guided_generation
from gistkit.modeling.kernels.decoding_cache import DecodingCache
from gistkit.modeling.kernels.packed_products import Linear, is_supported, pack

SEARCHES = [
    {"num_beams": 1},
    {"num_beams": 3, "early_stopping": True},
    {"num_beams": 4, "early_stopping": False, "length_penalty": 0.5, "num_return_sequences": 2},
    {"num_beams": 1, "do_sample": True, "num_return_sequences": 2},
    {"num_beams": 2, "do_sample": True},
]


@pytest.fixture(scope="module")
def ending():
    """A model whose summaries end at different lengths, and a batch for it."""
    model, processor = shaken()
    model.lm_head.bias.data[model.config.eos_token_id] += 2.4
    inputs = processor(TEXTS, guidance=GUIDANCE, return_tensors="pt")
    return model, processor, inputs


def generate(model, inputs, **search):
    torch.manual_seed(0)
    return model.generate(**inputs, **search)


def trimmed(ids):
    """The tokens before the end; what follows the end is filler."""
    ids = ids.tolist()
    return ids[: [*ids, 2].index(2, 1)]


@pytest.mark.parametrize("search", SEARCHES)
def test_same_tokens_as_stock_bart(search):
    bart = AutoModelForSeq2SeqLM.from_pretrained(base_folder("bart"))
    model, processor = tiny_model("guided_moe", num_experts=1, guidance_attention=False)
    bart.final_logits_bias[0, 2] += 2.4
    model.lm_head.bias.data[2] += 2.4
    inputs = processor.tokenizer(TEXTS, padding=True, return_tensors="pt")
    expected, found = generate(bart, inputs, **search), generate(model.tune(), inputs, **search)
    assert [*map(trimmed, found)] == [*map(trimmed, expected)]


@pytest.mark.parametrize("fixed", [False, True], ids=["cpu path", "gpu path"])
@pytest.mark.parametrize("search", SEARCHES[:4])
def test_cached_equals_uncached(ending, search, fixed, monkeypatch):
    model, _, inputs = ending
    monkeypatch.setattr(guided_generation, "DecodingCache", lambda n, _, stop: DecodingCache(n, fixed, stop))
    cached, uncached = (generate(model, inputs, use_cache=use, **search) for use in (True, False))
    assert [*map(trimmed, cached)] == [*map(trimmed, uncached)]


@pytest.mark.parametrize("beams", [1, 3])
def test_batched_equals_single_while_inputs_leave(ending, beams):
    model, processor, inputs = ending
    together = [*map(trimmed, generate(model, inputs, num_beams=beams, early_stopping=beams > 1))]
    assert len(set(map(len, together))) > 1
    for text, guidance, expected in zip(TEXTS, GUIDANCE, together, strict=True):
        alone = processor(text, guidance=guidance, return_tensors="pt")
        assert trimmed(generate(model, alone, num_beams=beams, early_stopping=beams > 1)[0]) == expected


def test_beam_1_equals_greedy(ending):
    model, _, inputs = ending
    ids = torch.tensor([[2, 0]] * len(TEXTS))
    for _ in range(8):
        ids = torch.cat([ids, model(**inputs, decoder_input_ids=ids).logits[:, -1:].argmax(-1)], 1)
    found = generate(model, inputs, num_beams=1, max_length=11, no_repeat_ngram_size=0)[:, :10]
    assert [*map(trimmed, found)] == [*map(trimmed, ids)]


def test_a_forced_start_is_continued_as_without_a_cache(ending):
    model, _, inputs = ending
    inputs = {**inputs, "decoder_input_ids": torch.tensor([[2, 0, 300, 301]] * len(TEXTS))}
    cached, uncached = (generate(model, inputs, use_cache=use) for use in (True, False))
    assert [*map(trimmed, cached)] == [*map(trimmed, uncached)]


def test_source_keys_are_made_once_an_input(ending):
    model, _, inputs = ending
    tokens = []
    projection = model.decoder.layers[0].cross_attn.k_proj
    with projection.register_forward_hook(lambda _, args, output: tokens.append(output[..., 0].numel())):
        generate(model, inputs, num_beams=4)
    assert sum(tokens) == inputs["attention_mask"].sum()


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-6), ("bfloat16", 1e-2), ("int8", 2e-2)])
@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (2, 70)])
def test_packed_products_equal_linear(precision, error, shape):
    if not is_supported(precision):
        pytest.skip(f"this CPU has no {precision} kernel")
    torch.manual_seed(0)
    weight, bias, x = torch.randn(601, 48), torch.randn(601), torch.randn(*shape, 48)
    expected = torch.nn.functional.linear(x, weight, bias)
    assert (pack(weight, bias, precision)(x) - expected).norm() < error * expected.norm()


@pytest.mark.skipif(not is_supported("float32"), reason="this CPU has no packed kernel")
@pytest.mark.parametrize("last", [0.5, 0.1, 1e5, 1e5 + 1, 3 * 2.0**-30, 2.0**20, 2.0**-50])
def test_float32_rounds_no_weight_and_no_input(last):
    weight = torch.eye(100)
    weight[-1, -1] = last
    x = torch.rand(3, 100, generator=torch.Generator().manual_seed(0))
    assert torch.equal(pack(weight, torch.zeros(100), "float32")(x), x * weight.diagonal())


@pytest.mark.skipif(not is_supported("int8"), reason="this CPU has no int8 kernel")
def test_int8_does_not_overflow_or_mix_rows():
    product = pack(torch.ones(32, 64), torch.zeros(32), "int8")
    found = product(torch.tensor([[1000.0], [-0.001]]).expand(2, 64))
    torch.testing.assert_close(found, torch.tensor([[64000.0], [-0.064]]).expand(2, 32), rtol=1e-3, atol=0)


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_a_tuned_model_saves_copies_and_trains(precision, tmp_path):
    model, processor = shaken(expert_dropout=0.0)
    batch = batch_of(processor)

    @torch.no_grad()
    def logits(model):
        return model.eval()(**batch).logits

    plain, tuned = logits(model), logits(model.tune(precision))
    model.save_pretrained(tmp_path)
    assert torch.equal(logits(type(model).from_pretrained(tmp_path)), plain)
    assert torch.equal(logits(copy.deepcopy(model)), tuned)
    assert logits(copy.deepcopy(model).to(torch.float64)).dtype == torch.float64

    model.train()(**batch).loss.backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    trained = logits(model)
    assert not torch.allclose(trained, tuned, atol=0.1)
    assert torch.equal(trained, logits(model.tune(precision)))


def test_a_write_to_data_reaches_the_packed_weight():
    layer = Linear(8, 8).eval()
    layer.precision = "float32" if is_supported("float32") else None
    with torch.no_grad():
        layer(torch.ones(1, 8))
        layer.weight.data.zero_()
        assert torch.equal(layer(torch.ones(1, 8))[0], layer.bias)


@pytest.mark.skipif(not is_supported("float32"), reason="this CPU has no packed kernel")
@pytest.mark.parametrize("avx512", [False, True])
@torch.no_grad()
def test_a_brief_run_packs_only_what_every_step_uses(monkeypatch, avx512):
    monkeypatch.setattr(torch.cpu, "_is_avx512_supported", lambda: avx512)
    model, processor = shaken()
    batch, weights, read = batch_of(processor), model.state_dict(), []
    expected = model(**batch).logits
    model.tune("float32", lambda name: read.append(name) or weights[name], brief=True)
    torch.testing.assert_close(model(**batch).logits, expected, atol=1e-4, rtol=1e-4)
    assert "decoder.layers.0.cross_attn.q_proj.weight" in read
    assert not [name for name in read if name.startswith("encoder") or "cross_attn.k_proj" in name]


@pytest.mark.skipif(not is_supported("float32"), reason="this CPU has no packed kernel")
@torch.no_grad()
def test_a_write_during_packing_in_the_background_is_not_lost():
    layer, written = Linear(8, 8).eval(), threading.Event()
    layer.precision, stored = "float32", copy.deepcopy(layer.state_dict())
    with ThreadPoolExecutor(1) as pool:
        layer.pack_on(pool, lambda name: written.wait() and stored[name])
        layer.weight.data.zero_()
        written.set()
    assert torch.equal(layer(torch.ones(1, 8))[0], layer.bias)
