"""gistkit, stock transformers and CTranslate2 on bart-large-cnn's weights, side by side on the CPU.

Four articles in a batch and one alone; four beams; 64 tokens. Needs the `experiments` extra.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from benchmark_runners import BEAMS, SEARCH, TOKENS, articles, fastest, peak_bytes

SYSTEMS = {  # what runs it, the precision, and the folder that `prepare` makes for it
    "stock": ("stock", "float32", "bart"),
    "ctranslate2-float32": ("ctranslate2", "float32", "ctranslate2"),
    "ctranslate2-int8": ("ctranslate2", "int8", "ctranslate2"),
    "gistkit-float32": ("gistkit", "float32", None),
    "gistkit-bfloat16": ("gistkit", "bfloat16", None),
    "gistkit-int8": ("gistkit", "int8", None),
    "four-experts-float32": ("gistkit", "float32", "experts"),
    "four-experts-int8": ("gistkit", "int8", "experts"),
}


def prepare(data: Path, folder: Path) -> None:
    """Convert the weights for each system, and choose the articles."""
    from ctranslate2.converters import TransformersConverter
    from huggingface_hub import snapshot_download

    from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_REVISION, default_folder
    from gistkit.modeling.registry import build

    default_folder()
    files = ["*.json", "merges.txt", "model.safetensors"]
    base = snapshot_download(DEFAULT_BASE, revision=DEFAULT_REVISION, allow_patterns=files)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bart").unlink(missing_ok=True)
    (folder / "bart").symlink_to(base)
    TransformersConverter(base, copy_files=["tokenizer.json"]).convert(
        str(folder / "ctranslate2"), force=True
    )
    for part in build("guided_moe", base, config={"num_experts": 4}):
        part.save_pretrained(folder / "experts")
    (folder / "texts.json").write_text(json.dumps([*islice(articles(data), 4)]))


def compare(folder: Path, names: Sequence[str], threads: int, repeats: int) -> None:
    texts = json.loads((folder / "texts.json").read_text())
    print("| system | batch of four, s | one, s | default search, s | cold, s | peak, GB | as stock |")
    expected = None
    for name in names:
        system, precision, weights = SYSTEMS[name]
        job = {"system": system, "precision": precision, "model": weights and str(folder / weights)}
        job |= {"texts": texts, "threads": threads, "repeats": 1 if name == "stock" else repeats}
        runner = [sys.executable, str(Path(__file__).with_name("benchmark_runners.py"))]
        given = json.dumps({**job, "started": time.time()})
        found = json.loads(
            subprocess.run(runner, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout
        )
        written = [[token for token in row if token > 2][: TOKENS - 2] for row in found["tokens"]]
        expected = written if name == "stock" else expected
        same = f"{sum(a == b for a, b in zip(written, expected, strict=True))} of 4" if expected else ""
        times = " | ".join(
            f"{found[key]:.1f}" if found[key] else "" for key in ("batch", "alone", "usual", "cold")
        )
        print(f"| {name} | {times} | {found['peak'] / 1e9:.2f} | {same} |", flush=True)


def command(folder: Path, repeats: int) -> None:
    """`gistkit summarize` of each article in a new process, with its own search and its check."""
    print("| the command on article | words written | s | peak memory, GB |")
    for number, text in enumerate(json.loads((folder / "texts.json").read_text()), 1):
        with tempfile.TemporaryDirectory() as scratch:
            (article := Path(scratch, "article.txt")).write_text(text, "utf-8")
            seconds, (summary, peak) = fastest(partial(summarized, article), repeats)
        print(f"| {number} | {len(summary.split())} | {seconds:.1f} | {peak / 1e9:.2f} |", flush=True)


def summarized(article: Path) -> tuple[str, int]:
    """The command's output, and its peak memory in bytes."""
    arguments = [sys.executable, "-m", "gistkit_cli", "summarize", str(article), "--device", "cpu"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        summary = "".join(process.stdout or ())
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), arguments)
    return summary, peak_bytes(used)


