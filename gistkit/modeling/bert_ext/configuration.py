"""The settings of BertExtScorer."""

from typing import Any

from gistkit.modeling.encoders.configuration import EncoderBasedConfig


class BertExtConfig(EncoderBasedConfig):
    """The defaults are BertExt's (Liu and Lapata, 2019). Mean pooling, features and windows are ours.

    Args:
        encoder_config (default None): The config of any BERT-like encoder. None is BERT-base.
        pooling (default "cls"): A sentence's vector is its [CLS] state, or the "mean" of its states.
        interval_segments (default True): Whether sentences alternate between the encoder's two token types.
        use_features (default False): Whether the sentence layers also see position, length and word overlap.
        sentence_size (default None): The width of the sentence layers. None is the encoder's width.
        sentence_layers (default 2): The number of Transformer layers over the sentences.
        sentence_heads (default 8): The number of attention heads in each.
        sentence_ffn_size (default 2048): The inner width of their feed-forward blocks.
        sentence_window (default 128): How many consecutive sentences attend to each other.
        max_position (default 64): Sentences from this place in their document onward share one position.
        dropout (default 0.1): Dropout before and inside the sentence layers.
        initializer_range (default 0.02): The standard deviation of new weights.
        summary_sentences (default 3): How many sentences to choose when there is no budget.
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
