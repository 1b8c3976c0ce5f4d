"""Measure what checking and repairing the default summaries costs, and grade the repairs by a second checker.

ROWS is a .jsonl.xz of records with references. Every change is printed, to be read.
"""

import argparse
import json
import lzma
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import gistkit
from gistkit import evaluation
from gistkit.grounding.checker import Checker
from gistkit.grounding.review import Reviewer
from gistkit.records import Entry, Record, parse_record
from gistkit.tokenization.words import join_sentences


class Watched(Reviewer):
    """Keeps the last draft, and counts its own time."""

    seconds = 0.0

    def repaired(self, record: Record, draft: Sequence[str], allows: Callable[[str], bool]) -> list[Entry]:
        start = time.process_time()
        entries = super().repaired(record, draft, allows)
        self.seconds += time.process_time() - start
        self.last = record, [*draft]
        return entries


def share(verdicts: Sequence[str]) -> str:
    return f"{verdicts.count('unsupported')} of {len(verdicts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--limit", type=int, default=60)
    parser.add_argument("--second", default="google/flan-t5-base", help="the checker that grades the repairs")
    args = parser.parse_args()
    with lzma.open(args.rows, "rt", encoding="utf-8") as lines:
        rows: list[dict[str, Any]] = [*map(json.loads, islice(lines, args.limit + 1))]

    summarize, reviewer = gistkit.pipeline(device="cpu"), Watched(device="cpu")
    spent, drafts, results = 0.0, [], []
    for number, row in enumerate(rows):
        pipeline = summarize.route(record := parse_record(row))
        pipeline.checker, start = reviewer, time.process_time()
        [result] = pipeline(record)
        if number == 0:  # It loads the models.
            reviewer.seconds = 0
            continue
        spent += time.process_time() - start
        drafts.append(reviewer.last)
        results.append(result)
        for text in (text for text in reviewer.last[1] if text not in result["summary_text"]):
            new = [entry["text"] for entry in result["sentences"] if entry.get("replaces") == text]
            print(f"{row['id']}\n  - {text}\n  + {new[0] if new else '(left out)'}", flush=True)

    writing, checking = (spent - reviewer.seconds) / len(results), reviewer.seconds / len(results)
    print(f"Seconds a summary: {writing:.2f} to write, {checking:.2f} to check")
    references = [record.references for record, _ in drafts]
    before, after = [join_sentences(d) for _, d in drafts], [result["summary_text"] for result in results]
    print(
        "ROUGE-1, repaired less drafted:", evaluation.compare(after, before, references)["rouge1"], flush=True
    )
    graded: dict[bool, list[str]] = {True: [], False: []}
    for entries, summary in zip(Checker(args.second, "cpu").check(drafts), after, strict=True):
        for entry in entries:
            graded[entry["text"] in summary].append(entry["verdict"])
    print(
        f"{args.second} rejects {share(graded[False])} sentences taken out, and {share(graded[True])} kept."
    )


if __name__ == "__main__":
    main()
