"""The settings of BertExtScorer."""

from typing import Any

from gistkit.modeling.encoders.configuration import EncoderBasedConfig


class BertExtConfig(EncoderBasedConfig):
    """The defaults are BertExt's (Liu and Lapata, 2019). Mean pooling, features and windows are ours.

    Attributes:
        pooling: A sentence's vector is its [CLS] state ("cls") or the mean of its states ("mean").
        interval_segments: Whether sentences take turns at the encoder's two token types.
        use_features: Whether the sentence layers also see position, length and word overlap.
        sentence_size: The width of the sentence layers. None is the encoder's width.
        sentence_window: How many consecutive sentences attend to each other.
        max_position: Sentences from this place in their document onward share one position.
        summary_sentences: How many sentences `generate` returns.
    """

    model_type = "bert_ext"

    pooling: str = "cls"
    interval_segments: bool = True
    use_features: bool = False
    sentence_size: int | None = None
    sentence_layers: int = 2
    sentence_heads: int = 8
    sentence_ffn_size: int = 2048
    sentence_window: int = 128
    max_position: int = 64
    dropout: float = 0.1
    initializer_range: float = 0.02
    summary_sentences: int = 3

    def __post_init__(self, **kwargs: Any) -> None:
        if self.pooling not in ("cls", "mean"):
            raise ValueError(f'pooling must be "cls" or "mean", not {self.pooling!r}.')
        super().__post_init__(**kwargs)
