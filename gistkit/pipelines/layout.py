"""A summary's sentences as one text."""

from collections.abc import Sequence
from itertools import groupby

from gistkit.records import Record
from gistkit.results import SummarySentence
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words, join_sentences


def summary_text(
    record: Record, sentences: Sequence[SummarySentence], style: str | None, max_words: int | None
) -> str:
    """A paragraph or bullets. Quotations from a thread follow their sender and date, if there is room."""
    texts = [one["text"] for one in sentences]
    labels = [attribution(record, one) for one in sentences]
    text = _laid_out(texts, labels, style)
    return _laid_out(texts, [""] * len(texts), style) if max_words and count_words(text) > max_words else text


def attribution(record: Record, sentence: SummarySentence) -> str:
    """Such as "[Sales, 2026-03-03 10:14]". It is ours, so it stands in brackets, outside the quotation."""
    if not (record.is_thread and sentence.get("quoted")):
        return ""
    senders = sorted({(source.get("time", ""), source.get("speaker", "")) for source in sentence["sources"]})
    label = "; ".join(", ".join(filter(None, (name, time))) for time, name in senders if name or time)
    return label and f"[{label}]"


def _laid_out(texts: Sequence[str], labels: Sequence[str], style: str | None) -> str:
    lines = []
    for label, run in groupby(zip(labels, texts, strict=True), lambda pair: pair[0]):
        first, *rest = (text for _, text in run)
        own = [f"{label} {first}".lstrip(), *rest]
        lines += [f"- {text}" for text in own] if style == "bullets" else [as_paragraph(own)]
    return "\n".join(lines)


def as_paragraph(texts: Sequence[str]) -> str:
    """The sentences as one text. One without a stop ends its line, or it would fuse with the next."""
    lines: list[list[str]] = [[]]
    for text in texts:
        lines[-1].append(text)
        if not (ends_sentence(text) or text.endswith(".")):
            lines.append([])
    return "\n".join(join_sentences(line) for line in lines if line)
