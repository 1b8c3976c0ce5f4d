"""Picked sentences as quotations: each with its context, and all within the budget."""

import math

from gistkit.modeling.budgets import FEWEST_WORDS, Budget, rank
from gistkit.quotations import quoted
from gistkit.records import Record, Selection
from gistkit.results import SummarySentence
from gistkit.tokenization.words import count_words

from .layout import attribution

MOST_TRIED = 200  # So many further sentences are tried in the place of those whose context did not fit.

#: Quotations by the index of a sentence in each, the best first.
Picked = dict[int, SummarySentence]


def with_context(
    record: Record, selection: Selection, max_words: int | None, sentences: int | None
) -> Picked:
    """If nothing fits, the result is the best one alone, for the caller to cut."""
    extract, own = _Extract(record, max_words or math.inf, sentences or math.inf), record.sentences
    for index in selection.chosen:
        if not extract.offer(index) and selection.ordered and extract.picked:
            return extract.picked
    if not extract.chosen.issuperset(selection.chosen) and (max_words or sentences):
        novelty = Budget(sentences=len(own))
        for index in [*selection.chosen, *rank(selection.scores)[:MOST_TRIED]]:
            is_new = novelty.offer(own[index].text, fewest_words=FEWEST_WORDS) and not own[index].is_minor
            if is_new and index not in extract.chosen and len(extract.picked) < len(selection.chosen):
                extract.offer(index)
    elif (max_words or sentences) and _has_all_content(record, selection):
        # What ranks last: short items and rows, signatures and code.
        for index in (
            n for n, one in enumerate(own) if one.is_minor or (one.under and n not in extract.chosen)
        ):
            extract.offer(index)
    return extract.picked or {selection.chosen[0]: quoted(own[selection.chosen[0]])}


def _has_all_content(record: Record, selection: Selection) -> bool:
    left = set(record.content()).difference(selection.chosen)
    return not record.query and all(count_words(record.sentences[n].text) < FEWEST_WORDS for n in left)


class _Extract:
    """Two picks that share a sentence, such as a question and its answer, become one quotation."""

    def __init__(self, record: Record, most_words: float, most_quotations: float) -> None:
        self.record, self.words_left, self.most_quotations = record, most_words, most_quotations
        self.picked: Picked = {}
        self.chosen: set[int] = set()
        self._members: dict[int, list[int]] = {}
        self._owners: dict[tuple[int, int], int] = {}
        self._labels: set[str] = set()

    def offer(self, index: int) -> bool:
        """Take the sentence if it fits with its context."""
        own = self.record.sentences
        places = {(one.document, one.start) for one in (own[index], *own[index].needs)}
        joined = sorted({self._owners[place] for place in places if place in self._owners})
        members = [*(member for key in joined for member in self._members[key]), index]
        entry = quoted(*(own[member] for member in members))
        label = attribution(self.record, entry)
        words = count_words(entry["text"]) - sum(count_words(self.picked[key]["text"]) for key in joined)
        words += 0 if label in self._labels else count_words(label)
        if words > self.words_left or len(self.picked) - len(joined) >= self.most_quotations:
            return False
        for key in joined[1:]:
            del self.picked[key]
        key = members[0] if not joined else joined[0]
        self.picked[key], self._members[key] = entry, members
        self._owners |= {(one.document, one.start): key for n in members for one in (own[n], *own[n].needs)}
        self.words_left -= words
        self._labels.add(label)
        self.chosen.add(index)
        return True
