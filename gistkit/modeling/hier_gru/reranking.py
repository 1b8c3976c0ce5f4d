"""A cross-encoder reads the query together with each of the few sentences that retrieval finds."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import PreTrainedModel

from gistkit.modeling.padding import pad

from .configuration import HierGRUConfig
from .features import OPENING, SIMILARITY

CONTEXT_TOKENS = 48  # Tokens of the previous sentence, which says what an "it" or "they" stands for.
_SPREAD = 8.0  # A sentence that fits this much worse than the best has 1 / e of its `answer` part.
_PAIRS_AT_ONCE = 4  # Small batches of similar length need little padding.


def weigh_answers(
    reranker: PreTrainedModel,
    config: HierGRUConfig,
    query: list[int],
    cosines: Tensor,
    ids: Tensor,
    mask: Tensor,
    features: Tensor,
    fragments: Tensor,
) -> Tensor:
    """[sentences]: how well each of one record's sentences answers, and -inf for those that were not read."""
    retrieval = cosines.float() + config.lexical_weight * features[:, SIMILARITY].float()
    candidates = (retrieval - 10 * fragments).topk(min(config.candidates, len(ids))).indices

    def tokens(index: int) -> list[int]:
        return ids[index, mask[index].bool()].tolist()

    separator = config.reranker_separator or ()
    pairs = [
        pair(query, separator, [] if features[i, OPENING] == 1 else tokens(i - 1), tokens(i))
        for i in candidates.tolist()
    ]
    fits = rerank(reranker, pairs, len(query)) + config.retrieval_weight * retrieval[candidates]
    return torch.full_like(retrieval, -torch.inf).scatter(0, candidates, fits)


def answer_part(config: HierGRUConfig, fits: Tensor) -> Tensor:
    """From 0 to 1: high for the likeliest answers, and for none if there is no answer."""
    best = fits.max()
    return torch.sigmoid((best - config.answer_threshold) / 2) * ((fits - best) / _SPREAD).exp()


def pair(query: list[int], separator: Sequence[int], before: list[int], sentence: list[int]) -> list[int]:
    """One input of the reranker. The query and both sentences come with an opening and a closing mark."""
    return [*query, *separator, *before[1:-1][-CONTEXT_TOKENS:], *sentence[1:]]


def rerank(reranker: PreTrainedModel, pairs: list[list[int]], query_length: int) -> Tensor:
    """[pairs]: the reranker's logits."""
    order, logits = torch.tensor([len(row) for row in pairs]).argsort(descending=True, stable=True), []
    for group in order.split(_PAIRS_AT_ONCE):
        ids, mask = pad([pairs[row] for row in group], reranker.config.pad_token_id or 0)
        inputs = {"input_ids": ids, "attention_mask": mask}
        if getattr(reranker.config, "type_vocab_size", 1) > 1:
            inputs["token_type_ids"] = torch.arange(ids.shape[1]).expand_as(ids) >= query_length
        inputs = {name: rows.to(reranker.device, torch.long) for name, rows in inputs.items()}
        logits.append(reranker(**inputs).logits[:, 0].float())
    return torch.cat(logits)[order.argsort()]
