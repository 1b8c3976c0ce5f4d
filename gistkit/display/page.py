"""Summaries beside their sources, as one self-contained page or as Markdown."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import regex

from gistkit.records import Record
from gistkit.structure.sentences import structured

from .blocks import blocks_of
from .cards import card_of
from .labels import listed, short_names
from .markdown import escaped, markdown_of
from .marks import mark_documents

Pairs = Sequence[tuple[Mapping[str, Any], Record]]

_UNWRITABLE = regex.compile(r"[\x00\p{Cs}]")  # HTML has no NUL, and UTF-8 no lone surrogates.


def render_page(pairs: Pairs, *, left_out: int = 0, failures: Sequence[str] = ()) -> str:
    """The page for results and the records they came from. It counts other results, and lists failures."""
    cards = _with_sources(pairs)
    languages = {document["language"] for card in cards for document in card["documents"]}
    return _render(
        "page.html.jinja",
        cards=cards,
        left_out=left_out,
        failures=failures,
        title=listed([card["title"] for card in cards]),
        language=languages.pop() if len(languages) == 1 else "en",
    )


def render_card(result: Mapping[str, Any], record: Record, *, picks: bool = False) -> str:
    """One result, for a page that has page.css and page.js. With `picks`, source sentences are checkboxes."""
    [card] = _with_sources([(result, record)])
    return _render("card.html.jinja", card=card, key="summary-1", picks=picks, indexed=False)


def render_markdown(pairs: Pairs) -> str:
    """The summaries with numbered citations and their verdicts. Only the cited passages are in it."""
    return "\n".join(map(markdown_of, _cards([(result, structured(record)) for result, record in pairs])))


def render_failures(failures: Sequence[str]) -> str:
    """The end of a Markdown file, which lists the inputs that have no summary."""
    return "\n# Failed\n\n" + "".join(f"- {escaped(line)}\n" for line in failures) if failures else ""


def _cards(pairs: Pairs) -> list[dict[str, Any]]:
    short = short_names(one.name for _, record in pairs for one in record.documents if one.name)
    return [
        card_of(result, record, [one.name and short[one.name] for one in record.documents])
        for result, record in pairs
    ]


def _with_sources(pairs: Pairs) -> list[dict[str, Any]]:
    """The cards, with their documents' blocks, and what Copy and Download give."""
    from markdown_it import MarkdownIt

    pairs = [(result, structured(record)) for result, record in pairs]
    cards, parser = _cards(pairs), MarkdownIt("js-default")
    for card, (result, record) in zip(cards, pairs, strict=True):
        for index, stretches in enumerate(mark_documents(result, record)):
            card["documents"][index]["blocks"] = blocks_of(record.documents[index], stretches)
        card["markdown"] = markdown_of(card)
        card["formatted"] = parser.render(card["markdown"])
    return cards


def _render(name: str, **values: Any) -> str:
    page = templates(__package__).get_template(name).render(values)
    return _UNWRITABLE.sub("\ufffd", page).replace("\u2029", "\n")


@cache
def templates(*packages: str) -> Any:
    """A Jinja environment over the files of these packages."""
    import jinja2

    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package, "") for package in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
