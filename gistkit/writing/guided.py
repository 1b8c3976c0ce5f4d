"""GuidedMoESummarizer as a writer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from gistkit.modeling.guided_moe.ranking import expected_overlaps
from gistkit.records import Record
from gistkit.request import Request

from .search import Source, SummarySearch, is_search_option
from .stops import fix_punctuation
from .writer import Assignment, Draft, Writer

TOKENS_A_WORD = 1.15  # a little under the truth, so that a summary may end a sentence short of its aim


class GuidedWriter(Writer):
    """Steers the model's attention to the guides, and searches for whole sentences within the budget."""

    steers = True

    def __init__(self, model: Any, processor: Any) -> None:
        self.model, self.processor = model, processor
        self.is_trained = not model.config.rank_beams  # Only the stock model for news ranks its beams.

    def as_trained(self, record: Record) -> Record | None:
        if not self.is_trained:
            return None
        return replace(
            record, kept=None, documents=tuple(replace(one, blocks=()) for one in record.documents)
        )

    def write(self, assignments: Sequence[Assignment], request: Request) -> list[Draft]:
        def write(alike: list[Assignment]) -> list[Draft]:
            own = request
            if words := alike[0].length.aim:
                least = {
                    "min_length": min(round(TOKENS_A_WORD * words), request.search.get("max_length") or 10**6)
                }
                own = replace(
                    request, max_words=alike[0].length.of_part(words).most, search=least | {**request.search}
                )
            return self.search(own).write([self.source(one, own) for one in alike])

        return self.write_by_length(assignments, write)

    def fits(self, record: Record) -> bool:
        return self.processor.fits(record)

    def check(self, record: Record) -> None:
        self.processor.check_language(record)

    def takes(self, option: str) -> bool:
        return is_search_option(option)

    def allows(self, text: str, request: Request) -> bool:
        search = self.search(request)
        return search.within_budget(text) and not (
            search.asked_longest and search.tokens([text]) > search.longest
        )

    def guidance(self, assignment: Assignment) -> list[str]:
        return (
            [*assignment.record.guidance]
            if self.processor.guidance_attention
            else super().guidance(assignment)
        )

    def search(self, request: Request) -> SummarySearch:
        strength = (
            {} if request.guidance_strength is None else {"guidance_strength": request.guidance_strength}
        )
        return SummarySearch(self.model, self.processor, request.max_words, {**request.search, **strength})

    def source(self, assignment: Assignment, request: Request) -> Source:
        """The model's inputs, and how to search from them."""
        record, config = assignment.record, self.model.config
        source = Source(
            self.processor.encode_source(record, assignment.guides, assignment.order),
            # A minimum length drives a model to pad. One without it may translate, or be newly made.
            verify_claims=assignment.verify_claims if self.model.generation_config.min_length else list,
            # Guidance adds to the main point, but the answer to a query comes first.
            free_opening=not record.query and request.sentences != 1,
            fix_punctuation=partial(fix_punctuation, record.text),
        )
        strength = (
            config.guidance_strength if request.guidance_strength is None else request.guidance_strength
        )
        steered = self.guidance(assignment) and (config.guidance_attention or strength)
        if steered or request.max_words or request.sentences or request.search:
            return source
        # The model's own settings for a summary of which nothing is asked.
        ranking = config.ranking()
        score = partial(expected_overlaps, record, ranking=ranking) if ranking else None
        return replace(source, usual_least=config.unaided_min_length, score=score)
