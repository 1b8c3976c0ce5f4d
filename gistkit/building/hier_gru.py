"""A new query scorer on a pretrained encoder."""

from collections.abc import Iterable, Mapping
from typing import Any

from transformers import AutoModel, AutoTokenizer

from gistkit.modeling.configuration_hier_gru import HierGRUConfig
from gistkit.modeling.modeling_hier_gru import HierGRUQueryScorer
from gistkit.tokenization.processing_hier_gru import HierGRUProcessor


def build(
    base: str | None,
    revision: str | None,
    config: dict[str, Any],
    processor: dict[str, Any],
    records: Iterable[Mapping[str, Any]] | None = None,
) -> tuple[HierGRUQueryScorer, HierGRUProcessor]:
    """`base` is any BERT-like checkpoint. The baselines keep its word embeddings and none of its layers."""
    if base is None:
        raise ValueError("A hier_gru model needs a base: the name or folder of a BERT-like encoder.")
    encoder = AutoModel.from_pretrained(base, revision=revision, dtype="float32")
    if encoder.config.is_encoder_decoder:
        raise ValueError(f"{base} has a decoder: a hier_gru model needs a BERT-like encoder as its base.")
    attention = encoder.config._attn_implementation  # a new config would reset its encoder's
    settings = HierGRUConfig(encoder_config=encoder.config, attn_implementation=attention, **config)
    if settings.variant != "hier_gru":
        embeddings = encoder.get_input_embeddings()
        encoder.config.num_hidden_layers = 0
        encoder = AutoModel.from_config(encoder.config)
        encoder.get_input_embeddings().load_state_dict(embeddings.state_dict())
        encoder.requires_grad_(False)
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    return HierGRUQueryScorer(settings, encoder).eval(), HierGRUProcessor(tokenizer, **processor)
