"""ROUGE on the validation records, during training and after it."""

from collections.abc import Iterable, Mapping
from typing import Any

from gistkit.evaluation import evaluate
from gistkit.records import parse_record

_SCORES = ("rougeLsum", "rouge1", "rouge2", "rougeL", "rouge1_recall", "rouge2_recall", "words")


def metric_names(oracle: bool) -> list[str]:
    """What each evaluation logs, with the default for choosing the best checkpoint first."""
    return [f"oracle_{name}" if oracle else name for name in _SCORES]


class RougeMetrics:
    """A `compute_metrics` for generated ids that come in the order of `records`.

    `oracle` says that the references chose the guidance, and marks the scores so.
    """

    def __init__(self, processor: Any, records: Iterable[Mapping[str, Any]], oracle: bool = False) -> None:
        self.processor = processor
        self.records = [parse_record(record) for record in records]
        self.oracle = oracle
        #: The last evaluation in full, with intervals and a signature.
        self.report: dict[str, Any] | None = None

    def __call__(self, output: Any) -> dict[str, float]:
        rows = output.predictions[: len(self.records)]  # several processes pad the last batch with repeats
        texts = [
            self.processor.decode_prediction(ids.tolist(), record)
            for ids, record in zip(rows, self.records, strict=True)
        ]
        self.report = evaluate(texts, [record.references for record in self.records])
        if self.oracle:
            self.report["signature"] += "|guidance:oracle"
        return dict(zip(metric_names(self.oracle), (self.report[name] for name in _SCORES), strict=True))
