"""ROUGE with intervals, statistics of the text, its support, and paired comparisons."""

from pathlib import Path

from .faithfulness import support
from .report import compare, evaluate
from .rouge import score_rows

#: What to pass to `evaluate.load`. The class itself is `gistkit.evaluation.metric.GistkitRouge`.
METRIC_PATH = str(Path(__file__).with_name("metric.py"))

__all__ = ["METRIC_PATH", "compare", "evaluate", "score_rows", "support"]
