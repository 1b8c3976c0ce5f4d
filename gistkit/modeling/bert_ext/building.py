"""A new BertExtScorer from a pretrained encoder."""

from collections.abc import Iterable, Mapping
from typing import Any

from gistkit.modeling.encoders.building import build_extractor

from .modeling import BertExtScorer
from .processing import BertExtProcessor


def build(
    base: str | None,
    revision: str | None,
    config: Mapping[str, Any],
    processor: Mapping[str, Any],
    records: Iterable[Mapping[str, Any]] | None,
) -> tuple[BertExtScorer, BertExtProcessor]:
    return build_extractor(BertExtScorer, BertExtProcessor, base, revision, config, processor)
