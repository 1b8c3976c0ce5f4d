"""What may be cut from an English sentence, so that the rest is a sentence and says nothing new.

A cut (i, j) leaves out the tokens from i up to j. The rules say what may go; the model chooses what does.
"""

from collections.abc import Iterator

from . import word_classes as classes
from .clauses import Clauses
from .copying import Passage
from .endings import SAFE, endings

_GUARDED = classes.CONDITIONS | classes.HEDGES
_AGENCIES = frozenset({"afp", "ap", "cnn", "reuters", "xinhua"})
_ASIDES = (
    classes.RELATIVES | classes.OPENERS | {"from", "of", "aged", "pictured", "including", "known", "now"}
)


def allowed_cuts(passage: Passage) -> dict[tuple[int, int], int]:
    """Each cut that may be made, and whether it is SAFE or DOUBTFUL."""
    text = Clauses(passage)
    starts = set(_clause_starts(text))
    owed = text.owed(starts)
    cuts = {(0, start): SAFE for start in starts if _may_begin(text, start)}
    cuts |= {cut: SAFE for cut in _asides(text, starts, owed) if not 0 < cut[0] < _dateline(text)}
    cuts |= {(end, text.size): grade for end, grade in endings(text, owed)}
    return {
        (start, end): grade
        for (start, end), grade in sorted(cuts.items())
        if 0 < end - start < text.size and not text.enclosed[start] and not text.enclosed[end]
    }


def _clause_starts(text: Clauses) -> Iterator[int]:
    """Where a main clause seems to begin."""
    words = text.words
    first = _dateline(text) or next(
        (n for n, word in enumerate(words) if word[:1].isalnum() or word in "$£€#("), 0
    )
    first -= first > 0 and words[first - 1] in classes.QUOTES and text.attached[first]
    lead = text.skip(first, classes.OPENERS - {"so", "still", "instead"} | {","})
    yield from (first, lead)
    fronted = _is_fronted(text, lead)
    dated = lead + 1 + (words[lead] in ("on", "last"))  # "On Monday the council"
    if dated < text.size and words[dated - 1] in classes.DAYS | classes.PERIODS and fronted:
        dated = text.skip(dated, classes.PERIODS)
        if words[dated][:1].isalpha() and _has_subject(text, dated):
            fronted = False
            yield dated
    for n in range(lead + 1, text.size):
        before = words[n - 1]
        if before == "," and fronted and _has_subject(text, n):
            fronted = False
            yield n
        elif before in (":", ";") or (before == "--" and n - lead <= 6 and words.count("--") == 1):
            if _has_subject(text, text.skip(n, classes.QUOTES)):
                fronted = False
                yield n
            elif _is_fronted(text, n):
                fronted = True
        elif before == "but" or (before == "and" and words[n - 2] in (",", "--")):
            yield from [n] if any(text.verbs[:n]) and _has_subject(text, n) else []


def _dateline(text: Clauses) -> int:
    """The end of a dateline such as "Lagos, Nigeria (CNN) --", or 0."""
    for left, right in text.pairs:
        if (
            left < 8
            and right == left + 2
            and text.words[left + 1] in _AGENCIES
            and not any(text.verbs[:left])
        ):
            return text.skip(right + 1, {"--", "-"})
    return 0


def _is_fronted(text: Clauses, n: int) -> bool:
    word = text.words[n]
    known = word in classes.PREPOSITIONS | classes.SUBORDINATORS | classes.FRONTED | classes.CONDITIONS
    return known or text.is_verbal(n) or (word.endswith("ly") and text.words[n + 1] == ",")


def _has_subject(text: Clauses, start: int) -> bool:
    """Whether a subject and its verb follow, with at most an aside between them."""
    words = text.words
    if words[start] in classes.NO_SUBJECT | classes.ADVERBS | classes.AUXILIARIES | {"not", "that", ""}:
        return False
    if text.is_verbal(start) or words[start] in classes.S_VERBS or words[start].endswith("n't"):
        return False
    for n in range(start + 1, text.size):
        if text.verbs[n]:
            return True
        if words[n] in (",", "--"):
            aside = words[n + 1] in _ASIDES | {"a", "an"} or words[n + 1].isdigit()
            return aside and any(words[k - 1] == words[n] and text.verbs[k] for k in range(n + 2, text.size))
        if words[n] in classes.SUBORDINATORS | classes.SUBJECTS | {":", ";", "that", "who", "which"}:
            return False
    return False


