"""What an entailment model cannot work out from a figure: its rounding, its sign, its unit and its cell."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

import regex

from gistkit.tokenization.blocks import Block
from gistkit.tokenization.numerals import Number, find_numbers, rounds

# Accounts write a negative amount in brackets, and name both cases in the label: "Net income (loss)".
_NEGATIVE = regex.compile(r"(\p{Sc}?) ?\((\p{Sc}?) ?(\d[\d.,]*)\)")
_EITHER = regex.compile(r"(\p{L}+(?: by)?) \((\p{Ll}+(?: \p{Ll}+)?)\)")
_AMOUNT = regex.compile(r"[^\p{L}]*\d[^\p{L}]*")
_UNIT_BEFORE, _UNIT_AFTER = regex.compile(r"(?r)(\p{Sc}) ?\(?"), regex.compile(r" ?([\p{Sc}%])(?! ?\d)")
_DIGITS = regex.compile(r"\d+(?:[.,' ]\d{3}(?!\d))*(?:[.,]\d+)?")
_LONG = regex.compile(r"\d{1,3}(?:,\d{3}){1,6}|\d{5,20}")
_BOUNDS = {">": "more than ", "<": "less than ", "≥": "at least ", "≤": "at most "}
_BOUND = regex.compile(r"(?<![^\s(])([<>≥≤]) ?(?=\p{Sc}?\d)")
SPELLED = 20  # A number up to this may be a word in the other text.
MOST_EXACT = 3


class ExactFigures:
    """The long figures of a source, so that a rounded one can be searched for by what it rounds."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._written = dict.fromkeys(figure for text in texts for figure in _LONG.findall(text))

    def rounded_by(self, claim: str) -> list[str]:
        claimed = [value for number in _figures(claim) for value in number.values]
        found = (
            figure
            for mine in claimed
            for figure in self._written
            if mine != (exact := Decimal(figure.replace(",", ""))) and exact >= 1000 and rounds(mine, exact)
        )
        return [*islice(found, MOST_EXACT)]


def with_roundings(evidence: str, claim: str) -> str:
    """A figure that the claim rounds is given its way too: "$6.0 million (exactly $6,003,576)"."""
    claimed = _figures(claim)
    for theirs in reversed(_figures(evidence) if claimed else []):
        agreeing = [mine for mine in claimed if _agree(mine, theirs)]
        if agreeing and all(mine.values.isdisjoint(theirs.values) for mine in agreeing):
            before, after = evidence[: theirs.start], evidence[theirs.end :]
            lead, tail = _UNIT_BEFORE.match(before), _UNIT_AFTER.match(after)
            sign, unit = lead[1] if lead else "", tail[0] if tail else ""
            rounded, exact = claim[agreeing[0].start : agreeing[0].end], evidence[theirs.start : theirs.end]
            evidence = f"{before}{rounded}{unit} (exactly {sign}{exact}{unit}){after[len(unit) :]}"
    return evidence


def with_bounds(text: str) -> str:
    """Signs in words: ">50%" as "more than 50%"."""
    return _BOUND.sub(lambda sign: _BOUNDS[sign[1]], text)


def row_for(row: Block, claim: str) -> str:
    """A table's row. If the claim gives some of its amounts, the others are left out.

    A judge that sees two years' amounts side by side accepts either amount for either year.
    """
    cells = [*dict.fromkeys((name, cell) for name, cell in zip(row.columns, row.cells, strict=False) if cell)]
    amounts = [(name, cell) for name, cell in cells[1:] if _AMOUNT.fullmatch(cell)]
    labels = [f"{name}: {cell}" if name else cell for name, cell in cells if (name, cell) not in amounts]
    claimed = _figures(claim)
    given = [one for one in amounts if any(_agree(a, b) for a in claimed for b in _figures(one[1]))]
    label = "; ".join(labels)
    if not (_EITHER.search(label) and _is_signed(label, (cell for _, cell in amounts))):
        return "; ".join([label, *(f"{name}: {cell}" for name, cell in given or amounts)])
    return ". ".join(_signed(label, name, cell) for name, cell in given or amounts)


def wrong_units(claim: str, evidence: str) -> list[str]:
    """The claim's figures that the evidence has only with another currency's sign, or as a percentage."""
    theirs = _figures(evidence)
    wrong = []
    for mine in _figures(claim):
        units = {_unit(evidence, other) for other in theirs if _agree(mine, other)}
        if (unit := _unit(claim, mine)) and units and units.isdisjoint({unit, ""}):
            wrong.append(claim[mine.start : mine.end])
    return wrong


def foreign_digits(claim: str, source: str) -> list[str]:
    """The claim's figures whose digits the source lacks, however either language groups and scales them."""
    known = {_significant(figure) for figure in _DIGITS.findall(source)}
    known |= {_significant(f"{value:f}") for number in find_numbers(source) for value in number.values}

    def is_known(figure: str) -> bool:
        own = _significant(figure)
        size = len(own)
        rounded = (
            _significant(str(int(other[:size]) + 1)) for other in known if other[size : size + 1] > "4"
        )
        return any(other.startswith(own) for other in known) or own in rounded

    figures = (one for one in _DIGITS.findall(claim) if not (one.isdigit() and int(one[:9]) <= SPELLED))
    return [figure for figure in figures if not is_known(figure)]


def _significant(figure: str) -> str:
    return "".join(str(int(digit)) for digit in figure[:40] if digit.isdigit()).strip("0")


def _is_signed(label: str, amounts: Iterable[str]) -> bool:
    """Whether the label's brackets name the negative case, and not a unit."""
    return any(map(_NEGATIVE.search, amounts)) or any(
        word in label for word in ("(loss", "(deficit", "(used")
    )


def _signed(label: str, column: str, cell: str) -> str:
    is_negative = _NEGATIVE.search(cell)
    amount = _NEGATIVE.sub(r"\1\2\3", cell)
    return f"{_EITHER.sub(lambda both: both[2 if is_negative else 1], label)}; {column}: {amount}"


def _figures(text: str) -> list[Number]:
    return [number for number in find_numbers(text) if not number.vague]


def _agree(mine: Number, theirs: Number) -> bool:
    return any(rounds(own, other) for own in mine.values for other in theirs.values)


def _unit(text: str, number: Number) -> str:
    unit = _UNIT_BEFORE.match(text, 0, number.start) or _UNIT_AFTER.match(text, number.end)
    return unit[1] if unit else ""
