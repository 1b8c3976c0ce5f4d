"""ROUGE with intervals, statistics of the text, its support, and paired comparisons."""

from pathlib import Path

from .bootstrap import Difference, interval, paired_difference
from .faithfulness import support
from .joining import index_by_id, join_by_id
from .report import compare, evaluate
from .rouge import ROUGE_TYPES, score_rows

#: What to pass to `evaluate.load`. The class itself is `gistkit.evaluation.metric.GistkitRouge`.
METRIC_PATH = str(Path(__file__).with_name("metric.py"))

__all__ = [
    "METRIC_PATH",
    "ROUGE_TYPES",
    "Difference",
    "compare",
    "evaluate",
    "index_by_id",
    "interval",
    "join_by_id",
    "paired_difference",
    "score_rows",
    "support",
]
