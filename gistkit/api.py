"""`gistkit.pipeline`."""

import os
from typing import Any

from gistkit.display import Result, Results
from gistkit.pipelines.routing import Router


def pipeline(
    method: str | None = None,
    model: Any = None,
    precision: str = "float32",
    *,
    device: Any = None,
    extractor: str | os.PathLike[str] | None = None,
    processor: Any = None,
    brief: bool = False,
    checker: str | os.PathLike[str] | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    endpoint: str | None = None,
    **defaults: Any,
) -> Any:
    """A transformers Pipeline that summarizes texts or records.

    Args:
        method: "abstractive", "extractive", "headline" or "check". By default the model's, else abstractive.
        model: A starter's name, a folder, a Hub id, or a loaded model. Without one, the kind of text decides.
        precision: "float32", "int8" (CPU), "bfloat16" or "float16" (GPU), for the writer and the checker.
        device: By default a GPU, if there is one.
        extractor: The name or folder of what picks sentences. It gives the abstractive model its guidance.
        processor: The processor of a loaded model, if it is not in the folder that the model came from.
        brief: Start sooner and generate a little slower, for only a summary or two.
        checker: The folder or Hub id of the entailment or chat model that checks summaries.
        revision, token: The branch, tag or commit of a model on the Hub, and the token for a private one.
        endpoint: The URL of an OpenAI-compatible server that writes. `model` is then a name there.
        defaults: Options for every call, such as `max_words` or `batch_size`.
    """
    method = None if method == "summarization" else method  # the task's name in transformers 4
    router = Router(
        method,
        model,
        precision,
        device,
        extractor,
        brief,
        processor,
        checker=checker,
        revision=revision,
        token=token,
        endpoint=endpoint,
    )
    return router.usual_pipeline(present=_for_notebooks, **defaults)


def _for_notebooks(results: list[dict[str, Any]], records: list[Any]) -> Any:
    return Results(map(Result, results, records))
