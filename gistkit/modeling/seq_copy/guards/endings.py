"""Where an English sentence may end early."""

from collections.abc import Iterator

from gistkit.tokenization.lexicon import FUNCTION_WORDS

from .clauses import DOUBTFUL, PLAUSIBLE, SAFE, Clauses
from .openings import dateline
from .word_classes import (
    ADJUNCTS,
    ADVERBS,
    AUXILIARIES,
    COMPLEMENTS,
    CONDITIONS,
    CONJUNCTIONS,
    DAYS,
    DETERMINERS,
    FRONTED,
    HEDGES,
    NEEDS_COMPLEMENT,
    NEEDS_PHRASE,
    NO_SUBJECT,
    OBJECTS,
    OPENERS,
    OPENS_CLAUSE,
    OPTIONAL_PREPOSITIONS,
    PAUSES,
    PERIODS,
    PREPOSITIONS,
    QUOTES,
    RANKS,
    RELATIVES,
    REPORTING,
    S_VERBS,
    SUBJECTS,
    SUBORDINATORS,
    TIMES,
    UNFINISHED,
)

_ENDS = PAUSES | QUOTES | {".", "!"}
_NO_END = (FUNCTION_WORDS - OBJECTS) | PREPOSITIONS | ADVERBS | UNFINISHED
_NEW_CLAUSE = OPENS_CLAUSE | ADJUNCTS | CONJUNCTIONS | SUBJECTS | {"that", "as"}
_BEFORE_COMPARISON = AUXILIARIES | {"be", "been", "just", "almost", "nearly", "twice", "times", "not"}
_BEFORE_LEAD = OPENERS | QUOTES | {"even", "just", "long", "only", "shortly", "soon"}
_EDGES = PREPOSITIONS | RELATIVES | {"and", "that"}


def endings(text: Clauses, owed: list[int]) -> Iterator[tuple[int, int]]:
    """Each place from which the rest may go, and how safely."""
    words, earliest = text.words, _main_verb_follows(text)
    dashes = [n for n in range(dateline(text), text.size) if words[n] == "--"]
    for end in range(1, text.size):
        word, last = words[end], words[end - 1]
        if text.skip(end, _ENDS) == text.size:
            yield end, SAFE
            continue
        if last in QUOTES and words[end - 2] == "," and text.attached[end - 1] and text.enclosed[end - 2]:
            whole = not owed[end] and not _verb_waits(text, end - 2) and not _loses_meaning(text, end - 2)
            yield from [(end, SAFE)] if whole else []
            continue
        pause = word in PAUSES and not (word == "(" and text.attached[end])
        adjunct = begins_adjunct(text, end)
        joined = (word == "but" and words[end + 1] != "to") or (
            word == "and" and _begins_predicate(text, end + 1)
        )
        if not (pause or adjunct or joined or word in _EDGES | {"ahead", "due"} or _is_participle(text, end)):
            continue
        particle = last in ("up", "out", "off", "down") and (pause or adjunct)
        if (last in _NO_END and not particle) or last in PAUSES or _loses_meaning(text, end):
            continue
        verb = max((n for n in range(end) if text.verbs[n]), default=0)
        if pause:
            safe = _may_stop_at_pause(text, end)
        elif any(text.negations[:end]) and word not in ("but", "despite", "although", "while", "whereas"):
            continue  # "did not go | on Monday" denies less than "did not go"
        elif adjunct or joined:
            safe = not _is_measured(text, end) and not (word == "and" and text.is_verbal(end - 1))
        else:
            safe = _may_lose_phrase(text, verb, end)
        whole = not owed[end] and (end - verb > 1 or adjunct) and not _verb_waits(text, end)
        inside = word not in (",", ";", "--") and any(left < end < right for left, right in text.pairs)
        inside = inside or (len(dashes) == 2 and dashes[0] < end <= dashes[1])
        whole = whole and end > earliest and not inside and not _lacks_complement(text, verb, end)
        yield end, DOUBTFUL if not whole else SAFE if safe else _judge(text, verb, end)


def _main_verb_follows(text: Clauses) -> int:
    """The comma that closes "Though it rained," or "The mayor, who is 61,"; else 0."""
    words = text.words
    commas = [n for n, word in enumerate(words) if word == ","]
    first_verb = text.verbs.index(True) if any(text.verbs) else 0
    if not commas or not first_verb:
        return 0
    lead = text.skip(dateline(text), _BEFORE_LEAD)
    if words[lead] in SUBORDINATORS | CONDITIONS | {"as", "after", "before", "since"}:
        return next((n for n in commas if n > lead), 0)
    opens = next((n for n in commas if n < first_verb and words[n + 1] in RELATIVES), text.size)
    return next((n for n in commas if n > opens and text.verbs[text.skip(n + 1, ADVERBS)]), 0)


