"""A new query scorer on a pretrained encoder."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedTokenizerBase,
)

from gistkit.modeling.encoders.building import fill_weights, load_encoder

from .configuration import HierGRUConfig
from .features import FEATURE_SETS
from .layers import masked_mean
from .modeling import HierGRUQueryScorer
from .processing import HierGRUProcessor
from .query_kinds import fit_probes
from .reranking import pair

_SAMPLES = ("What did the 2 repairs cost?", "Die Brücke bleibt zu, 老桥关闭.")


def build(
    base: str | None,
    revision: str | None,
    config: dict[str, Any],
    processor: dict[str, Any],
    records: Iterable[Mapping[str, Any]] | None = None,
) -> tuple[HierGRUQueryScorer, HierGRUProcessor]:
    """`base` is any BERT-like checkpoint. The baselines keep its word embeddings and none of its layers."""
    changes = config.get("encoder_config") or {}
    if baseline := config.get("variant", "hier_gru") != "hier_gru":
        changes = changes | {"num_hidden_layers": 0}
    encoder, tokenizer = load_encoder(base, revision, changes)
    config, reranker = config | {"encoder_config": encoder.config}, None
    if config.get("reranker"):
        reranker, separator = _load_reranker(config["reranker"], config.get("reranker_revision"), tokenizer)
        config |= {"reranker_config": reranker.config, "reranker_separator": separator}
    settings = HierGRUConfig(**config)
    sets = {width: number for number, width in FEATURE_SETS.items()}
    processor = {"feature_set": sets.get(settings.num_features, max(FEATURE_SETS)), **processor}
    model = HierGRUQueryScorer(settings).eval()
    fill_weights(model.encoder, encoder)
    if baseline:
        model.encoder.requires_grad_(False)
    if reranker is not None:
        fill_weights(model.reranker, reranker)
        model.probes = fit_probes(partial(_meanings, model, tokenizer))
    return model, HierGRUProcessor(tokenizer, **processor)


@torch.no_grad()
def _meanings(
    model: HierGRUQueryScorer, tokenizer: PreTrainedTokenizerBase, texts: list[str]
) -> torch.Tensor:
    batch = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
    return masked_mean(model.encode(batch["input_ids"], batch["attention_mask"]), batch["attention_mask"])


def _load_reranker(
    name: str, revision: str | None, tokenizer: PreTrainedTokenizerBase
) -> tuple[Any, list[int]]:
    """The cross-encoder, and what its tokenizer sets between two texts. It is given the encoder's tokens."""
    query, text = tokenizer(list(_SAMPLES))["input_ids"]
    wanted = AutoTokenizer.from_pretrained(name, revision=revision)(*_SAMPLES)["input_ids"]
    separator = wanted[len(query) : len(wanted) - len(text) + 1]
    if pair(query, separator, [], text) != wanted:
        raise ValueError(
            f"The reranker {name} has other tokens than the base: choose one with the same tokenizer, "
            "or set model.config.reranker=null."
        )
    reranker, report = AutoModelForSequenceClassification.from_pretrained(
        name, revision=revision, dtype="float32", output_loading_info=True
    )
    if report["missing_keys"] or reranker.config.num_labels != 1:
        raise ValueError(f"The reranker {name} is not a cross-encoder with one trained score.")
    return reranker, separator
