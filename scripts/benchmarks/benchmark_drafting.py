"""Greedy search with and without tokens drafted from the source, one input at a time, by CPU time."""

import argparse
import time
from itertools import islice
from pathlib import Path
from typing import Any

import gistkit
from gistkit.reading import read_records
from gistkit.tokenization.words import count_words


def timed(model: Any, batch: Any, draft_tokens: int) -> tuple[float, list[int]]:
    model.draft_tokens = draft_tokens
    started = time.process_time()
    found = model.generate(**batch, num_beams=1, length_penalty=1.0, early_stopping=False)
    return time.process_time() - started, found[0].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("--rows", type=int, default=4, help="the first articles of 300 to 650 words")
    parser.add_argument("--precision", default="float32")
    arguments = parser.parse_args()
    summarize = gistkit.pipeline("abstractive", precision=arguments.precision, device="cpu")
    model, usual = summarize.model, summarize.model.draft_tokens
    texts = (row["document"] for row in read_records(arguments.data))
    print("| tokens read | written | plain, s | drafted, s | same tokens |")
    for text in islice((text for text in texts if 300 <= count_words(text) <= 650), arguments.rows):
        batch = summarize.processor.tokenizer(text, truncation=True, max_length=1024, return_tensors="pt")
        (drafted, found), (plain, expected) = timed(model, batch, usual), timed(model, batch, 0)
        cells = batch["input_ids"].shape[1], len(found), f"{plain:.2f}", f"{drafted:.2f}", found == expected
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
