"""What a first and a further question cost, in one process and through an index folder.

    python scripts/benchmarks/benchmark_index.py DATA/cnndm/validation.jsonl.xz --documents 1000 --words 100

Each document is the opening of a row's text. Every question is a whole call of the pipeline; loading the
model is not timed. A new command is a newly loaded model, which has only the folder.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gistkit
from gistkit.reading import read_records
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words, truncate_words

QUERIES = ("What did the police find in the car?", "How much was the striker sold for?")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--model", default="query-scorer")
    parser.add_argument("--documents", type=int, default=1000)
    parser.add_argument("--words", type=int, default=100, help="the most of each document")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    arguments = parser.parse_args(argv)
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    rows = read_records(arguments.data, limit=arguments.documents)
    texts = [truncate_words(parse_record(row).text, arguments.words) for row in rows]
    print(f"{len(texts):,} documents, {sum(map(count_words, texts)):,} words\n\n| question | seconds |")
    print("| --- | --- |")

    def command() -> Any:
        summarize = gistkit.pipeline("extractive", arguments.model, device=arguments.device)
        summarize("A text that warms the model up.", query=QUERIES[0])
        return summarize

    with tempfile.TemporaryDirectory() as folder:

        def ask(name: str, summarize: Any, query: str) -> None:
            started = clock()
            summarize({"documents": texts}, query=query, index=folder)
            print(f"| {name} | {clock() - started:.2f} |", flush=True)

        summarize = command()
        ask("the first", summarize, QUERIES[0])
        ask("a further one, in the same process", summarize, QUERIES[1])
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
        del summarize
        ask("a new command, with the index", command(), QUERIES[1])
        texts[::100] = [f"Corrected. {text}" for text in texts[::100]]
        ask(f"a new command, after {len(texts[::100])} documents changed", command(), QUERIES[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\nThe index takes {size / 1e6:.1f} MB. Peak memory is {peak / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