def _judge(text: Clauses, verb: int, end: int) -> int:
    """The grade of an end that leaves a complete clause, but may leave a phrase unfinished."""
    word, last, following = text.words[end], text.words[end - 1], text.words[end + 1]
    if word in PAUSES:
        return DOUBTFUL if text.words[end - 2] in ("a", "an") or text.verbs[end + 1] else PLAUSIBLE
    bound = word in RELATIVES | {"of", "than", "per", "that", "without"} or following in NO_SUBJECT
    bound = bound or (word == "and" and following not in DETERMINERS)  # "a rare | and sad sight"
    ranged = word in ("to", "and") and text.holds(max(0, end - 5), end, {"from", "between", "both"})
    passive = text.words[verb] in ("is", "are", "was", "were") or text.holds(verb, end, {"be", "been"})
    passive = passive and not last.endswith("ing")
    open_verb = text.is_verbal(end - 1) and not (passive and word in ("in", "at", "by", "near"))
    open_verb = open_verb or (
        text.words[end - 2] == "to" and text.is_verbal(end - 3) and not text.names[end - 1]
    )
    needy = last.removesuffix("s") in NEEDS_PHRASE or _is_measured(text, end) or _is_ranked(text, verb, end)
    return DOUBTFUL if bound or ranged or open_verb or needy or _object_acts(text, end) else PLAUSIBLE


def _object_acts(text: Clauses, end: int) -> bool:
    """Whether the rest says what the object does: "remind staff | to check", "a film of Ann | singing"."""
    word, following = text.words[end : end + 2]
    near = range(max(0, end - 4), end)
    if word.endswith("ing") and word not in PREPOSITIONS:
        return text.holds(near.start, end, {"of"})
    acts = following not in DETERMINERS if word == "to" else word == "for" and _is_act(following)
    verb = max(filter(text.is_verbal, near), default=None)
    if acts and text.words[end - 2] in ("a", "an"):  # "a scheme | to cheat"
        return True
    return acts and verb is not None and not text.holds(verb, end, PREPOSITIONS - {"for", "on"})


def _is_act(word: str) -> bool:
    return word == "not" or word.endswith("ing")


def _is_participle(text: Clauses, n: int) -> bool:
    """Whether a phrase such as "wearing a hat" begins here."""
    follows = text.words[n + 1] in DETERMINERS | PREPOSITIONS
    return follows and text.is_verbal(n) and text.words[n].endswith("ing")


def _is_ranked(text: Clauses, verb: int, end: int) -> bool:
    """Whether the clause ranks something: "the largest | in Europe" would claim too much."""
    return any(word in RANKS or (word.endswith("est") and len(word) > 5) for word in text.words[verb:end])


def begins_adjunct(text: Clauses, n: int) -> bool:
    word, following = text.words[n : n + 2]
    if word in ("last", "earlier", "this", "next"):
        return following in PERIODS | TIMES | {"this"} and text.words[n + 2] != "'s"
    timed = word in DAYS and following in _ENDS | _EDGES | _NEW_CLAUSE | PERIODS
    return timed or word in ADJUNCTS or (word == "on" and following in TIMES and text.words[n + 2] != "'s")


def _begins_predicate(text: Clauses, n: int) -> bool:
    n = text.skip(n, ADVERBS)
    if text.words[n].endswith("ing"):  # "boots and hiking socks"
        return False
    return text.words[n] in AUXILIARIES | SUBJECTS | S_VERBS or text.is_verbal(n)


def _loses_meaning(text: Clauses, end: int) -> bool:
    """Whether the rest holds a condition, a comparison, or a doubt about all that went before."""
    words = text.words
    head = words[text.skip(end, _ENDS)]
    conditions = CONDITIONS - {"whether", "provided", "providing"}
    if head not in RELATIVES | {"and", "but"} and text.holds(end, text.size, conditions):
        return True
    if text.holds(max(end, text.size - 3), text.size, HEDGES) and "," in words[end:]:
        return True
    if head == "but" and text.holds(0, end + 4, {"only", "if"}):
        return True
    if _is_half_said(text, end):
        return True
    if words[end] in PAUSES:  # "three crimes: theft |, fraud and arson"
        return words[end] == "," and ":" in words[:end] and "and" in words[end:] and "and" not in words[:end]
    compares = "than" in words[end:] and text.holds(0, end, {"more", "less", "fewer", "rather"})
    return (compares and "than" not in words[:end]) or text.holds(max(0, end - 3), end, {"as", "so", "too"})


