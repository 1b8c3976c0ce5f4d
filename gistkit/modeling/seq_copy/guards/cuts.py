"""What may be cut from an English sentence, so that the rest is a sentence and says nothing new.

A cut (i, j) leaves out the tokens from i up to j. The rules say what may go; the model chooses what does.
"""

from collections.abc import Iterator

from gistkit.modeling.seq_copy.copying import Passage

from .clauses import DOUBTFUL, PLAUSIBLE, SAFE, Clauses
from .endings import begins_adjunct, endings
from .openings import dateline, main_clauses, openings
from .word_classes import (
    ADJUNCTS,
    ADVERBS,
    AUXILIARIES,
    CONDITIONS,
    CONJUNCTIONS,
    DAYS,
    DETERMINERS,
    HEDGES,
    NEEDS_PHRASE,
    NO_SUBJECT,
    OPENERS,
    PAUSES,
    PREPOSITIONS,
    RANKS,
    RELATIVES,
    REPORTING,
)

Cut = tuple[int, int]

_GUARDED = CONDITIONS | HEDGES
_ASIDE_HEADS = RELATIVES | PREPOSITIONS | DETERMINERS
_FILLERS = frozenset({"also", "actually", "already", "currently", "eventually", "finally", "really"})


def allowed_cuts(passage: Passage) -> dict[Cut, int]:
    """Each cut that may be made, and whether it is SAFE, PLAUSIBLE or DOUBTFUL."""
    text = Clauses(passage)
    starts = set(main_clauses(text))
    owed = text.owed(starts)
    ends = dict(endings(text, owed))
    inner = dict.fromkeys([*_modifiers(text, starts, owed), *_phrases(text, starts, ends)], PLAUSIBLE)
    inner |= dict.fromkeys(_asides(text, starts, owed), SAFE)

    first = dateline(text)
    cuts = {(left, right): grade for (left, right), grade in inner.items() if left >= first}
    cuts |= {(0, start): grade for start, grade in openings(text, starts, owed)}
    cuts |= {(end, text.size): grade for end, grade in ends.items() if end > first}
    return {
        (start, end): grade
        for (start, end), grade in sorted(cuts.items())
        if 0 < end - start < text.size and not text.enclosed[start] and not text.enclosed[end]
    }


def _asides(text: Clauses, starts: set[int], owed: list[int]) -> Iterator[Cut]:
    """Brackets, what stands between two commas or dashes, a day of the week, and a filler."""
    words = text.words
    for left, right in text.pairs:
        if words[left] == "(" and not text.attached[left] and not any(text.negations[left : left + 3]):
            yield left, right + 1
    for left, word in enumerate(words[1:], 1):
        if word == "on" and words[left + 1] in DAYS and words[left - 1][:1].isalnum():
            right = text.skip(left + 2, {"night", "morning", "afternoon", "evening"})
            follows = words[right] in PREPOSITIONS | ADJUNCTS | {"that"} or text.verbs[right]
            if follows and not any(text.negations[:left]):
                yield left, right
        elif word in _FILLERS and text.is_verbal(left + 1) and words[left - 1] not in NO_SUBJECT:
            yield left, left + 1
        elif word in (",", "--") and left + 1 not in starts:
            yield from ((left, right + 1) for right in _aside_ends(text, left, starts, owed))


def _aside_ends(text: Clauses, left: int, starts: set[int], owed: list[int]) -> Iterator[int]:
    words = text.words
    mark, head = words[left : left + 2]
    age = head.isdigit() and len(head) < 3
    if words[left - 1] in CONJUNCTIONS | OPENERS or words[left - 1].isdigit():
        return
    # After another comma of the same subject, this one goes on with a list or an earlier aside.
    subject = max((n for n in range(left) if n in starts or text.verbs[n]), default=0)
    in_list = text.holds(min(subject, max(0, left - 3)), left, {mark})
    for right in (n for n in range(left + 2, text.size - 1) if words[n] == mark and not text.enclosed[n]):
        following = words[right + 1]
        if head not in RELATIVES and not _is_plain(text, left, right):
            return
        if words[right - 2] in ("a", "an") and words[right - 1].endswith(("ing", "ed")):
            continue  # "a fleeing, unarmed man"
        if (text.attached[right + 1] and mark == ",") or (following == "and" and not age):
            return
        resumes = text.verbs[text.skip(right + 1, ADVERBS | {"never"})]
        # After a verb, "violence, poor staffing, unjustified fees" is more likely a list.
        listed = any(text.verbs[:left]) and text.is_past(right + 1) and head not in _ASIDE_HEADS and not age
        # "Native to China, this mammal, known as the pika, is" may have its subject inside.
        nested = head in DETERMINERS and text.holds(left + 1, right, {mark})
        if resumes and 0 < owed[right] <= owed[left] and not (in_list or listed or nested):
            if following not in REPORTING or not any(text.verbs[:left]):
                yield right
            if following in AUXILIARIES:
                return
        elif age and right == left + 2 and following in PREPOSITIONS | {"and"}:
            yield right
        elif mark == "--" and words.count("--") == 2:
            yield right
            return


def _modifiers(text: Clauses, starts: set[int], owed: list[int]) -> Iterator[Cut]:
    """What stands between a subject and its verb: "a man | from Leeds | has"."""
    words = text.words
    for start in starts:
        verb = next((n for n in range(start, text.size - 1) if owed[n] and not owed[n + 1]), 0)
        if words[start] not in ("a", "an", "the") or not verb or not _is_plain(text, start, verb):
            continue
        left = next((n for n in range(start + 2, verb) if words[n] in NO_SUBJECT | {"that"}), None)
        if left is None or text.is_verbal(left - 1) or text.holds(start, verb, RANKS | PAUSES):
            continue
        if words[left] in ("who", "from", "in", "at") and words[left - 1] not in NEEDS_PHRASE:
            yield left, verb


def _phrases(text: Clauses, starts: set[int], ends: dict[int, int]) -> Iterator[Cut]:
    """A phrase between a clause's object and its time or cause, and the first of two predicates."""
    words = text.words
    stops = [end for end, grade in ends.items() if grade < DOUBTFUL]
    for right in stops:
        verbs = [n for n in range(right) if text.verbs[n]]
        if not verbs or not _is_plain(text, 0, right):
            continue
        if begins_adjunct(text, right):
            for left in stops:
                unbroken = not any(map(text.is_verbal, range(left, right))) and not text.holds(
                    left, right, {"and"}
                )
                if verbs[-1] < left < right and unbroken:
                    yield left, right
        second = right + 1 + (words[right] == ",")
        second = text.skip(second, {"then", "later"})
        # With one verb before it, the second predicate can only be that verb's subject's.
        if words[second - 1] in ("and", "but", "then", "later") and text.holds(right, second, {"and", "but"}):
            own = words[second] in AUXILIARIES or (
                words[verbs[0]] not in AUXILIARIES and text.is_past(second) and text.is_past(verbs[0])
            )
            if own and len(verbs) == 1 and words[verbs[0] - 1] not in PAUSES and min(starts) < verbs[0]:
                yield verbs[0], second


def _is_plain(text: Clauses, start: int, end: int) -> bool:
    """Whether these tokens hold no negation, condition or doubt."""
    return not text.holds(start, end, _GUARDED) and not any(text.negations[start:end])
