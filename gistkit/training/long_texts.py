"""Documents and references that are longer than the model's window: what is kept, and how many there are."""

import copy
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import torch
from datasets import Dataset

from gistkit.kinds import prepare
from gistkit.modeling.budgets import rank
from gistkit.modeling.guidance import match_guidance
from gistkit.modeling.guided_moe.processing import GuidedMoEProcessor
from gistkit.pipelines.models import Models
from gistkit.pipelines.routing import Router
from gistkit.records import parse_record

from .data import Row, cache_key, count_workers, weights_key
from .recipe import DataSettings

Counts = dict[str, int]
_LIMITS = {"documents": "max_source_length", "references": "max_target_length"}


def fit_to_window(
    records: Dataset, inputs: Dataset, processor: Any, data: DataSettings, device: torch.device
) -> tuple[Dataset, Counts]:
    """The records' encoded `inputs`, in which a long document has its best sentences, and what was cut."""
    if not hasattr(processor, "max_source_length"):  # An extractor reads every sentence.
        return inputs, {}
    too_long = records.map(
        partial(_too_long, processor),
        remove_columns=records.column_names,
        num_proc=count_workers(records, data),
        new_fingerprint=cache_key(inputs._fingerprint, "too long"),
        desc="Measuring",
    ).to_dict()
    counts = {"rows": len(records)} | {name: sum(too_long[f"long_{name}"]) for name in _LIMITS}
    if not counts["documents"] or not isinstance(processor, GuidedMoEProcessor) or data.extractor == "lead":
        return inputs, counts
    models = Router(extractor=data.extractor, device=device).models

    def choose(row: Row, index: int) -> Row:
        if too_long["long_documents"][index]:
            return {**row, **_best_sentences(records[index], processor, models)}
        return {**row}

    key = cache_key(inputs._fingerprint, data.extractor and weights_key(data.extractor))
    return inputs.map(choose, with_indices=True, new_fingerprint=key, desc="Choosing sentences"), counts


def _too_long(processor: Any, row: Row) -> Row:
    record = parse_record(dict(row))
    if isinstance(processor, GuidedMoEProcessor):
        labels = processor.tokenizer(record.references[0], split_special_tokens=True, verbose=False)
        return {
            "long_documents": not processor.fits(record),
            "long_references": len(labels["input_ids"]) > processor.max_target_length,
        }
    wider = copy.copy(processor)
    wider.max_source_length = max(processor.max_source_length, processor.max_target_length) + 1
    source, target = (len(wider.read_passage(text).ids) for text in (record.text, record.references[0]))
    return {
        "long_documents": source > processor.max_source_length,
        "long_references": target + 1 > processor.max_target_length,  # An end token follows.
    }


def _best_sentences(row: Row, processor: GuidedMoEProcessor, models: Models) -> Row:
    record = prepare(parse_record({**row, "references": None}))
    order = None if processor.fits(record) else [0, *rank(models.selector(record).scores)]
    return processor.encode_source(record, match_guidance(record), order)


def describe_cuts(cuts: Mapping[str, Counts], processor: Any) -> Iterator[str]:
    """A notice for each split's documents, and for its references, if some were too long."""
    for split, counts in cuts.items():
        for name, limit in _LIMITS.items():
            if counts.get(name):
                yield (
                    f"{counts[name]:,} of {counts['rows']:,} {split} {name} are cut to "
                    f"{getattr(processor, limit):,} tokens, which is model.processor.{limit}."
                )
