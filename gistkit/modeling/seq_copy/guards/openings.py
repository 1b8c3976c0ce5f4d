"""Where an English sentence may begin late."""

from collections.abc import Iterator

from gistkit.tokenization.lexicon import FUNCTION_WORDS

from .clauses import DOUBTFUL, PLAUSIBLE, SAFE, Clauses
from .word_classes import (
    ADJUNCTS,
    ADVERBS,
    AUXILIARIES,
    CONDITIONS,
    CONJUNCTIONS,
    DAYS,
    DETERMINERS,
    FRONTED,
    HEDGES,
    MODALS,
    NO_SUBJECT,
    OFFICES,
    OPENERS,
    OPENS_CLAUSE,
    PAUSES,
    PERIODS,
    PLAIN_VERBS,
    PREPOSITIONS,
    PRONOUNS,
    QUOTES,
    RELATIVES,
    REPORTING,
    S_VERBS,
    SUBJECTS,
    SUBORDINATORS,
    TIMES,
)

_AGENCIES = frozenset({"afp", "ap", "cnn", "reuters", "xinhua"})
_ASIDES = RELATIVES | OPENERS | {"a", "an", "the", "from", "of", "aged", "pictured", "known"}
_LINKS = frozenset({"after", "and", "as", "because", "since", "so", "when", "where", "while", "although"})
_POINT_BACK = frozenset({"he", "she", "they", "his", "her", "their"})
_SPEAKERS = frozenset({"he", "she", "it", "i", "we", "his", "her", "its", "him", "my", "our"})


def dateline(text: Clauses) -> int:
    """The end of a dateline such as "Lagos, Nigeria (CNN) --", or 0."""
    for left, right in text.pairs:
        agency = right == left + 2 and text.words[left + 1] in _AGENCIES
        if agency and left < 8 and not any(text.verbs[:left]):
            return text.skip(right + 1, {"--", "-"})
    return 0


def main_clauses(text: Clauses) -> Iterator[int]:
    """Where a main clause seems to begin."""
    words = text.words
    wordy = (n for n, word in enumerate(words) if word[:1].isalnum() or word in "$£€#(")
    first = dateline(text) or next(wordy)
    first -= first > 0 and words[first - 1] in QUOTES and text.attached[first]
    lead = text.skip(first, OPENERS - {"so", "still", "instead"} | {","})
    yield from (first, lead)
    fronted = _is_fronted(text, lead)
    dated = lead + 1 + (words[lead] in ("on", "last"))  # "On Monday the council"
    if fronted and dated < text.size and words[dated - 1] in DAYS | PERIODS:
        dated = text.skip(dated, PERIODS)
        if words[dated][:1].isalpha() and has_subject(text, dated):
            fronted = False
            yield dated
    for n in range(lead + 1, text.size):
        before = words[n - 1]
        if before == "," and fronted and has_subject(text, n):
            fronted = False
            yield n
        elif before in (":", ";") or (before == "--" and n - lead <= 6 and words.count("--") == 1):
            fronted = not has_subject(text, text.skip(n, QUOTES))
            yield from [] if fronted else [n]
        elif before == "but" or (before == "and" and words[n - 2] in (",", "--")):
            fronted = _is_fronted(text, n)
            yield from [n] if any(text.verbs[:n]) and has_subject(text, n) else []


def openings(text: Clauses, starts: set[int], owed: list[int]) -> Iterator[tuple[int, int]]:
    """Each place before which all may go, and how safely."""
    inner = {n for n in range(2, text.size) if _begins_inner_clause(text, n, owed)} - starts
    for start in sorted(starts | inner):
        if _may_lose(text, start, governed=start in inner):
            # "He" may lose the name that it stands for.
            vague = text.words[start] in PRONOUNS and start - dateline(text) > 4
            if text.words[start] in _POINT_BACK and any(text.verbs[:start]):
                yield start, DOUBTFUL
            else:
                yield start, PLAUSIBLE if vague or start in inner else SAFE
            yield from ((name, PLAUSIBLE) for name in _names(text, start))