def floor(texts: Sequence[str], config: Any, tokenizer: Any, precision: str) -> str:
    """The least time for the batch: the encoder bound by arithmetic, each step by arithmetic or memory."""
    import torch

    from gistkit.modeling.kernels.packed_products import pack

    width, layers = config.hidden_size, config.decoder_layers
    weight, rows = torch.randn(4 * width, width).half().float(), torch.randn(2048, width)  # exact, as BART's
    product = pack(weight, torch.zeros(4 * width), precision)
    flops = 2 * len(rows) * 4 * width**2 / fastest(lambda: product(rows), 10)[0]
    bandwidth = 2**30 / fastest(torch.ones(2**28).sum, 5)[0]

    tokens = sum(len(ids) for ids in tokenizer(texts, truncation=True, max_length=1024)["input_ids"])
    once = config.encoder_layers * (4 * width + 2 * config.encoder_ffn_dim) * width + layers * 2 * width**2
    each_step = layers * (6 * width + 2 * config.decoder_ffn_dim) * width + config.vocab_size * width
    read = each_step * (1 if precision == "int8" else 2) + 4 * layers * 2 * tokens * width
    step = max(read / bandwidth, 2 * each_step * len(texts) * BEAMS / flops)
    least = 2 * once * tokens / flops + TOKENS * step
    return f"Floor in {precision}: {least:.1f} s, at {flops / 1e9:.0f} GFLOP/s and {bandwidth / 1e9:.0f} GB/s"


def overheads(folder: Path, repeats: int) -> None:
    """What the pipeline adds to plain generation, and the command to the pipeline."""
    import torch  # noqa: F401
    from transformers import AutoModel, AutoProcessor, MinLengthLogitsProcessor, Pipeline  # noqa: F401

    started = time.perf_counter()
    import gistkit
    from gistkit.modeling.loading import set_precision

    texts = json.loads((folder / "texts.json").read_text())
    summarize = gistkit.pipeline("abstractive", device="cpu", brief=True)  # as the command does
    loading = time.perf_counter() - started
    model, processor = summarize.model, summarize.processor
    generate, spent = model.generate, []

    def timed(**arguments: Any) -> Any:
        seconds, found = fastest(lambda: generate(**arguments), 1)
        spent.append(seconds)
        return found

    model.generate = timed
    first = fastest(lambda: summarize(texts[0]), 1)[0] - sum(spent)
    print(f"Outside generation, beyond importing torch and transformers: {loading + first:.1f} s")

    set_precision(model, "float32", as_saved=True)
    batch = processor.tokenizer(texts, padding=True, return_tensors="pt")
    records = [{"document": text, "guidance": processor.split_sentences(text)[-3].text} for text in texts]
    # As long a search, whose last, unfinished sentence is dropped. `min_length` would have it closed.
    hold = MinLengthLogitsProcessor(SEARCH["min_length"], model.config.eos_token_id)
    search = {**SEARCH, "min_length": 0, "logits_processor": [hold]}
    pairs = [
        (
            fastest(lambda: generate(**batch, **SEARCH), 1)[0],
            fastest(lambda: summarize(records, **search), 1)[0],
        )
        for _ in range(repeats)
    ]
    plain, steered = map(min, zip(*pairs, strict=True))
    print(
        f"Plain generation: {plain:.2f} s. Steered and traced: {steered:.2f} s ({steered / plain - 1:+.0%})"
    )
    for precision in ("float32", "int8"):
        print(floor(texts, model.config, processor.tokenizer, precision))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("folder", type=Path, help="keeps the converted weights (5 GB) between runs")
    parser.add_argument("--systems", nargs="*", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    parser.add_argument("--overheads", action="store_true", help="also time the command and the pipeline")
    arguments = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": str(arguments.threads), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}

    if not (arguments.folder / "texts.json").is_file():
        # In another process: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(prepare, arguments.data, arguments.folder).result()
    compare(arguments.folder, arguments.systems, arguments.threads, arguments.repeats)
    if arguments.overheads:
        command(arguments.folder, arguments.repeats)
        overheads(arguments.folder, arguments.repeats)


if __name__ == "__main__":
    main()
