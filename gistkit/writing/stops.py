"""Mends the stops of a text that copies its source, by what the source has in the same place."""

import regex

_STRAY = regex.compile(r"(?<before>[\w-]+)\. (?<after>\p{Ll}\w*)")
_MISSING = regex.compile(r"(?<before>\w+)\" (?<after>\p{Lu}\w*)")


def fix_punctuation(source: str, text: str) -> str:
    """BART puts a stop between three words that it may not repeat, and none after a quotation."""

    def joined(found: regex.Match) -> str:
        plain = f"{found['before']} {found['after']}"
        return plain if plain in source and found[0] not in source else found[0]

    def stopped(found: regex.Match) -> str:
        closes = text.count('"', 0, found.start()) % 2
        ends = regex.search(rf"\b{found['before']}(?:[.,][\"”]|[\"”]?\.)", source)
        goes_on = regex.search(rf"\b{found['before']},?[\"”] {found['after']}", source)
        return f'{found["before"]}." {found["after"]}' if closes and ends and not goes_on else found[0]

    return _MISSING.sub(stopped, _STRAY.sub(joined, text))
