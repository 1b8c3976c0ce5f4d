"""Selects from the whole of a report or a meeting, by what it says most and where it says it."""

from collections.abc import Sequence

import numpy as np
import regex

from gistkit.records import Record, Selection
from gistkit.tokenization.sentences import Sentence, ends_sentence
from gistkit.tokenization.words import count_words

from .coverage import Coverage

USUAL_WORDS = 130
FEWEST_WORDS = 6
EDGE = 0.1  # Without sections, this share of a text is its opening, and half as much its close.
PREAMBLE = 100  # words. Without an introduction, the opening is the section that follows so many.
FADING = 0.85  # A closing section sums up first, and then turns to outlook and footnotes.

#: For each sign, as logarithms: how much more a sentence's words count, and how much likelier it is taken.
#: Chosen on the validation papers: see docs/figures.md.
SIGNS = {
    "abstract": (3.0, 0.4),
    "opening": (2.2, 0.2),
    "first": (0.0, 0.4),
    "closing": (1.0, 0.0),
    "summing up": (1.5, 0.3),
    "states a result": (1.0, 0.25),
    "has an amount": (0.7, 0.15),
    "points elsewhere": (-0.7, -0.4),
    "leans on another": (0.0, -0.35),
    "broken": (-1.0, -1.5),
}

NUMBER = r"(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}\.|[A-Z]\.)\.?[ \t]+)?"
OPENING = regex.compile(
    rf"(?i){NUMBER}(?:abstract|(?:executive )?summary|overview|highlights|key (?:findings|points)|摘要)\b"
)
CLOSING = regex.compile(r"(?i)\b(?:conclu|recommendations|final remarks|summary|fazit)|结论")
_RESULT = regex.compile(
    r"(?i)\b(?:this (?:paper|work|report|study|article|review)|we (?:\w+ ){0,2}(?:propose|present"
    r"|introduce|describe"
    r"|show|demonstrate|f[io]u?nd|conclude|recommend|expect)|(?:results|experiments|findings) (?:\w+ ){0,6}"
    r"(?:show|demonstrate|suggest|indicate)|recommend(?:s|ed))"
)
_DECISION = regex.compile(
    r"(?i)\b(?:deci(?:de|sion)\w*|agree[ds]?|conclu\w+|to sum up|action items?|next steps?|deadline"
    r"|go(?:ing)? (?:with|for)"
    r"|(?:I|we|you)(?:'ll| will| should| need to| have to)|let's|by (?:next|tomorrow|\w+day))\b"
)
_INTRODUCTION = regex.compile(r"(?i)\b(?:introduction|einleitung)|引言")
_AMOUNT = regex.compile(r"[$€£¥] ?\d|\d ?(?:%|percent|million|billion)")
_ELSEWHERE = regex.compile(
    r"et al\b|, (?:19|20)\d\d[a-z]?[);]|\((?:19|20)\d\d\)|\[\d+[\],]|https?:|[=∈∑|]"
    r"|(?i:\b(?:table|figure|fig\.|section|appendix|slide|page) ?\d|\bfuture work)"
)
_LEANING = regex.compile(
    r"(?:Th(?:is|ese|at|ose|ey|us|en|erefore)|It|He|She|But|And|So|Such|For (?:example|instance"
    r"|the \w+ \w+,)|First"
    r"|Second|Third|Finally|Moreover|Furthermore|In addition|Additionally|Specifically|Instead|Another)\b"
    r"(?! paper| work| report| study)|.{0,40}\b(?:[Hh]owever|[Aa]lso)\b"
)


def select_from_long_text(
    record: Record, *, max_words: int | None = None, sentences: int | None = None, spoken: bool = False
) -> Selection:
    """About 130 words, unless a budget says otherwise. It needs no model, and takes linear time."""
    texts = [sentence.text for sentence in record.sentences]
    signs = _signs(record, spoken)
    weights, appeal = (np.exp(sum(SIGNS[name][n] * sign for name, sign in signs.items())) for n in (0, 1))
    # However long the body is, it counts no more than the opening and the close together.
    body = ~np.any([signs.get(name, 0 * weights) for name in ("abstract", "opening", "closing")], axis=0)
    mass = weights * [*map(count_words, texts)]
    if body.any() and not body.all():
        weights[body] *= min(1, mass[~body].sum() / mass[body].sum())
    coverage = Coverage(texts, weights, max_words, sentences, USUAL_WORDS)
    appeal = appeal * (coverage.words >= FEWEST_WORDS)
    scores = coverage.worth(appeal)
    if not spoken:  # A reader first needs to know what it is about.
        early = np.maximum(signs["opening"], signs["abstract"]) * (1 - signs["broken"])
        coverage.fill(appeal * early * (1 + signs["states a result"] / 2), most=1)
    coverage.fill(appeal)
    return coverage.selection(scores)


def _signs(record: Record, spoken: bool) -> dict[str, np.ndarray]:
    texts = [one.spoken for one in record.sentences]
    found = {
        "states a result": [bool((_DECISION if spoken else _RESULT).search(text)) for text in texts],
        "has an amount": [bool(_AMOUNT.search(text)) for text in texts],
        "points elsewhere": [bool(_ELSEWHERE.search(text)) for text in texts],
        "leans on another": [bool(_LEANING.match(text)) for text in texts],
        "broken": [
            not ends_sentence(text) or text[0].islower() or text.endswith(("?", "...")) for text in texts
        ],
    }
    signs = {name: np.array(values, float) for name, values in found.items()}
    if not spoken:
        documents: dict[int, list[Sentence]] = {}
        for sentence in record.sentences:
            documents.setdefault(sentence.document, []).append(sentence)
        places = [*map(_places, documents.values())]
        signs |= {name: np.concatenate([one[name] for one in places]) for name in places[0]}
    return signs


def _places(sentences: Sequence[Sentence]) -> dict[str, np.ndarray]:
    """Where in one document each sentence stands."""
    sections = np.array([one.section for one in sentences])
    words = np.array([count_words(one.text) for one in sentences])
    before = np.cumsum(words) - words
    headings = {one.section: one.heading or "" for one in sentences}
    early = [n for n, title in headings.items() if OPENING.match(title) and before[sections == n][0] < 500]
    late = [n for n, title in headings.items() if CLOSING.search(title) and n not in early]
    abstract = np.isin(sections, early[:1])
    introductions = [n for n, title in headings.items() if _INTRODUCTION.search(title)]
    first = introductions[0] if introductions else sections[(before + words > PREAMBLE).argmax()]
    opening = before < EDGE * words.sum()
    if len(headings) > 2:
        opening = (sections == first) & (np.cumsum(words * (sections == first)) <= 2 * EDGE * words.sum())
    closing = sections == late[-1] if late else before > (1 - EDGE / 2) * words.sum()
    summing_up = closing * FADING ** np.cumsum(closing) / FADING
    return {
        "abstract": abstract * 1.0,
        "opening": (opening & ~abstract) * 1.0,
        "first": (np.cumsum(opening | abstract) == 1) * 1.0,
        "closing": closing * (1.0 if late else 0.3),  # A text without a conclusion may end on anything.
        "summing up": summing_up * (1.0 if late else 0.0),
    }
