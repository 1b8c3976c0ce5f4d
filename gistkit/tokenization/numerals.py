"""The numbers in a text, by value: "nine", "9", "9th" and "九" are the same number."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

# Powers of ten.
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SHORT_SCALES = {"k": 3, "m": 6, "mn": 6, "mln": 6, "bn": 9, "bln": 9, "tn": 12}
_HAN_SCALES = {"百": 2, "千": 3, "万": 4, "亿": 8}
# In a source, these words support a number. In a summary they are not checked, as they often mean none.
_VAGUE = {"one": 1, "first": 1, "trio": 3, "decade": 10, "dozen": 12}
_VAGUE |= dict.fromkeys(("second", "both", "twice", "pair", "couple", "double"), 2)
_HAN_MEASURE = regex.compile(
    r"[个人名位次年月日天号岁元米辆条件家项起所座层倍成周届场例吨台种只张点]"
    r"|小时|分钟|公里|美元"
)
_PIECE = regex.compile(
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,20})?|\d{1,30}(?:\.\d{1,20})?)"
    rf"(?:[- ]?(?P<scale>{'|'.join(_SCALES)})\b|(?: (?=\w\w))?(?P<scale>{'|'.join(_SHORT_SCALES)})\b"
    r"|[多余]?(?P<scale>[百千万亿]{1,2}))?"
    r"|(?P<han>[零〇一二两三四五六七八九十百千万亿]{1,20})"
    r"|(?P<word>\p{Latin}{2,})|[^\s-]",
    regex.IGNORECASE | regex.V0,
)


@dataclass(frozen=True)
class Number:
    """`values` are its readings: "5m" is five metres or five million. A vague one may be no number."""

    start: int
    end: int
    values: frozenset[Decimal]
    vague: bool = False


def find_numbers(text: str) -> list[Number]:
    """The numbers written in digits, English words or Chinese numerals."""
    pieces = list(_PIECE.finditer(text))
    numbers = [
        Number(p.start(), p.end(), _read_digits(p["digits"], p["scale"] or "")) for p in pieces if p["digits"]
    ]
    numbers += [number for piece in pieces if piece["han"] for number in _read_han(piece)]
    return sorted([*numbers, *_read_words(pieces)], key=lambda number: number.start)


def rounds(short: Decimal, exact: Decimal) -> bool:
    """Whether `short` is `exact` to the last digit that it gives, as "6.0 million" is 6,003,576."""
    return 2 * abs(short - exact) <= min(Decimal(1).scaleb(int(short.as_tuple().exponent)), exact / 2)


def _read_digits(digits: str, scale: str) -> frozenset[Decimal]:
    value, scale = Decimal(digits.replace(",", "")), scale.casefold()
    if scale in _SHORT_SCALES:
        return frozenset({value, value.scaleb(_SHORT_SCALES[scale])})
    return frozenset({value.scaleb(_SCALES.get(scale) or sum(_HAN_SCALES.get(one, 0) for one in scale))})


def _read_words(pieces: list[regex.Match]) -> Iterator[Number]:
    import text_to_num

    class Token(text_to_num.Token):
        def __init__(self, piece: regex.Match) -> None:
            self.word = (piece["word"] or ";").casefold()

        def text(self) -> str:
            return self.word

    tokens = [*map(Token, pieces)]
    spans = {(n.start, n.end): Decimal(str(n.value)) for n in text_to_num.find_numbers(tokens, "en", 0)}
    taken = {index for span in spans for index in range(*span)}
    spans |= {
        (n, n + 1): Decimal(_VAGUE[t.word])
        for n, t in enumerate(tokens)
        if t.word in _VAGUE and n not in taken
    }
    for (first, last), value in spans.items():
        vague = last - first == 1 and tokens[first].word in _VAGUE
        yield Number(pieces[first].start(), pieces[last - 1].end(), frozenset({value}), vague)


def _read_han(piece: regex.Match) -> Iterator[Number]:
    from cn2an import cn2an

    han = piece[0]
    try:
        value = cn2an("一" + han if han[0] in _HAN_SCALES else han, "smart")
    except (ValueError, KeyError):  # the characters of numerals, in an idiom
        return
    counts = len(han) > 1 or _HAN_MEASURE.match(piece.string, piece.end())
    vague = not counts or han in ("一", "一一") or han[0] in _HAN_SCALES
    yield Number(piece.start(), piece.end(), frozenset({Decimal(str(value))}), vague)
