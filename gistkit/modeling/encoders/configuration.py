"""The config of a model that is built on a BERT-like encoder."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from gistkit.modeling.base import IGNORED, GistConfig


class EncoderBasedConfig(GistConfig):
    """`encoder_config` describes the encoder. The default is BERT-base."""

    sub_configs = {"encoder_config": AutoConfig}

    encoder_config: Any = None  # a config, or its settings as a dict
    # What the Trainer pads predictions with. They are sentence numbers, so 0 would be a sentence.
    pad_token_id: int | None = IGNORED

    def __post_init__(self, **kwargs: Any) -> None:
        if not isinstance(self.encoder_config, PreTrainedConfig):
            settings = {"model_type": "bert", **(self.encoder_config or {})}
            self.encoder_config = AutoConfig.for_model(**settings)
        super().__post_init__(**kwargs)
