"""`gistkit.pipeline`: a model, its processor and its second models, put together."""

import logging
import os
from functools import cache, partial
from typing import Any

logger = logging.getLogger("gistkit")

STARTER_OF = {"abstractive": "guided-bart", "extractive": "key-sentences", "headline": "headline"}
CHINESE_NOTICE = "The text is Chinese, which the default writer cannot read: using the extractive method."


def pipeline(
    method: str | None = None,
    model: Any = None,
    precision: str = "float32",
    *,
    device: Any = None,
    extractor: str | os.PathLike[str] | None = None,
    processor: Any = None,
    brief: bool = False,
    **defaults: Any,
) -> Any:
    """A transformers Pipeline that summarizes texts or records.

    Args:
        method: "abstractive", "extractive" or "headline". By default the model's, else abstractive.
        model: A starter's name, a folder, a Hub id, or a loaded model.
        precision: "float32", "int8" (CPU), "bfloat16" or "float16" (GPU), for the abstractive model.
        device: By default a GPU, if there is one.
        extractor: The name or folder of what picks sentences. It gives the abstractive model its guidance.
        processor: The processor of a loaded model, if it is not in the folder that the model came from.
        brief: Start sooner and generate a little slower, for only a summary or two.
        defaults: Options for every call, such as `max_words` or `batch_size`.
    """
    from .loading import choose_device, load, set_precision
    from .modeling.remote_code import EXPORTS
    from .selection import load_extractor

    if method == "summarization":  # the task's name in transformers 4
        method = None
    if method is not None and method not in STARTER_OF:
        raise ValueError(f"Unknown method {method!r}: choose one of {', '.join(STARTER_OF)}.")
    by_name = model is None or isinstance(model, str | os.PathLike)
    place = choose_device(model.device if device is None and not by_name else device, precision)
    parts: dict[str, Any] = {"selector": load_extractor(extractor, device=place), "present": _present}

    if by_name:
        loaded, processor = load(model or STARTER_OF[method or "abstractive"], place)
    else:
        loaded, processor = model.to(place).eval(), processor or _processor_of(model)
    if loaded.config.model_type not in EXPORTS:
        raise ValueError(
            f"A {loaded.config.model_type} model is not gistkit's: give its name, or convert it."
        )
    own = EXPORTS[loaded.config.model_type].method
    if method not in (None, own):
        raise ValueError(f"This model serves the {own} method, not the {method} one.")
    set_precision(loaded, precision, as_saved=by_name, brief=brief)

    if own == "abstractive":
        parts["guided"] = extractor is not None
        if method is None and model is None:
            parts["fallback"] = partial(_for_chinese, cache(partial(_chinese_pipeline, place, extractor)))
    elif own == "extractive":
        parts["compressor"] = partial(_shorten, cache(partial(pipeline, "headline", device=place)))
        if extractor is None:
            parts["selector"] = _own_selector(loaded, processor, parts["selector"] if model is None else None)
    return _pipeline_class(own)(loaded, processor, device=place, **parts, **defaults)


def is_chinese_record(record: Any) -> bool:
    from .tokenization.languages import is_chinese, language_code

    if record.language:
        return language_code(record.language) == "zh"
    return is_chinese(record.text)


def _pipeline_class(method: str) -> Any:
    from .pipelines.pipeline_abstractive import AbstractivePipeline
    from .pipelines.pipeline_extractive import ExtractivePipeline
    from .pipelines.pipeline_headline import HeadlinePipeline

    return {cls.method: cls for cls in (AbstractivePipeline, ExtractivePipeline, HeadlinePipeline)}[method]


def _processor_of(model: Any) -> Any:
    from transformers import AutoProcessor

    if not model.name_or_path:
        raise ValueError("This model was not loaded from a folder, so give its processor too.")
    return AutoProcessor.from_pretrained(model.name_or_path, trust_remote_code=False)


def _own_selector(model: Any, processor: Any, automatic: Any) -> Any:
    """The model's selector. With `automatic`, that takes the queries and languages which the model cannot."""
    from .selection import model_selector

    if automatic is None:
        return model_selector(model, processor) if model.config.model_type == "match_sum" else None
    own = model_selector(model, processor)

    def select(record: Any, *, newest_first: bool = False, **budget: int | None) -> Any:
        selector: Any = own if not record.query and processor.can_read(record) else automatic
        return selector(record, newest_first=newest_first, **budget)

    return select


def _chinese_pipeline(device: Any, extractor: Any) -> Any:
    logger.warning(CHINESE_NOTICE)
    return pipeline("extractive", "query-scorer", device=device, extractor=extractor)


def _for_chinese(make: Any, record: Any) -> Any:
    return make() if is_chinese_record(record) else None


def _shorten(make: Any, record: Any, indices: list[int]) -> list[dict[str, Any]]:
    return make().shorten(record, indices)


def _present(results: list[dict[str, Any]], records: list[Any]) -> Any:
    from .display import Result, Results

    return Results(map(Result, results, records))
