"""The settings of GuidedMoESummarizer."""

import os
from typing import Any

from gistkit.modeling.base import GistConfig

from .ranking import Ranking, news_ranking


class GuidedMoEConfig(GistConfig):
    """The defaults are the paper's set-up on BERT-base. Each part can be switched off.

    Args:
        vocab_size (default 30522): The number of tokens in the vocabulary.
        hidden_size (default 768): The width of every layer.
        num_attention_heads (default 12): The number of heads in each attention layer.
        encoder_layers (default 12), decoder_layers (default 6): The depth of each stack.
        encoder_ffn_dim (default 3072), decoder_ffn_dim (default 3072): The feed-forward blocks' inner width.
        max_position_embeddings (default 512): The most tokens in a source or a summary.
        activation_function (default "gelu"): The activation in the feed-forward blocks.
        layer_norm_eps (default 1e-12): The epsilon of the layer norms.
        scale_embedding (default False): Whether to multiply embeddings by the square root of `hidden_size`.
        init_std (default 0.02): The standard deviation of new weights.
        guidance_attention (default True): Whether the guidance is encoded, and the decoder attends to it.
        guidance_init_scale (default 0.0): Converting BART copies its document attention as the guidance
            attention, with the output scaled by this. 0 keeps BART's function; more learns to use guidance
            sooner.
        own_top_layers (default 1): How many top encoder layers the guidance has to itself.
        num_experts (default 4): The feed-forward experts in each decoder layer. 1 is a plain block.
        guidance_strength (default 0.0): What steering adds to the attention logits of guided tokens.
        sentence_end_ids (default None): The tokens that end a sentence, at which steering fades.
        rank_beams (default False): Whether a pipeline that is given no options returns the beam whose words a
            news editor is likeliest to use.
        unaided_min_length (default None): The minimum length, in tokens, when it is given no options.
        beam_ranking (default None): The fitted numbers that rank beams. None takes those fitted to news.
        dropout (default 0.2): Dropout on the embeddings and on the output of each sublayer.
        attention_dropout (default 0.0): Dropout on the attention weights.
        activation_dropout (default 0.0): Dropout inside plain feed-forward blocks.
        expert_dropout (default 0.5): Dropout inside the experts.
        guidance_dropout (default 0.0): The share of training rows whose guidance is hidden.
        balance_weight (default 0.01): The weight of the loss that spreads tokens over the experts.
        label_smoothing (default 0.1): The label smoothing of the loss.
        pad_token_id (default 0), bos_token_id (default 101), eos_token_id (default 102): The special tokens.
        decoder_start_token_id (default 102): The token that the decoder reads first.
        tie_word_embeddings (default True): Whether the decoder and the output layer share the embeddings.
    """

    model_type = "guided_moe"
    keys_to_ignore_at_inference = ["balance_loss"]
    attribute_map = {"num_hidden_layers": "decoder_layers"}

    vocab_size: int = 30522
    hidden_size: int = 768
    num_attention_heads: int = 12
    encoder_layers: int = 12
    decoder_layers: int = 6
    encoder_ffn_dim: int = 3072
    decoder_ffn_dim: int = 3072
    max_position_embeddings: int = 512
    activation_function: str = "gelu"
    layer_norm_eps: float = 1e-12
    scale_embedding: bool = False
    init_std: float = 0.02

    guidance_attention: bool = True
    guidance_init_scale: float = 0.0
    own_top_layers: int = 1
    num_experts: int = 4
    guidance_strength: float = 0.0
    sentence_end_ids: list[int] | None = None
    rank_beams: bool = False
    unaided_min_length: int | None = None
    beam_ranking: dict[str, Any] | None = None

    dropout: float = 0.2
    attention_dropout: float = 0.0
    activation_dropout: float = 0.0
    expert_dropout: float = 0.5
    guidance_dropout: float = 0.0
    balance_weight: float = 0.01
    label_smoothing: float = 0.1

    pad_token_id: int = 0
    bos_token_id: int = 101
    eos_token_id: int = 102
    decoder_start_token_id: int = 102
    is_encoder_decoder: bool = True
    tie_word_embeddings: bool = True

    def __post_init__(self, **kwargs: Any) -> None:
        if self.num_experts < 1:
            raise ValueError(f"num_experts must be at least 1, not {self.num_experts}.")
        if not 0 <= self.own_top_layers <= self.encoder_layers:
            raise ValueError(f"own_top_layers must be from 0 to the encoder's {self.encoder_layers} layers.")
        if self.hidden_size % self.num_attention_heads:
            raise ValueError("hidden_size must be a multiple of num_attention_heads.")
        super().__post_init__(**kwargs)

    def ranking(self) -> Ranking | None:
        """The numbers that rank beams, or None if beams are not ranked."""
        return (self.beam_ranking or news_ranking()) if self.rank_beams else None

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        if ranking := self.ranking():  # so that the numbers travel with the model
            self.beam_ranking = dict(ranking)
        super().save_pretrained(save_directory, *args, **kwargs)
