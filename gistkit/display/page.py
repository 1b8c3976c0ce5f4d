"""One self-contained page that shows summaries beside their sources."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import regex

from gistkit.records import Record

from .cards import card_of
from .labels import listed, short_names

Pairs = Sequence[tuple[Mapping[str, Any], Record]]

_UNWRITABLE = regex.compile(r"[\x00\p{Cs}]")  # HTML has no NUL, and UTF-8 no lone surrogates.


def render_page(pairs: Pairs) -> str:
    """The page for results and the records they came from."""
    cards = _cards(pairs)
    languages = {document["language"] for card in cards for document in card["documents"]}
    return _render(
        "page.html.jinja",
        cards=cards,
        title=listed([card["title"] for card in cards]),
        language=languages.pop() if len(languages) == 1 else "en",
    )


def render_card(result: Mapping[str, Any], record: Record, *, picks: bool = False) -> str:
    """One result, for a page that has page.css and page.js. With `picks`, source sentences are checkboxes."""
    [card] = _cards([(result, record)])
    return _render("card.html.jinja", card=card, key="summary-1", picks=picks)


def _cards(pairs: Pairs) -> list[dict[str, Any]]:
    short = short_names(one.name for _, record in pairs for one in record.documents if one.name)
    return [
        card_of(result, record, [one.name and short[one.name] for one in record.documents])
        for result, record in pairs
    ]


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
