"""A new model around a pretrained encoder, perhaps with other settings, such as fewer layers."""

from collections.abc import Mapping
from typing import Any

from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase


def build_extractor(
    model_class: Any,
    processor_class: Any,
    base: str | None,
    revision: str | None,
    config: Mapping[str, Any],
    processor: Mapping[str, Any],
    records: object = None,
) -> tuple[Any, Any]:
    """A new model around the pretrained encoder `base`, and its processor. It needs no `records`."""
    encoder, tokenizer = load_encoder(base, revision, config.get("encoder_config"))
    longest = min(encoder.config.max_position_embeddings, tokenizer.model_max_length)
    settings = {"window": min(longest, 512), **processor}
    if not 8 <= settings["window"] <= longest:
        raise ValueError(f"The window must be from 8 to {longest} tokens, not {settings['window']}.")
    model = model_class(model_class.config_class(**{**config, "encoder_config": encoder.config}))
    fill_weights(model.encoder, encoder)
    return model.eval(), processor_class(tokenizer, **settings)


def load_encoder(
    base: str | None, revision: str | None, changes: Mapping[str, Any] | None
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A pretrained BERT-like encoder and its tokenizer.

    `changes` are made to its config alone, from which a new model is then built. For example, fewer
    `num_hidden_layers` keep its lower layers.
    """
    if base is None:
        raise ValueError("This model needs a base: a BERT-like encoder's id or folder.")
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    if None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id):
        raise ValueError(f"{base} is not BERT-like: its tokenizer lacks a [CLS], [SEP] or [PAD] token.")
    encoder = AutoModel.from_pretrained(base, revision=revision, dtype="float32")
    if encoder.config.is_encoder_decoder:
        raise ValueError(f"{base} has a decoder, and this model needs a BERT-like encoder as its base.")
    if unknown := [key for key in changes or () if not hasattr(encoder.config, key)]:
        raise ValueError(f"The encoder {base} has no setting {unknown[0]}.")
    encoder.config.update(changes or {})
    return encoder, tokenizer


def fill_weights(encoder: PreTrainedModel, pretrained: PreTrainedModel) -> None:
    """Every weight of `encoder` comes from `pretrained`, which may have more."""
    weights, wanted = pretrained.state_dict(), encoder.state_dict()
    for name, tensor in wanted.items():
        if name not in weights or weights[name].shape != tensor.shape:
            raise ValueError(f"encoder_config asks for more than the base has: its {name} does not fit.")
    encoder.load_state_dict({name: weights[name] for name in wanted})
