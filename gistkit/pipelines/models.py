"""The models behind a router, and the methods made of them. Each is loaded once, when it is first needed."""

import os
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

import torch
from transformers import PreTrainedModel

from gistkit.grounding.checker import Checker
from gistkit.grounding.judges import Judge
from gistkit.grounding.meaning import Encoder
from gistkit.kinds import kind_of
from gistkit.modeling import loading, pretrained
from gistkit.modeling.catalog import CHAT_WRITER
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.records import Record, Selection, Selector
from gistkit.selection.extractors import load_extractor, model_selector
from gistkit.selection.long_texts import select_from_long_text
from gistkit.writing.endpoint import Endpoint
from gistkit.writing.guided import GuidedWriter
from gistkit.writing.local_chat import LocalChatWriter
from gistkit.writing.seq2seq import Seq2SeqWriter
from gistkit.writing.served_chat import ServedChatWriter
from gistkit.writing.writer import Writer

from .abstractive import Abstractive
from .chatting import method_for
from .check import Check
from .extractive import Extractive
from .guides import guides_first
from .headline import Headline
from .method import Method
from .routes import CHAT, DIGEST, ENDPOINT_VARIABLE, MODEL_VARIABLE, USUAL, Route
from .shortening import select_and_shorten

Name = str | os.PathLike[str]


@dataclass
class Models:
    """`method` gives a route's method. `own` and `foreign` give a model by name, with its processor.

    Args:
        judge: What the checker reads with. None is the default.
        server, processor, where: Of the model that the user named: its endpoint, its processor, and its
            revision and token.
    """

    device: torch.device
    precision: str
    brief: bool
    extractor: Name | None
    judge: Judge | Name | None
    server: Endpoint | None
    processor: Any
    where: dict[str, Any] = field(repr=False)

    def __post_init__(self) -> None:
        self.method, self.own, self.foreign = (
            cache(self._build),
            cache(self._load_own),
            cache(self._load_foreign),
        )
        self.encoder = Encoder(self.device)
        self.checker = Checker(
            self.judge, self.device, self.precision, self.brief, self.encoder, self.foreign
        )

    @cached_property
    def selector(self) -> Selector:
        """The extractor that was named or, without one, whatever suits each record."""
        extractor = load_extractor(self.extractor, load=self.own)

        def select(
            record: Record, *, max_words: int | None = None, sentences: int | None = None
        ) -> Selection:
            chosen = (
                extractor if record.query or record.aspects or not kind_of(record).select else self._digest
            )
            return chosen(record, max_words=max_words, sentences=sentences)

        return select if self.extractor is None else extractor

    def _digest(
        self, record: Record, *, max_words: int | None = None, sentences: int | None = None
    ) -> Selection:
        """By the kind's own selector, which needs no model."""
        if select := kind_of(record).select:
            return select(record, self.encoder, max_words, sentences)
        return select_from_long_text(record, max_words=max_words, sentences=sentences)

    def _build(self, route: Route) -> Method:
        if route.model == CHAT and not route.named:
            return self._chat(os.environ.get(ENDPOINT_VARIABLE), os.environ.get(MODEL_VARIABLE) or None)
        method = self._method_without_model(route) or self._method_with_model(route)
        if route.method not in (None, method.name):
            raise ValueError(f"This model serves the {method.name} method, not the {route.method} one.")
        if isinstance(method, Extractive):
            method.guide = guides_first
            method.shortener = partial(select_and_shorten, partial(self.method, USUAL["headline"]))
        if isinstance(method, Extractive) and self.extractor is not None:
            method.model_name = os.fspath(self.extractor)
        elif isinstance(route.model, str):
            method.model_name = route.model
        return method

    def _chat(self, endpoint: str | None, model: str | None) -> Method:
        """The default chat writer, or the user's own in its place."""
        if endpoint:
            return self._served(Endpoint(endpoint, model))
        try:
            return self.method(Route("abstractive", model or CHAT_WRITER.name))
        except OSError as error:
            if model:  # The user chose it, so nothing else takes its place.
                raise ValueError(f"{MODEL_VARIABLE} is {model!r}. {error}") from error
            raise

    def _served(self, server: Endpoint) -> Method:
        method = self._abstractive(None, None, ServedChatWriter(server))
        method.model_name = server.shown
        return method

    def _method_without_model(self, route: Route) -> Method | None:
        if route.named:
            return self._served(self.server) if self.server else None
        if route.method == "check":
            return Check(self.checker)
        if route.model == DIGEST:
            return Extractive(selector=self._digest)
        if route.method == "extractive" and self.extractor is not None:
            return Extractive(selector=self.selector)
        return None

    def _method_with_model(self, route: Route) -> Method:
        model, processor = self._load(route)
        by_name = isinstance(route.model, str)
        if model.config.model_type not in MODEL_TYPES:
            if not by_name and self.precision not in ("auto", "float32"):  # It keeps its dtype.
                pretrained.set_precision(model, self.precision)
            writer = Seq2SeqWriter if model.config.is_encoder_decoder else LocalChatWriter
            return self._abstractive(model, processor, writer(model, processor))
        loading.set_precision(model, self.precision, as_saved=by_name, brief=self.brief)
        match MODEL_TYPES[model.config.model_type].method:
            case "abstractive":
                return self._abstractive(model, processor, GuidedWriter(model, processor))
            case "headline":
                return Headline(model, processor, self.selector)
        if self.extractor is not None:
            return Extractive(model, processor, self.selector)
        # MatchSum needs a first stage, and aspects need a record's blocks.
        needs_gistkit = model.config.model_type == "match_sum" or getattr(model, "aspects", None)
        return Extractive(
            model, processor, model_selector(model, processor, self.own) if needs_gistkit else None
        )

    def _abstractive(self, model: PreTrainedModel | None, processor: Any, writer: Writer) -> Abstractive:
        method = method_for(writer)
        return method(model, processor, self.selector, writer, self.checker, self.extractor is not None)

    def _load(self, route: Route) -> tuple[PreTrainedModel, Any]:
        """The route's model with its processor or, if it is not gistkit's, its tokenizer."""
        model, where = route.model, self.where if route.named else {}
        if isinstance(model, str):
            return (self.foreign if pretrained.is_foreign(model, **where) else self.own)(model, **where)
        if not (self.processor or model.name_or_path):
            raise ValueError("This model was not loaded from a folder, so give its processor too.")
        processor = self.processor or loading.processor_of(model, self.where.get("token"))
        if model.config.model_type not in MODEL_TYPES:
            pretrained.check_writes("This", model.config, processor)
        return loading.place(model, self.device), processor

    def _load_own(self, name: str, **where: Any) -> tuple[Any, Any]:
        return loading.load(name, self.device, **where)

    def _load_foreign(self, name: str, **where: Any) -> pretrained.Pretrained:
        return pretrained.load_writer(name, self.device, self.precision, self.brief, **where)
