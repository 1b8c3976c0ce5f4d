"""All that the page shows of one result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gistkit.records import Record
from gistkit.tokenization.languages import detect_language, language_code
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import count_words

from .blocks import blocks_of
from .labels import document_labels, page_word, result_title, short_names
from .marks import mark_documents, mark_unsupported


def card_of(result: Mapping[str, Any], record: Record, names: Sequence[str | None]) -> dict[str, Any]:
    """The values of card.html.jinja. `names` has one for each document."""
    labels, stretches = document_labels(record, names), mark_documents(result, record)
    documents = [
        {
            "label": labels[index],
            "title": document.title if document.title != labels[index] else None,
            "date": document.date,
            "language": language_code(record.language or detect_language(document.text)),
            "page_word": page_word(names[index]),
            "blocks": blocks_of(document, stretches[index]),
            "cited": {source["start"] for source in _sources(result) if source["document"] == index},
        }
        for index, document in enumerate(record.documents)
    ]
    sentences = [_sentence(entry, record, documents) for entry in result["sentences"]]
    scores = [score["score"] for score in result.get("scores") or ()]
    skipped = [one for document in record.documents for one in document.skipped]
    files = short_names(one.file for one in skipped)
    return {
        "title": result_title(result, record, names),
        "id": record.id,
        "query": record.query,
        "unanswered": result.get("answered") is False,
        "language": documents[0]["language"],
        "method": result.get("method"),
        "kind": result.get("kind"),
        "model": result.get("model") and short_names([result["model"]])[result["model"]],
        "guidance": result.get("guidance"),
        "skipped": [f"Not read: {one.part} in {files[one.file]} ({one.reason})." for one in skipped],
        "sentences": sentences,
        **_tally(Counter(sentence["state"] for sentence in sentences)),
        "documents": documents,
        "summary_words": count_words(result["summary_text"]),
        "source_words": sum(count_words(document.text) for document in record.documents),
        "has_copies": any(source.get("copied") for source in _sources(result)),
        "score_range": (min(scores), max(scores)) if scores else None,
    }


def _sources(result: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [source for entry in result["sentences"] for source in entry["sources"]]


def _sentence(
    entry: Mapping[str, Any], record: Record, documents: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """A sentence is doubtful if the checker says so or, without one, if its sources lack a name or number."""
    verdict = entry.get("verdict", "unchecked")  # Older predictions have none.
    facts = [] if verdict == "supported" else entry.get("unsupported") or []
    flagged = verdict == "unchecked" and (facts or not entry["sources"])
    passages = [_passage(source, record, documents[source["document"]]) for source in entry["sources"]]
    if len({passage["place"] for passage in passages}) < len(passages):
        passages = [one | {"place": f"{one['place']} · {n}"} for n, one in enumerate(passages, 1)]
    return {
        "pieces": list(mark_unsupported(entry["text"], facts)),
        "state": "doubtful" if verdict == "unsupported" or flagged else verdict,
        "support": entry.get("support"),
        "repaired": entry.get("repaired"),
        "facts": facts,
        "passages": passages,
        "language": (passages or documents)[0]["language"],
    }


def _passage(source: Mapping[str, Any], record: Record, view: Mapping[str, Any]) -> dict[str, Any]:
    document = record.documents[source["document"]]
    page = document.page_at(source["start"])
    place = [view["label"]] * (len(record.documents) > 1) + [f"{view['page_word']} {page}"] * bool(page)
    return {
        "anchor": f"{source['document']}-{source['start']}",
        "text": clean_text(document.text[source["start"] : source["end"]]),
        "place": ", ".join(place) or "source",
        "language": view["language"],
    }


def _tally(states: Counter[str]) -> dict[str, Any]:
    """The summary's own state, which is that of its worst sentence, and the line that says it."""
    total, order = states.total(), ("doubtful", "unchecked", "supported")
    if states["doubtful"] or (states["unchecked"] and states["supported"]):
        line = " · ".join(f"{states[state]} {state}" for state in order if states[state])
    elif states["supported"]:
        line = "Supported by the source" if total == 1 else f"All {total} sentences are supported"
    else:
        line = "Not checked"
    return {"state": next((state for state in order if states[state]), "unchecked"), "tally": line}
