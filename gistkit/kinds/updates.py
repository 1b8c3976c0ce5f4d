"""Which sentences of a thread a later message has replaced."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import regex

from gistkit.tokenization.numerals import find_numbers
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import count_words, terms

Encode = Callable[[Sequence[str]], np.ndarray | None]

SAME_POINT = 0.62  # With this cosine, the later sentence repeats the earlier one or changes it.
SAME_MATTER = 0.35  # With this one, it is enough that figures differ, or a change is announced.
ANSWERS = 0.4  # A question is settled by a later statement as near as this.
REACH = 300  # How many later sentences each is compared with. The bound keeps the work linear.

_DAY = regex.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = regex.compile(
    rf"\b\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}\b|\b{_MONTH}\.? \d\d?(?:st|nd|rd|th)?\b|\b\d\d?(?:st|nd"
    rf"|rd|th)\b"
)
_MONTH_ALONE = regex.compile(rf"\b(?:in|by|before|until|after|to|for) ({_MONTH})\b")
_CHANGE = regex.compile(
    r"(?i)\b(?:instead|no longer|after all|cancel+ed|postponed|moved|changed?|rescheduled"
    r"|scrap(?:ped)?|correction|withdrawn?|called off|switch(?:ed|ing)? to|taking over|replac\w+)\b"
)
_TIME = regex.compile(r"(?i)\b\d\d?(?::\d\d)? ?[ap]\.?m\b|\b\d\d?:\d\d\b|\bnoon\b")


def mark_outdated(sentences: Sequence[Sentence], encode: Encode | None) -> list[Sentence]:
    """Of sentences from the newest message back, those that a later one replaces are marked."""
    if len({sentence.section for sentence in sentences}) < 2:
        return [*sentences]
    texts = [sentence.text for sentence in sentences]
    vectors = encode(texts) if encode else None
    words = [{word for word in keywords(terms(_without_figures(text))) if word.isalpha()} for text in texts]
    figures = [*map(figures_of, texts)]
    states = [not text.endswith(("?", "？")) and count_words(text) > 3 for text in texts]
    changes = [bool(_CHANGE.search(text)) for text in texts]
    marked = []
    for old, sentence in enumerate(sentences):
        outdated = False
        for new in range(max(0, old - REACH), old):
            if sentences[new].section == sentence.section or not states[new]:
                continue
            shared = len(words[old] & words[new])
            overlap = shared / max(1, len(words[old]), len(words[new]))
            near = overlap if vectors is None else float(vectors[old] @ vectors[new])
            common = figures[old].keys() & figures[new].keys()
            differ = any(not figures[old][sort] <= figures[new][sort] for sort in common)
            related = near >= SAME_MATTER or (vectors is None and shared > 0)
            changed = related and (differ or changes[new]) and (shared or near >= ANSWERS)
            says_less = figures[old].keys() - common  # "The new date suits me" replaces no date.
            repeated = near >= SAME_POINT and not says_less
            outdated |= bool(changed or repeated or (not states[old] and near >= ANSWERS))
        marked.append(replace(sentence, outdated=outdated))
    return marked


def figures_of(text: str) -> dict[str, set[object]]:
    """The days, dates, times and amounts that a sentence names, each sort apart."""
    found: dict[str, set[object]] = {
        "day": {day.lower() for day in _DAY.findall(text)},
        "date": {regex.sub(r"\D", "", date) for date in _DATE.findall(text)},
        "time": {regex.sub(r":00|[ .]", "", time.lower()) for time in _TIME.findall(text)},
    }
    rest = _without_figures(text)
    found["month"] = {month[:3] for month in _MONTH_ALONE.findall(rest)}
    found["amount"] = {min(one.values) for one in find_numbers(rest) if one.values and not one.vague}
    return {sort: values for sort, values in found.items() if values}


def _without_figures(text: str) -> str:
    return _TIME.sub(" ", _DATE.sub(" ", _DAY.sub(" ", text)))
