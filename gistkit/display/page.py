"""One self-contained page that shows summaries beside their sources."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import regex

from gistkit.records import Record
from gistkit.tokenization.languages import is_chinese, language_code
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import count_words

from .marks import mark_documents, mark_unsupported

_UNWRITABLE = regex.compile(r"[\x00\p{Cs}]")  # HTML has no NUL, and UTF-8 no lone surrogates.


def render_page(
    pairs: Sequence[tuple[Mapping[str, Any], Record]], names: Sequence[Sequence[str]] | None = None
) -> str:
    """The page for results and the records they came from. `names` labels each result's documents."""
    labels = [()] * len(pairs) if names is None else names
    views = [_view(result, record, label) for (result, record), label in zip(pairs, labels, strict=True)]
    page = _template().render(views=views, style=_asset("page.css"), script=_asset("page.js"))
    return _UNWRITABLE.sub("\ufffd", page).replace("\u2029", "\n")


def _view(result: Mapping[str, Any], record: Record, names: Sequence[str]) -> dict[str, Any]:
    documents = [
        {
            "name": names[index] if index < len(names) else None,
            "title": record.documents[index].title,
            "date": record.documents[index].date,
            "stretches": stretches,
        }
        for index, stretches in enumerate(mark_documents(result, record))
    ]
    sentences = [
        {
            "pieces": list(mark_unsupported(entry["text"], entry.get("unsupported") or ())),
            "unsupported": entry.get("unsupported"),
            "quotes": [
                clean_text(record.documents[source["document"]].text[source["start"] : source["end"]])
                for source in entry["sources"]
            ],
        }
        for entry in result["sentences"]
    ]
    scores = [score["score"] for score in result.get("scores") or ()]
    language = record.language or ("zh" if is_chinese(record.documents[0].text) else "")
    return {
        "id": record.id,
        "query": record.query,
        "language": language_code(language),
        "method": result.get("method"),
        "guidance": result.get("guidance"),
        "sentences": sentences,
        "documents": documents,
        "summary_words": count_words(result["summary_text"]),
        "source_words": sum(count_words(document.text) for document in record.documents),
        "has_copies": any(s.get("copied") for entry in result["sentences"] for s in entry["sources"]),
        "score_range": (min(scores), max(scores)) if scores else None,
    }


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("page.html.jinja"))