def _may_begin(text: Clauses, start: int) -> bool:
    """Whether all before a main clause can go."""
    words = text.words
    if text.holds(0, start, _GUARDED | {"according"}) or words[0] in ("had", "should", "were", "without"):
        return False
    quoted = words[start - 1] == ":" and text.holds(0, start, classes.REPORTING | {"wrote", "asked", "read"})
    if quoted or (any(text.negations[:start]) and words[start - 1] != "but"):
        return False
    if words[start - 1] in ("and", "but") and text.holds(0, start, classes.REPORTING):
        return False
    # "he" would lose the name that it stands for.
    return words[start] not in classes.PRONOUNS or start - _dateline(text) <= 4


def _reported(text: Clauses) -> Iterator[tuple[int, int]]:
    """The cut of "Police said that", where what they said stands alone."""
    words = text.words
    verb = next((n for n, word in enumerate(words) if word in classes.REPORTING), None)
    if verb is None or text.holds(0, verb, classes.RELATIVES | classes.SUBORDINATORS | classes.MODALS):
        return
    if sum(text.verbs[:verb]) > (words[verb - 1] in classes.AUXILIARIES):
        return
    that = words.index("that", verb) if "that" in words[verb : verb + 5] else None
    if that is None and words[verb] not in ("said", "say", "says"):
        return
    start = verb + 1 if that is None or any(text.verbs[verb + 1 : that]) else that + 1
    speaker = text.holds(start, text.size, classes.SUBJECTS | {"his", "her", "him", "our", "my"})
    if speaker or words[start] in classes.TIMES | classes.PRONOUNS:
        return
    if _has_subject(text, start) and _may_begin(text, start):
        yield 0, start


def _asides(text: Clauses, starts: set[int], owed: list[int]) -> Iterator[tuple[int, int]]:
    """Brackets, what stands between two commas or dashes, a day of the week, and who reports."""
    words = text.words
    yield from _reported(text)
    for left, right in text.pairs:
        if words[left] == "(" and not text.attached[left] and not any(text.negations[left : left + 3]):
            yield left, right + 1
    for left, word in enumerate(words):
        if word == "on" and words[left + 1] in classes.DAYS and words[left - 1][:1].isalnum():
            right = text.skip(left + 2, {"night", "morning", "afternoon", "evening"})
            follows = words[right] in classes.PREPOSITIONS | classes.ADJUNCTS | {"that"} or text.verbs[right]
            if follows and not any(text.negations[:left]):
                yield left, right
        elif (
            word == "also"
            and left
            and words[left - 1] not in classes.PAUSES | {"but"}
            and words[left + 1] != ","
        ):
            yield left, left + 1
        elif word in (",", "--") and left and left + 1 not in starts:
            yield from ((left, right + 1) for right in _aside_ends(text, left, owed))


def _aside_ends(text: Clauses, left: int, owed: list[int]) -> Iterator[int]:
    words = text.words
    relative, age = (
        words[left + 1] in classes.RELATIVES,
        words[left + 1].isdigit() and len(words[left + 1]) < 3,
    )
    if words[left - 1] in classes.CONJUNCTIONS | classes.OPENERS or words[left - 1].isdigit():
        return
    marks = [n for n in range(left + 2, text.size - 1) if words[n] == words[left] and not text.enclosed[n]]
    for right in marks:
        if not relative and (text.holds(left, right, _GUARDED) or any(text.negations[left:right])):
            return
        if text.attached[right + 1] and words[right] == ",":  # a closing quotation mark
            return
        if words[right + 1] == "and" and not age:
            return
        resumes = text.verbs[text.skip(right + 1, classes.ADVERBS | {"never"})]
        if (
            resumes
            and 0 < owed[right] <= owed[left]
            and not any(words[n] == words[left] for n in range(left - 3, left) if n > 0)
        ):
            if words[right + 1] not in classes.REPORTING or not any(text.verbs[:left]):
                yield right
            if words[right + 1] in classes.AUXILIARIES:
                return
        elif (age and right == left + 2 and words[right + 1] in classes.PREPOSITIONS | {"and"}) or (
            words[left] == "--" and words.count("--") == 2
        ):
            yield right
