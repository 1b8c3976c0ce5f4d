"""What may be cut from an English sentence, so that the rest is a sentence and says nothing new.

A cut (i, j) leaves out the tokens from i up to j. The rules say what may go; the model chooses what does.
"""

from collections.abc import Iterator

from . import word_classes as classes
from .clauses import Clauses
from .copying import Passage
from .lexicon import FUNCTION_WORDS

SAFE, DOUBTFUL = 0, 1  # A doubtful cut is at the edge of a phrase, and is made only to meet a budget.

_QUOTES = frozenset("'\"")
_PAUSES = frozenset({",", ";", ":", "--", "(", "..."})
_ENDS = _PAUSES | _QUOTES | {".", "!"}
_GUARDED = classes.CONDITIONS | classes.HEDGES
_NO_SUBJECT = (
    classes.PREPOSITIONS | classes.RELATIVES | classes.CONJUNCTIONS | classes.SUBORDINATORS | _PAUSES
)
_MAY_END = frozenset(
    {"him", "them", "it", "me", "us", "you", "himself", "herself", "themselves", "itself", "again"}
)
_NO_END = (FUNCTION_WORDS - _MAY_END) | classes.PREPOSITIONS | classes.ADVERBS | classes.REPORTING | {"'s"}
_ASIDES = (
    classes.RELATIVES | classes.OPENERS | {"from", "of", "aged", "pictured", "including", "known", "now"}
)
_DAYS = frozenset(word for word in classes.TIMES if word.endswith("day"))


def allowed_cuts(passage: Passage) -> dict[tuple[int, int], int]:
    """Each cut that may be made, and whether it is SAFE or DOUBTFUL."""
    text = Clauses(passage)
    starts = set(_clause_starts(text))
    owed = text.owed(starts)
    cuts = {(0, start): SAFE for start in starts if _may_begin(text, start)}
    cuts |= dict.fromkeys(_asides(text, owed), SAFE)
    cuts |= {(end, text.size): grade for end, grade in _endings(text, owed)}
    return {
        (start, end): grade
        for (start, end), grade in sorted(cuts.items())
        if 0 < end - start < text.size and not text.enclosed[start] and not text.enclosed[end]
    }


def _clause_starts(text: Clauses) -> Iterator[int]:
    """Where a main clause seems to begin."""
    words = text.words
    first = next((n for n, word in enumerate(words) if word[:1].isalnum() or word in "$£€#("), 0)
    first -= first > 0 and words[first - 1] in _QUOTES and text.attached[first]
    lead = text.skip(first, classes.OPENERS - {"so", "still", "instead"} | {","})
    yield from (first, lead)
    fronted = _is_fronted(text, lead)
    for n in range(lead + 1, text.size):
        before = words[n - 1]
        if before == "," and fronted and _has_subject(text, n):
            fronted = False
            yield n
        elif before in (":", ";") or (before == "--" and n - lead <= 6 and words.count("--") == 1):
            if _has_subject(text, text.skip(n, _QUOTES)):
                fronted = False
                yield n
            elif _is_fronted(text, n):
                fronted = True
        elif before in ("and", "but") and (words[n - 2] in (",", "--") or before == "but"):
            if any(text.verbs[:n]) and _has_subject(text, n):
                yield n


def _is_fronted(text: Clauses, n: int) -> bool:
    word = text.words[n]
    known = word in classes.PREPOSITIONS | classes.SUBORDINATORS | classes.FRONTED | classes.CONDITIONS
    return known or text.is_verbal(n) or (word.endswith("ly") and text.words[n + 1] == ",")


def _has_subject(text: Clauses, start: int) -> bool:
    """Whether a subject and its verb follow, with at most an aside between them."""
    words = text.words
    if words[start] in _NO_SUBJECT | classes.ADVERBS | classes.AUXILIARIES | {"not", "that", ""}:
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
    return words[start] not in classes.PRONOUNS or start <= 4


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
    if _has_subject(text, start) and words[start] not in classes.TIMES | classes.PRONOUNS and not speaker:
        if _may_begin(text, start):
            yield 0, start


def _asides(text: Clauses, owed: list[int]) -> Iterator[tuple[int, int]]:
    """Brackets, what stands between two commas or dashes, a day of the week, and who reports."""
    words = text.words
    yield from _reported(text)
    for left, right in text.pairs:
        if words[left] == "(" and not text.attached[left] and not any(text.negations[left : left + 3]):
            yield left, right + 1
    for left, word in enumerate(words):
        if word == "on" and words[left + 1] in _DAYS and words[left - 1][:1].isalnum():
            right = text.skip(left + 2, {"night", "morning", "afternoon", "evening"})
            follows = words[right] in classes.PREPOSITIONS | classes.ADJUNCTS | {"that"} or text.verbs[right]
            if follows and not any(text.negations[:left]):
                yield left, right
        elif word == "also" and left and words[left - 1] not in _PAUSES | {"but"} and words[left + 1] != ",":
            yield left, left + 1
        elif word in (",", "--") and left:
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
        resumes = text.verbs[text.skip(right + 1, classes.ADVERBS | {"never"})]
        if (
            resumes
            and owed[left]
            and not any(words[n] == words[left] for n in range(left - 3, left) if n > 0)
        ):
            if words[right + 1] not in classes.REPORTING or not any(text.verbs[:left]):
                yield right
            if words[right + 1] in classes.AUXILIARIES:
                return
        elif (age and right == left + 2 and words[right + 1] in classes.PREPOSITIONS | {"and"}) or (words[left] == "--" and len(marks) == 1 and words.count("--") == 2):
            yield right


