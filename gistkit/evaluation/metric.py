"""gistkit's scores as an `evaluate.Metric` that works offline.

`evaluate.load` copies this file elsewhere before running it, so its imports are absolute.
"""

from typing import Any

import datasets
import evaluate

from gistkit import evaluation


class GistkitRouge(evaluate.Metric):
    """ROUGE x 100 in any script, with intervals, repetition, novelty, length and a signature."""

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            inputs_description="predictions: texts. references: a text, or a list of texts, for each.",
            features=[
                datasets.Features({"predictions": text, "references": references})
                for references in (datasets.Sequence(text), text)
            ],
        )

    def _compute(
        self,
        predictions: list[str],
        references: list[str] | list[list[str]],
        documents: list[str] | None = None,
        tokenizer: str = "auto",
    ) -> dict[str, Any]:
        return evaluation.evaluate(predictions, references, documents, tokenizer=tokenizer)
