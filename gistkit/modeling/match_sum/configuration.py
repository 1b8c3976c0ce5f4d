"""The settings of MatchSumRanker."""

from typing import Any

from gistkit.modeling.encoders.configuration import EncoderBasedConfig


class MatchSumConfig(EncoderBasedConfig):
    """The defaults are MatchSum's (Zhong et al., 2020). Mean pooling is ours.

    Attributes:
        pooling: A text's vector is its [CLS] state ("cls") or the mean of its states ("mean").
        rank_margin: A candidate must outscore a worse one by this much for each rank between them.
        reference_margin: The reference must outscore every candidate by this much.
    """

    model_type = "match_sum"

    pooling: str = "cls"
    rank_margin: float = 0.01
    reference_margin: float = 0.0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.pooling not in ("cls", "mean"):
            raise ValueError(f'pooling must be "cls" or "mean", not {self.pooling!r}.')
        super().__post_init__(**kwargs)
