"""What the query scorer's measurements share: score a record once, then select from it in many ways."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm.auto import tqdm

from gistkit.evaluation.rouge import TOKENIZERS, RougeScorer, choose_tokenizer
from gistkit.modeling.budgets import summary_text
from gistkit.modeling.hier_gru.layers import masked_mean
from gistkit.modeling.hier_gru.scoring import choose, weigh_parts
from gistkit.records import Record, parse_record

#: The word budget of each set, and of each kind of record that derive_queries.py makes.
BUDGETS = {"qmsum": 80, "squality": 250, "newts": 70, "vcsum": 200, "dtels_events": 200}
BUDGETS |= {"topic": 70, "event": 120, "fact": 50, "general": 70}
_COLUMNS = ("surface", "term_ids", "word_counts", "fragments")


@dataclass
class Case:
    """A record, the processor's columns for it, and one or more kinds of `neural` score."""

    record: Record
    max_words: int
    columns: dict[str, Tensor]
    neural: dict[str, Tensor] = field(default_factory=dict)
    evidence: float = float("nan")

    def summary(self, config: Any, kind: str = "trained") -> str:
        """What `generate()` would choose under this config."""
        surface, *others = (self.columns[name] for name in _COLUMNS)
        scores, _ = weigh_parts(config, self.neural[kind], surface, self.columns.get("answer"))
        chosen = choose(config, scores, *others, (self.max_words, None), self.columns.get("word_ids"))
        return summary_text(self.record, chosen, self.max_words)


@torch.no_grad()
def encoder_cosines(model: Any, batch: Mapping[str, Tensor], encodings: Tensor | None = None) -> Tensor:
    """The cosine of each sentence's and the query's mean token vectors, scaled to run from 0 to 1."""

    def embed(ids: Tensor, mask: Tensor) -> Tensor:
        order, vectors = mask.sum(1).argsort(descending=True), []
        for rows in order.split(32 if ids.is_cpu else 512):
            present = mask[rows, : mask[rows[0]].sum()].bool()
            vectors.append(masked_mean(model._embed(ids[rows, : present.shape[1]], present), present))
        return torch.cat(vectors)[order.argsort()]

    if encodings is None:
        sentences = embed(batch["input_ids"][0], batch["attention_mask"][0])
    else:
        sentences = encodings[:, -model.encoder.config.hidden_size :]
    query = sentences.mean(0, keepdim=True)
    if batch["query_attention_mask"].any():
        query = embed(batch["query_input_ids"], batch["query_attention_mask"])
    cosines = F.cosine_similarity(sentences, query).cpu()
    return (cosines - cosines.min()) / (cosines.max() - cosines.min()).clamp(min=1e-6)


def encoded(processor: Any, rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[Record, dict[str, Tensor]]]:
    """Each record and its batch of one, made without its references. Equal documents come together."""
    previous = None
    for record in sorted(map(parse_record, rows), key=lambda record: record.documents[0].text):
        if previous and previous.documents == record.documents:
            vars(record)["sentences"] = previous.sentences  # split them once
        previous = record
        yield record, processor.collate([processor.encode_record(replace(record, references=()))])


def score_cases(model: Any, processor: Any, rows: Sequence[Mapping[str, Any]], max_words: int) -> list[Case]:
    """A frozen encoder is still as it came, so its cosines are added as the `untrained` score."""
    cases: list[Case] = []
    encodings = None
    for record, batch in tqdm(encoded(processor, rows), total=len(rows), leave=False, disable=None):
        kept = (name for name in (*_COLUMNS, "word_ids") if name in batch)
        case = Case(record, max_words, {name: batch[name][0] for name in kept})
        batch = {name: tensor.to(model.device) for name, tensor in batch.items()}
        same_documents = cases and cases[-1].record.documents == record.documents
        if model.config.dense_retrieval and not same_documents:  # kept for their next queries
            encodings = model.encode_sentences(batch["input_ids"][0], batch["attention_mask"][0])
        output = model.generate(
            **batch, max_words=max_words, encodings=encodings, return_dict_in_generate=True
        )
        case.neural["trained"] = output.parts["neural"][0].cpu()
        if "answer" in output.parts:
            case.columns["answer"], case.evidence = output.parts["answer"][0].cpu(), output.evidence.item()
        if model.config.frozen_encoder:
            case.neural["untrained"] = encoder_cosines(model, batch, encodings)
        cases.append(case)
    return cases


def round_encoders(model: Any) -> None:
    """Run the pretrained parts in bfloat16, which is twice as fast on a processor that has it."""
    for part in filter(None, (model.encoder, model.reranker)):
        part.bfloat16()
    model.encoder.register_forward_hook(
        lambda _, __, output: replace(output, last_hidden_state=output.last_hidden_state.float())
    )


def changed(config: Any, **settings: Any) -> Any:
    config = copy.copy(config)
    config.update(settings)
    return config


def rouge1(texts: Iterable[str], cases: Sequence[Case]) -> np.ndarray:
    """Each row's ROUGE-1 F1 as `gistkit evaluate` gives it, without the time that ROUGE-L takes."""
    scorers = {name: RougeScorer(["rouge1"], tokenizer=tokenizer) for name, tokenizer in TOKENIZERS.items()}
    values = []
    for text, case in zip(texts, cases, strict=True):
        scorer = scorers[choose_tokenizer(case.record.references)]
        values.append(np.mean([scorer.score(one, text)["rouge1"].fmeasure for one in case.record.references]))
    return 100 * np.array(values)
