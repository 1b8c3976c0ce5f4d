"""The query scorer's layers: from words to a sentence, and from sentences to their scores."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .configuration import HierGRUConfig

NUM_MATCHES = 6  # The similarities between a sentence and the query that come from the encoder.
NUM_DENSE = 14  # With dense retrieval, these take their place.


class BiGRU(nn.GRU):
    """A bidirectional GRU whose backward pass starts at each row's own end."""

    def __init__(self, input_size: int, config: HierGRUConfig) -> None:
        dropout = config.dropout if config.gru_layers > 1 else 0.0
        super().__init__(
            input_size,
            config.gru_size,
            config.gru_layers,
            batch_first=True,
            dropout=dropout,
            bidirectional=True,
        )

    def read(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """[rows, steps, input] -> [rows, steps, 2 * gru]"""
        lengths = mask.sum(1).clamp(min=1).cpu()
        dtype = self.all_weights[0][0].dtype  # An offloaded weight has no device yet.
        packed = pack_padded_sequence(inputs.to(dtype), lengths, True, enforce_sorted=False)
        with torch.autocast(inputs.device.type, enabled=False):  # rounding builds up over long sequences
            states, _ = self(packed)
        return pad_packed_sequence(states, batch_first=True, total_length=inputs.shape[1])[0]


class WordAttention(nn.Module):
    """A BiGRU over a sentence's words, pooled by attention to a learnt context vector."""

    def __init__(self, config: HierGRUConfig, hidden_size: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.gru = BiGRU(hidden_size, config)
        self.key = nn.Linear(2 * config.gru_size, config.context_size)
        self.context = nn.Linear(config.context_size, 1, bias=False)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states = self.gru.read(self.dropout(words), mask)  # [sentences, tokens, 2 * gru]
        weights = masked_softmax(self.context(torch.tanh(self.key(states))).squeeze(-1), mask)
        return weighted_sum(weights, states)  # [sentences, 2 * gru]


class WordConvolution(nn.Module):
    """AttSum's sentence vector: a convolution over pairs of words, and its maximum over the sentence."""

    def __init__(self, config: HierGRUConfig, hidden_size: int) -> None:
        super().__init__()
        self.filters = nn.Linear(2 * hidden_size, 2 * config.gru_size)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        words = F.layer_norm(words, words.shape[-1:]) * mask[..., None]
        pairs = torch.cat([words, F.pad(words, (0, 0, 0, 1))[:, 1:]], dim=-1)
        return torch.tanh(self.filters(pairs)).masked_fill(~mask[..., None], -1).amax(1)


class SentenceAttention(nn.Module):
    """A BiGRU over the sentences, pooled into a document vector d by bilinear attention to the query."""

    def __init__(self, config: HierGRUConfig) -> None:
        super().__init__()
        size = 2 * config.gru_size
        self.dropout = nn.Dropout(config.dropout)
        self.content_dropout = config.content_dropout
        width = config.num_features + (NUM_DENSE if config.dense_retrieval else NUM_MATCHES)
        self.features = nn.Linear(width, size) if config.num_features else None
        self.gru = BiGRU(size, config)
        self.bilinear = nn.Linear(size, size, bias=False)
        self.head = None
        if config.direct_head:
            self.head = nn.Sequential(nn.Linear(3 * size, size), nn.GELU(), nn.Linear(size, 1, bias=False))

    def forward(self, sentences: Tensor, query: Tensor, mask: Tensor, features: Tensor | None) -> Tensor:
        inputs = self.dropout(sentences)  # [batch, sentences, 2 * gru]
        if self.features is not None:
            if self.training:
                shown = torch.rand(len(inputs), 1, device=inputs.device) >= self.content_dropout
                inputs, query = inputs * shown[..., None], query * shown
            inputs = inputs + F.gelu(self.features(features))
        states = self.gru.read(inputs, mask)  # [batch, sentences, 2 * gru]
        relevance = (states * self.bilinear(query)[:, None]).sum(-1) / states.shape[-1] ** 0.5
        document = weighted_sum(masked_softmax(relevance, mask), states)[:, None]  # [batch, 1, 2 * gru]
        if self.head is None:
            return F.cosine_similarity(sentences, document, dim=-1)
        return self.head(torch.cat([inputs, states, states * document], dim=-1)).squeeze(-1)


class SentencePooling(nn.Module):
    """The baselines' document vector: weighted by sigmoid(v_s M v_q) in AttSum, plain in ISOLATION."""

    def __init__(self, config: HierGRUConfig) -> None:
        super().__init__()
        size = 2 * config.gru_size
        self.bilinear = nn.Linear(size, size, bias=False) if config.variant == "attsum" else None

    def forward(self, sentences: Tensor, query: Tensor, mask: Tensor, features: Tensor | None) -> Tensor:
        weights = mask.to(sentences.dtype)  # [batch, sentences]
        if self.bilinear is not None:
            weights = weights * torch.sigmoid((sentences * self.bilinear(query)[:, None]).sum(-1))
        return F.cosine_similarity(sentences, weighted_sum(weights, sentences)[:, None], dim=-1)


def masked_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    return logits.masked_fill(~mask, torch.finfo(logits.dtype).min).softmax(-1)


def weighted_sum(weights: Tensor, vectors: Tensor) -> Tensor:
    """[rows, steps], [rows, steps, size] -> [rows, size]"""
    return (weights[..., None].to(vectors.dtype) * vectors).sum(1)


def masked_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    return weighted_sum(mask / mask.sum(1, keepdim=True).clamp(min=1), vectors)


def token_match(words: Tensor, mask: Tensor, query: Tensor, query_mask: Tensor) -> Tensor:
    """[sentences, 2]: how near each query token's nearest word is, on average and at best."""
    cosines = F.normalize(query, dim=-1) @ F.normalize(words, dim=-1).mT  # [sentences, query, tokens]
    nearest = cosines.masked_fill(~mask[:, None], -1).amax(-1) * query_mask
    return torch.stack([nearest.sum(1) / query_mask.sum(1).clamp(min=1), nearest.amax(1)], dim=-1)


def sentence_matches(meanings: Tensor, query: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    """[batch, sentences, NUM_MATCHES]: similarities to the query and the centroid, plain and centred."""
    centroid = masked_mean(meanings, mask)
    cosines = [F.cosine_similarity(meanings, other[:, None], dim=-1) for other in (query, centroid)]
    plain = torch.cat([torch.stack(cosines, dim=-1), tokens], dim=-1)  # [batch, sentences, 4]
    centred = plain - masked_mean(plain, mask)[:, None]
    return torch.cat([2 * plain[..., ::2], 6 * centred], dim=-1)
