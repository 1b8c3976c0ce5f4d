"""Summaries for a whole data set: streamed, resumable and sharded."""

from .files import check_output, json_line, write_whole
from .run import Rows, predict
from .shards import launched_shard

__all__ = ["Rows", "check_output", "json_line", "launched_shard", "predict", "write_whole"]
