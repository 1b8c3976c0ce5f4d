"""Fit the weights of a query scorer's parts, and MMR's lambda, to ROUGE-1 on validation records.

    python scripts/experiments/fit_query_weights.py query-scorer MIX/validation.jsonl

The records are those of derive_queries.py, whose sets count alike. It prints the lines for a recipe's
`model.config`. For a frozen encoder it fits them again, with the encoder's cosine in the network's place.
"""

import argparse
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import Any

from query_cases import BUDGETS, Case, changed, rouge1, score_cases

from gistkit.modeling.loading import load
from gistkit.reading import read_records

GRID = {
    "mmr_lambda": (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "coverage_weight": (0.0, 0.25, 0.4, 0.55, 0.7, 0.85),
    "query_weight": (0.0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6),
    "length_weight": (0.0, 0.05, 0.1, 0.2, 0.4, 0.8),
    "tfidf_weight": (0.0, 0.05, 0.1, 0.2, 0.4, 0.8),
}
#: A planted fact is either found or not, and ROUGE would only measure what else fills the budget.
LEFT_OUT = ("fact",)
LEAST_GAIN = 0.1


def fit(config: Any, sets: Mapping[str, Sequence[Case]], kind: str) -> tuple[dict[str, float], float]:
    """The best settings and their mean ROUGE-1, by changing one at a time until none helps."""

    @cache
    def score(**settings: float) -> float:
        trial = changed(config, **settings)
        means = (
            rouge1([case.summary(trial, kind) for case in cases], cases).mean() for cases in sets.values()
        )
        return fmean(means)

    best, before = {name: getattr(config, name) for name in GRID}, None
    while best != before:
        before = best
        for name, values in GRID.items():
            if name == "coverage_weight" and "word_ids" not in next(iter(sets.values()))[0].columns:
                continue
            rival = max((best | {name: value} for value in values), key=lambda settings: score(**settings))
            if score(**rival) > score(**best) + LEAST_GAIN:
                best = rival
    return best, score(**best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("records")
    parser.add_argument("--device")
    arguments = parser.parse_args()
    model, processor = load(arguments.model, device=arguments.device)
    rows: dict[str, list[Any]] = {}
    for row in read_records(arguments.records):
        rows.setdefault(row["id"].split("-")[0], []).append(row)
    sets = {
        name: score_cases(model, processor, part, BUDGETS[name])
        for name, part in rows.items()
        if name not in LEFT_OUT
    }
    for kind in ("trained", "untrained") if model.config.frozen_encoder else ("trained",):
        best, score = fit(model.config, sets, kind)
        lines = (f"{name}: {value}" for name, value in best.items())
        print(f"# {kind}: mean ROUGE-1 {score:.2f}", *lines, sep="\n")


if __name__ == "__main__":
    main()
