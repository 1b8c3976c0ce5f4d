"""The settings of SeqCopySummarizer."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from gistkit.modeling.base import GistConfig


class SeqCopyConfig(GistConfig):
    """The defaults are the sizes of SEASS (Zhou et al., 2017) with SeqCopyNet's copying (Zhou et al., 2018).

    Two switches give the four variants:

    | variant             | `selective_gate` | `max_span_length` |
    | ------------------- | ---------------- | ----------------- |
    | plain attention     | False            | 0                 |
    | SEASS               | True             | 0                 |
    | single-word copying | True             | 1                 |
    | span copying        | True             | 2 or more         |

    Args:
        target_vocab_size: How many of the vocabulary's first (most frequent) words can be generated.
        encoder_size: Of each direction.
        embedding_dropout: On the embeddings, between the encoder's layers and on its output.
        word_dropout: The share of source words that training reads as unknown.
        shape_size: The width of an embedding of each source token's shape; 0 for none.
        read_copied: With a copied token, the decoder also reads the encoder's state at its position.
        end_reads_start: The transducer reads the chosen start's state, not the start pointer's context.
        keep_head: Also learn each source token's chance of being in the summary, for `keep_reward`.
        keep_loss_weight: The weight of that task in the loss.
        encoder_config: A pretrained BERT-like encoder, whose word vectors the BiGRU reads.
        in_order: Spans keep the source's order, and the pointers weigh each word that they pass over.
        needs_size: The width of a head that learns which words need which, for `need_penalty`; 0 for none.
        needs_loss_weight: The weight of that task in the loss. Its labels are the records' `needs`.
        max_budget: The largest word budget that the model tells from none; 0 if it reads no budget.

    Four more are read only when a new model is built:
        min_frequency: How often a word must occur to enter the vocabulary.
        embeddings_from, embeddings_revision: A pretrained model whose embeddings the table starts from.
        initial_generation: Becomes the generation config. It may list `generated_words` in place of ids.
    """

    model_type = "seq_copy"
    sub_configs = {"encoder_config": AutoConfig}

    vocab_size: int = 50_000
    target_vocab_size: int | None = None
    embedding_size: int = 300
    encoder_size: int = 256
    encoder_layers: int = 1
    hidden_size: int = 512
    attention_size: int = 512
    pointer_size: int = 512
    selective_gate: bool = True
    max_span_length: int = 5
    dropout: float = 0.5

    embedding_dropout: float = 0.0
    word_dropout: float = 0.0
    shape_size: int = 0
    num_shapes: int = 16
    read_copied: bool = False
    end_reads_start: bool = False
    keep_head: bool = False
    keep_loss_weight: float = 1.0
    tie_word_embeddings: bool = False
    encoder_config: Any = None  # a config, or its settings as a dict
    in_order: bool = False
    max_budget: int = 0
    needs_size: int = 0
    needs_loss_weight: float = 1.0

    min_frequency: int = 1
    embeddings_from: str | None = None
    embeddings_revision: str | None = None
    initial_generation: dict | None = None

    pad_token_id: int = 0
    unk_token_id: int = 1
    bos_token_id: int = 2
    eos_token_id: int = 3
    is_encoder_decoder: bool = True

    def __post_init__(self, **kwargs: Any) -> None:
        if self.max_span_length < 0:
            raise ValueError(f"max_span_length must be 0 (no copying) or more, not {self.max_span_length}.")
        for name in ("read_copied", "in_order"):
            if getattr(self, name) and not self.max_span_length:
                raise ValueError(f"{name} needs a model that copies: set max_span_length above 0.")
        if self.needs_size and not self.in_order:
            raise ValueError("needs_size is for a model that only deletes: set in_order.")
        if self.max_budget < 0:
            raise ValueError(f"max_budget must be 0 (no budget is read) or more, not {self.max_budget}.")
        if self.encoder_config is not None and not isinstance(self.encoder_config, PreTrainedConfig):
            self.encoder_config = AutoConfig.for_model(**{"model_type": "bert", **self.encoder_config})
        if self.encoder_config is not None or self.in_order or self.max_budget:
            self.format_version = max(self.format_version, 2)
        super().__post_init__(**kwargs)

    @property
    def output_size(self) -> int:
        """How many words can be generated."""
        return min(self.target_vocab_size or self.vocab_size, self.vocab_size)

    @property
    def input_size(self) -> int:
        """The width of what the BiGRU reads for each word."""
        own = self.embedding_size if self.encoder_config is None else self.encoder_config.hidden_size
        return own + self.shape_size

    @property
    def memory_size(self) -> int:
        """The width of m_t = [y_(t-1); s_t; c_t], from which each action is chosen."""
        return self.embedding_size + self.hidden_size + 2 * self.encoder_size
