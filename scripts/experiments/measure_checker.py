"""Measure checkers against people's labels, and fit the default checker's head.

DATA holds summedits/, qags/ and faithbench/, each with validation.jsonl.xz and test.jsonl.xz, whose rows
have a `document`, a `summary` and the label `supported`. A summary's score is its least supported sentence's.
Readings are kept under --cache, so that a second run costs no model time.

    compare  checkers and evidence budgets on validation rows, by the judge's own chance alone
    fit      the head, on validation rows of summedits and qags, and store it
    test     the checker as it ships, on test rows
"""

import argparse
import hashlib
import json
import lzma
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

from gistkit.grounding.cases import Case
from gistkit.grounding.checker import Checker
from gistkit.grounding.claims import claim_of, split_summary
from gistkit.grounding.evidence import Budget
from gistkit.grounding.head import Head, signals
from gistkit.grounding.judges import Judge, Pair
from gistkit.grounding.loading import load_judge
from gistkit.grounding.meaning import Encoder
from gistkit.grounding.tracing import Tracer
from gistkit.modeling.catalog import CHECKER
from gistkit.records import parse_record

SETS = ("summedits", "qags", "faithbench")
FITTED_ON = ("summedits", "qags")  # faithbench is not for commercial use
MOST_FLAGGED = 0.2  # of summedits' sound summaries, on validation
RIDGE = 1e-3
CERTAIN = 50.0  # the score of a quoted sentence

Row = dict[str, Any]
record_of = cache(parse_record)


class Remembering(Judge):
    """Another judge, whose readings are kept in a file."""

    def __init__(self, judge: Judge, folder: Path) -> None:
        self.judge, self.name, self.languages = judge, judge.name, judge.languages
        self.head, self.budget = judge.head, judge.budget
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
    checker = Checker(Remembering(load_judge(name), folder), "cpu")
    checker.encoder = RememberingEncoder()
    return checker


def read_rows(data: Path, name: str, split: str, size: int | None) -> list[Row]:
    """A seeded sample. A smaller one is the start of a larger one."""
    with lzma.open(data / name / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = [*map(json.loads, lines)]
    random.Random(0).shuffle(rows)
    return rows[:size]


def read_signals(checker: Checker, rows: Sequence[Row]) -> list[np.ndarray]:
    """For each row, the signals of each sentence that the judge reads."""
    found = []
    for row in rows:
        texts = split_summary(row["summary"])
        cases: list[Case] = [
            *map(checker.case_maker(record_of(row["document"]), texts), map(claim_of, texts))
        ]
        cases = [case for case in cases if not case.quoted]
        readings = checker.judge.read([case.pair for case in cases])
        some = [signals(r, c) for r, c in zip(readings, cases, strict=True) if r is not None]
        found.append(np.array(some).reshape(-1, len(asdict(Head()))))
    return found


def scores_of(found: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    return np.array([(one @ weights).min(initial=CERTAIN) for one in found])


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


def best_threshold(scores: Mapping[str, np.ndarray], sets: Mapping[str, list[Row]], most: float = 1) -> float:
    """The best on the fitted sets together, of those that flag at `most` so many of summedits' sound rows."""
    highest = np.quantile(scores["summedits"][labels_of(sets["summedits"])], most)
    choices = [
        value for value in np.unique(np.concatenate([scores[n] for n in FITTED_ON])) if value <= highest
    ]
    return max(
        choices, key=lambda t: sum(balanced_accuracy(scores[n] >= t, labels_of(sets[n])) for n in FITTED_ON)
    )


def fit_weights(found: Mapping[str, list[np.ndarray]], sets: Mapping[str, list[Row]]) -> np.ndarray:
    """Logistic loss on each summary's weakest sentence. Each set, and each label in it, counts alike."""

    def loss(weights: np.ndarray) -> float:
        total = RIDGE * weights @ weights
        for name in FITTED_ON:
            scores, sound = scores_of(found[name], weights), labels_of(sets[name])
            total += np.logaddexp(0, -scores[sound]).mean() + np.logaddexp(0, scores[~sound]).mean()
        return total

    return minimize(loss, 0.3 * np.eye(len(asdict(Head())))[0]).x


def report(scores: Mapping[str, np.ndarray], sets: Mapping[str, list[Row]], threshold: float) -> None:
    for name, rows in sets.items():
        sound = labels_of(rows)
        area, figures = 100 * roc_auc_score(sound, scores[name]), describe(scores[name] >= threshold, sound)
        print(f"  {name}, {len(rows)} rows: AUC {area:.1f}, {figures}", flush=True)


def compare(checker: Checker, sets: Mapping[str, list[Row]]) -> None:
    odds = np.eye(len(asdict(Head())))[0]
    scores = {name: scores_of(read_signals(checker, rows), odds) for name, rows in sets.items()}
    report(scores, sets, best_threshold(scores, sets))


def fit(checker: Checker, sets: Mapping[str, list[Row]]) -> None:
    found = {name: read_signals(checker, rows) for name, rows in sets.items()}
    weights = fit_weights(found, sets)
    threshold = best_threshold({n: scores_of(found[n], weights) for n in sets}, sets, MOST_FLAGGED)
    head = Head(*weights.round(3).tolist())
    head = replace(
        head, bias=round(head.bias - float(threshold), 3)
    )  # so that a support of 0.5 is the threshold
    print(f"For DEFAULT_HEAD in gistkit/grounding/loading.py: {head}")
    report({name: scores_of(found[name], np.array([*asdict(head).values()])) for name in sets}, sets, 0)


def test(checker: Checker, sets: Mapping[str, list[Row]]) -> None:
    for name, rows in sets.items():
        summaries = [(record_of(row["document"]), split_summary(row["summary"])) for row in rows]
        results, sound = checker.check(summaries), labels_of(rows)
        passed = np.array([all(entry["verdict"] == "supported" for entry in one) for one in results])
        low, high = interval(passed, rows)
        print(f"{name}, {len(rows)} rows: {describe(passed, sound)} (95% interval {low:.1f} to {high:.1f})")
        listed = np.array([any(entry["unsupported"] for entry in one) for one in results])
        print(f"  by the names and numbers that it lists: {describe(~listed, sound)}")
        traced = [map(Tracer(record.sentences).trace, texts) for record, texts in summaries]
        flagged = np.array([any(entry["unsupported"] for entry in one) for one in traced])
        print(f"  by names and numbers, with no checker: {describe(~flagged, sound)}", flush=True)
        domains = np.array([row["domain"] for row in rows])
        for domain in np.unique(domains):
            print(f"  {domain}: {describe(passed[domains == domain], sound[domains == domain])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["compare", "fit", "test"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, nargs=3, default=[None] * 3, help="of each set; 0 leaves it out")
    parser.add_argument("--checker", nargs="+", default=[CHECKER.name])
    parser.add_argument("--evidence", type=int, nargs=2, help="words for a near copy, and for a paraphrase")
    parser.add_argument("--cache", type=Path, default=Path("runs/checker"))
    args = parser.parse_args()
    if args.step == "fit" and (args.evidence or args.checker != [CHECKER.name]):
        parser.error("only the default checker has a fitted head")
    split = "test" if args.step == "test" else "validation"
    sets = {
        n: read_rows(args.data, n, split, size) for n, size in zip(SETS, args.rows, strict=True) if size != 0
    }
    for name in args.checker:
        print(name, flush=True)
        checker = make_checker(name, args.cache)
        checker.judge.budget = Budget(*args.evidence or ())
        {"compare": compare, "fit": fit, "test": test}[args.step](checker, sets)


if __name__ == "__main__":
    main()
