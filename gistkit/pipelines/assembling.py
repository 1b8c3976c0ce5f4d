"""Brings a written summary to what was asked, with the input's own sentences where it falls short."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from gistkit.grounding.drafts import content_words, repeats, restates
from gistkit.grounding.verdicts import quoted
from gistkit.records import Entry, Record, Request
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words, join_sentences
from gistkit.writing.lengths import LONGEST, SHORTEST

# The share of a sentence's keywords that a summary must hold to have said it. An answer may be one word.
GUIDE_HELD, ANSWER_HELD = 0.5, 0.9
SAID = 0.6  # A further sentence adds too little if the summary holds this share of its keywords.
ON_TOPIC = 0.4  # The share of a query's keywords that a sentence about it holds.
MOST_TRIED = 400


@dataclass
class Assembly:
    """A summary's entries. `allows` says whether a text is within the request's limits."""

    record: Record
    request: Request
    entries: list[Entry]
    allows: Callable[[str], bool]

    def keep_answer(self, index: int) -> None:
        """Put the sentence that answers the query first, unless the summary already says all of it."""
        text = self.record.sentences[index].text
        new = content_words(text) - content_words(self.record.query or "")
        if self._held(new) < ANSWER_HELD and self.allows(text):
            rest = [entry for entry in self.entries if not restates(entry["text"], [text])]
            self.entries = [quoted(self.record.sentences[index]), *rest]
            self.trim()

    def keep_to_the_point(self, index: int) -> None:
        """Drop what comes from other documents than this answer's, unless it is about the query too."""
        asked, home = content_words(self.record.query or ""), self.record.sentences[index].document
        self.entries = [
            entry
            for entry in self.entries
            if {source["document"] for source in entry["sources"][:1]} <= {home}
            or len(asked & content_words(entry["text"])) >= ON_TOPIC * len(asked)
        ] or self.entries

    def keep_guides(self, indices: Sequence[int]) -> None:
        """Add each guide that the summary passes over, in the place of its last sentences if need be."""
        missed = [
            quoted(sentence)
            for sentence in map(self.record.sentences.__getitem__, indices)
            if self._held(content_words(sentence.text)) < GUIDE_HELD and self.allows(sentence.text)
        ]
        own = self.entries
        while own and missed and not self._fits([*own, *missed]):
            own = own[:-1]
        self.entries = [*own, *missed]
        self.trim()

    def trim(self) -> None:
        while len(self.entries) > 1 and not self._fits(self.entries):
            self.entries.pop()

    def lengthen(self, order: Iterable[int], words: int) -> None:
        """Add the best sentences that say something new, each where it stands in the input."""
        for index in islice(order, MOST_TRIED + words):
            if self.is_long_enough(words):
                return
            entry = quoted(self.record.sentences[index])
            text = entry["text"]
            if count_words(text) < 5 or not ends_sentence(text) or not self._fits([*self.entries, entry]):
                continue
            if repeats(text, [other["text"] for other in self.entries]):
                continue
            if not (self._cites(entry) and self._held(content_words(text)) >= SAID):
                earlier = [n for n, other in enumerate(self.entries) if _place(other) <= _place(entry)]
                self.entries.insert(max(earlier, default=0 if self.record.query else -1) + 1, entry)

    def is_long_enough(self, words: int) -> bool:
        if self.request.sentences and len(self.entries) >= self.request.sentences:
            return True
        by_count = self.request.sentences and not self.request.words
        return not by_count and count_words(self._text(self.entries)) >= SHORTEST * words

    def _fits(self, entries: Sequence[Entry]) -> bool:
        text, request = self._text(entries), self.request
        too_many = request.sentences and len(entries) > request.sentences
        return (
            self.allows(text)
            and not too_many
            and count_words(text) <= LONGEST * (request.words or float("inf"))
        )

    def _cites(self, entry: Entry) -> bool:
        return any(
            _place(entry) == (s["document"], s["start"]) for one in self.entries for s in one["sources"]
        )

    def _held(self, words: set[str]) -> float:
        return len(words & content_words(self._text(self.entries))) / len(words) if words else 1.0

    def _text(self, entries: Sequence[Entry]) -> str:
        return join_sentences(entry["text"] for entry in entries)


def _place(entry: Entry) -> tuple[int, int]:
    return next(((source["document"], source["start"]) for source in entry["sources"]), (-1, 0))
