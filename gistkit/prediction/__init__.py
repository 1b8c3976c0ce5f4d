"""Summaries for a whole data set: streamed, batched by length, resumable and sharded."""

from .batching import summarize_apart
from .files import check_output, json_line, write_whole
from .run import Outcome, Rows, predict
from .shards import Shard, launched_shard

__all__ = [
    "Outcome",
    "Rows",
    "Shard",
    "check_output",
    "json_line",
    "launched_shard",
    "predict",
    "summarize_apart",
    "write_whole",
]
