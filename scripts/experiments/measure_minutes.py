"""How many of the decisions and actions that people wrote down the default minutes state.

A point is stated if one sentence holds half of its content words, not counting the product's name.

measure_minutes.py DATA/meetings/test.jsonl.xz --rows 4
"""

import argparse
import json
import lzma
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gistkit
from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import count_words, terms

PRODUCT = set(keywords(["remote", "control"]))


def content(text: str) -> set[str]:
    return set(keywords(terms(text))) - PRODUCT


def stated(row: dict[str, Any], sentences: Sequence[str]) -> list[bool]:
    points = [content(one["text"]) for one in row["points"] if one["section"] in ("decisions", "actions")]
    return [
        any(2 * len(point & content(text)) >= len(point) for text in sentences) for point in points if point
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, help="so many rows, evenly spread")
    parser.add_argument("--method")
    given = parser.parse_args()
    with lzma.open(given.data, "rt") as lines:
        rows = [*map(json.loads, lines)]
    summarize, found = gistkit.pipeline(given.method), []
    for row in rows[:: max(1, len(rows) // (given.rows or len(rows)))][: given.rows]:
        started = time.process_time()
        [result] = summarize(row["document"], template="minutes", max_words=400)
        found += stated(row, [one["text"] for one in result["sentences"]])
        seconds, words = time.process_time() - started, count_words(row["document"])
        print(f"{row['id']}: {words:,} words, {seconds:.0f} s of CPU\n{result['summary_text']}\n", flush=True)
        print(f"So far, {sum(found)} of {len(found)} decisions and actions are stated.", flush=True)


if __name__ == "__main__":
    main()
