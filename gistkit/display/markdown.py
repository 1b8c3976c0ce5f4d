"""A summary as Markdown, with its sections, numbered citations and doubts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import regex

from gistkit.tokenization.sentences import clean_text, ends_sentence

# What Markdown would take for a mark. An underscore inside a word and an ampersand by itself are none.
_MARK = regex.compile(
    r"[\\`*\[\]<~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|^[#>+=-]|(?<=^\d{1,9})[.)](?!\S)|#$"
)

Citations = dict[tuple[str, str], int]  # The number of each passage, by its origin and its text.


def escaped(text: object) -> str:
    """The text on one line, as Markdown that shows it as it is."""
    return _MARK.sub(r"\\\g<0>", clean_text(str(text)))


def markdown_of(card: Mapping[str, Any]) -> str:
    return "\n\n".join(_paragraphs(card)) + "\n"


def _paragraphs(card: Mapping[str, Any]) -> Iterator[str]:
    yield f"# {escaped(card['heading'])}"
    if card["query"]:
        yield f"**Question:** {escaped(card['query'])}"
    yield f"*{card['tally']}*"
    yield from map(escaped, filter(None, [card["notice"], *card["skipped"]]))
    yield from (f"**Not covered:** {escaped(text)}" for text in card["uncovered"])
    citations: Citations = {}
    for title, sentences in card["sections"].items():
        if title:
            yield f"## {escaped(title)}"
        lines = [_cited(sentence, citations) for sentence in sentences]
        if not lines:
            yield "*Nothing found.*"
        elif title or card["is_list"] or not _is_prose(sentences):
            yield "\n".join(f"- {line}" for line in lines)
        else:
            yield " ".join(lines)
    if dropped := len(card["dropped"]):
        yield f"*The check took out {dropped} sentence{'s' * (dropped > 1)}.*"
    if citations:
        yield "## Sources"
        yield "\n".join(
            f"{number}. {escaped(origin) + ': ' if origin else ''}“{escaped(text)}”"
            for (origin, text), number in citations.items()
        )


def _is_prose(sentences: Sequence[Mapping[str, Any]]) -> bool:
    is_extract = all(one["state"] == "quoted" for one in sentences)
    return not is_extract and all(ends_sentence(one["text"]) for one in sentences)


def _cited(sentence: Mapping[str, Any], citations: Citations) -> str:
    """Such as `It costs $14. [2] **(doubtful: support 0.10; not in its sources: 14)**`."""
    passages = [(one["origin"], one["text"]) for one in sentence["passages"]]
    numbers = sorted({citations.setdefault(passage, len(citations) + 1) for passage in passages})
    parts = [f"“{escaped(sentence['text'])}”" if sentence["state"] == "quoted" else escaped(sentence["text"])]
    if numbers:
        parts.append(f"[{', '.join(map(str, numbers))}]")
    if sentence["state"] == "doubtful":
        reasons = [f"support {sentence['support']:.2f}"] if sentence["rejected"] else []
        reasons += [f"not in its sources: {escaped(', '.join(sentence['facts']))}"] * bool(sentence["facts"])
        reasons += [] if passages else ["no source found"]
        parts.append(f"**(doubtful: {'; '.join(reasons)})**")
    elif sentence["state"] == "unchecked":
        parts.append("*(unchecked)*")
    return " ".join(parts)
