"""The numbers in a text, by value: "nine", "9", "9th" and "九" are the same number."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * index for index, word in enumerate(words.split())}


_UNITS = _numbered("one two three four five six seven eight nine", 1)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_UNIT_ORDINALS = _numbered("first second third fourth fifth sixth seventh eighth ninth", 1)
_WORDS = {
    **_UNITS,
    **_TENS,
    **_UNIT_ORDINALS,
    **_numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10),
    **_numbered("tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth", 10),
    **{"eighteenth": 18, "nineteenth": 19, "twentieth": 20, "zero": 0, "dozen": 12},
    **{"both": 2, "twice": 2, "pair": 2, "couple": 2, "double": 2, "trio": 3, "decade": 10},
}
_SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9, "tn": 10**12}
_HAN_DIGITS = {**_numbered("零 一 二 三 四 五 六 七 八 九", 0), "〇": 0, "两": 2}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}

# These can bear out a number, but are too often something else to be checked themselves.
_VAGUE = {"one", "first", "second", "both", "twice", "pair", "couple", "double", "trio", "decade", "dozen"}
_HAN_MEASURE = regex.compile(
    r"[个人名位次年月日天号岁元米辆条件家项起所座层倍成周届场例吨台种只张点]"
    r"|小时|分钟|公里|美元"
)


def _either(words: dict[str, int]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_SMALL = rf"(?:(?:{_either(_TENS)})[- ](?:{_either(_UNITS | _UNIT_ORDINALS)})|{_either(_WORDS)})\b"
_SCALE = rf"(?:{_either(_SCALES)})\b"
_NUMBER = regex.compile(
    rf"(?P<digits>\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)(?:\.\d{{1,20}})?|\d{{1,30}}(?:\.\d{{1,20}})?)"
    rf"(?:[- ]?(?P<scale>{_SCALE})|(?P<scale>{_either(_SHORT_SCALES)})\b"
    r"|[多余]?(?P<scale>[百千万亿]{1,2}))?"
    rf"|\b(?P<words>(?:{_SMALL}|{_SCALE})(?:[- ]{_SCALE}(?:(?: and)? {_SMALL})?){{0,4}})"
    rf"|(?P<han>[{''.join(_HAN_DIGITS | _HAN_SCALES)}]{{1,20}})",
    regex.IGNORECASE | regex.V0,
)


@dataclass(frozen=True)
class Number:
    """`values` are its readings: "5m" is five metres or five million. A vague one may be no number."""

    start: int
    end: int
    values: frozenset[Decimal]
    vague: bool = False


def find_numbers(text: str) -> Iterator[Number]:
    """The numbers written in digits, English words or Chinese numerals."""
    for match in _NUMBER.finditer(text):
        vague = False
        if match["digits"]:
            values = _read_digits(match["digits"], (match["scale"] or "").casefold())
        elif match["words"]:
            values, vague = {_read_words(match["words"].casefold())}, match["words"].lower() in _VAGUE
        else:
            han = match["han"]
            values = {_read_han(han)}
            counts = len(han) > 1 or _HAN_MEASURE.match(text, match.end())
            vague = not counts or han in ("一", "万一", "一一") or han[0] in "百千万亿"
        yield Number(match.start(), match.end(), frozenset(values), vague)


def _read_digits(digits: str, scale: str) -> set[Decimal]:
    value = Decimal("".join(c if c == "." else str(int(c)) for c in digits if c == "." or c.isdecimal()))
    if scale in _SHORT_SCALES:
        return {value, value * _SHORT_SCALES[scale]}
    for character in scale:
        value *= _HAN_SCALES.get(character, 1)
    return {value * _SCALES.get(scale, 1)}


def _read_words(words: str) -> Decimal:
    total = group = 0
    for word in regex.split(r"[- ]", words):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return Decimal(total + group)


def _read_han(numeral: str) -> Decimal:
    total = group = digit = 0
    for character in numeral:
        if character in _HAN_DIGITS:
            digit = digit * 10 + _HAN_DIGITS[character]  # Years are read digit by digit: 二〇二四.
        elif (scale := _HAN_SCALES[character]) < 10**4:
            group, digit = group + max(digit, 1) * scale, 0
        elif total < scale:
            total, group, digit = max(total + group + digit, 1) * scale, 0, 0
        else:
            total, group, digit = total + (group + digit) * scale, 0, 0
    return Decimal(total + group + digit)
