"""A new query scorer on a pretrained encoder."""

from collections.abc import Iterable, Mapping
from typing import Any

from transformers import AutoModel, AutoTokenizer

from gistkit.modeling.encoders.building import change_settings, fill_weights

from .configuration import HierGRUConfig
from .modeling import HierGRUQueryScorer
from .processing import HierGRUProcessor


def build(
    base: str | None,
    revision: str | None,
    config: dict[str, Any],
    processor: dict[str, Any],
    records: Iterable[Mapping[str, Any]] | None = None,
) -> tuple[HierGRUQueryScorer, HierGRUProcessor]:
    """`base` is any BERT-like checkpoint. The baselines keep its word embeddings and none of its layers.

    `config["encoder_config"]` changes the base's settings: fewer `num_hidden_layers` keep its lower layers.
    """
    if base is None:
        raise ValueError("A hier_gru model needs a base: the name or folder of a BERT-like encoder.")
    encoder = AutoModel.from_pretrained(base, revision=revision, dtype="float32")
    if encoder.config.is_encoder_decoder:
        raise ValueError(f"{base} has a decoder: a hier_gru model needs a BERT-like encoder as its base.")
    changes = config.get("encoder_config") or {}
    if baseline := config.get("variant", "hier_gru") != "hier_gru":
        changes = changes | {"num_hidden_layers": 0}
    if changes:
        change_settings(encoder.config, changes, base)
        pretrained, encoder = encoder, AutoModel.from_config(encoder.config)
        fill_weights(encoder, pretrained, base)
    encoder.requires_grad_(not baseline)
    attention = encoder.config._attn_implementation  # a new config would reset its encoder's
    settings = HierGRUConfig(**config | {"encoder_config": encoder.config}, attn_implementation=attention)
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    return HierGRUQueryScorer(settings, encoder).eval(), HierGRUProcessor(tokenizer, **processor)
