"""A new SeqCopySummarizer, with a vocabulary learnt from its training set."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, GenerationConfig, PreTrainedTokenizerBase

from gistkit.modeling.encoders.building import fill_weights, load_encoder
from gistkit.records import parse_record

from .configuration import SeqCopyConfig
from .modeling import SeqCopySummarizer
from .processing import SeqCopyProcessor
from .span_rules import SpanSettings
from .vocabulary import train_tokenizer

GENERATION = {"num_beams": 8, "max_length": 48, "no_repeat_ngram_size": 3}


def build(
    base: str | None,
    revision: str | None,
    config: dict[str, Any],
    processor: dict[str, Any],
    records: Iterable[Mapping[str, Any]] | None,
) -> tuple[SeqCopySummarizer, SeqCopyProcessor]:
    """`vocab_size` is a limit: the model gets the size of the vocabulary that is learnt."""
    if unknown := sorted(name for name in config if not hasattr(SeqCopyConfig, name)):
        raise ValueError(f"seq_copy has no setting {unknown[0]}.")
    generation = config.pop("initial_generation", None) or {}
    own = {"in_order": config.get("in_order", False), "budgeted": bool(config.get("max_budget"))}
    processor = own | processor
    if base is not None:
        model, tokenizer = _from_encoder(base, revision, config)
        model.generation_config = generation_config(model.config, tokenizer, generation)
        return model, SeqCopyProcessor(tokenizer, **{"word_pieces": True, **processor})
    if records is None:
        raise ValueError("seq_copy learns its vocabulary from the training records, and none were given.")
    if config.get("encoder_config") is not None:
        raise ValueError("config.encoder_config changes a pretrained encoder: name one as the base.")
    settings = SeqCopyConfig(**config)

    tokenizer = train_tokenizer(_texts(records), settings.vocab_size, settings.min_frequency)
    settings.vocab_size = len(tokenizer)
    model = SeqCopySummarizer(settings)
    model.generation_config = generation_config(settings, tokenizer, generation)
    if settings.embeddings_from:
        table, marks = model.embeddings.weight.data, len(tokenizer.all_special_ids)
        words = tokenizer.convert_ids_to_tokens(list(range(marks, len(tokenizer))))
        vectors = word_vectors(words, settings.embeddings_from, settings.embeddings_revision, table.shape[1])
        table[marks:] = vectors * table.std()
    return model, SeqCopyProcessor(tokenizer, **processor)


def _from_encoder(
    base: str, revision: str | None, config: dict[str, Any]
) -> tuple[SeqCopySummarizer, PreTrainedTokenizerBase]:
    """A model around a pretrained encoder, and that encoder's tokenizer."""
    for name in ("embeddings_from", "word_dropout"):
        if config.get(name):
            raise ValueError(f"config.{name} is for a model without a base: drop one of the two.")
    encoder, tokenizer = load_encoder(base, revision, config.get("encoder_config"))
    marks = {
        "pad_token_id": tokenizer.pad_token_id,
        "unk_token_id": tokenizer.unk_token_id,
        "bos_token_id": tokenizer.cls_token_id,
        "eos_token_id": tokenizer.sep_token_id,
    }
    if tokenizer.unk_token_id is None:
        raise ValueError(f"{base} is not BERT-like: its tokenizer lacks an [UNK] token.")
    wanted = 0 if config.get("in_order") else config.get("target_vocab_size") or len(tokenizer)
    sizes = {"vocab_size": len(tokenizer), "target_vocab_size": max(wanted, max(marks.values()) + 1)}
    model = SeqCopySummarizer(SeqCopyConfig(**config | marks | sizes | {"encoder_config": encoder.config}))
    fill_weights(model.encoder, encoder)
    return model, tokenizer


def generation_config(
    config: SeqCopyConfig, tokenizer: PreTrainedTokenizerBase, options: Mapping[str, Any]
) -> GenerationConfig:
    """The model's default search."""
    settings = {**GENERATION, **options}
    if (words := settings.pop("generated_words", None)) is not None:
        settings["generated_token_ids"] = tokenizer.convert_tokens_to_ids(list(words))
    SpanSettings.resolve(GenerationConfig(), settings)  # refuses a wrong option before training, not after
    marks = {name: getattr(config, name) for name in ("pad_token_id", "bos_token_id", "eos_token_id")}
    return GenerationConfig(**settings, **marks)


def word_vectors(words: list[str], name: str, revision: str | None, width: int) -> torch.Tensor:
    """Each word's mean over its pieces' embeddings, on the `width` main axes, with a variance of 1."""
    pieces = AutoTokenizer.from_pretrained(name, revision=revision)
    table = AutoModel.from_pretrained(name, revision=revision).get_input_embeddings().weight.data.float()
    if width > min(table.shape[1], len(words)):
        raise ValueError(f"embedding_size {width} is more than {name} can fill for {len(words)} words.")
    spellings = pieces([word.lstrip("-") or word for word in words], add_special_tokens=False)["input_ids"]
    vectors = torch.stack([table[ids or [pieces.unk_token_id]].mean(0) for ids in spellings])
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:width].T
    return vectors / vectors.std()


def _texts(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    for record in map(parse_record, records):
        yield from (document.text for document in record.documents)
        yield from record.references
