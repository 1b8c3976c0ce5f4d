"""A new MatchSumRanker from a pretrained encoder."""

from collections.abc import Iterable, Mapping
from typing import Any

from gistkit.modeling.modeling_match_sum import MatchSumRanker
from gistkit.tokenization.processing_match_sum import MatchSumProcessor

from .extractor import build_extractor


def build(
    base: str | None,
    revision: str | None,
    config: Mapping[str, Any],
    processor: Mapping[str, Any],
    records: Iterable[Mapping[str, Any]] | None,
) -> tuple[MatchSumRanker, MatchSumProcessor]:
    return build_extractor(MatchSumRanker, MatchSumProcessor, base, revision, config, processor)
