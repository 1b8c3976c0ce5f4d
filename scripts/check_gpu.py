"""Check on a GPU that every model generates as it does on the CPU, and trains in bfloat16.

It runs offline on tiny models, and needs only torch, transformers, accelerate and peft.
"""

import argparse
import copy
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers

sys.path.insert(0, str(Path(__file__).parents[1]))  # it runs from a checkout, uninstalled
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.guided_moe import shaken
from tiny.writers import save_wide_chat

from gistkit.modeling.decoding import Decoder
from gistkit.modeling.kernels import graph_replay
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.pretrained import load_writer
from gistkit.tokenization import sentences, tfidf

Batch = dict[str, torch.Tensor]
Check = tuple[str, bool]
SEARCHES = [{"num_beams": 1}, {"num_beams": 3}]


def every_stop(block: str, language: str) -> Iterator[int]:
    """Stands in for sentencex, which need not be installed. The records have no abbreviations."""
    return (stop.end() for stop in re.finditer(r"\.(?= )", block))


def check_model(model_type: str, device: torch.device) -> Iterator[Check]:
    model, processor = shaken() if model_type == "guided_moe" else tiny_model(model_type)
    batch = dict(processor.collate([processor.encode_record(row) for row in RECORDS]))
    if model_type == "guided_moe":
        del batch["decoder_input_ids"], batch["guidance_attention_mask"]
        batch["guidance_input_ids"] = batch["oracle_input_ids"]
        batch["steering_mask"][:, 12:20] = 1
    there = copy.deepcopy(model).to(device).eval()
    moved = {name: tensor.to(device) for name, tensor in batch.items()}
    for search in SEARCHES if model_type in ("guided_moe", "seq_copy") else [{}]:
        same = torch.equal(model.eval().generate(**batch, **search), there.generate(**moved, **search).cpu())
        yield f"generates as on the CPU {search or ''}", same
    if model_type == "guided_moe":
        if device.type == "cuda":  # A capture that fails is passed over, so the same tokens do not show it.
            yield "a decoder step was captured as a graph", graph_replay.can_capture(there.device)
        yield from check_bfloat16_decoding(there, moved)
    yield from check_training(there, processor)


def check_bfloat16_decoding(model: Any, batch: Batch) -> Iterator[Check]:
    half = copy.deepcopy(model).bfloat16()
    inputs = {name: tensor for name, tensor in batch.items() if name != "labels"}
    found = half.generate(**inputs, num_beams=1, return_dict_in_generate=True, output_logits=True)
    with torch.no_grad():
        expected = model(**inputs, decoder_input_ids=found.sequences[:, :-1]).logits
    error = (torch.stack(found.logits, 1) - expected).norm(dim=-1) / expected.norm(dim=-1)
    yield f"bfloat16 search is near float32 (median error {error.median():.3f})", bool(error.median() < 0.1)
    if half.device.type == "cuda":
        for layer in half.decoder.layers:  # torch raises if a layer waits for the GPU
            layer.register_forward_pre_hook(lambda *_: torch.cuda.set_sync_debug_mode("error"))
            layer.register_forward_hook(lambda *_: torch.cuda.set_sync_debug_mode("default"))
        try:
            half.generate(**inputs, num_beams=3)
            waited = False
        except RuntimeError as failure:
            print(failure)
            waited = True
        torch.cuda.set_sync_debug_mode("default")
        yield "no decoder layer synchronizes with the host", not waited


def check_training(model: Any, processor: Any) -> Iterator[Check]:
    rows = [processor.encode_record(row) for row in RECORDS]
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.Seq2SeqTrainingArguments(
            folder,
            max_steps=5,
            learning_rate=1e-3,
            bf16=True,
            use_cpu=model.device.type == "cpu",
            remove_unused_columns=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = transformers.Seq2SeqTrainer(model, arguments, processor.collate, rows, rows)
        trainer.remove_callback(transformers.PrinterCallback)
        before = trainer.evaluate()["eval_loss"]
        trainer.train()
        after = trainer.evaluate()["eval_loss"]
    yield f"Seq2SeqTrainer lowers the loss in bfloat16 ({before:.3f} to {after:.3f})", after < before


def check_chat(device: torch.device) -> Iterator[Check]:
    with tempfile.TemporaryDirectory() as folder:
        half = load_writer(save_wide_chat(folder), device, "bfloat16")[0]
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        frequencies = half.model.rotary_emb.inv_freq.cpu()
        yield (
            "bfloat16 keeps the rotary frequencies",
            torch.equal(frequencies, model.model.rotary_emb.inv_freq),
        )
        prompts = [[*range(10, 50), 7, 8], [*range(10, 50), 9], [5, 6]]
        search = {"max_new_tokens": 12, "do_sample": False}
        expected = [model.generate(torch.tensor([one]), **search)[0, len(one) :].tolist() for one in prompts]
        yield (
            "a batch with a shared prefix is as on the CPU",
            Decoder(model.to(device), [2]).write(prompts, 12) == expected,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", type=torch.device)
    device = parser.parse_args().device
    if device.type == "cuda" and not torch.cuda.is_available():
        parser.error("torch finds no GPU")
    transformers.logging.disable_progress_bar()
    sentences._library_stops, tfidf._snowball = every_stop, str  # nor need the stemmer be installed
    torch.backends.cudnn.allow_tf32 = False
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device
    print(f"{name}, torch {torch.__version__}, transformers {transformers.__version__}")
    failures = 0
    checks = {name: check_model(name, device) for name in MODEL_TYPES} | {"chat": check_chat(device)}
    for model_type, claims in checks.items():
        for claim, holds in claims:
            print(f"{'ok' if holds else 'FAILED':6} {model_type}: {claim}", flush=True)
            failures += not holds
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
