"""The settings of GuidedMoESummarizer."""

import os
from typing import Any

from gistkit.modeling.base import GistConfig

from .ranking import Ranking, news_ranking


class GuidedMoEConfig(GistConfig):
    """The defaults are the paper's set-up on BERT-base. Each part can be switched off.

    Args:
        guidance_attention: Whether the guidance is encoded, and each decoder layer attends to it.
        guidance_init_scale: Converting BART copies its document attention as the guidance attention, with
            the output scaled by this. 0 keeps BART's function; more lets a short run learn to use guidance.
        own_top_layers: How many top encoder layers the guidance has to itself; it shares the others.
        num_experts: Feed-forward experts in each decoder layer; 1 is a plain feed-forward block.
        balance_weight: The weight of the loss that spreads tokens over the experts.
        expert_dropout: Dropout inside the experts; `activation_dropout` is that of plain blocks.
        guidance_dropout: The share of training rows whose guidance is hidden.
        guidance_strength: What steering adds to the attention logits of guided tokens; 0 is off.
        sentence_end_ids: The tokens after which steering lets go of a sentence that has been covered.
        rank_beams, unaided_min_length: For a pipeline's summary without guidance, a query, a budget or
            search settings: whether it is the beam that best fits a news editor's choice of words, and
            what the generation config's minimum length is lowered to.
        beam_ranking: The fitted numbers by which beams are ranked. None stands for those fitted to news.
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
        """What beams are ranked by, if they are."""
        return (self.beam_ranking or news_ranking()) if self.rank_beams else None

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        if ranking := self.ranking():  # so that the numbers travel with the model
            self.beam_ranking = dict(ranking)
        super().save_pretrained(save_directory, *args, **kwargs)
