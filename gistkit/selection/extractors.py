"""From an extractor's name or folder to a selector."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from gistkit.modeling import loading
from gistkit.records import Record, Selection, Selector
from gistkit.tokenization.languages import can_read

from .aspects import select_for_aspects
from .simple import select_lead, select_oracle

Load = Callable[[str], tuple[Any, Any]]

KEY_SENTENCES, QUERY_SCORER = "key-sentences", "query-scorer"
KEY_SENTENCES_LANGUAGES = ("en",)
#: Methods that come without weights, and the recipe that trains each.
NEEDS_TRAINING = {
    "bertext": "bert-ext-cnndm",
    "matchsum": "match-sum-cnndm",
    "hiergru": "hier-gru",
    "attsum": "attsum",
}


def extractor_names() -> list[str]:
    """The names that `load_extractor` takes without a folder."""
    return [KEY_SENTENCES, QUERY_SCORER, *_without_models()]


def load_extractor(
    name_or_folder: str | os.PathLike[str] | None = None, *, device: Any = None, load: Load | None = None
) -> Selector:
    """The selector of a name, a trained folder or a Hub id. Case, "-" and "_" do not matter in a name.

    None chooses for each record, and loads a model when it is first needed: `query-scorer` for a record
    with a query or in a language that `key-sentences` cannot read, and `key-sentences` for the others.
    `load` gives a model and its processor by name, for a caller that shares its models.
    """
    load = load or cache(lambda name: loading.load(name, device))
    if name_or_folder is None:
        return _automatic(load)
    source = os.fspath(name_or_folder)
    if isinstance(name_or_folder, str):
        if named := {_key(name): selector for name, selector in _without_models().items()}.get(_key(source)):
            return named
        source = {_key(name): name for name in (KEY_SENTENCES, QUERY_SCORER)}.get(_key(source), source)
    if source not in (KEY_SENTENCES, QUERY_SCORER) and not Path(source).is_dir():
        _check_hub_id(source)
    return model_selector(*load(source), load)


def model_selector(model: Any, processor: Any, load: Load | None = None) -> Selector:
    """The selector of a loaded extractor. MatchSum reranks the best sentences of `key-sentences`."""
    if not hasattr(processor, "select"):
        raise ValueError(f"A {model.config.model_type} model writes text, and cannot serve as an extractor.")
    if model.config.model_type == "match_sum":
        return partial(processor.select, model, first_stage=load_extractor(device=model.device, load=load))

    def select(
        record: Record,
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        newest_first: bool = False,
    ) -> Selection:
        processor.check_language(record)
        budget = {"max_words": max_words, "sentences": sentences}
        has_aspects = getattr(model, "aspects", None) and not newest_first
        if has_aspects and (selection := select_for_aspects(model, processor, record, max_words, sentences)):
            return selection
        return processor.select(model, record, **budget, newest_first=newest_first)

    return select


def needs_query_scorer(record: Record) -> bool:
    """Whether the record has a query or aspects, or is in a language that `key-sentences` cannot read."""
    return bool(record.query or record.aspects) or not can_read(
        KEY_SENTENCES_LANGUAGES, record.text, record.language
    )


def _automatic(load: Load) -> Selector:
    def select(
        record: Record,
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        newest_first: bool = False,
    ) -> Selection:
        selector: Any = model_selector(*load(QUERY_SCORER if needs_query_scorer(record) else KEY_SENTENCES))
        return selector(record, max_words=max_words, sentences=sentences, newest_first=newest_first)

    return select


def _without_models() -> dict[str, Selector]:
    from .baselines import BASELINES

    return {"lead": select_lead, "oracle": select_oracle, **BASELINES}


def _check_hub_id(source: str) -> None:
    """What is neither a name nor a folder can only be an id on the Hub, such as owner/model."""
    if recipe := NEEDS_TRAINING.get(_key(source)):
        raise ValueError(
            f"The extractor {source} needs training: run `gistkit train {recipe}`, and give the folder "
            "that it writes in place of the name."
        )
    if "/" not in source:
        raise ValueError(
            f"Unknown extractor {source!r}: give a trained folder, or one of {', '.join(extractor_names())}."
        )


def _key(name: str) -> str:
    return name.casefold().replace("-", "").replace("_", "")
