"""What the writers share that read a prompt: what fits into it, and their reply as a draft."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import regex

from gistkit.records import Record
from gistkit.tokenization.sentences import ends_sentence, rules_for, split_sentences, with_stop
from gistkit.tokenization.words import count_words, has_word, truncate_words

from .lengths import whole_sentences, within_budget
from .writer import Assignment, Draft

TRAINED_WORDS = (
    "gistkit_summary_words"  # In the config of a model that gistkit fine-tuned: their mean length.
)
MOST_MISSES = 20  # Filling a window ends after this many sentences that were too long for the room left.

# What chat formats take for the end of a turn, whichever tokenizer a server has.
_CONTROL = regex.compile(r"<[|｜][^<>\s]{1,40}[|｜]>|</?s>|\[/?INST\]|<(?:start|end)_of_turn>")
_MARK = regex.compile(r"^\s*(?:[-*•–]|(?:\d{1,2}|[a-z])[.)])\s+|\*\*|</?document[^<>]*>")
_PREFACE = regex.compile(r"(?i)^\s*(?:(?:here(?:'s| is| are)|sure\b)[^:\n]{0,100}|summary|tl;dr):")


def escape_special_tokens(text: str, special: Iterable[str] = ()) -> str:
    """With a space in each token that a tokenizer would obey, so that it is read as plain text."""
    text = _CONTROL.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)
    for token in special:
        if len(token) > 2 and not token[0].isalnum() and token.strip():
            text = text.replace(token, f"{token[0]} {token[1:]}")
    return text


def best_within(
    assignment: Assignment, order: Iterable[int] | None, room: int, size: Callable[[str], int]
) -> Record:
    """What fills the room: the guides, and then the sentences in `order` or from the start."""
    record = assignment.record
    guided = [guide.index for guide in assignment.guides if guide.index is not None]
    kept: list[int] = []
    misses = 0
    for index in dict.fromkeys(chain(guided, range(len(record.sentences)) if order is None else order)):
        if (needed := size(record.sentences[index].text)) <= room or not kept:
            kept.append(index)
            room -= needed
        elif order is None or (misses := misses + 1) == MOST_MISSES:
            break
    return record.only(kept)


def as_draft(reply: str, cut_off: bool, max_words: int | None, aimed: int | None = None) -> Draft:
    """The reply's whole sentences within the budget, without a preface, headings or the marks of a list.

    `aimed` is a lower limit, which a first sentence may pass rather than be cut.
    """
    lines = [_MARK.sub("", line).strip() for line in _PREFACE.sub("", reply).splitlines()]
    lines = [line for line in lines if has_word(line) and not line.startswith("#") and not line.endswith(":")]
    language = rules_for(reply)  # One line may be too short to tell.
    sentences: Sequence[str] = [one.text for line in lines for one in split_sentences(line, 0, language)]
    if cut_off and sentences and not ends_sentence(sentences[-1]):
        sentences = sentences[:-1]
    sentences = [*map(with_stop, sentences)]
    within = whole_sentences(sentences, aimed or max_words, stopped=True)
    if within or not sentences or within_budget(sentences[0], max_words):
        return within or [*sentences[:1]]
    start = truncate_words(sentences[0], max_words or 0)
    clauses = regex.match(r".*\S(?=[,;](?: |$))", start)
    if clauses and 2 * count_words(clauses[0]) >= count_words(start):
        start = clauses[0]
    return [f"{start.rstrip(',;:')}…"]
