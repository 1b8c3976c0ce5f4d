"""Dates as people and spreadsheets write them."""

import datetime
import reprlib
import unicodedata

import regex

_LONGEST = 80
_CHINESE = regex.compile(r"(\d{4})\s*年\s*(\d{1,2})\s*月\s*(\d{1,2})\s*[日号].*")
_YEAR_LAST = regex.compile(r"(?<![\d:./-])(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?![\d:])")


def parse_date(value: object, *, dayfirst: bool | None = None) -> datetime.date:
    """Read a full date, dropping any time. `dayfirst` settles 03/02/2024, which is otherwise refused."""
    if isinstance(value, datetime.date) and value == value:  # pandas' missing date is unequal to itself.
        return value.date() if isinstance(value, datetime.datetime) else value
    unreadable = ValueError(f"Cannot read the date {reprlib.repr(value)}: write it like 2024-02-03.")
    if not isinstance(value, str | int) or len(text := str(value).strip()) > _LONGEST:
        raise unreadable
    text = unicodedata.normalize("NFKC", text)
    if chinese := _CHINESE.fullmatch(text):
        text = "-".join(chinese.groups())
    if text.isdigit() and len(text) != len("20240203"):
        raise unreadable
    numeric = _YEAR_LAST.search(text)
    try:
        date = _parse(text, dayfirst=bool(numeric and (numeric[2] == "." or dayfirst)))
    except (ValueError, ArithmeticError):
        raise unreadable from None
    if numeric and numeric[2] != "." and dayfirst is None and date.day <= 12 and date.day != date.month:
        raise ValueError(
            f"The date {text!r} is ambiguous, as the day or the month may come first: "
            "write it like 2024-02-03, or give `predict` --day-first or --month-first."
        )
    if regex.match(r"\d{4}\D\d", text) and int(regex.findall(r"\d+", text)[1]) != date.month:
        raise unreadable  # dateutil would read 2024-13-02 as the 13th of February.
    return date


def _parse(text: str, dayfirst: bool) -> datetime.date:
    """dateutil fills what is missing from a default, so two defaults show whether the date is whole."""
    from dateutil import parser

    first, second = (
        parser.parse(text, default=datetime.datetime(*default), dayfirst=dayfirst, ignoretz=True).date()
        for default in ((2000, 1, 1), (2004, 3, 3))
    )
    if first != second:
        raise ValueError("The day, the month or the year is missing.")
    return first