def _endings(text: Clauses, owed: list[int]) -> Iterator[tuple[int, int]]:
    """Where the sentence may end, and how safely."""
    words = text.words
    for end in range(1, text.size):
        word, last = words[end], words[end - 1]
        if all(rest in _ENDS or not rest for rest in words[end:]):
            yield end, SAFE
            continue
        pause = word in _PAUSES and not (word == "(" and text.attached[end])
        head = words[text.skip(end, _ENDS)]
        timed = (
            word in ("last", "earlier", "yesterday", "today", "tonight") and last not in classes.DETERMINERS
        )
        adjunct = word in classes.ADJUNCTS or timed or (word == "on" and words[end + 1] in classes.TIMES)
        joined = word == "but" or (word == "and" and _begins_predicate(text, end + 1))
        optional = word in classes.OPTIONAL_PREPOSITIONS or word in ("which", "where")
        if not (
            pause or adjunct or joined or optional or word in classes.PREPOSITIONS | {"and", "that", "who"}
        ):
            continue
        particle = last in ("up", "out", "off", "down") and (pause or adjunct)
        if (last in _NO_END and not particle) or last in _PAUSES or _loses_meaning(text, end, head):
            continue
        verb = max((n for n in range(end) if text.verbs[n]), default=0)
        negated = any(text.negations[:end])
        if pause:
            safe = not (word == "," and _in_list(text, end)) and word != ":"
            safe = safe and not (text.verbs[end + 1] and words[end + 2] not in classes.PREPOSITIONS)
        elif adjunct or joined:
            safe = (not negated or word == "but") and not _is_amount(text, end - 1, word)
            safe = safe and not (joined and text.is_verbal(end - 1))
        else:
            safe = optional and not negated and _may_lose_phrase(text, verb, end)
        if negated and not safe and not pause:
            continue
        yield end, SAFE if safe and not owed[end] and (end - verb > 1 or adjunct) else DOUBTFUL


def _loses_meaning(text: Clauses, end: int, head: str) -> bool:
    """Whether the rest holds a condition, a comparison, or a doubt about all that went before."""
    words = text.words
    own_clause = head in classes.RELATIVES | {"and", "but"}
    if not own_clause and text.holds(
        end, text.size, classes.CONDITIONS - {"whether", "provided", "providing"}
    ):
        return True
    if text.holds(max(end, text.size - 3), text.size, classes.HEDGES) and "," in words[end:]:
        return True
    if head == "but" and (text.holds(0, end, {"only"}) or text.holds(end, end + 4, {"only"})):
        return True
    if words[end] in _PAUSES:
        return False
    compares = "than" in words[end:] and text.holds(0, end, {"more", "less", "fewer", "rather"})
    return (compares and "than" not in words[:end]) or text.holds(max(0, end - 3), end, {"as", "so", "too"})


def _begins_predicate(text: Clauses, n: int) -> bool:
    n = text.skip(n, classes.ADVERBS)
    return text.words[n] in classes.AUXILIARIES | classes.SUBJECTS | classes.S_VERBS or text.is_verbal(n)


def _in_list(text: Clauses, comma: int) -> bool:
    """Whether a comma parts the items of a list, or two adjectives, or a day from its year."""
    words = text.words
    head = words[comma + 1]
    if head in _NO_SUBJECT | _QUOTES | {"according"} or text.is_verbal(comma + 1) or head.isdigit():
        return head in ("and", "or") and "," in words[max(0, comma - 4) : comma]
    rest = words[comma + 1 : comma + 7]
    return "and" in rest or "or" in rest or words[comma - 2] in ("a", "an")


def _is_amount(text: Clauses, last: int, word: str) -> bool:
    """Whether the next phrase is measured, as in "two days | after"."""
    units = (
        "second",
        "minute",
        "hour",
        "day",
        "week",
        "month",
        "year",
        "decade",
        "moment",
        "shortly",
        "soon",
        "time",
    )
    return word in ("after", "before", "earlier", "since") and text.words[last].removesuffix("s") in units


def _may_lose_phrase(text: Clauses, verb: int, end: int) -> bool:
    """Whether the verb has its object, and a phrase after that is free to go."""
    words = text.words
    if text.is_verbal(end - 1) or words[end - 1].endswith(("ly", "ible", "able", "ous", "ful")):
        return False
    if text.holds(verb, end, classes.NEEDS_COMPLEMENT) or words[end - 1] in _MAY_END:
        return False
    # "the largest | in Europe" and "the first | to win" would claim too much.
    ranks = {"first", "only", "most", "best", "worst", "least", "last", "second", "third"}
    if any(word in ranks or (word.endswith("est") and len(word) > 5) for word in words[verb:end]):
        return False
    if words[end] == "as":
        return words[end + 1] in classes.SUBJECTS
    return (
        words[end] in ("in", "on", "at", "near", "which", "where")
        or (any(word in classes.PREPOSITIONS for word in words[verb:end])
        and words[end] not in ("by", "from"))
    )
