"""The layers of GuidedMoESummarizer. All are post-LN, as BART's and BERT's are."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers.activations import ACT2FN
from transformers.modeling_layers import GradientCheckpointingLayer

from gistkit.modeling.kernels.decoding_cache import DecodingCache

from .configuration import GuidedMoEConfig
from .experts import Experts

CPU_TOKENS = 384  # On a CPU, a feed-forward block is faster when it takes only so many tokens at a time.


def norm(config: GuidedMoEConfig) -> nn.LayerNorm:
    return nn.LayerNorm(config.hidden_size, config.layer_norm_eps)


class Attention(nn.Module):
    """Multi-head attention. The beams of one input share its keys, as further queries."""

    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__()
        self.heads, self.dropout = config.num_attention_heads, config.attention_dropout
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            nn.Linear(config.hidden_size, config.hidden_size) for _ in range(4)
        )

    def forward(
        self,
        hidden: Tensor,  # [inputs x beams, length, width]
        source: Tensor | None = None,  # [inputs, source, width]; None is self-attention
        bias: Tensor | None = None,  # [inputs, 1, 1 or beams x length, source]
        causal: bool = False,
        cache: DecodingCache | None = None,
    ) -> Tensor:
        inputs = len(cache.inputs) if cache else len(hidden if source is None else source)
        folded = hidden.reshape(inputs, -1, hidden.shape[-1])
        query = self._split(self.q_proj(folded))
        if cache is None:
            key, value = self._project(folded if source is None else source)
            dropout = self.dropout if self.training else 0.0
            bias = None if bias is None else bias.to(query.dtype)
            mixed = F.scaled_dot_product_attention(query, key, value, bias, dropout, causal)
        elif source is None:
            mixed = cache.attend_to_self(self, query, *self._project(folded))
        else:
            assert bias is not None
            mixed = cache.attend_to_source(self, query, source, bias, self._project)
        return self.out_proj(mixed.transpose(1, 2).reshape(hidden.shape))

    def _project(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return self._split(self.k_proj(states)), self._split(self.v_proj(states))

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


class FeedForward(nn.Module):
    def __init__(self, config: GuidedMoEConfig, inner: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(config.hidden_size, inner), nn.Linear(inner, config.hidden_size)
        self.activation = ACT2FN[config.activation_function]
        self.dropout = nn.Dropout(config.activation_dropout)

    def forward(self, hidden: Tensor) -> Tensor:
        if hidden.is_cpu and not self.training and hidden.shape[1] > CPU_TOKENS:
            return torch.cat([*map(self.forward, hidden.split(CPU_TOKENS, 1))], 1)
        return self.fc2(self.dropout(self.activation(self.fc1(hidden))))


class EncoderLayer(GradientCheckpointingLayer):
    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__()
        self.self_attn, self.self_norm = Attention(config), norm(config)
        self.ffn, self.final_norm = FeedForward(config, config.encoder_ffn_dim), norm(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, hidden: Tensor, bias: Tensor | None) -> Tensor:
        hidden = self.self_norm(hidden + self.dropout(self.self_attn(hidden, bias=bias)))
        return self.final_norm(hidden + self.dropout(self.ffn(hidden)))


class DecoderLayer(GradientCheckpointingLayer):
    """Self-attention, attention over the guidance H, attention over the document X, then the experts."""

    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__()
        self.self_attn, self.self_norm = Attention(config), norm(config)
        if config.guidance_attention:
            self.guidance_attn, self.guidance_norm = Attention(config), norm(config)
        self.cross_attn, self.cross_norm = Attention(config), norm(config)
        self.has_experts = config.num_experts > 1
        if self.has_experts:
            self.experts = Experts(config)
        else:
            self.ffn = FeedForward(config, config.decoder_ffn_dim)
        self.final_norm = norm(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self,
        hidden: Tensor,
        document: Tensor,
        document_bias: Tensor,
        guidance: Tensor | None,
        guidance_bias: Tensor | None,
        cache: DecodingCache | None,
    ) -> tuple[Tensor, Tensor | None]:
        """The new states and, with experts, the router's probabilities."""
        hidden = self.self_norm(hidden + self.dropout(self.self_attn(hidden, causal=True, cache=cache)))
        if guidance is not None:
            guided = self.guidance_attn(hidden, guidance, guidance_bias, cache=cache)
            hidden = self.guidance_norm(hidden + self.dropout(guided))
        read = self.cross_attn(hidden, document, document_bias, cache=cache)
        hidden = self.cross_norm(hidden + self.dropout(read))
        output, routing = self.experts(hidden) if self.has_experts else (self.ffn(hidden), None)
        return self.final_norm(hidden + self.dropout(output)), routing
