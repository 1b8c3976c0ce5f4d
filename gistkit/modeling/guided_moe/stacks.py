"""The encoder and the decoder of GuidedMoESummarizer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers.utils import ModelOutput

from gistkit.modeling.kernels.decoding_cache import DecodingCache, Memory, hide
from gistkit.modeling.remote_code import not_exported

from .configuration import GuidedMoEConfig
from .layers import DecoderLayer, EncoderLayer, norm
from .steering import Steering

ALIGNMENT = 16  # Fused attention on a GPU copies a bias whose rows are not a multiple of this.


@dataclass
class GuidedEncoderOutput(ModelOutput):
    document: Memory | None = None
    guidance: Memory | None = None
    steering: Steering | None = None


class Stack(nn.Module):
    """The embeddings at the bottom of either stack."""

    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__()
        self.config = config
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size, config.pad_token_id)
        self.embed_positions = nn.Embedding(config.max_position_embeddings, config.hidden_size)
        self.embed_norm = norm(config)
        self.dropout = nn.Dropout(config.dropout)

    def embed(self, ids: Tensor, positions: Tensor | None = None) -> Tensor:
        if positions is None:
            self.check_length(ids.shape[1])
            positions = torch.arange(ids.shape[1], device=ids.device)
        tokens = self.embed_tokens(ids)
        if self.config.scale_embedding:
            tokens = tokens * self.config.hidden_size**0.5
        return self.dropout(self.embed_norm(tokens + self.embed_positions(positions)))

    def check_length(self, length: int) -> None:
        if length > (window := self.config.max_position_embeddings):
            raise ValueError(f"A sequence of {length:,} tokens is longer than the model's {window:,}.")


class GuidedEncoder(Stack):
    """Both encoders, as one module, so that `generate()` runs them once. They share their lower layers."""

    main_input_name = "input_ids"

    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__(config)
        own = config.own_top_layers if config.guidance_attention else 0
        self.layers = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.guidance_layers = nn.ModuleList(EncoderLayer(config) for _ in range(own))

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        guidance_input_ids: Tensor | None = None,
        guidance_attention_mask: Tensor | None = None,
        steering_mask: Tensor | None = None,
        steering_delay: Tensor | None = None,
        guidance_strength: float | None = None,
        **unused: Any,
    ) -> GuidedEncoderOutput:
        document = self._encode(input_ids, attention_mask, self.layers)
        guidance = steering = None
        if self.config.guidance_attention:
            if guidance_input_ids is None:  # no guidance is the first token alone
                guidance_input_ids = torch.full_like(input_ids[:, :1], self.config.bos_token_id)
            mask = self._drop_guidance(self._mask(guidance_input_ids, guidance_attention_mask))
            shared = list(self.layers)[: len(self.layers) - len(self.guidance_layers)]
            guidance = self._encode(guidance_input_ids, mask, [*shared, *self.guidance_layers])
        strength = self.config.guidance_strength if guidance_strength is None else guidance_strength
        if strength and steering_mask is not None and steering_mask.any():
            if self.training and self.config.guidance_dropout and not self.config.guidance_attention:
                steering_mask = steering_mask * self._drop_guidance(
                    torch.ones_like(steering_mask, dtype=torch.bool)
                )
            padding = (0, document.mask.shape[1] - input_ids.shape[1])
            ids, groups = F.pad(input_ids, padding), F.pad(steering_mask, padding)
            steering = Steering(ids, groups, steering_delay, strength, self.config.sentence_end_ids or [])
        return GuidedEncoderOutput(document=document, guidance=guidance, steering=steering)

    def _encode(self, ids: Tensor, mask: Tensor | None, layers: Iterable[nn.Module]) -> Memory:
        mask = self._mask(ids, mask)
        states = self.embed(ids)
        if ids.is_cpu and not self.training:  # one input at a time, so that padding costs nothing
            encoded = torch.zeros_like(states)
            for row, real in enumerate(mask):
                encoded[row, real] = _run(layers, states[row, real][None], None)[0].to(encoded.dtype)
            return Memory(encoded, mask, ids)
        padding = -ids.shape[1] % ALIGNMENT
        states, mask = F.pad(states, (0, 0, 0, padding)), F.pad(mask, (0, padding))
        return Memory(_run(layers, states, hide(~mask, states.dtype)[:, None, None]), mask)

    def _mask(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        return ids != self.config.pad_token_id if mask is None else mask.bool()

    def _drop_guidance(self, mask: Tensor) -> Tensor:
        if not self.training or not self.config.guidance_dropout:
            return mask
        kept = torch.rand(len(mask), 1, device=mask.device) >= self.config.guidance_dropout
        return torch.cat([mask[:, :1], mask[:, 1:] & kept], dim=1)


def _run(layers: Iterable[nn.Module], states: Tensor, bias: Tensor | None) -> Tensor:
    for layer in layers:
        states = layer(states, bias)
    return states


class GuidedDecoder(Stack):
    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__(config)
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))

    def forward(self, ids: Tensor, encoded: GuidedEncoderOutput) -> tuple[Tensor, list[Tensor]]:
        """The states of whole summaries [rows, length], and each router's probabilities."""
        return self._layers(self.embed(ids), encoded, None, *self._biases(ids, encoded, last_only=False))

    def step(self, ids: Tensor, encoded: GuidedEncoderOutput, cache: DecodingCache) -> Tensor:
        """The last token's state, for the inputs that the cache still holds. It has seen the other tokens."""
        self.check_length(ids.shape[1])
        cache.begin_step()
        last = ids[:, -1].view(-1, cache.beams)
        arguments = [last, *self._biases(ids, encoded, last_only=True)]
        if len(cache.inputs) < len(last):
            arguments = [argument[cache.inputs] for argument in arguments]

        def run(last: Tensor, *biases: Tensor) -> Tensor:
            return self._layers(self.embed(last.reshape(-1, 1), cache.position), encoded, cache, *biases)[0]

        return cache.run_step(run, *arguments)

    @not_exported
    def run(self, ids: Tensor, start: int, encoded: GuidedEncoderOutput, cache: DecodingCache) -> Tensor:
        """The states of one summary's tokens from `start` on. The cache has seen those before."""
        length = ids.shape[1]
        self.check_length(length)
        cache.begin_run(start, length)
        biases = [bias[:, :, start - length :] for bias in self._biases(ids, encoded, last_only=False)]
        hidden = self.embed(ids[:, start:], torch.arange(start, length, device=ids.device))
        return self._layers(hidden, encoded, cache, *biases)[0]

    def _biases(self, ids: Tensor, encoded: GuidedEncoderOutput, last_only: bool) -> list[Tensor]:
        assert encoded.document is not None
        bias = encoded.document.bias
        if encoded.steering is not None:
            bias = bias + encoded.steering.bias(ids, last_only).to(bias.dtype)
        return [bias] if encoded.guidance is None else [bias, encoded.guidance.bias]

    def _layers(
        self,
        hidden: Tensor,
        encoded: GuidedEncoderOutput,
        cache: DecodingCache | None,
        document_bias: Tensor,
        guidance_bias: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        assert encoded.document is not None
        guidance = encoded.guidance.states if encoded.guidance else None
        routings = []
        for layer in self.layers:
            hidden, routing = layer(
                hidden, encoded.document.states, document_bias, guidance, guidance_bias, cache
            )
            if routing is not None:
                routings.append(routing)
        return hidden, routings
