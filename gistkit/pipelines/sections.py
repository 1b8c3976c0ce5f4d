"""A summary under a template. Each section is summarized by itself, and they are then fitted together."""

from collections.abc import Sequence
from dataclasses import replace

from gistkit.grounding.drafts import restates
from gistkit.quotations import cut_short
from gistkit.records import Record, Section
from gistkit.request import LONGEST, OptionError, Request
from gistkit.results import Result, SummarySentence, all_supported
from gistkit.templates import Template
from gistkit.tokenization.words import count_words

from .layout import summary_text
from .method import Method

Points = dict[Section, list[SummarySentence]]


def run_in_sections(
    method: Method, records: Sequence[Record], request: Request, template: Template
) -> list[Result]:
    titles = sum(count_words(section.title) for section in template)
    most = request.max_words or (request.words and int(LONGEST * request.words))
    if most and most <= titles:
        raise OptionError(f"The template's titles alone have {titles} words: allow more than {most}.")
    usual = sum(section.words for section in template)
    scale = (request.words or min(usual, most or usual)) / usual
    sections = [replace(one, words=max(1, round(scale * one.words))) for one in template]
    each = replace(request, words=None, sentences=None, template=None)
    # Guidance is covered once, in the first section.
    parts = [
        replace(record, section=one, guidance=record.guidance * (one is sections[0]))
        for record in records
        for one in sections
    ]
    results = iter(method.run(parts, each))
    return [
        _joined(record, {one: next(results) for one in sections}, most, request.sentences)
        for record in records
    ]


def _joined(
    record: Record, results: dict[Section, Result], most: int | None, sentences: int | None
) -> Result:
    points = _without_repeats({section: result["sentences"] for section, result in results.items()})
    while _count(points) > 1 and (
        _count(points) > (sentences or _count(points)) or (most and count_words(_text(record, points)) > most)
    ):
        max(points.values(), key=len).pop()
    points = {section: _in_reading_order(section, own) for section, own in points.items()}
    if most and (over := count_words(_text(record, points)) - most) > 0:
        points = {
            section: [
                cut_short(one, count_words(one["text"]) - over)
                for one in own
                if count_words(one["text"]) > over
            ]
            for section, own in points.items()
        }
    kept: list[SummarySentence] = [
        one | {"section": section.title} for section, own in points.items() for one in own
    ]
    result = next(iter(results.values())) | {
        "summary_text": _text(record, points),
        "sentences": kept,
        "sections": [section.title for section in points],
        "supported": all_supported(kept),
    }
    if dropped := [
        one | {"section": s.title} for s, own in results.items() for one in own.get("dropped", ())
    ]:
        result["dropped"] = dropped
    if record.query:
        result["answered"] = any(own.get("answered") for own in results.values())
    return result


def _without_repeats(points: Points) -> Points:
    """A point stands in the section that puts it highest. A written paragraph may sum up the lists."""
    said: list[str] = []
    listed: list[str] = []
    kept: Points = {section: [] for section in points}
    ranked = ((place, section, one) for section, own in points.items() for place, one in enumerate(own))
    for _, section, one in sorted(ranked, key=lambda item: item[0]):
        is_point = section.style == "bullets" or one.get("quoted")
        if one["text"] not in said and not (is_point and restates(one["text"], listed)):
            kept[section].append(one)
            said.append(one["text"])
            listed += [one["text"]] if is_point else []
    return kept


def _in_reading_order(section: Section, sentences: list[SummarySentence]) -> list[SummarySentence]:
    """A written paragraph keeps its own order."""
    if not all(one["sources"] and (section.style == "bullets" or one.get("quoted")) for one in sentences):
        return sentences
    return sorted(sentences, key=lambda one: (one["sources"][0]["document"], one["sources"][0]["start"]))


def _count(points: Points) -> int:
    return sum(map(len, points.values()))


def _text(record: Record, points: Points) -> str:
    parts = (
        f"{section.title}\n{summary_text(record, own, section.style, None)}"
        for section, own in points.items()
    )
    return "\n\n".join(part.rstrip() for part in parts)
