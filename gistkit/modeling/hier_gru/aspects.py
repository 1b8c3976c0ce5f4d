"""Scores sentences for aspects of any text, such as its decisions, which share no words with their query."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gistkit.modeling.remote_code import not_exported
from gistkit.tokenization.words import terms

from .configuration import HierGRUConfig
from .layers import BiGRU

ASPECTS = ("overview", "decisions", "actions", "problems", "figures")
#: The features that tell a sentence's length, marks and place, and do not depend on the query.
PLAIN_FEATURES = (*range(8), 10, 13, 14, 17, 18, 19, 20, 41, 42)
WORD_BUCKETS = 8192


class AspectScorer(nn.Module):
    """Three linear probes of a text's meaning and words, and a BiGRU that reads a meeting.

    `query` gives a logit for each aspect, `sentence` one more for boilerplate, and `heading` one each for a
    summary section, an aside such as the references, and any other.
    """

    def __init__(self, config: HierGRUConfig, hidden: int) -> None:
        super().__init__()
        size = 2 * config.gru_size
        self.query = nn.Linear(hidden, len(ASPECTS))
        self.sentence = nn.Linear(hidden + WORD_BUCKETS, len(ASPECTS) + 1)
        self.heading = nn.Linear(hidden + WORD_BUCKETS, 3)
        self.content = nn.Linear(size + hidden, size)
        self.features = nn.Linear(len(PLAIN_FEATURES), size)
        self.gru = BiGRU(size, config)
        self.head = nn.Linear(2 * size, len(ASPECTS))

    @not_exported
    def meanings(self, encodings: Tensor) -> Tensor:
        return F.normalize(encodings[..., -self.query.in_features :], dim=-1)

    @not_exported
    def with_words(self, encodings: Tensor, texts: Sequence[str]) -> Tensor:
        """What `sentence` and `heading` read. A meaning tells a subject well, but hardly a "Whereas"."""
        counts = torch.zeros(len(texts), WORD_BUCKETS)
        for row, words in zip(counts, map(terms, texts), strict=True):
            names = [*words, *map(" ".join, pairwise(words))]
            row[[_bucket(name) for name in names]] = max(1, len(names)) ** -0.5
            row[[_bucket(f"^{word}") for word in words[:1]]] += 0.5
        return torch.cat([self.meanings(encodings), counts.to(encodings)], dim=-1)

    @not_exported
    def read_meeting(self, encodings: Tensor, features: Tensor) -> Tensor:
        """[meetings, sentences, ASPECTS] logits, from what `meeting_inputs` gives."""
        inputs = F.gelu(self.content(F.dropout(encodings, 0.4, self.training)) + self.features(features))
        inputs = F.dropout(inputs, 0.2, self.training)
        return self.head(F.dropout(torch.cat([inputs, self.gru(inputs)[0]], dim=-1), 0.2, self.training))

    @not_exported
    def meeting_inputs(self, encodings: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """One meeting's. The mean vector is taken off, since it holds the meeting's subject."""
        vectors = torch.cat(
            [encodings[:, : self.features.out_features], 10 * self.meanings(encodings)], dim=-1
        )
        return vectors - vectors.mean(0), features[:, PLAIN_FEATURES]


def _bucket(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) % WORD_BUCKETS