def has_subject(text: Clauses, start: int) -> bool:
    """Whether a subject and its verb follow, with at most an aside between them."""
    words = text.words
    if words[start] in NO_SUBJECT | ADVERBS | AUXILIARIES | {"not", "that", ""}:
        return False
    if text.is_verbal(start) or words[start] in S_VERBS or words[start].endswith("n't"):
        return False
    if words[start] in PLAIN_VERBS and words[start - 1] in CONJUNCTIONS:
        return False
    for n in range(start + 1, text.size):
        if text.verbs[n]:
            return True
        if words[n] in (",", "--"):
            aside = words[n + 1] in _ASIDES or words[n + 1].isdigit()
            return aside and any(words[k - 1] == words[n] and text.verbs[k] for k in range(n + 2, text.size))
        if words[n] in OPENS_CLAUSE | ADJUNCTS | SUBJECTS | {":", ";", "that", "but"}:
            return False
    return False


def _is_fronted(text: Clauses, n: int) -> bool:
    word = text.words[n]
    known = word in PREPOSITIONS | SUBORDINATORS | FRONTED | CONDITIONS
    return known or text.is_verbal(n) or (word.endswith("ly") and text.words[n + 1] == ",")


def _begins_inner_clause(text: Clauses, n: int, owed: list[int]) -> bool:
    """Whether a clause that is stated as true begins here: what somebody said, or what happened before."""
    words = text.words
    link = n - 1 - (words[n - 1] in QUOTES)
    if owed[link] > (words[link] in REPORTING) or not has_subject(text, text.skip(n, QUOTES)):
        return False
    if words[link] == "where" and text.is_verbal(link - 1):
        return False  # "it showed where | the fire began"
    if words[link] == "so" and words[link - 1] not in PAUSES | {"and"}:
        return False  # "it was so | bad it fell"
    if words[link] in _LINKS:
        compares = words[link] in ("as", "so") and text.holds(max(0, link - 4), link, {"as", "such", "same"})
        subject = text.skip(n, DETERMINERS)  # "and" more often joins two nouns
        return not compares and (words[link] != "and" or words[n] in PRONOUNS or subject > n)
    reports = words[link] in REPORTING - {"told", "found", "heard", "added"} and text.verbs[link]
    if words[link] == "that":
        reports = text.holds(max(0, link - 4), link, REPORTING)
    quotes = any(left >= n - 1 for left, _ in text.pairs if words[left] != "(")  # they need their speaker
    return reports and not quotes and words[n] not in TIMES and not text.holds(n, n + 3, _SPEAKERS)


def _may_lose(text: Clauses, start: int, governed: bool) -> bool:
    """Whether a clause means the same without all that stands before it."""
    words = text.words
    if text.holds(0, start, CONDITIONS | HEDGES):
        return False
    if start and words[0] in ("had", "should", "were", "without"):
        return False
    if words[start - 1] == ":" and text.holds(0, start, REPORTING | {"wrote", "asked", "read"}):
        return False
    if governed and text.holds(0, start, MODALS | {"what", "why"}):
        return False
    return not any(text.negations[:start]) or words[start - 1] == "but"


def _names(text: Clauses, start: int) -> Iterator[int]:
    """Where the subject's name may begin, after words that describe it: "council worker | Ann Lee"."""
    words = text.words
    end = text.skip(start, {"a", "an", "the"})
    while words[end].lstrip("-").isalnum() and words[end] not in FUNCTION_WORDS and not text.verbs[end]:
        end += 1
    if not (text.verbs[end] or words[end] == ","):
        return
    for n in range(start + 1, end - 1):
        if text.cased:
            described = not text.capitals[n - 1] or words[n - 1] in OFFICES
            if described and words[n - 1] != "the" and all(text.names[n:end]) and not text.attached[n]:
                yield n
        elif n == end - 2 and words[n].isalpha() and words[n - 1].lstrip("-").isalpha():
            yield n
