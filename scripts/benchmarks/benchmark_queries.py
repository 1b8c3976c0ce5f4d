"""The query scorer's time and peak memory at several sizes, and its speed beside its bare encoder.

    python scripts/benchmarks/benchmark_queries.py DATA/cnndm/validation.jsonl.xz

The file's documents are gathered into one record. The scorer is timed from raw text to the choice. The bare
encoder is given the split sentences, and tokenizes and reads them in the same chunks of equal length.
Its sentences a second are followed by the scorer's speed as a share of that.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import torch

from gistkit.modeling.kernels.onednn_linear import onednn_linear
from gistkit.modeling.loading import load
from gistkit.reading import read_records
from gistkit.records import parse_record

QUERY = "What did the police say about the investigation?"
ROUNDS = 2


def gather(data: str, count: int) -> dict[str, Any]:
    """A record of `count` sentences."""
    texts = []
    for row in read_records(data, limit=count):
        record = parse_record(row)
        for sentence in {one.document: one for one in record.sentences[:count]}.values():
            texts.append(record.documents[sentence.document].text[: sentence.end])
        count -= len(record.sentences)
        if count <= 0:
            return {"documents": texts, "query": QUERY}
    raise SystemExit(f"{data} is {count} sentences short.")


def timed(clock: Callable[[], float], work: Callable[[], Any]) -> float:
    started = clock()
    work()
    return clock() - started


@torch.no_grad()
def encode(model: Any, processor: Any, texts: list[str]) -> None:
    ids = processor.tokenizer(texts, truncation=True, max_length=processor.max_sentence_tokens)["input_ids"]
    ids.sort(key=len, reverse=True)
    for start, end, _ in model._chunks([len(row) for row in ids]):
        batch = processor.tokenizer.pad({"input_ids": ids[start:end]}, return_tensors="pt").to(model.device)
        model.encoder(**batch).last_hidden_state.mean(1).cpu()


def measure(
    name: str, device: str, clock: Callable[[], float], record: dict[str, Any], *, compare: bool
) -> str:
    """One line of the table. With `compare`, the best of two rounds, in turn with the bare encoder."""
    model, processor = load(name, device=device)
    processor.select(model, {"document": QUERY})
    texts = [sentence.text for sentence in parse_record(record).sentences]
    scorer, stock, tuned = [], [], []
    for _ in range(ROUNDS if compare else 1):
        scorer.append(timed(clock, partial(processor.select, model, record, max_words=200)))
        if compare:
            stock.append(timed(clock, partial(encode, model, processor, texts)))
            with torch.no_grad(), onednn_linear(model.device):
                tuned.append(timed(clock, partial(encode, model, processor, texts)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds, count = min(scorer), len(texts)
    bare = [
        f"{count / min(times):.0f} ({min(times) / seconds:.0%})" if times else "" for times in (stock, tuned)
    ]
    return f"| {count:,} | {seconds:.1f} | {peak / 1e9:.2f} | {count / seconds:.0f} | {' | '.join(bare)} |"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--model", default="query-scorer")
    parser.add_argument("--sentences", type=int, nargs="+", default=[1000, 10000])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    arguments = parser.parse_args(argv)
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    print(f"{torch.get_num_threads()} threads, {arguments.device}, torch {torch.__version__}\n")
    print(
        "| sentences | seconds | peak memory, GB | sentences a second | bare encoder | the same with oneDNN |"
    )
    print("| --- " * 6 + "|")
    for count in arguments.sentences:
        job = partial(
            measure, arguments.model, arguments.device, clock, compare=count == min(arguments.sentences)
        )
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # a process has only one peak
            print(fresh.submit(job, gather(arguments.data, count)).result(), flush=True)


if __name__ == "__main__":
    main()
