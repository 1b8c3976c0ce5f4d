"""`gistkit.pipeline`: a model, its processor and its second models, put together."""

from typing import Any


def pipeline(method: str | None = None, model: Any = None, precision: str = "float32") -> Any:
    raise NotImplementedError
