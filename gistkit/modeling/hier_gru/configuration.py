"""The query scorer's settings. The defaults are those of the paper (Zeng et al.)."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from gistkit.modeling.encoders.configuration import EncoderBasedConfig

_CHOICES = {
    "variant": ("hier_gru", "attsum", "isolation"),
    "objective": ("hinge", "listwise"),
    "redundancy": ("nearest", "covered"),
}
_DROPOUTS = ("dropout", "content_dropout", "term_dropout")
_SHARES = (*_DROPOUTS, "recency_weight", "mmr_lambda", "coverage_weight", "duplicate_threshold")
_SIZES = ("gru_size", "gru_layers", "context_size", "chunk_tokens", "training_window", "gain_power")


class HierGRUConfig(EncoderBasedConfig):
    """Settings of `HierGRUQueryScorer`.

    Args:
        encoder_config (default None): The config of any BERT-like encoder. None is BERT-base.
        variant (default "hier_gru"): The architecture. The baselines convolve the encoder's word embeddings:
            "attsum" pools the document by attention to the query, and "isolation" without it.
        gru_size (default 256): The width of each direction of the word GRU and the sentence GRU.
        gru_layers (default 2): The number of layers in each GRU.
        context_size (default 512): The width of the word attention's context vector.
        dropout (default 0.5): Dropout before and inside the GRUs.
        num_features (default 0): How many counted features the sentence GRU also reads: 0, 41 or 48.
        direct_head (default False): Score with a small network over the GRU's states, not by cos(S_i, d).
        content_dropout (default 0.0): The share of training records whose sentence vectors are hidden. The
            model then learns to use the features, which carry over to other kinds of text.
        dense_retrieval (default False): Compare the encoder's sentence vectors with the query's. Otherwise a
            model with features compares their tokens, and cannot keep documents in an index.
        term_dropout (default 0.0): The share of training records whose query seems to share no word with the
            text, as a query in another language does.
        reranker (default None): A pretrained cross-encoder with the encoder's tokenizer. It stays frozen.
        reranker_revision (default None): Its revision on the Hub.
        reranker_config (default None): Its config, which is filled in when the model is built.
        reranker_separator (default None): Its tokens between a query and a text, filled in likewise.
        candidates (default 8): How many sentences the reranker reads: those with the best retrieval score.
        lexical_weight (default 0.5): The weight of the TF-IDF cosine in that score, beside the vectors'.
        retrieval_weight (default 16.0): A sentence's fit is its reranker logit plus this times that score.
        answer_threshold (default 5.0): The lowest fit at which a sentence answers the query.
        breadth_threshold (default 0.4): A query that is broader than this, from -1 to 1, is not reranked.
        question_threshold (default 0.3): Under a word budget, a query has an `answer` part only if it is more
            like a question than this, from -1 to 1.
        aspects (default False): It has an `AspectScorer`, for queries such as "What was decided?". Training
            leaves that as it is: scripts/experiments/fit_aspects.py fits it.
        objective (default "hinge"): The loss: "hinge" on random pairs, or "listwise" on gains in ROUGE.
        margin (default 0.5): The margin of the hinge loss.
        gain_power (default 4.0): The exponent of gains in the listwise loss, and of scores in coverage.
        training_sentences (default 256): In training, a longer record is sampled down to so many sentences.
        training_window (default 64): They are sampled in runs of so many.
        frozen_encoder (default False): Train only what follows the encoder, and cache the encoder's vectors.
        cache_tokens (default 2400000): The most tokens in that cache, at two bytes a dimension.
        chunk_tokens (default 2048): The tokens that the encoder reads at once. A GPU takes 8 times as many.
        neural_weight (default 0.5): The weight of the network's output in a sentence's score.
        tfidf_weight (default 0.25): The weight of the sentence's own TF-IDF.
        length_weight (default 0.25): The weight of how near its length is to the mean.
        query_weight (default 0.0): The weight of its TF-IDF cosine to the query.
        answer_weight (default 1.0): The weight of how likely the reranker finds it to answer.
        recency_weight (default 0.2): The share of its score that a sentence of the oldest document loses.
        mmr_lambda (default 0.7): In MMR, the weight of the score against that of redundancy.
        redundancy (default "nearest"): The similarity to the "nearest" chosen sentence, or the share of a
            sentence that is "covered" by them all.
        coverage_weight (default 0.0): The weight of the words that a sentence adds against that of its score.
            Above 0, coverage replaces MMR under a word budget.
        duplicate_threshold (default 0.7): A sentence this similar to a chosen one is never taken.
        summary_sentences (default 3): How many sentences to choose when there is no budget.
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
    reranker_config: Any = None
    reranker_separator: list[int] | None = None
    candidates: int = 8
    lexical_weight: float = 0.5
    retrieval_weight: float = 16.0
    answer_threshold: float = 5.0
    breadth_threshold: float = 0.4
    question_threshold: float = 0.3
    aspects: bool = False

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
        if self.aspects and not self.dense_retrieval:
            raise ValueError("aspects needs dense_retrieval, whose sentence vectors it reads.")
        if self.reranker and not self.dense_retrieval:
            raise ValueError("A reranker needs dense_retrieval, which finds its candidates.")
        if not isinstance(self.reranker_config, PreTrainedConfig | None):
            self.reranker_config = AutoConfig.for_model(**self.reranker_config)
        if self.dense_retrieval or self.coverage_weight:
            self.format_version = max(self.format_version, 3 if self.aspects else 2)
        super().__post_init__(**kwargs)
