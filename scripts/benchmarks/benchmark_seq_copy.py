"""Sentences a second of SeqCopySummarizer, with and without span copying.

The same weights run twice. Without span copying every copied span is one token long, so the search takes a
step for each token, as a model with single-word copying does.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from gistkit.modeling.loading import load
from gistkit.reading import read_records
from gistkit.records import parse_record


def run(
    model: Any,
    processor: Any,
    texts: Sequence[str],
    size: int,
    clock: Callable[[], float] = time.perf_counter,
    **search: Any,
) -> tuple[float, int, int]:
    """The seconds from text to text, and the tokens written and the steps taken."""
    tokens = steps = 0
    started = clock()
    for first in range(0, len(texts), size):
        batch = texts[first : first + size]
        inputs = processor(batch, return_tensors="pt").to(model.device)
        found = model.generate(**inputs, return_dict_in_generate=True, **search)
        processor.batch_decode(found.sequences.tolist(), batch)
        tokens += int((found.sequences != model.config.pad_token_id).sum())
        steps += int(found.action_begins.sum())
    return clock() - started, tokens, steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="records of one sentence each")
    parser.add_argument("--model", default="headline")
    parser.add_argument("--rows", type=int, default=256)
    parser.add_argument("--repeats", type=int, default=2, help="the fastest counts")
    parser.add_argument("--device")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter

    model, processor = load(arguments.model, arguments.device)
    texts = [
        parse_record(row).documents[0].text for row in read_records(arguments.data, limit=arguments.rows)
    ]
    run(model, processor, texts[:4], 4)
    print(f"{len(texts)} sentences on {model.device}, {torch.get_num_threads()} threads")
    print("| beams | batch | copying | sentences a second | tokens | steps |\n" + "| --- " * 6 + "|")
    usual = model.generation_config.num_beams
    for beams, size in ((usual, 1), (usual, 32), (1, 32)):
        some = sorted(texts if size > 1 else texts[::4], key=len)
        for name, longest in (("spans", None), ("single words", 1)):
            search = {"num_beams": beams, "max_span_length": longest}
            seconds, tokens, steps = min(
                run(model, processor, some, size, clock, **search) for _ in range(arguments.repeats)
            )
            rate, tokens_each, steps_each = len(some) / seconds, tokens / len(some), steps / len(some)
            print(
                f"| {beams} | {size} | {name} | {rate:.0f} | {tokens_each:.1f} | {steps_each:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
