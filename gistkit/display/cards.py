"""All that the page and the Markdown say of one result."""

from collections.abc import Mapping, Sequence
from typing import Any

from gistkit.records import Record
from gistkit.tokenization.languages import detect_language, language_code
from gistkit.tokenization.sentences import Sentence, clean_text
from gistkit.tokenization.words import count_words

from .labels import document_labels, page_word, result_heading, result_title, short_names
from .marks import mark_unsupported
from .verdicts import state_of, tally

TELLING_WORDS = 8  # A shorter summary is taken to be in its source's language.


def card_of(result: Mapping[str, Any], record: Record, names: Sequence[str | None]) -> dict[str, Any]:
    """The record must have its blocks. `names` has one for each document."""
    documents: list[dict[str, Any]] = [
        {
            "label": label,
            "title": document.title if document.title != label else None,
            "date": document.date,
            "language": language_code(record.language or detect_language(document.text)),
            "page_word": page_word(name),
        }
        for document, name, label in zip(record.documents, names, document_labels(record, names), strict=True)
    ]
    own = {(one.document, one.start, one.end): one for one in record.sentences}
    words = count_words(result["summary_text"])
    language = language_code(detect_language(result["summary_text"])) if words >= TELLING_WORDS else None
    sentences: list[dict[str, Any]] = []
    for number, entry in enumerate(result["sentences"], 1):
        passages = [_passage(one, record, documents[one["document"]], own) for one in entry["sources"]]
        state = state_of(entry, result.get("method"), [one["text"] for one in passages])
        sentence = _sentence(entry, state, passages)
        is_written = language and state != "quoted"
        code = language if is_written else (passages or documents)[0]["language"]
        sentences.append(sentence | {"number": number, "language": code})
    state, line = tally(result, [sentence["state"] for sentence in sentences])
    scores = [score["score"] for score in result.get("scores") or ()]
    skipped = [one for document in record.documents for one in document.skipped]
    files = short_names(one.file for one in skipped)
    return {
        "title": result_title(result, record, names),
        "heading": result_heading(record, names),
        "id": record.id,
        "query": record.query,
        "notice": _notice(result),
        "language": documents[0]["language"],
        "method": result.get("method"),
        "kind": result.get("kind"),
        "model": result.get("model") and short_names([result["model"]])[result["model"]],
        "guidance": result.get("guidance"),
        "uncovered": result.get("uncovered", []),
        "dropped": result.get("dropped", []),
        "skipped": [f"Not read: {one.part} in {files[one.file]} ({one.reason})." for one in skipped],
        "sentences": sentences,
        "sections": _sections(result, sentences),
        "is_list": result["summary_text"].startswith("- "),
        "state": state,
        "tally": line,
        "documents": documents,
        "summary_words": words,
        "source_words": sum(count_words(document.text) for document in record.documents),
        "has_copies": any(one.get("copied") for entry in result["sentences"] for one in entry["sources"]),
        "score_range": (min(scores), max(scores)) if scores else None,
    }


def _notice(result: Mapping[str, Any]) -> str | None:
    if result.get("answered") is False:
        nearest = " This is what comes nearest." if result["sentences"] else ""
        return f"The documents do not seem to answer this.{nearest}"
    return None if result["sentences"] else "The summary is empty."


def _sections(
    result: Mapping[str, Any], sentences: Sequence[dict[str, Any]]
) -> dict[str | None, list[dict[str, Any]]]:
    """The sentences under each title. A summary without a template has one section, with no title."""
    sections: dict[str | None, list[dict[str, Any]]] = {title: [] for title in result.get("sections", ())}
    for entry, sentence in zip(result["sentences"], sentences, strict=True):
        sections.setdefault(entry.get("section"), []).append(sentence)
    return sections


def _sentence(entry: Mapping[str, Any], state: str, passages: list[dict[str, Any]]) -> dict[str, Any]:
    facts = entry.get("unsupported") or [] if state == "doubtful" else []
    if len({passage["place"] for passage in passages}) < len(passages):
        passages = [one | {"place": f"{one['place']} · {n}"} for n, one in enumerate(passages, 1)]
    return {
        "text": entry["text"],
        "pieces": list(mark_unsupported(entry["text"], facts)),
        "state": state,
        "rejected": entry.get("verdict") == "unsupported",
        "support": None if state == "quoted" else entry.get("support"),
        "repaired": entry.get("repaired"),
        "facts": facts,
        "passages": passages,
    }


def _passage(
    source: Mapping[str, Any],
    record: Record,
    shown: Mapping[str, Any],
    sentences: Mapping[tuple[int, int, int], Sentence],
) -> dict[str, Any]:
    """A whole sentence is given as it was read: a row with its headers, and a task with its tick."""
    index, start, end = source["document"], source["start"], source["end"]
    document, sentence = record.documents[index], sentences.get((index, start, end))
    page = document.page_at(start)
    within = [
        *filter(None, (page and f"{shown['page_word']} {page}", source.get("speaker"), source.get("time")))
    ]
    is_named = document.name or document.title or record.documents[1:]
    return {
        "anchor": f"{index}-{start}",
        "text": sentence.spoken if sentence else clean_text(document.view[start:end]),
        "place": ", ".join([shown["label"]] * (len(record.documents) > 1) + within) or "source",
        "origin": ", ".join([shown["label"]] * bool(is_named) + within),
        "language": shown["language"],
    }
