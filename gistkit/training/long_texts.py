"""Documents and references that are longer than the model's window: what is kept, and how many there are."""

import copy
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import torch
from datasets import Dataset

from gistkit.kinds import prepare
from gistkit.modeling.guided_moe.processing import GuidedMoEProcessor
from gistkit.pipelines.chatting import method_for
from gistkit.pipelines.routing import Router
from gistkit.records import parse_record
from gistkit.writing.guided import GuidedWriter
from gistkit.writing.writer import Assignment, Writer

from .data import Row, cache_key, count_workers, weights_key
from .recipe import DataSettings

Counts = dict[str, int]
Reader = Callable[[Row], Assignment]
_LIMITS = {"documents": "max_source_length", "references": "max_target_length"}


def reader(writer: Writer, data: DataSettings, device: torch.device) -> Reader:
    """Gives what the writer would be given of a row when it summarizes. The reference plays no part."""
    models = Router(extractor=data.extractor, device=device).models
    method = method_for(writer)(None, None, models.selector, writer, models.checker)
    return lambda row: method.assignment(prepare(parse_record({**row, "references": None})))


def fit_to_window(
    records: Dataset, inputs: Dataset, model: Any, processor: Any, data: DataSettings, device: torch.device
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
    read = reader(GuidedWriter(model, processor), data, device)

    def choose(row: Row, index: int) -> Row:
        if not too_long["long_documents"][index]:
            return {**row}
        given = read(records[index])
        return {**row, **processor.encode_source(given.record, given.guides, given.order)}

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


def describe_cuts(cuts: Mapping[str, Counts], processor: Any) -> Iterator[str]:
    """A notice for each split's documents, and for its references, if some were too long."""
    for split, counts in cuts.items():
        for name, limit in _LIMITS.items():
            if counts.get(name):
                yield (
                    f"{counts[name]:,} of {counts['rows']:,} {split} {name} are cut to "
                    f"{getattr(processor, limit):,} tokens, which is model.processor.{limit}."
                )
