"""The settings of MatchSumRanker."""

from typing import Any

from gistkit.modeling.encoders.configuration import EncoderBasedConfig


class MatchSumConfig(EncoderBasedConfig):
    """The defaults are MatchSum's (Zhong et al., 2020). Mean pooling is ours.

    Args:
        encoder_config (default None): The config of any BERT-like encoder. None is BERT-base.
        pooling (default "cls"): A text's vector is its [CLS] state, or the "mean" of its states.
        rank_margin (default 0.01): A candidate must beat a worse one by this for each rank between them.
        reference_margin (default 0.0): The reference must beat every candidate by this much.
    """

    model_type = "match_sum"

    pooling: str = "cls"
    rank_margin: float = 0.01
    reference_margin: float = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.pooling not in ("cls", "mean"):
            raise ValueError(f'pooling must be "cls" or "mean", not {self.pooling!r}.')
        super().__post_init__(**kwargs)
