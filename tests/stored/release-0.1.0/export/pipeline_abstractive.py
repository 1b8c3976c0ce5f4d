"""The abstractive method: a written summary, steered by guidance or a query, and traced to its sources."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from transformers import GenerationConfig

from .pipeline_base import RecordPipeline, Result, logger
from .summary_search import Draft, Source, SummarySearch

KEY_SENTENCES = 3  # How many sentences an extractor gives as guidance.
QUERY_SENTENCES = 3

_NOT_FOR_SUMMARIES = {"num_return_sequences", "return_dict_in_generate", "output_scores", "output_logits"}


class AbstractivePipeline(RecordPipeline):
    """Writes with a GuidedMoESummarizer.

    With `guided`, the selector also gives guidance to records that have neither guidance nor a query.
    `fallback` is offered each record first, and gives another pipeline for it, or None.
    """

    method = "abstractive"

    def __init__(
        self, *args: Any, guided: bool = False, fallback: Callable[[Any], Any] | None = None, **kwargs: Any
    ) -> None:
        self.guided, self.fallback = guided, fallback
        super().__init__(*args, **kwargs)

    def takes(self, option: str) -> bool:
        known = option == "logits_processor" or option in vars(GenerationConfig())
        return known and option not in _NOT_FOR_SUMMARIES

    def check(self, record: Any) -> None:
        if not (self.fallback and self.fallback(record)):
            super().check(record)

    def summarize(
        self,
        records: list[Any],
        *,
        max_words: int | None = None,
        sentences: int | None = None,
        guidance_strength: float | None = None,
        truncation: bool | str = False,
        clean_up_tokenization_spaces: bool = False,
        **search: Any,
    ) -> list[Result]:
        """
        Args:
            max_words, sentences: The most that a summary may have.
            guidance_strength: Overrides the model's; 0 switches steering off.
            truncation: Cut a long text at the model's window, instead of selecting from all of it.
            clean_up_tokenization_spaces: Accepted for old code. Spacing is always clean.
            search: Arguments of `generate`, such as `max_length`, `num_beams` or `do_sample`.
        """
        plain_call = not (max_words or sentences or search)
        if guidance_strength is not None:
            if not 0 <= guidance_strength < float("inf"):
                raise ValueError(f"guidance_strength must be a number from 0 up, not {guidance_strength!r}.")
            search["guidance_strength"] = guidance_strength
        writer = SummarySearch(self.model, self.processor, max_words, search)
        results: dict[int, Result] = {}
        jobs = {}
        for number, record in enumerate(records):
            if other := self.fallback and self.fallback(record):
                results[number] = dict(other(record, max_words=max_words, sentences=sentences)[0])
            elif text := self._already_short(record, writer):
                results[number] = self.result([self.processor.tracer(record).trace(text)])
            else:
                source, guidance = self._prepare(record, truncation not in (False, "do_not_truncate"))
                if plain_call and not (guidance and self._can_steer(guidance_strength)):
                    source = self._unaided(record, source)
                # Guidance adds to the main point, but the answer to a query comes first.
                jobs[number] = replace(source, free_opening=not record.query and sentences != 1), guidance
        written = writer.write([source for source, _ in jobs.values()]) if jobs else []
        for (number, (_, guidance)), draft in zip(jobs.items(), written, strict=True):
            entries = self._traced(records[number], draft, max_words)
            results[number] = self.result(entries[:sentences], guidance)
        return [results[number] for number in range(len(records))]

    def _can_steer(self, strength: float | None) -> bool:
        config = self.model.config
        return config.guidance_attention or bool(config.guidance_strength if strength is None else strength)

    def _unaided(self, record: Any, source: Source) -> Source:
        """The model's own settings for a summary of which nothing is asked."""
        config = self.model.config
        score = partial(self.processor.expected_overlaps, record) if config.rank_beams else None
        return replace(source, usual_least=config.unaided_min_length, score=score)

    def _already_short(self, record: Any, writer: SummarySearch) -> str | None:
        """A single sentence that is within every limit."""
        text = record.sentences[0].text
        if any(sentence.text != text for sentence in record.sentences) or not writer.within_budget(text):
            return None
        return text if not writer.asked_longest or writer.tokens([text]) <= writer.longest else None

    def _prepare(self, record: Any, truncate: bool) -> tuple[Source, list[str]]:
        """The model's inputs, and the guidance that they carry."""
        selection = None
        if record.query or (self.guided and not record.guidance):
            selection = self.select(record, sentences=QUERY_SENTENCES if record.query else KEY_SENTENCES)
            chosen = selection.chosen if record.query else sorted(selection.chosen)
            record = replace(record, guidance=(*record.guidance, *(record.sentences[i].text for i in chosen)))

        def nearest(text: str) -> int:
            return self.select(replace(record, query=text), sentences=1).chosen[0]

        guides = self.processor.match_guidance(record, nearest if self.selector and not self.guided else None)
        if any(guide.index is None for guide in guides):
            logger.warning("Some of the guidance is not in the text, so the model reads it as more text.")
        order = None
        if not self.processor.fits(record):
            if truncate:
                logger.warning("The text is cut to the model's window.")
            else:
                logger.info("The text is longer than the model's window, which its best sentences fill.")
                scores = (selection or self.select(record)).scores
                order = [0, *sorted(range(len(scores)), key=lambda index: -scores[index])]
        used = record.guidance if self.processor.guidance_attention else [guide.text for guide in guides]
        source = Source(self.processor.encode_source(record, guides, order))
        # A minimum length drives a model to pad. One without it may translate, or be newly made.
        if self.model.generation_config.min_length:
            source = replace(source, sound=self.processor.draft_checker(record))
        return source, list(used)

    def _traced(self, record: Any, draft: Draft, max_words: int | None) -> list[dict[str, Any]]:
        tracer = self.processor.tracer(record)
        if draft:
            return [*map(tracer.trace, draft)]
        logger.warning("The model wrote nothing that the text supports, so its first sentence is given.")
        first = record.sentences[0].text
        return [tracer.trace(self.processor.truncate_words(first, max_words) if max_words else first)]
