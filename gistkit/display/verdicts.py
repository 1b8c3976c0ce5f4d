"""What a sentence's check found, and the one line that sums up a summary's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

STATES = ("doubtful", "unchecked", "supported", "quoted")  # the worst first


def state_of(entry: Mapping[str, Any], method: str | None, passages: Sequence[str]) -> str:
    """A sentence is doubtful if the checker says so or, without one, if its sources lack a name or number."""
    verdict = entry.get("verdict", "unchecked")  # Older predictions have none, and no `quoted`.
    if verdict == "supported":
        # No checker reads a sentence that a writer only copied.
        is_copy = entry.get("support") == 1 and (method == "extractive" or entry["text"] in passages)
        return "quoted" if entry.get("quoted", is_copy) else verdict
    is_flagged = verdict == "unsupported" or entry.get("unsupported") or not entry["sources"]
    return "doubtful" if is_flagged else verdict


def tally(result: Mapping[str, Any], states: Sequence[str]) -> tuple[str, str]:
    """The summary's own state, and the line that says it. One that falls short is never a success."""
    counts = Counter(states)
    shortfalls = ["Not answered"] if result.get("answered") is False else [] if states else ["No summary"]
    if uncovered := len(result.get("uncovered", ())):
        shortfalls.append(f"{uncovered} guided sentence{'s' * (uncovered > 1)} not covered")
    found = [state for state in STATES if counts[state]]
    line = " · ".join(f"{counts[state]} {state}" for state in found)
    if counts["doubtful"]:
        return "doubtful", " · ".join([*shortfalls, line])
    if shortfalls:
        return "incomplete", " · ".join(shortfalls)
    if counts["unchecked"]:
        return "unchecked", line if found[1:] else "Not checked"
    if found == ["supported"]:
        return "supported", f"All {len(states)} sentences are supported" if states[
            1:
        ] else "Supported by the source"
    return "supported", line if found[1:] else "Quoted from the source"
