"""Generation and training speed on a GPU beside stock BART, with random weights of BART-large's shape."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch
import transformers
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

from gistkit.modeling.registry import build

SOURCE_LENGTHS = (420, 560, 690, 830)  # in tokens: articles of 300 to 650 words
SUMMARY_TOKENS = 64
SEARCH = {"num_beams": 4, "no_repeat_ngram_size": 3, "min_new_tokens": 64, "max_new_tokens": SUMMARY_TOKENS}
VARIANTS = {
    "gistkit": {},
    "gistkit, four experts": {"num_experts": 4},
    "gistkit, four experts and guidance attention": {"num_experts": 4, "guidance_attention": True},
}


def models(layers: int, device: str) -> Iterator[tuple[str, Any]]:
    with torch.device(device):
        bart = BartForConditionalGeneration(BartConfig(encoder_layers=layers, decoder_layers=layers))
    with tempfile.TemporaryDirectory() as folder:
        bart.save_pretrained(folder)
        BartTokenizer().save_pretrained(folder)
        yield "stock BART", bart
        del bart
        for name, config in VARIANTS.items():
            yield name, build("guided_moe", folder, config=config)[0].to(device)


def seconds(action: Callable[[], Any], repeats: int) -> float:
    """The median time, after two runs that warm up."""
    times = []
    for _ in range(repeats + 2):
        started = time.perf_counter()
        action()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    return statistics.median(times[2:])


def sources(count: int, device: str) -> dict[str, torch.Tensor]:
    lengths = torch.tensor(SOURCE_LENGTHS * count)[:count] if count > 1 else torch.tensor(SOURCE_LENGTHS[1:2])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.randint(4, 50000, mask.shape).masked_fill(~mask, 1)
    return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}


def training_speed(model: Any, size: int, repeats: int) -> float:
    """Source and summary tokens a second, with float32 weights, bfloat16 autocast and fused AdamW."""
    batch = sources(size, model.device)
    batch["labels"] = torch.randint(4, 50000, (size, SUMMARY_TOKENS), device=model.device)
    optimizer = torch.optim.AdamW(model.train().parameters(), 1e-6, fused=True)

    def step() -> None:
        with torch.autocast(model.device.type, torch.bfloat16):
            model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return (int(batch["attention_mask"].sum()) + batch["labels"].numel()) / seconds(step, repeats)


def generation_time(model: Any, size: int, repeats: int) -> float:
    batch = sources(size, model.device)
    return seconds(lambda: model.generate(**batch, **SEARCH), repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--layers", type=int, default=12)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 4, 32])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    name = torch.cuda.get_device_name() if arguments.device == "cuda" else arguments.device
    print(f"{name}, torch {torch.__version__}, transformers {transformers.__version__}")
    print("| model |", *(f"batch of {size}, s |" for size in arguments.batches), "training tokens a second |")
    for name, model in models(arguments.layers, arguments.device):
        torch.manual_seed(0)
        trained = training_speed(model, max(arguments.batches), arguments.repeats)
        model.eval().bfloat16()
        times = [generation_time(model, size, arguments.repeats) for size in arguments.batches]
        print(f"| {name} |", *(f"{value:.3f} |" for value in times), f"{trained:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
