"""Measure checkers against people's labels.

DATA holds a folder for each set, with validation.jsonl.xz and test.jsonl.xz, whose rows have a `document`,
a `summary` and the label `supported`. A summary's score is its least supported sentence's.
Readings are kept under --cache, so that a second run costs no model time.
"""

import argparse
import hashlib
import json
import lzma
import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gistkit.grounding.checker import Checker
from gistkit.grounding.claims import split_summary
from gistkit.grounding.judges import Judge, Pair
from gistkit.grounding.loading import load_classifier, load_judge
from gistkit.grounding.meaning import Encoder
from gistkit.grounding.panel import Panel
from gistkit.kinds import prepare
from gistkit.records import Record, parse_record

Row = dict[str, Any]


@cache
def record_of(document: str) -> Record:
    return prepare(parse_record(document))


class Remembering(Judge):
    """Another judge, whose readings are kept in a file."""

    def __init__(self, judge: Judge, folder: Path) -> None:
        self.judge, self.name, self.languages = judge, judge.name, judge.languages
        self.bias, self.misplaced = judge.bias, judge.misplaced
        self.budget, self.is_common = judge.budget, judge.is_common
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{judge.name.replace('/', '--')}.jsonl"
        self.path.touch()
        self.known = dict(map(json.loads, self.path.read_text().splitlines()))

    def read(self, pairs: Sequence[Pair]) -> list[float | None]:
        keys = [hashlib.sha256("\0".join(pair).encode()).hexdigest()[:24] for pair in pairs]
        for key, pair in zip(keys, pairs, strict=True):
            if key not in self.known:
                [self.known[key]] = self.judge.read([pair])
                with self.path.open("a") as file:
                    print(json.dumps([key, self.known[key]]), file=file)
        return [self.known[key] for key in keys]


class RememberingEncoder(Encoder):
    """The sets have many summaries of each document."""

    known: dict[str, np.ndarray] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, super().__call__(new), strict=True))
        return np.stack([self.known[text] for text in texts])


def make_checker(name: str | None, folder: Path) -> Checker:
    default = name is None
    judge = Panel(lambda one: Remembering(load_classifier(one), folder)) if default else load_judge(name)
    return Checker(judge if default else Remembering(judge, folder), "cpu", encoder=RememberingEncoder())


def read_rows(data: Path, name: str, split: str, size: int | None) -> list[Row]:
    """A seeded sample. A smaller one is the start of a larger one."""
    with lzma.open(data / name / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = [*map(json.loads, lines)]
    random.Random(0).shuffle(rows)
    return rows[:size]


def labels_of(rows: Sequence[Row]) -> np.ndarray:
    return np.array([row["supported"] for row in rows])


def balanced_accuracy(passed: np.ndarray, sound: np.ndarray) -> float:
    return 50 * (passed[sound].mean() + (~passed[~sound]).mean())


def interval(passed: np.ndarray, rows: Sequence[Row]) -> np.ndarray:
    """95% of the balanced accuracies when whole documents are resampled."""
    sound, documents = labels_of(rows), np.unique([row["document"] for row in rows], return_inverse=True)[1]
    groups = [np.flatnonzero(documents == number) for number in range(documents.max() + 1)]
    draws = np.random.default_rng(0).integers(len(groups), size=(1000, len(groups)))
    samples = (np.concatenate([groups[number] for number in draw]) for draw in draws)
    return np.percentile([balanced_accuracy(passed[s], sound[s]) for s in samples], [2.5, 97.5])


def describe(passed: np.ndarray, sound: np.ndarray) -> str:
    flagged, caught = 100 * (~passed[sound]).mean(), 100 * (~passed[~sound]).mean()
    accuracy = balanced_accuracy(passed, sound)
    return f"balanced accuracy {accuracy:.1f}, sound flagged {flagged:.1f}%, faulty caught {caught:.1f}%"


def passes(checker: Checker, row: Row) -> bool:
    [entries] = checker.check([(record_of(row["document"]), split_summary(row["summary"]))])
    return all(entry["verdict"] == "supported" for entry in entries)


def measure(checker: Checker, sets: Mapping[str, list[Row]]) -> None:
    for name, rows in sets.items():
        passed, sound = np.array([passes(checker, row) for row in rows]), labels_of(rows)
        low, high = interval(passed, rows)
        print(f"{name}, {len(rows)} rows: {describe(passed, sound)} (95% interval {low:.1f} to {high:.1f})")
        domains = np.array([row["domain"] for row in rows])
        for domain in np.unique(domains):
            own = domains == domain
            print(f"  {domain}, {own.sum()} rows: {describe(passed[own], sound[own])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", choices=["validation", "test"])
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+", help="such as ragtruth, or qags=150 for a sample of its rows")
    parser.add_argument("--checker", help="another than the default")
    parser.add_argument("--cache", type=Path, default=Path("runs/checker"))
    args = parser.parse_args()
    sizes = (one.partition("=") for one in args.sets)
    sets = {
        name: read_rows(args.data, name, args.split, int(size) if size else None) for name, _, size in sizes
    }
    measure(make_checker(args.checker, args.cache), sets)


if __name__ == "__main__":
    main()
