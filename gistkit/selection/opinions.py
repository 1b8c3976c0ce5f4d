"""Selects from reviews: what most of them say, and then where some differ."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import regex

from gistkit.kinds.updates import Encode
from gistkit.records import Record, Selection
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words, join_sentences

from .coverage import Coverage

#: Gives each text's tone, from 0 for one star to 1 for five, or None if it cannot tell.
Praise = Callable[[Sequence[str]], np.ndarray | None]

USUAL_WORDS = 56
FEWEST_WORDS = 4
MOST = 0.6  # The share of the reviews that counts as most.
CLEAR = 0.6  # A sentence stands for the other view only if it is this clearly on that side.
ALONE = 0.2  # How much a word counts that only one review has.
OWN_STORY = 0.75  # What each "I" or "my" leaves of a sentence's appeal.
JUDGED = 4  # Of each side's worthiest sentences, one is read for its tone for every so many words asked.
MOST_REVIEWS = 100  # Of more reviews, so many are read for their tone, evenly spread.
MOST_SENTENCES = 3000  # Of more sentences, so many are compared by meaning, and only they are quoted.
ECHO = 0.7  # The power of a sentence's nearness to the other reviews, in its appeal.
AGREEING = 0.6  # A sentence speaks for the main view if its tone is within this of that side's end.
PLEASED = 0.58  # A review of three stars has a complaint.
BRIEF = 0.25  # The other view should leave room for the main one, so a short sentence is preferred.
LEAD_INS = {
    "positive": ("Most like it:", "Some do not:"),
    "negative": ("Most do not like it:", "Some do:"),
    "divided": ("Some like it:", "Others do not:"),
}

_PERSON = regex.compile(r"(?i)\b(?:i|me|my|mine|we|our|us|he|she|his|her|im|ive)\b")
_LEANING = regex.compile(r"(?:But|And|So|Also|However|Then|That|Which|Plus|Otherwise)\b")


def select_opinions(
    record: Record,
    *,
    max_words: int | None = None,
    sentences: int | None = None,
    praise: Praise | None = None,
    encode: Encode | None = None,
) -> Selection:
    """With `praise`, the two sides are told apart, and each gets a lead-in within the budget."""
    echo = _echo(record, encode)
    sides = _sides(record, praise) if praise and (max_words or USUAL_WORDS) >= 20 else None
    if praise is None or sides is None:
        coverage, appeal = _coverage(record, echo, max_words, sentences)
        scores = coverage.worth(appeal)
        coverage.fill(appeal)
        return replace(coverage.selection(scores), ordered=True)

    share = float(np.mean(sides[sides >= 0]))
    view = "positive" if share >= MOST else "negative" if share <= 1 - MOST else "divided"
    main, (first, second) = int(view != "negative"), LEAD_INS[view]
    reviews = sides[[sentence.section for sentence in record.sentences]]
    room = max_words and max_words - count_words(f"{first} {second}")
    coverage, appeal = _coverage(record, echo, room, sentences)
    scores = coverage.worth(appeal)
    tone = np.full(len(scores), np.nan)
    for side in (0, 1):
        best = [n for n in np.argsort(-scores, kind="stable") if reviews[n] == side][
            : coverage.length // JUDGED
        ]
        if best:
            tone[best] = praise([coverage.texts[n] for n in best])
    agreeing = np.abs(tone - main) < AGREEING
    differing = (np.abs(tone - main) > CLEAR) & (reviews != main)

    coverage.fill(appeal * agreeing * (reviews == main), most=1)
    if not coverage.chosen:
        return select_opinions(record, max_words=max_words, sentences=sentences, encode=encode)
    coverage.fill(
        appeal * differing / coverage.words**BRIEF,
        most=max(1, round(coverage.length / 14 * min(share, 1 - share))),
    )
    others = coverage.chosen[1:]
    coverage.fill(appeal * agreeing)
    chosen = [index for index in coverage.chosen if index not in others] + others
    lead_ins = {chosen[0]: first} | ({others[0]: second} if others else {})
    return Selection(chosen, scores.tolist(), ordered=True, lead_ins=lead_ins)


def _sides(record: Record, praise: Praise) -> np.ndarray | None:
    """For each review: 1 if it praises, 0 if it complains, and -1 if it was not read."""
    reviews: dict[int, list[str]] = {}
    for sentence in record.sentences:
        reviews.setdefault(sentence.section, []).append(sentence.text)
    read = [*reviews][:: 1 + len(reviews) // MOST_REVIEWS]
    chances = praise([join_sentences(reviews[number]) for number in read]) if len(read) > 2 else None
    if chances is None:
        return None
    sides = np.full(max(reviews) + 1, -1)
    sides[read] = chances > PLEASED
    return sides


def _echo(record: Record, encode: Encode | None) -> np.ndarray:
    """For each sentence, how nearly the other reviews say the same: the mean of each one's best cosine."""
    own = record.sentences
    read = np.arange(len(own))[:: 1 + len(own) // MOST_SENTENCES]
    vectors = encode([own[index].text for index in read]) if encode else None
    reviews = np.array([own[index].section for index in read])
    if vectors is None or reviews[0] == reviews[-1]:
        return np.ones(len(own))
    starts = np.flatnonzero(np.diff(reviews, prepend=-1))
    near = np.maximum.reduceat(vectors @ vectors.T * (reviews[:, None] != reviews), starts, axis=1)
    echo = np.zeros(len(own))
    echo[read] = near.mean(1).clip(1e-3) ** ECHO
    return echo / echo.max()


def _coverage(
    record: Record, echo: np.ndarray, max_words: int | None, sentences: int | None
) -> tuple[Coverage, np.ndarray]:
    """What several reviews say counts, and one customer's story does not."""
    texts = [sentence.text for sentence in record.sentences]
    story = OWN_STORY ** np.array([min(2, len(_PERSON.findall(text))) for text in texts])
    coverage = Coverage(texts, story, max_words, sentences, USUAL_WORDS)
    matrix, reviews = coverage.matrix, np.array([sentence.section for sentence in record.sentences])
    holders = np.unique(np.stack([matrix.columns, reviews[matrix.rows]]), axis=1)[0]
    coverage.expected *= np.where(np.bincount(holders, minlength=matrix.width) > 1, 1, ALONE)
    coverage.expected[[column for term, column in matrix.vocabulary.items() if _PERSON.fullmatch(term)]] = (
        1e-9
    )
    whole = np.array([ends_sentence(t) and not t[0].islower() and not _LEANING.match(t) for t in texts])
    return coverage, echo * story * np.where(whole, 1, 0.5) * (coverage.words >= FEWEST_WORDS)