def _is_half_said(text: Clauses, end: int) -> bool:
    """Whether this place divides "it was Ann | who", "not just a | but b" or "as warm here | as there"."""
    words = text.words
    rest = words[end:]
    for n, word in enumerate(words[:end]):
        following = words[n + 1]
        if word == "it" and following in ("is", "was") and "who" in rest and "who" not in words[n:end]:
            return True
        if text.negations[n] and following in ("just", "only", "merely", "simply"):
            return not text.holds(n, end, {",", "but"}) or words[end + 1] == "but"
        compares = word == "as" and words[n - 1] in _BEFORE_COMPARISON and following not in DETERMINERS
        if compares and "as" in rest and "as" not in words[n + 1 : end]:
            return True
    return False


def _lacks_complement(text: Clauses, verb: int, end: int) -> bool:
    """Whether a verb such as "blamed" has yet to meet its preposition, which the rest holds."""
    said, rest = text.words[verb:end], text.words[end:]
    return any(
        preposition in rest and preposition not in said and not verbs.isdisjoint(said)
        for preposition, verbs in COMPLEMENTS.items()
    )


def _verb_waits(text: Clauses, end: int) -> bool:
    """Whether a later verb has its subject before this place: "after a man | at the gate was hit"."""
    words = text.words
    for n in range(end, text.size):
        if words[n] in _NEW_CLAUSE | PAUSES:
            break
        if text.verbs[n] and (words[n] in AUXILIARIES or words[n + 1] not in PREPOSITIONS):
            return True
    resumes = next((n for n in range(end + 2, text.size) if words[n - 1] == "," and text.verbs[n]), None)
    if resumes is None or words[resumes] in REPORTING:
        return False
    return not text.holds(end, words.index(",", end), _NEW_CLAUSE) and words[end + 1] not in ("and", "but")


def _may_stop_at_pause(text: Clauses, end: int) -> bool:
    words = text.words
    mark, head = words[end : end + 2]
    if mark == "(":
        after = next((right + 1 for left, right in text.pairs if left == end), text.size)
        return words[after] in _ENDS | _EDGES | _NEW_CLAUSE | {""}
    if mark != ",":
        return mark != ":"
    if head in ("and", "or"):  # perhaps the last item of a list
        return "," not in words[max(0, end - 4) : end]
    if head in NO_SUBJECT | QUOTES | FRONTED | SUBJECTS or head.isdigit():
        return True
    if text.is_verbal(end + 1):
        return not text.verbs[end + 1] or head in REPORTING or words[end + 2] in PREPOSITIONS
    if text.holds(end + 1, end + 7, {"and", "or"}) or words[end - 2] in ("a", "an"):
        return False  # a list, of things or of adjectives
    short = text.holds(end + 2, end + 4, _ENDS | {""})
    return short or head in DETERMINERS or text.holds(end, text.size, REPORTING)


def _is_measured(text: Clauses, end: int) -> bool:
    """Whether the words before a phrase belong to it, as in "two days | after"."""
    measure = text.words[end - 1].removesuffix("s") in PERIODS | {"shortly", "soon", "long", "time"}
    return measure and text.words[end] in ("after", "before", "earlier", "since")


def _may_lose_phrase(text: Clauses, verb: int, end: int) -> bool:
    """Whether the verb has its object, and a phrase after that is free to go."""
    word, last, following = text.words[end], text.words[end - 1], text.words[end + 1]
    if word not in OPTIONAL_PREPOSITIONS or following in NO_SUBJECT | _ENDS:
        return False
    if text.is_verbal(end - 1) or last.endswith(("ly", "ible", "able", "ous", "ful")):
        return False
    if last.removesuffix("s") in NEEDS_PHRASE or last in OBJECTS:
        return False
    if _is_ranked(text, verb, end) or text.holds(verb, end, NEEDS_COMPLEMENT):
        return False
    if word == "as":
        return following in SUBJECTS
    after_phrase = text.holds(verb, end, PREPOSITIONS) and word not in ("by", "from")
    return after_phrase or word in ("in", "on", "at", "near")
