"""The table that ends a run: what the user would get without it, beside the trained model."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from gistkit.evaluation import score_rows
from gistkit.pipelines.routing import Router
from gistkit.records import parse_record
from gistkit.request import Request
from gistkit.results import Result, in_order

from .data import Row, unlabelled_row

EXAMPLES, EXAMPLE_CHARACTERS = 3, 400
_ROUGE = ("rouge1", "rouge2", "rougeLsum")


@dataclass(frozen=True)
class Trial:
    """One model's summaries."""

    texts: list[str]
    scores: dict[str, float]
    supported: float | None
    seconds: float

    def figures(self) -> dict[str, float | None]:
        return {**self.scores, "supported": self.supported, "seconds_a_row": self.seconds}


def try_model(model: str | None, rows: Sequence[Row], device: Any, revision: str | None = None) -> Trial:
    """Summarize the rows as a user would. A row that is refused scores 0."""
    router = Router(model=model, device=device, revision=revision)
    inputs = [*map(unlabelled_row, rows)]
    list(router.run(inputs[:1], Request()))  # Loading the models is not timed.
    started = time.monotonic()
    results = [outcome.result for outcome in in_order(router.run(inputs, Request()))]
    seconds = (time.monotonic() - started) / len(rows)
    texts = ["" if isinstance(result, Exception) else result["summary_text"] for result in results]
    scores = score_rows(texts, [row["references"] for row in rows])
    supported = supported_share(result for result in results if not isinstance(result, Exception))
    return Trial(texts, {name: float(scores[name].mean()) for name in _ROUGE}, supported, seconds)


def supported_share(results: Iterable[Result]) -> float | None:
    """The percentage of the sentences that passed the check as they were written."""
    passed = [
        one["verdict"] == "supported" and not one.get("repaired")
        for result in results
        for one in (*result["sentences"], *result.get("dropped", ()))
        if one["verdict"] != "unchecked" and (one.get("repaired") or not one.get("quoted"))
    ]
    return 100 * sum(passed) / len(passed) if passed else None


def describe(trials: Mapping[str, Trial], rows: Sequence[Row], against: str) -> str:
    lines = []
    for number, row in enumerate(rows[:EXAMPLES]):
        texts = {"text": parse_record(row).text, "reference": row["references"][0]}
        texts |= {name: trial.texts[number] for name, trial in trials.items()}
        lines += [*(f"{name:10}{shorten(text, EXAMPLE_CHARACTERS)}" for name, text in texts.items()), ""]
    lines.append(f"On {len(rows)} validation rows, against {against}:")
    lines.append(
        f"{'':10}{'ROUGE-1':>9}{'ROUGE-2':>9}{'ROUGE-Lsum':>12}{'supported':>11}{'seconds a row':>15}"
    )
    for name, trial in trials.items():
        first, second, third = trial.scores.values()
        share = "-" if trial.supported is None else f"{trial.supported:.0f}%"
        lines.append(f"{name:10}{first:9.1f}{second:9.1f}{third:12.1f}{share:>11}{trial.seconds:15.1f}")
    return "\n".join(lines)
