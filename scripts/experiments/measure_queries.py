"""ROUGE-1 F1 of a query scorer on five sets, beside the baselines and its own encoder untrained.

    python scripts/experiments/measure_queries.py DATA

DATA holds <set>/test.jsonl.xz. The starter's lines are what `gistkit predict --max-words N` and
`gistkit evaluate` give, but that a pipeline first tidies transcripts.
It takes about 15 minutes of one CPU core, or half that with --bfloat16.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from query_cases import BUDGETS, Case, changed, rouge1, round_encoders, score_cases

from gistkit.evaluation.bootstrap import paired_difference
from gistkit.modeling.budgets import summary_text
from gistkit.modeling.loading import load
from gistkit.reading import read_records
from gistkit.selection import load_extractor
from gistkit.tokenization.words import count_words

SETS = ("qmsum", "squality", "newts", "vcsum", "dtels_events")
BASELINES = ("lead", "query_sim", "isolation", "multimr")
RIVALS = ("query_sim", "untrained encoder alone")
ALONE = {"query_weight": 0, "tfidf_weight": 0, "length_weight": 0, "recency_weight": 0, "answer_weight": 0}


def summaries(config: Any, cases: Sequence[Case]) -> dict[str, list[str]]:
    texts = {}
    for name in BASELINES:
        select = load_extractor(name)
        texts[name] = [
            summary_text(case.record, select(case.record, max_words=case.max_words).chosen, case.max_words)
            for case in cases
        ]
    for name, kind, settings in (
        ("untrained encoder alone", "untrained", ALONE),
        ("scorer, choosing by MMR", "trained", {"coverage_weight": 0}),
        ("trained network alone", "trained", ALONE),
        ("scorer", "trained", {}),
    ):
        if kind in cases[0].neural:
            trial = changed(config, **settings)
            texts[name] = [case.summary(trial, kind) for case in cases]
    return texts


def table(scores: Mapping[str, Mapping[str, np.ndarray]]) -> str:
    """`scores` holds, for each set and each system, every row's score."""
    sets = list(scores.values())
    rows = [["", *(f"{name} ({BUDGETS[name]})" for name in scores), "mean"], ["---"] * (len(sets) + 2)]
    for system in sets[0]:
        means = [one[system].mean() for one in sets]
        rows.append([system, *(f"{mean:.1f}" for mean in (*means, fmean(means)))])
    for rival in (rival for rival in RIVALS if rival in sets[0]):
        gains = [paired_difference(one["scorer"], one[rival]) for one in sets]
        cells = [f"{gain.mean:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})" for gain in gains]
        rows.append([f"gain over {rival}", *cells, f"{fmean(gain.mean for gain in gains):+.2f}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="query-scorer")
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--device")
    parser.add_argument("--bfloat16", action="store_true", help="for the encoder and the reranker")
    arguments = parser.parse_args(argv)
    model, processor = load(arguments.model, device=arguments.device)
    if arguments.bfloat16:
        round_encoders(model)
    scores = {}
    for name in arguments.sets:
        rows = read_records(arguments.data / name / f"{arguments.split}.jsonl.xz", limit=arguments.limit)
        cases = score_cases(model, processor, rows, BUDGETS[name])
        texts = summaries(model.config, cases)
        scores[name] = {system: rouge1(predictions, cases) for system, predictions in texts.items()}
        words = [count_words(text) for text in texts["scorer"]]
        print(
            f"{name}: {len(cases)} rows, ROUGE-1 {scores[name]['scorer'].mean():.2f}, "
            f"{min(words)} to {max(words)} words, {fmean(words):.0f} on average; "
            f"{sum(case.evidence < model.config.answer_threshold for case in cases)} called unanswered",
            flush=True,
        )
    print(f"\n{table(scores)}")


if __name__ == "__main__":
    main()
