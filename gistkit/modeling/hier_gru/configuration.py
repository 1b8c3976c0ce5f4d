"""The query scorer's settings. The defaults are those of the paper (Zeng et al.)."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from gistkit.modeling.encoders.configuration import EncoderBasedConfig

_CHOICES = {
    "variant": ("hier_gru", "attsum", "isolation"),
    "objective": ("hinge", "listwise"),
    "redundancy": ("nearest", "covered"),
}
_SHARES = (
    "dropout",
    "content_dropout",
    "term_dropout",
    "recency_weight",
    "mmr_lambda",
    "coverage_weight",
    "duplicate_threshold",
)
_SIZES = ("gru_size", "gru_layers", "context_size", "chunk_tokens", "training_window", "gain_power")


class HierGRUConfig(EncoderBasedConfig):
    """Settings of `HierGRUQueryScorer`.

    Args:
        encoder_config: any BERT-like encoder's config.
        variant: "hier_gru", or a baseline that convolves the encoder's word embeddings: "attsum" pools the
            document by attention to the query, "isolation" without it.
        gru_size, gru_layers: of each direction of the word GRU and of the sentence GRU.
        context_size: of the word attention's context vector.
        num_features: how many of the processor's features the sentence GRU also reads: 0, or all of its
            feature set, which is 41 or 48.
        dense_retrieval: it also reads how the encoder's sentence vectors relate to the query and to each
            other. Without this it compares their tokens, and documents cannot be kept in an index.
        direct_head: score with a small network over the sentence GRU's states, not by cos(S_i, d).
        content_dropout: the share of training records whose sentence vectors are hidden from the sentence
            GRU, so that it learns to score from the features, which carry over to other kinds of text.
        term_dropout: the share of training records whose query seems to share no word with the text, as
            one in another language does.
        reranker, reranker_revision: a pretrained cross-encoder with the encoder's tokens. It is part of the
            model, and is never trained. `reranker_config` and `reranker_separator` are read from it.
        candidates: how many sentences the reranker reads. They are those with the best retrieval score: the
            cosine of their vector to the query's, plus `lexical_weight` times that of their TF-IDF.
        retrieval_weight: of that score, where it is added to the reranker's logit.
        answer_threshold: the sum of those two below which a sentence does not answer the query.
        breadth_threshold: a query that is broader, from about -1 to 1, is left to the network alone.
        question_threshold: under a word budget, only a query that is more of a question has an `answer` part.
        objective: "hinge" on random pairs with `margin`, or "listwise": cross-entropy against each
            sentence's gain in ROUGE, raised to `gain_power`.
        training_sentences: a longer record is sampled down to this many, in runs of `training_window`.
        frozen_encoder: train only what follows the encoder. Its vectors are then kept from step to step, for
            up to `cache_tokens` tokens, at two bytes a dimension.
        chunk_tokens: the tokens that the encoder reads at once on a CPU; an accelerator takes 8 times more.
        neural_weight, tfidf_weight, length_weight, query_weight, answer_weight: of the parts of a score.
        recency_weight: the share of its score that a sentence of the oldest document loses.
        mmr_lambda: the weight of the score against that of redundancy.
        redundancy: the similarity to the "nearest" chosen sentence, or the share "covered" by them all.
        coverage_weight: under a word budget, the weight of the words that a sentence adds against that of
            its score. Above 0 it takes the place of `mmr_lambda` and `redundancy` there.
        duplicate_threshold: a sentence this similar to a chosen one is never taken.
        summary_sentences: how many to choose when there is no budget.
    """

    model_type = "hier_gru"
    sub_configs = {"encoder_config": AutoConfig, "reranker_config": AutoConfig}

    variant: str = "hier_gru"
    gru_size: int = 256
    gru_layers: int = 2
    context_size: int = 512
    dropout: float = 0.5
    num_features: int = 0
    direct_head: bool = False
    content_dropout: float = 0.0
    dense_retrieval: bool = False
    term_dropout: float = 0.0

    reranker: str | None = None
    reranker_revision: str | None = None
    reranker_config: Any = None  # a config, or its settings as a dict
    reranker_separator: list[int] | None = None  # the tokens that it has between a query and a text
    candidates: int = 8
    lexical_weight: float = 0.5
    retrieval_weight: float = 16.0
    answer_threshold: float = 5.0
    breadth_threshold: float = 0.4
    question_threshold: float = 0.3

    objective: str = "hinge"
    margin: float = 0.5
    gain_power: float = 4.0
    training_sentences: int = 256
    training_window: int = 64
    frozen_encoder: bool = False
    cache_tokens: int = 2_400_000
    chunk_tokens: int = 2048

    neural_weight: float = 0.5
    tfidf_weight: float = 0.25
    length_weight: float = 0.25
    query_weight: float = 0.0
    answer_weight: float = 1.0
    recency_weight: float = 0.2
    mmr_lambda: float = 0.7
    redundancy: str = "nearest"
    coverage_weight: float = 0.0
    duplicate_threshold: float = 0.7
    summary_sentences: int = 3

    def __post_init__(self, **kwargs: Any) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")
        for name in _SHARES:
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be between 0 and 1, not {getattr(self, name)!r}.")
        for name in (*_SIZES, "training_sentences", "summary_sentences", "candidates"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)!r}.")
        if self.variant != "hier_gru" and (self.num_features or self.direct_head):
            raise ValueError(f"The variant {self.variant} has neither features nor a direct head.")
        if self.objective == "listwise" and not self.direct_head:
            raise ValueError("The listwise objective needs direct_head, as a cosine is too narrow a logit.")
        if self.dense_retrieval and not self.num_features:
            raise ValueError("dense_retrieval needs num_features, beside which it is read.")
        if self.reranker and not self.dense_retrieval:
            raise ValueError("A reranker needs dense_retrieval, which finds its candidates.")
        if not isinstance(self.reranker_config, PreTrainedConfig | None):
            self.reranker_config = AutoConfig.for_model(**self.reranker_config)
        if self.dense_retrieval or self.coverage_weight:
            self.format_version = max(self.format_version, 2)
        super().__post_init__(**kwargs)
