"""Brings a written summary to what was asked, with the input's own sentences where it falls short."""

from collections.abc import Sequence
from dataclasses import dataclass

from gistkit.grounding.drafts import content_words, repeats, restates
from gistkit.modeling.guidance import Guide
from gistkit.quotations import quoted
from gistkit.results import SummarySentence
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words, join_sentences

from .guides import is_covered
from .planning import Plan

ANSWER_HELD = 0.9  # The share of an answer's keywords that a summary must hold. It may be one word.
SAID = 0.6  # A further sentence adds too little if the summary holds this share of its keywords.
ON_TOPIC = 0.4  # The share of a query's keywords that a sentence about it holds.
MOST_TRIED = 400


@dataclass
class Assembly:
    plan: Plan
    sentences: list[SummarySentence]
    dropped: Sequence[SummarySentence] = ()  # what the check took out

    def keep_answer(self, index: int) -> None:
        """Put the sentence that answers the query first, unless the summary already says all of it."""
        answer = self.plan.record.sentences[index]
        new = content_words(answer.text) - content_words(self.plan.record.query or "")
        if self.share_held(new) < ANSWER_HELD and self.fits([quoted(answer)]):
            rest = [one for one in self.sentences if not restates(one["text"], [answer.text])]
            self.sentences = [quoted(answer), *rest]
            self.trim()

    def trim(self) -> None:
        while len(self.sentences) > 1 and not self.fits(self.sentences):
            self.sentences.pop()

    def lengthen(self) -> None:
        """Up to the least length, add the best sentences that say something new, each in its place."""
        record = self.plan.record
        for index in (
            [] if self._is_long_enough() else self.plan.best()[: MOST_TRIED + self.plan.length.least]
        ):
            if self._is_long_enough():
                return
            new, text = quoted(record.sentences[index]), record.sentences[index].text
            if count_words(text) < 5 or not ends_sentence(text) or not self.fits([*self.sentences, new]):
                continue
            if repeats(text, [one["text"] for one in self.sentences]):
                continue
            cited = {(s["document"], s["start"]) for one in self.sentences for s in one["sources"]}
            if _place(new) not in cited or self.share_held(content_words(text)) < SAID:
                earlier = [n for n, other in enumerate(self.sentences) if _place(other) <= _place(new)]
                self.sentences.insert(max(earlier, default=0 if record.query else -1) + 1, new)

    def fits(self, sentences: Sequence[SummarySentence]) -> bool:
        text, request, most = _text(sentences), self.plan.request, self.plan.length.most
        if (request.sentences and len(sentences) > request.sentences) or (most and count_words(text) > most):
            return False
        return self.plan.writer.allows(text, request)

    def share_held(self, words: set[str]) -> float:
        return len(words & content_words(_text(self.sentences))) / len(words) if words else 1.0

    def _is_long_enough(self) -> bool:
        full = len(self.sentences) == self.plan.request.sentences
        return full or count_words(_text(self.sentences)) >= self.plan.length.least


def keep_to_the_point(summary: Assembly, answer: int) -> None:
    """Drop what comes from other documents than this answer's, unless it is about the query too."""
    record = summary.plan.record
    asked, home = content_words(record.query or ""), record.sentences[answer].document
    summary.sentences = [
        one
        for one in summary.sentences
        if {source["document"] for source in one["sources"][:1]} <= {home}
        or len(asked & content_words(one["text"])) >= ON_TOPIC * len(asked)
    ] or summary.sentences


def keep_guides(summary: Assembly, guides: Sequence[Guide]) -> None:
    """Quote each guide that the summary passes over, in the place of its last other sentences if need be.

    A thread's first sentence stays, since it may overrule the guide.
    """
    record = summary.plan.record
    for guide in guides:
        if guide.index is None or is_covered(guide, record, summary.sentences):
            continue
        longer = [*summary.sentences, quoted(record.sentences[guide.index])]
        spare = [
            one
            for one in summary.sentences[1 if record.is_thread else 0 :]
            if not any(is_covered(other, record, [one]) for other in guides)
        ]
        while spare and not summary.fits(longer):
            longer.remove(spare.pop())
        if summary.fits(longer):
            summary.sentences = longer


def _text(sentences: Sequence[SummarySentence]) -> str:
    return join_sentences(one["text"] for one in sentences)


def _place(sentence: SummarySentence) -> tuple[int, int]:
    return next(((source["document"], source["start"]) for source in sentence["sources"]), (-1, 0))
