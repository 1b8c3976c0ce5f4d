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
        vocab_size (default 50000): The number of words in the vocabulary; for a new model, the most.
        target_vocab_size (default None): How many of the commonest words can be generated. None is all.
        embedding_size (default 300): The width of the word embeddings.
        encoder_size (default 256): The width of each direction of the BiGRU.
        encoder_layers (default 1): The number of layers in the BiGRU.
        hidden_size (default 512): The width of the decoder.
        attention_size (default 512): The width of the decoder's attention.
        pointer_size (default 512): The width of the pointers and the transducer.
        selective_gate (default True): Whether the whole sentence gates each of the encoder's states.
        max_span_length (default 5): The most tokens that one step copies. 0 is no copying.
        dropout (default 0.5): Dropout before the output layer.
        embedding_dropout (default 0.0): Dropout on the embeddings, and inside and after the BiGRU.
        word_dropout (default 0.0): The share of source words that training reads as unknown.
        shape_size (default 0): The width of an embedding of each token's shape, such as a year's. 0 is none.
        num_shapes (default 16): The number of such shapes.
        read_copied (default False): Whether the decoder also reads the encoder's state of a copied token.
        end_reads_start (default False): Whether the transducer reads the state at the chosen start, instead
            of the start pointer's context.
        keep_head (default False): Also learn each word's chance of being in the summary, for `keep_reward`.
        keep_loss_weight (default 1.0): The weight of that task in the loss.
        tie_word_embeddings (default False): Whether the output layer shares the embeddings.
        encoder_config (default None): The config of a pretrained BERT-like encoder, which the BiGRU reads.
        in_order (default False): Only delete: spans keep the source's order, and no word is generated.
        max_budget (default 0): The model reads word budgets up to this size. With 0 it reads none.
        needs_size (default 0): The width of a head that learns which words need which, for `need_penalty`.
        needs_loss_weight (default 1.0): The weight of that task in the loss, on the records' `needs`.
        min_frequency (default 1): How often a word must occur to enter a new model's vocabulary.
        embeddings_from (default None): A pretrained model from which a new model's embeddings start.
        embeddings_revision (default None): Its revision on the Hub.
        initial_generation (default None): A new model's generation config. It may list `generated_words`.
        pad_token_id (default 0), unk_token_id (default 1): The ids of padding and of an unknown word.
        bos_token_id (default 2), eos_token_id (default 3): The ids that begin and end a summary.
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
    encoder_config: Any = None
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
