"""Selects from a mail thread: how things stand now, the newest message first."""

from dataclasses import replace

import numpy as np
import regex

from gistkit.kinds.updates import figures_of
from gistkit.records import Record, Selection
from gistkit.tokenization.words import count_words

from .coverage import Coverage

USUAL_WORDS = 70
FEWEST_WORDS = 3
AGEING = 0.6  # What each later message leaves of a sentence's appeal, down to OLDEST.
OLDEST = 0.3
WITH_FIGURE = 1.6
EARLIER = "Earlier:"

_COURTESY = regex.compile(
    r"(?i)(?:many |great, |ok, )?thank(?:s| you)\b[^\d,]{0,60}$|(?:I )?hope (?:you|this|all)\b"
    r"|(?:please )?let me know if"
    r"|(?:that )?sounds good\W*$|(?:I )?look(?:ing)? forward to|sorry for the|see (?:you|below)\b[^\d]{0,20}$"
)
_SELF = regex.compile(r"\b(?:I|[Mm]y|me)\b")


def select_latest(
    record: Record, *, max_words: int | None = None, sentences: int | None = None, named: bool = False
) -> Selection:
    """If `named`, lead-ins say what comes from an earlier message, and who "I" is."""
    own = record.sentences
    texts = [sentence.text for sentence in own]
    said = np.array([not _COURTESY.match(text) and count_words(text) >= FEWEST_WORDS for text in texts])
    ages = np.array([sentence.section for sentence in own])
    ages = np.maximum(0, ages - ages[said].min(initial=ages.max()))  # A last "Thanks!" ages nothing.
    open_ = np.array([not text.endswith(("?", "？")) for text in texts]) | (ages == 0)
    appeal = np.maximum(AGEING**ages, OLDEST) * said * open_
    appeal *= np.where([bool(figures_of(text)) for text in texts], WITH_FIGURE, 1)

    senders = [f"{one.speaker}:" if named and one.speaker and _SELF.search(one.text) else "" for one in own]
    shown = [
        f"{EARLIER * bool(named and age)} {sender} {text}"
        for age, sender, text in zip(ages, senders, texts, strict=True)
    ]
    coverage = Coverage(shown, appeal, max_words, sentences, USUAL_WORDS)
    scores = coverage.worth(appeal)
    coverage.fill(appeal * (ages == 0) * np.where(np.cumsum(appeal > 0) == 1, WITH_FIGURE, 1), most=2)
    coverage.fill(appeal)
    lead_ins = {index: senders[index] for index in coverage.chosen if senders[index]}
    if named and (older := [index for index in sorted(coverage.chosen) if ages[index]]):
        lead_ins[older[0]] = f"{EARLIER} {senders[older[0]]}".strip()
    return replace(coverage.selection(scores), lead_ins=lead_ins)
