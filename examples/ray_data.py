"""Summarize a data set on two workers with Ray Data: pip install "ray[data]"

python examples/ray_data.py ROWS.jsonl OUT_FOLDER [MODEL]

Ray keeps no order, so each row needs an `id`. With RAY_ADDRESS set, the workers are a cluster's.
"""

import json
import sys
from typing import Any

import ray


class Summarize:
    """Each worker makes one of these, and so loads the model once."""

    def __init__(self, model: str | None) -> None:
        import gistkit

        self.pipeline = gistkit.pipeline(model=model)

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        results = self.pipeline(batch, errors="return")
        # As JSON, a result and an error fit one column.
        return {"id": batch["id"], "result": [json.dumps(result) for result in results]}


rows = ray.data.read_json(sys.argv[1], lines=True)
summaries = rows.repartition(target_num_rows_per_block=8).map_batches(
    Summarize,
    fn_constructor_args=[sys.argv[3] if len(sys.argv) > 3 else None],
    compute=ray.data.ActorPoolStrategy(size=2),
    batch_size=8,
    num_cpus=1,  # and num_gpus=1, for a GPU each
)
summaries.write_json(sys.argv[2])
