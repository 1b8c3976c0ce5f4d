"""The share of a meeting's decisions and actions that a query scorer reaches within a number of words.

    python scripts/experiments/measure_reach.py DATA

A point is reached if a picked sentence is in a line that people linked to it, or in the line beside one.
The speakers' names count as words. Points without a linked line are left out.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from query_cases import round_encoders
from sentence_vectors import meetings

from gistkit.modeling.loading import load
from gistkit.selection.extractors import model_selector
from gistkit.templates import load_template


def reached(points: Sequence[dict[str, Any]], lines: Iterable[int]) -> list[bool]:
    near = {line + step for line in lines for step in (-1, 0, 1)}
    wanted = (one for one in points if one["section"] in ("decisions", "actions") and one["lines"])
    return [not near.isdisjoint(point["lines"]) for point in wanted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="query-scorer")
    parser.add_argument("--split", default="test")
    parser.add_argument("--words", type=int, default=500)
    parser.add_argument("--bfloat16", action="store_true", help="for the encoder and the reranker")
    arguments = parser.parse_args()
    model, processor = load(arguments.model)
    if arguments.bfloat16:
        round_encoders(model)
    select = model_selector(model, processor)
    decisions, actions = load_template("minutes")[1:3]
    ways = {
        "one query": {"What were the decisions and actions?": 1.0},
        "the two sections of the minutes": {decisions.say: 0.7, actions.say: 0.3},
    }
    found: dict[str, list[bool]] = {name: [] for name in ways}
    for record, points, lines in meetings(arguments.data, arguments.split):
        for name, shares in ways.items():
            picks = (
                select(replace(record, query=query), max_words=int(share * arguments.words)).chosen
                for query, share in shares.items()
            )
            found[name] += reached(points, (lines[index] for chosen in picks for index in chosen))
    for name, flags in found.items():
        print(f"{name}: {sum(flags)} of {len(flags)}, {sum(flags) / len(flags):.0%}")


if __name__ == "__main__":
    main()
