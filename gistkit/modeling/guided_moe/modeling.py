"""GuidedMoESummarizer (Wei and Wang, 2024): an abstractive summarizer that key sentences steer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import initialization as init
from transformers.utils import ModelOutput

from gistkit.modeling.base import IGNORED, GistPreTrainedModel
from gistkit.modeling.kernels.decoding_cache import DecodingCache
from gistkit.modeling.kernels.graph_replay import ReplayingCache
from gistkit.modeling.remote_code import not_exported

from .configuration import GuidedMoEConfig
from .experts import Experts, balance
from .generation import GuidedGenerationMixin
from .speedups import drafted_logits, pack_weights
from .stacks import GuidedDecoder, GuidedEncoder, GuidedEncoderOutput


@dataclass
class GuidedMoEOutput(ModelOutput):
    """`loss` includes `balance_loss`, which is already weighted."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    balance_loss: Tensor | None = None


class GuidedMoESummarizer(GistPreTrainedModel, GuidedGenerationMixin):
    """Encoders for the document and its guidance, and a decoder with guidance attention and experts."""

    #: How many tokens a greedy search of one input drafts from its source, on a CPU. 0 switches that off.
    draft_tokens = 5

    config_class = GuidedMoEConfig
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = True
    _supports_sdpa = True
    _no_split_modules = ["EncoderLayer", "DecoderLayer"]
    _tied_weights_keys = {
        "decoder.embed_tokens.weight": "encoder.embed_tokens.weight",
        "lm_head.weight": "encoder.embed_tokens.weight",
    }

    def __init__(self, config: GuidedMoEConfig) -> None:
        super().__init__(config)
        self.encoder = GuidedEncoder(config)
        self.decoder = GuidedDecoder(config)
        self.lm_head = nn.Linear(config.hidden_size, config.vocab_size)
        self._expert_counts: Tensor | None = None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        guidance_input_ids: Tensor | None = None,
        guidance_attention_mask: Tensor | None = None,
        steering_mask: Tensor | None = None,
        steering_delay: Tensor | None = None,
        guidance_strength: float | None = None,
        oracle_input_ids: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_outputs: GuidedEncoderOutput | None = None,
        decoding_cache: DecodingCache | None = None,
        num_items_in_batch: Tensor | int | None = None,
        output_attentions: bool | None = None,
        **unused: Any,
    ) -> GuidedMoEOutput:
        """Score the summary `labels`, or the next token after each of `decoder_input_ids`.

        Args:
            guidance_input_ids: The guidance, for the guidance attention.
            steering_mask: For each of `input_ids`, the number of its guided sentence, from 1; else 0.
            steering_delay: [inputs, 1], how many sentences are written before steering sets in.
            guidance_strength: Overrides the config's.
            oracle_input_ids: Guidance that was chosen with the reference. Only training mode reads it.
        """
        if output_attentions or unused.get("output_hidden_states") or unused.get("inputs_embeds") is not None:
            raise ValueError("This model has no output_attentions, output_hidden_states or inputs_embeds.")
        if self.training and oracle_input_ids is not None:
            guidance_input_ids, guidance_attention_mask = oracle_input_ids, None
        encoded = encoder_outputs or self.encoder(
            input_ids,
            attention_mask,
            guidance_input_ids,
            guidance_attention_mask,
            steering_mask,
            steering_delay,
            guidance_strength,
        )
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError(
                    "The decoder needs labels or decoder_input_ids; to summarize, call generate()."
                )
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if decoding_cache is not None:
            return GuidedMoEOutput(logits=self._next_logits(decoder_input_ids, encoded, decoding_cache))

        hidden, routings = self.decoder(decoder_input_ids, encoded)  # [rows, length, width]
        logits = self.lm_head(hidden)
        if labels is not None:
            return self._loss(logits, labels, routings, num_items_in_batch)
        if routings and self.training and torch.is_grad_enabled() and self.config.balance_weight:
            raise ValueError(
                "Training without labels would lose the experts' balance loss. The Trainer withholds them "
                "under label_smoothing_factor: set config.label_smoothing instead."
            )
        return GuidedMoEOutput(logits=logits)

    def _loss(
        self, logits: Tensor, labels: Tensor, routings: list[Tensor], total: Tensor | int | None
    ) -> GuidedMoEOutput:
        real = labels != IGNORED
        total = real.sum() if total is None else total  # of all the batches that one step accumulates
        smoothing = self.config.label_smoothing
        flat = logits.flatten(0, 1).float()
        loss = F.cross_entropy(flat, labels.flatten(), reduction="sum", label_smoothing=smoothing) / total
        if not routings:
            return GuidedMoEOutput(loss=loss, logits=logits)
        imbalance, counts = balance(torch.stack(routings), real)
        self._expert_counts = (
            counts if self._expert_counts is None else counts + self._expert_counts.to(counts)
        )
        balance_loss = self.config.balance_weight * imbalance * real.sum() / total
        return GuidedMoEOutput(loss=loss + balance_loss, logits=logits, balance_loss=balance_loss)

    @not_exported
    def tune(
        self,
        precision: str | None = "float32",
        read: Callable[[str], Tensor] | None = None,
        brief: bool = False,
    ) -> Self:
        """Generate on the CPU with weights packed at this precision; None undoes it. Returns the model.

        The parameters stay as they are. `read` gives a parameter's value by its name, such as from its file.
        `brief` packs less, and in the background, for a model that will write only a summary or two.
        """
        pack_weights(self, precision, read, brief)
        return self

    @not_exported
    def _new_cache(self, max_steps: int, stop_ids: Tensor | None) -> DecodingCache:
        if self.device.type == "cuda":
            return ReplayingCache(max_steps, self.decoder)
        return super()._new_cache(max_steps, stop_ids)

    @not_exported
    def _step_logits(self, ids: Tensor, encoded: GuidedEncoderOutput, cache: DecodingCache) -> Tensor:
        drafted = drafted_logits(self, ids, encoded, cache)
        return super()._step_logits(ids, encoded, cache) if drafted is None else drafted

    def pop_expert_load(self) -> Tensor | None:
        """Each expert's share [layers, experts] of the labelled tokens since the last call."""
        counts, self._expert_counts = self._expert_counts, None
        return None if counts is None else (counts / counts.sum(-1, keepdim=True)).cpu()

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = F.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED, self.config.pad_token_id)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.embed_tokens

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.encoder.embed_tokens = self.decoder.embed_tokens = value

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Experts):
            for weight in (module.router, module.up_proj, module.down_proj):
                init.normal_(weight, std=self.config.init_std)
            init.zeros_(module.up_bias)
            init.zeros_(module.down_bias)
