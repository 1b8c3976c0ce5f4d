"""GuidedMoESummarizer from a BART checkpoint, keeping its function, or from BERT, with a new decoder."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import torch
from torch import Tensor
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    GenerationConfig,
    PreTrainedTokenizerBase,
)

from .configuration import GuidedMoEConfig
from .modeling import GuidedMoESummarizer
from .processing import GuidedMoEProcessor

GUIDANCE_STRENGTH = 4.0
ROUTER_STD = 1e-4  # Small enough that each expert's probability is almost 1 / N.
BART_POSITION_OFFSET = 2

_BART_NAMES = {
    r"^model\.": "",
    r"layernorm_embedding": "embed_norm",
    r"self_attn_layer_norm": "self_norm",
    r"encoder_attn_layer_norm": "cross_norm",
    r"encoder_attn": "cross_attn",
    r"final_layer_norm": "final_norm",
    r"\.fc(\d)": r".ffn.fc\1",
}
_BERT_NAMES = {
    r"^embeddings\.word_embeddings": "encoder.embed_tokens",
    r"^embeddings\.position_embeddings": "encoder.embed_positions",
    r"^embeddings\.LayerNorm": "encoder.embed_norm",
    r"\.layer\.": ".layers.",
    r"attention\.self\.(q|k|v)\w+": r"self_attn.\1_proj",
    r"attention\.output\.dense": "self_attn.out_proj",
    r"attention\.output\.LayerNorm": "self_norm",
    r"intermediate\.dense": "ffn.fc1",
    r"output\.dense": "ffn.fc2",
    r"output\.LayerNorm": "final_norm",
}


def build(
    base: str | None,
    revision: str | None,
    config: dict[str, Any],
    processor: dict[str, Any],
    records: Iterable[Mapping[str, Any]] | None = None,
) -> tuple[GuidedMoESummarizer, GuidedMoEProcessor]:
    if base is None:
        raise ValueError("A guided_moe model needs a base: a BART or BERT checkpoint.")
    if unknown := config.keys() - {field.name for field in fields(GuidedMoEConfig)}:
        raise ValueError(f"GuidedMoEConfig has no setting {', '.join(sorted(unknown))}.")
    kind = AutoConfig.from_pretrained(base, revision=revision, trust_remote_code=False).model_type
    if kind not in ("bart", "bert"):
        raise ValueError(f"{base} is a {kind} model: only BART and BERT checkpoints can be converted.")
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    if kind == "bert":  # the Trainer copies these over the config's
        tokenizer.bos_token, tokenizer.eos_token = tokenizer.cls_token, tokenizer.sep_token
    stops = (stop + quote for stop in ".!?。！？" for quote in ("", '"', "'", "”", "’"))
    ends = sorted(set(tokenizer.convert_tokens_to_ids(list(stops))) - {tokenizer.unk_token_id, None})
    config = {"sentence_end_ids": ends, **config}
    model = (
        _from_bart(base, revision, config)
        if kind == "bart"
        else _from_bert(base, revision, config, tokenizer)
    )
    window = model.config.max_position_embeddings
    settings = {
        "languages": ["en"] if kind == "bart" else None,
        "max_source_length": window,
        "max_target_length": min(window, 256),
        "guidance_attention": model.config.guidance_attention,
        "decoder_start_token_id": model.config.decoder_start_token_id,
    }
    return model.eval(), GuidedMoEProcessor(tokenizer, **settings | processor)


def _from_bart(base: str, revision: str | None, settings: dict[str, Any]) -> GuidedMoESummarizer:
    old = AutoConfig.from_pretrained(base, revision=revision)
    old.force_bos_token_to_be_generated = False  # It only raises a warning: the generation config has it too.
    bart = AutoModelForSeq2SeqLM.from_pretrained(base, revision=revision, config=old, dtype=torch.float32)
    if old.encoder_attention_heads != old.decoder_attention_heads or not old.tie_word_embeddings:
        raise ValueError(
            f"{base} has untied embeddings or unequal numbers of heads, and cannot be converted."
        )
    same = """vocab_size encoder_layers decoder_layers encoder_ffn_dim decoder_ffn_dim max_position_embeddings
        activation_function scale_embedding init_std dropout attention_dropout activation_dropout
        pad_token_id bos_token_id eos_token_id decoder_start_token_id"""
    defaults = {name: getattr(old, name) for name in same.split()} | {
        "hidden_size": old.d_model,
        "num_attention_heads": old.encoder_attention_heads,
        "layer_norm_eps": 1e-5,
        "num_experts": 1,
        "guidance_attention": False,
        "guidance_strength": GUIDANCE_STRENGTH,
        "expert_dropout": old.activation_dropout,
        "label_smoothing": 0.0,
    }
    config = GuidedMoEConfig(**defaults | settings)
    state = _renamed(bart.state_dict(), _BART_NAMES)
    state["lm_head.bias"] = state["final_logits_bias"][0]
    for key in ("encoder.embed_positions.weight", "decoder.embed_positions.weight"):
        state[key] = state[key][BART_POSITION_OFFSET:].clone()
    generator = torch.Generator().manual_seed(0)
    for layer in range(config.decoder_layers):
        if config.guidance_attention:
            _add_guidance_attention(state, f"decoder.layers.{layer}.", config.guidance_init_scale)
        if config.num_experts > 1:
            _add_experts(state, f"decoder.layers.{layer}.", config.num_experts, generator)
    _add_top_layers(state, config)
    with torch.device("meta"):
        model = GuidedMoESummarizer(config)
    model.load_state_dict({key: state[key] for key in model.state_dict()}, assign=True)
    model.tie_weights()
    search = {k: v for k, v in bart.generation_config.to_diff_dict().items() if not k.startswith("_")}
    model.generation_config = GenerationConfig(
        **{"max_length": min(142, config.max_position_embeddings), **search}
    )
    return model


def _from_bert(
    base: str, revision: str | None, settings: dict[str, Any], tokenizer: PreTrainedTokenizerBase
) -> GuidedMoESummarizer:
    bert = AutoModel.from_pretrained(base, revision=revision, dtype=torch.float32, add_pooling_layer=False)
    old = bert.config
    same = "vocab_size hidden_size num_attention_heads max_position_embeddings layer_norm_eps"
    tokens = {
        "pad_token_id": tokenizer.pad_token_id,
        "bos_token_id": tokenizer.cls_token_id,
        "eos_token_id": tokenizer.sep_token_id,
        "decoder_start_token_id": tokenizer.sep_token_id,
    }
    defaults = {name: getattr(old, name) for name in same.split()} | {
        "encoder_layers": old.num_hidden_layers,
        "encoder_ffn_dim": old.intermediate_size,
        "decoder_ffn_dim": old.intermediate_size,
        "activation_function": old.hidden_act,
    }
    config = GuidedMoEConfig(**defaults | tokens | settings)
    state = _renamed(bert.state_dict(), _BERT_NAMES)
    segment = state["embeddings.token_type_embeddings.weight"][0]  # every token is in the first segment
    state["encoder.embed_positions.weight"] = state["encoder.embed_positions.weight"] + segment
    _add_top_layers(state, config)
    model = GuidedMoESummarizer(config)
    model.encoder.load_state_dict({key: state[f"encoder.{key}"] for key in model.encoder.state_dict()})
    model.generation_config = GenerationConfig(
        **tokens,
        forced_bos_token_id=tokenizer.cls_token_id,
        num_beams=5,
        no_repeat_ngram_size=3,
        max_length=min(142, config.max_position_embeddings),
    )
    return model


def _renamed(state: Mapping[str, Tensor], names: Mapping[str, str]) -> dict[str, Tensor]:
    renamed = {}
    for key, value in state.items():
        for pattern, replacement in names.items():
            key = re.sub(pattern, replacement, key)
        renamed[key] = value
    return renamed


def _copy(state: dict[str, Tensor], source: str, target: str) -> None:
    state.update(
        {target + key[len(source) :]: v.clone() for key, v in state.items() if key.startswith(source)}
    )


def _add_top_layers(state: dict[str, Tensor], config: GuidedMoEConfig) -> None:
    for own, layer in enumerate(range(config.encoder_layers - config.own_top_layers, config.encoder_layers)):
        _copy(state, f"encoder.layers.{layer}.", f"encoder.guidance_layers.{own}.")


def _add_guidance_attention(state: dict[str, Tensor], layer: str, output_scale: float) -> None:
    """A copy of the document attention. An `output_scale` of 0 leaves the layer's function as it was."""
    attention = f"{layer}guidance_attn."
    _copy(state, f"{layer}cross_attn.", attention)
    state[f"{attention}out_proj.weight"] *= output_scale
    state[f"{attention}out_proj.bias"].zero_()
    # A second norm is an identity only straight after a plain one. So the first norm's scale and shift
    # move to the second, and the query, which reads between the two, takes them on itself.
    _copy(state, f"{layer}self_norm.", f"{layer}guidance_norm.")
    scale, shift = state[f"{layer}self_norm.weight"], state[f"{layer}self_norm.bias"]
    state[f"{attention}q_proj.bias"] += state[f"{attention}q_proj.weight"] @ shift
    state[f"{attention}q_proj.weight"] *= scale
    state[f"{layer}self_norm.weight"], state[f"{layer}self_norm.bias"] = scale.new_ones(len(scale)), shift * 0


def _add_experts(state: dict[str, Tensor], layer: str, experts: int, generator: torch.Generator) -> None:
    """Clones of the feed-forward block, scaled by N to cancel the router's probability of about 1 / N."""
    for new, old, scale in [("up", "fc1", 1), ("down", "fc2", experts)]:
        for part, kind in [("proj", "weight"), ("bias", "bias")]:
            state[f"{layer}experts.{new}_{part}"] = scale * torch.stack(
                [state[f"{layer}ffn.{old}.{kind}"]] * experts
            )
    width = len(state[f"{layer}ffn.fc2.bias"])
    state[f"{layer}experts.router"] = ROUTER_STD * torch.randn(experts, width, generator=generator)
