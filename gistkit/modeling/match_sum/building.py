"""A new MatchSumRanker from a pretrained encoder."""

from collections.abc import Iterable, Mapping
from typing import Any

from gistkit.modeling.encoders.building import build_extractor

from .modeling import MatchSumRanker
from .processing import MatchSumProcessor


def build(
    base: str | None,
    revision: str | None,
    config: Mapping[str, Any],
    processor: Mapping[str, Any],
    records: Iterable[Mapping[str, Any]] | None,
) -> tuple[MatchSumRanker, MatchSumProcessor]:
    return build_extractor(MatchSumRanker, MatchSumProcessor, base, revision, config, processor)
