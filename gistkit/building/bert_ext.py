"""A new BertExtScorer from a pretrained encoder."""

from collections.abc import Iterable, Mapping
from typing import Any

from gistkit.modeling.modeling_bert_ext import BertExtScorer
from gistkit.tokenization.processing_bert_ext import BertExtProcessor

from .extractor import build_extractor


def build(
    base: str | None,
    revision: str | None,
    config: Mapping[str, Any],
    processor: Mapping[str, Any],
    records: Iterable[Mapping[str, Any]] | None,
) -> tuple[BertExtScorer, BertExtProcessor]:
    return build_extractor(BertExtScorer, BertExtProcessor, base, revision, config, processor)
