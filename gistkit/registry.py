"""The public model classes, registered with transformers' Auto classes."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoProcessor

#: Each model type's model class and processor class.
MODELS: dict[str, tuple[Any, Any]] = {}

__all__: list[str] = []


def _register(config: Any, model: Any, processor: Any, *, writes: bool = False) -> None:
    AutoConfig.register(config.model_type, config, exist_ok=True)
    AutoModel.register(config, model, exist_ok=True)
    AutoProcessor.register(config, processor, exist_ok=True)
    if writes:
        AutoModelForSeq2SeqLM.register(config, model, exist_ok=True)
    MODELS[config.model_type] = (model, processor)
    __all__.extend(cls.__name__ for cls in (config, model, processor))


