"""Devices that are not at hand, as far as a CPU can stand in for them."""

from importlib import import_module

import pytest
import torch
from accelerate import cpu_offload
from tiny import tiny_model
from tiny.bases import RECORDS
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import AutoModel, BitsAndBytesConfig, pipeline

import gistkit
from gistkit.modeling.kernels.decoding_cache import DecodingCache
from gistkit.modeling.loading import choose_device
from gistkit.modeling.model_types import MODEL_TYPES


def with_batch(model_type):
    model, processor = tiny_model(model_type)
    return model, dict(processor.collate([processor.encode_record(row) for row in RECORDS]))


@pytest.fixture
def saved(tmp_path):
    def save(model_type):
        for part in tiny_model(model_type):
            part.save_pretrained(tmp_path / "model")
        return tmp_path / "model"

    return save


def on_disk(model_type):
    """A device map with all but one small layer on the disk. Older accelerate refuses one without that."""
    owners = [name.rpartition(".")[0] for name in tiny_model(model_type)[0].state_dict()]
    return dict.fromkeys(owners, "disk") | {[name for name in owners if name != "lm_head"][-1]: "cpu"}


def summary(model, **options):
    return gistkit.pipeline(model=model, extractor="lead", **options)(RECORDS[0])[0]["summary_text"]


def test_any_accelerator_is_chosen_but_not_for_int8(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("meta"))
    assert (choose_device().type, choose_device(precision="int8").type) == ("meta", "cpu")


class WithoutDoubles(TorchDispatchMode):
    """As Apple's MPS is."""

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        result = operator(*arguments, **options or {})
        doubles = [one for one in tree_leaves(result) if getattr(one, "dtype", None) == torch.float64]
        assert not any(one.ndim for one in doubles), f"{operator} gives float64"
        return result


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_no_model_needs_float64(model_type):
    model, batch = with_batch(model_type)
    assert torch.float64 not in {tensor.dtype for tensor in (*batch.values(), *model.state_dict().values())}
    with WithoutDoubles():
        model.generate(**batch)
        model.train()(**batch).loss.backward()


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_data_parallel_s_copies_share_the_loss(model_type, monkeypatch):
    replication = import_module("torch.nn.parallel.replicate")
    monkeypatch.setattr(replication, "_get_device_index", lambda device, optional: device)
    monkeypatch.setattr(
        replication, "_broadcast_coalesced_reshape", lambda own, *_, **__: [[*map(torch.clone, own)]] * 2
    )
    model, batch = with_batch(model_type)
    half, losses = (
        torch.tensor([[10]]),
        [],
    )  # The Trainer gives each copy its share of the count, in this shape.
    for number, copy in enumerate(replication.replicate(model, [0, 1])):
        rows = {name: tensor.chunk(2)[number] for name, tensor in batch.items()}
        losses.append(copy(**rows, num_items_in_batch=half).loss.mean())
    whole = model(**batch, num_items_in_batch=torch.tensor(20)).loss
    torch.testing.assert_close(sum(losses) / 2, whole, rtol=0.01, atol=0)  # Experts are balanced on each.


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_a_model_on_disk_or_spread_gives_the_same_summary(model_type, saved, tmp_path):
    folder = saved(model_type)
    size = (folder / "model.safetensors").stat().st_size
    for where in (
        {"device_map": on_disk(model_type)},
        {"device_map": "auto", "max_memory": {"cpu": size * 3 // 4}},
    ):
        model = AutoModel.from_pretrained(folder, offload_folder=tmp_path / "offload", **where)
        assert any(weight.is_meta for weight in model.parameters()) == model.divisible
        assert summary(model) == summary(folder)


def test_offloading_after_loading_and_through_transformers_pipeline(saved, tmp_path):
    folder = saved("guided_moe")
    assert summary(cpu_offload(AutoModel.from_pretrained(folder), "cpu")) == summary(folder)
    placing = {"device_map": on_disk("guided_moe"), "model_kwargs": {"offload_folder": tmp_path / "offload"}}
    stock = pipeline("summarization", model=str(folder), trust_remote_code=True, **placing)
    plain = pipeline("summarization", model=str(folder), trust_remote_code=True)
    assert next(iter(stock.model.hf_device_map.values())) == "disk"
    assert stock(RECORDS[0]) == plain(RECORDS[0])


@pytest.mark.parametrize(
    ("option", "message"), [({"device": "meta"}, "cannot move"), ({"precision": "int8"}, "keeps")]
)
def test_a_placed_model_is_neither_moved_nor_cast(option, message, saved):
    with pytest.raises(ValueError, match=message):
        summary(cpu_offload(AutoModel.from_pretrained(saved("guided_moe")), "cpu"), **option)


def test_the_cache_serves_a_layer_on_another_device():
    cache, there = DecodingCache(4, fixed=True), torch.empty(1, 2, 3, 8, device="meta")
    cache.start(1, 3, torch.empty(0))
    cache.begin_step()
    seen = set()

    class Devices(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), options=None):
            seen.add(frozenset(one.device.type for one in tree_leaves(arguments) if torch.is_tensor(one)))
            return operator(*arguments, **options or {})

    with Devices():
        assert cache.attend_to_self("layer", there, there, there).is_meta
    assert max(map(len, seen)) == 1


def test_linear_layers_are_plain_unless_tuned():
    def kinds(model):
        return {type(module) for module in model.modules() if isinstance(module, torch.nn.Linear)}

    model = tiny_model("guided_moe")[0]
    assert kinds(model) == kinds(model.tune("float32").tune(None)) == {torch.nn.Linear}


def test_bitsandbytes_quantizes_the_layers(saved):
    pytest.importorskip("bitsandbytes")
    settings = BitsAndBytesConfig(load_in_8bit=True)
    model = AutoModel.from_pretrained(saved("guided_moe"), quantization_config=settings, device_map="cpu")
    assert summary(model)
    assert model.decoder.layers[0].cross_attn.q_proj.weight.dtype == torch.int8
