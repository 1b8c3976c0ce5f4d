"""Selects for an aspect of a text, such as its decisions, with a query scorer that has an `AspectScorer`."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from gistkit.modeling.hier_gru.aspects import ASPECTS
from gistkit.modeling.hier_gru.scoring import choose
from gistkit.records import Record, Selection
from gistkit.tokenization.words import count_words

from .long_texts import select_from_long_text

LONG_WORDS, USUAL_WORDS = 900, 150  # Without a query or a budget, so long a text gets so many words.
MEETING_SENTENCES = 100  # A shorter conversation is read sentence by sentence, as prose is.
#: A sentence is about an aspect from this probability on, in a meeting and elsewhere.
LEAST_IN_MEETING, LEAST_IN_PROSE = 0.3, 0.2
BREVITY = 0.75  # In a meeting, a sentence's probability is divided by this power of its length.
SUMMARY_SECTION = 3.0  # How much more a sentence counts under a heading such as "Summary".
SUMMARY_SENTENCES = 30  # A longer section is less of a summary, whatever it is called.
CENTRALITY = 0.5  # The power of the network's score without a query, which prefers what is early and typical.
FILLER = 0.1  # A sentence with less than this share of the best probability does not even fill a summary.
SURELY_BOILERPLATE, ASIDE = 0.9, 0.5  # A sentence's probability of that, and the weight of its heading.

_COLUMNS = ("term_ids", "word_counts", "fragments", "word_ids")
Encode = Callable[[Sequence[str]], Tensor]


@torch.no_grad()
def select_for_aspects(
    model: Any, processor: Any, record: Record, max_words: int | None, sentences: int | None
) -> Selection | None:
    """None if the record's query, or its kind in place of one, asks for no aspect.

    A template's section gets only sentences that are about its aspects, and is unanswered without any.
    """

    def encode(texts: Sequence[str]) -> Tensor:
        return processor.encode_texts(model, texts).to(model.device)

    wanted = asked_aspects(model.aspects, encode([record.query])) if record.query else record.aspects
    if not wanted:
        return None
    is_long_and_plain = not record.query and count_words(record.text) >= LONG_WORDS
    if is_long_and_plain and not (max_words or sentences):
        max_words = USUAL_WORDS
    record = replace(record, query=None)
    inputs = processor(record, return_tensors="pt").to(model.device)
    encodings, scorer = processor.encodings(model, record).to(model.device), model.aspects
    columns, boilerplate = [ASPECTS.index(name) for name in wanted], None
    if _is_meeting(record) and "figures" not in wanted:
        vectors, features = scorer.meeting_inputs(encodings, inputs["features"][0])
        chances = scorer.read_meeting(vectors[None], features[None])[0].sigmoid()
        parts = {"aspect": chances[:, columns].amax(1), "length": (inputs["word_counts"][0] + 3) ** -BREVITY}
        least, settings = LEAST_IN_MEETING, _by_score(model.config)
    else:
        texts = [one.spoken for one in record.sentences]
        chances = _probe(scorer, scorer.sentence, encodings, texts).sigmoid()
        general = model.generate(**inputs, sentences=1, encodings=encodings, return_dict_in_generate=True)
        parts = {
            "aspect": chances[:, columns].amax(1) * (1 - chances[:, -1]),
            "heading": _heading_weights(scorer, record, encode),
            "neural": general.parts["neural"][0] ** CENTRALITY,
        }
        boilerplate = (chances[:, -1] >= SURELY_BOILERPLATE) | (parts["heading"] < ASIDE)
        least, settings = LEAST_IN_PROSE, _by_score(model.config) if record.section else model.config
    scores = torch.stack([*parts.values()]).prod(0)
    listed = {name: part.tolist() for name, part in parts.items()}
    # A long text's best sentences are mostly closing remarks, which do not say what it is about.
    if is_long_and_plain and "figures" not in wanted and boilerplate is not None and not boilerplate.all():
        merit = (scores * ~boilerplate).float().numpy(force=True)
        covering = select_from_long_text(record, max_words=max_words, sentences=sentences, merit=merit)
        return Selection(covering.chosen, scores.tolist(), listed)
    terms, counts, fragments, words = (inputs[name][0] for name in _COLUMNS)
    unfit = fragments.bool() | (parts["aspect"] < FILLER * parts["aspect"].max())
    chosen = choose(settings, scores / scores.max(), terms, counts, unfit, (max_words, sentences), words)
    fitting = [index for index in chosen if not record.section or parts["aspect"][index] >= least]
    return Selection(fitting or chosen, scores.tolist(), listed, None if fitting else False)


def asked_aspects(scorer: Any, query: Tensor) -> tuple[str, ...]:
    logits = scorer.query(scorer.meanings(query))[0]
    return tuple(name for name, logit in zip(ASPECTS, logits, strict=True) if logit > 0)


def _probe(scorer: Any, layer: Any, encodings: Tensor, texts: Sequence[str]) -> Tensor:
    """A slice at a time, since the words of each text take 32 kB."""
    slices = (slice(start, start + 1000) for start in range(0, len(texts), 1000))
    return torch.cat([layer(scorer.with_words(encodings[part], texts[part])) for part in slices])


def _is_meeting(record: Record) -> bool:
    turns = sum(bool(one.block and one.block.speaker) for one in record.sentences)
    return turns >= max(MEETING_SENTENCES, len(record.sentences) / 2)


def _by_score(config: Any) -> Any:
    """A decision counts however seldom its words are used, so word coverage plays no part."""
    config = copy.copy(config)
    config.coverage_weight = 0.0
    return config


def _heading_weights(scorer: Any, record: Record, encode: Encode) -> Tensor:
    """For each sentence: above 1 in a summary section, and near 0 in one such as the references."""
    weights: dict[str | None, float] = {None: 1.0}
    if sizes := Counter(one.heading for one in record.sentences if one.heading):
        logits = _probe(scorer, scorer.heading, encode([*sizes]), [*sizes])
        for heading, (summary, aside, _) in zip(sizes, logits.softmax(-1).tolist(), strict=True):
            brevity = min(1, SUMMARY_SENTENCES / sizes[heading])
            weights[heading] = (1 + SUMMARY_SECTION * summary * brevity) * (1 - aside)
    return scorer.heading.weight.new_tensor([weights[one.heading or None] for one in record.sentences])
