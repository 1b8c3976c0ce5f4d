"""Loading a chat model: in 4 bits from its stored copy, or in its own dtype, if there is room."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from tiny.writers import save_tiny_t5, save_wide_chat
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

import gistkit
from gistkit.grounding.loading import load_judge
from gistkit.modeling import pretrained, room, stored_int4
from gistkit.modeling.kernels import llama
from gistkit.modeling.kernels.cpu import can_compile
from gistkit.modeling.pretrained import load_writer
from gistkit.modeling.quantizing import Int4Head
from gistkit.modeling.slots import SlotCache, slots_for

pytestmark = pytest.mark.skipif(not can_compile(), reason="this CPU or torch has no 4-bit kernels")

IDS = torch.arange(10, 50)[None]
ACCELERATOR = torch.device("meta")


@pytest.fixture(autouse=True)
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(pretrained, "FEWEST_FOR_INT4", 300_000)
    return tmp_path / "assets"


@pytest.fixture
def folder(tmp_path):
    return save_wide_chat(tmp_path / "chat")


def error(found, expected):
    return float((found - expected).norm() / expected.norm())


def is_int4(model):
    return isinstance(model.get_output_embeddings(), Int4Head)


@pytest.mark.parametrize(
    ("model_type", "changes"),
    [
        ("granite", {"embedding_multiplier": 12.0, "residual_multiplier": 0.22, "logits_scaling": 8.0}),
        ("llama", {"attention_bias": True, "mlp_bias": True}),
        ("mistral", {"sliding_window": None}),
        ("qwen2", {"tie_word_embeddings": True}),
        ("qwen3", {}),
        ("smollm3", {"no_rope_layers": [0, 1]}),
        ("phi3", {}),
    ],
)
@torch.inference_mode()
def test_a_copy_is_near_its_original_and_its_own_pass_is_that_of_transformers(tmp_path, model_type, changes):
    folder = save_wide_chat(tmp_path / "chat", model_type, **changes)
    model, _ = load_writer(folder)
    logits = model(IDS).logits[0]
    assert is_int4(model)
    assert (
        error(logits, AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)(IDS).logits[0]) < 0.4
    )

    cache, slots, ids = slots_for(model, 64), torch.randperm(64), IDS[0].tolist()
    assert isinstance(cache, llama.LlamaSlots if model_type in llama.MODEL_TYPES else SlotCache)
    cache.run([(ids[:30], slots[:30])], scored=0)
    branch = torch.cat([slots[:20], slots[50:52]])
    found = cache.run([(ids[30:], slots[:40]), (ids[20:22], branch)], scored=12)
    assert error(found, torch.cat([logits[30:], logits[20:22]])) < 0.03  # An input may round the other way.


def test_the_likeliest_tokens_get_exact_logits(folder):
    head, x = load_writer(folder)[0].lm_head, torch.randn(5, 128)
    best = head(x).topk(3)
    assert torch.allclose(best.values, (x @ head.weight.float().T).topk(3).values, atol=1e-5)


def test_a_copy_is_made_once_and_again_when_the_model_changes(folder, assets, monkeypatch):
    Path(folder, "generation_config.json").write_text('{"eos_token_id": [2, 7]}')
    first = load_writer(folder)[0](IDS).logits
    with monkeypatch.context() as patch:
        patch.delattr(stored_int4, "quantize")
        model = load_writer(folder)[0]
    assert torch.equal(model(IDS).logits, first) and model.generation_config.eos_token_id == [2, 7]
    save_wide_chat(folder, num_hidden_layers=3)
    assert not torch.equal(load_writer(folder)[0](IDS).logits, first)
    assert len([*assets.rglob("*.safetensors")]) == 1


@pytest.mark.parametrize("damage", ["cut", "flipped", "half-written"])
def test_a_damaged_copy_is_made_again(folder, assets, damage, caplog):
    expected = load_writer(folder)[0](IDS).logits
    [file] = assets.rglob("*.safetensors")
    whole = file.read_bytes()
    file.unlink()
    broken = whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:] if damage == "flipped" else whole[:5000]
    (file.with_name("part") if damage == "half-written" else file).write_bytes(broken)
    assert torch.equal(load_writer(folder)[0](IDS).logits, expected)
    assert [*file.parent.iterdir()] == [file] and file.read_bytes() == whole
    assert ("is damaged" in caplog.text) == (damage != "half-written")


@pytest.mark.parametrize("brief", [False, True])
def test_a_copy_of_version_1_gives_its_logits(brief):
    stored = Path(__file__).parents[1] / "stored" / f"int4-{stored_int4.VERSION}"
    model = stored_int4.read_copy(stored, room.skeleton(pretrained.AutoConfig.from_pretrained(stored)), brief)
    expected = torch.tensor(json.loads((stored / "logits.json").read_text()))
    assert error(model(IDS).logits[0, -1], expected) < 0.03


def test_a_cache_that_cannot_be_written_costs_only_time(folder, assets, caplog):
    assets.write_text("a file, where a folder should be")
    assert is_int4(load_writer(folder)[0])
    assert "set HF_ASSETS_CACHE" in caplog.text


def test_the_writer_and_the_chat_judge_run_on_one_copy(folder):
    summarize = gistkit.pipeline(model=folder, device="cpu", check=False)
    assert is_int4(summarize.model)
    assert summarize("The council closed the old bridge. Repairs will cost 4 million pounds.")[0][
        "summary_text"
    ]
    judge = load_judge(folder, "cpu", lambda name: (summarize.model, summarize.processor))
    assert judge.model is summarize.model
    assert 0 < judge.read([("The bridge is closed.", "It is closed.")])[0] < 1


def test_saving_a_pipeline_saves_the_original_weights(folder, tmp_path):
    gistkit.pipeline(model=folder, device="cpu").save_pretrained(tmp_path / "saved")
    assert (tmp_path / "saved/model.safetensors").read_bytes() == Path(
        folder, "model.safetensors"
    ).read_bytes()


def test_auto_keeps_a_small_model_in_float32_and_a_large_one_as_it_is_without_kernels(folder, monkeypatch):
    monkeypatch.setattr(pretrained, "can_compile", lambda: False)
    assert load_writer(folder)[0].dtype == torch.bfloat16
    monkeypatch.setattr(pretrained, "FEWEST_FOR_INT4", 10**9)
    assert load_writer(folder)[0].dtype == torch.float32


@pytest.mark.parametrize(("precision", "dtype"), [("auto", torch.bfloat16), ("float16", torch.float16)])
def test_on_an_accelerator_a_model_loads_in_its_dtype_with_exact_frequencies(folder, precision, dtype):
    model, _ = load_writer(folder, ACCELERATOR, precision)
    assert (model.device, model.dtype, model.model.rotary_emb.inv_freq.dtype) == (
        ACCELERATOR,
        dtype,
        torch.float32,
    )


def test_t5_keeps_its_output_projection_in_float32(tmp_path):
    folder = save_tiny_t5(tmp_path / "t5")
    loaded = AutoModelForSeq2SeqLM.from_pretrained(folder).to(ACCELERATOR)
    pretrained.set_precision(loaded, "float16")
    for model in (loaded, load_writer(folder, ACCELERATOR, "float16")[0]):
        block = model.encoder.block[0].layer[1].DenseReluDense
        assert (block.wi.weight.dtype, block.wo.weight.dtype) == (torch.float16, torch.float32)


def test_a_model_that_is_too_large_for_the_accelerator_runs_on_the_cpu(folder, monkeypatch):
    monkeypatch.setattr(room, "memory_of", lambda device: 1000 if device == ACCELERATOR else 10**10)
    assert is_int4(load_writer(folder, ACCELERATOR)[0])


@pytest.fixture
def hub(folder, monkeypatch):
    """The folder stands for owner/chat, whose weights are not yet downloaded. Lists the fetches."""
    fetch, find, calls = pretrained.fetch, pretrained.cached_file, []

    def from_folder(kind, name, **options):
        if kind is AutoModelForCausalLM:
            calls.append(options)
            options = {name: value for name, value in options.items() if name != "device_map"}
        return fetch(kind, folder, **options)

    monkeypatch.setattr(pretrained, "fetch", from_folder)
    monkeypatch.setattr(pretrained, "cached_file", lambda name, file, **where: find(folder, file))
    return calls


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_too_little_disk_or_memory_is_said_before_the_download(hub, precision, monkeypatch, caplog):
    usage = shutil.disk_usage(".")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=600_000))
        with pytest.raises(OSError, match="owner/chat needs 1 MB on the disk of"):
            load_writer("owner/chat", precision=precision)
    with monkeypatch.context() as patch:
        patch.setattr(room, "memory_of", lambda device: 100_000)
        with pytest.raises(OSError, match=r"owner/chat needs about \d MB of memory"):
            load_writer("owner/chat", precision=precision)
    assert not hub and not caplog.messages
    load_writer("owner/chat", precision=precision)
    assert len(hub) == 1 and caplog.messages[0] == "Fetching owner/chat (about 1 MB). This happens once."


def test_a_quantized_checkpoint_is_left_to_its_quantizer(hub, folder):
    file = Path(folder, "config.json")
    file.write_text(
        json.dumps(json.loads(file.read_text()) | {"quantization_config": {"quant_method": "own"}})
    )
    model, _ = load_writer("owner/chat", precision="int8")
    assert hub == [{"dtype": "auto", "device_map": torch.device("cpu")}]
    assert model.dtype == torch.bfloat16 and not is_int4(model)
