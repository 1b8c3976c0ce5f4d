"""Which language a text is in, and whether a model can read it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from .lexicon import ENGLISH_MARKERS
from .words import HAN, terms

SAMPLE_CHARACTERS = 1500
CONFIDENT = 0.8
FEWEST_TERMS = 5  # A shorter text shows only its script, not its language.

_KANA_OR_HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_OTHER_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--[\p{Latin}\p{Han}\p{Inherited}]]{1,6}", regex.V1)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’]{0,40}")
_MARKUP = regex.compile(r"<[^<>]{1,200}>|https?://\S+")

_NAMES = {
    "ar": "Arabic", "bn": "Bengali", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek",
    "en": "English", "es": "Spanish", "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew",
    "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ko": "Korean", "mr": "Marathi", "ne": "Nepali", "nl": "Dutch", "no": "Norwegian", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "sw": "Swahili",
    "ta": "Tamil", "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
    "zh": "Chinese",
}  # fmt: skip
_CODES = {name.lower(): code for code, name in _NAMES.items()}


def language_code(language: str) -> str:
    """The bare ISO code: "zh-CN", "ZH" and "Chinese" all give "zh"."""
    code = regex.split(r"[-_]", language.strip().lower())[0]
    return _CODES.get(code, code)


def language_name(code: str) -> str:
    """The language's English name, for messages; the code itself for a rare language."""
    return _NAMES.get(language_code(code), code)


def is_chinese(text: str) -> bool:
    """Whether Han characters outnumber the other words, without the kana of Japanese."""
    sample = _sample(text)
    han = len(HAN.findall(sample))
    others = len(_LATIN_WORD.findall(sample)) + len(_OTHER_WORD.findall(sample)) - han
    return han > others and len(_KANA_OR_HANGUL.findall(sample)) < han / 5


def detect_language(text: str) -> str:
    """The ISO code of the text's language. Short Latin-script text that could be anything is "en"."""
    sample = _sample(text)
    if is_chinese(sample):
        return "zh"
    latin = len(_LATIN_WORD.findall(sample)) >= len(_OTHER_WORD.findall(sample))
    if latin and _may_be_english(sample):
        return "en"
    code, confidence = _identifier().classify(sample.lower())
    return "en" if latin and (confidence < CONFIDENT or code == "zxx") else code


def can_read(languages: Sequence[str] | None, text: str, language: str | None = None) -> bool:
    """Whether a model for `languages` (None: any) can read the text. `language` overrides detection."""
    if languages is None:
        return True
    known = {language_code(code) for code in languages}
    if language:
        return language_code(language) in known
    return not _WORD.search(text) or detect_language(text) in known


def _may_be_english(sample: str) -> bool:
    """Recognize plain English and lists of names without the identifier, which takes a second to load."""
    words = _WORD.findall(sample)
    if len(words) < FEWEST_TERMS:
        return True
    if sum(term in ENGLISH_MARKERS for term in terms(sample)) >= 0.06 * len(words):
        return True
    return sum(word.istitle() for word in words) >= 0.7 * len(words)


def _sample(text: str) -> str:
    """The first words of each third of a long text, so that a ruler or a foreign preface cannot decide."""
    if len(text) > SAMPLE_CHARACTERS:
        firsts = (_WORD.search(text, len(text) * third // 3) for third in range(3))
        starts = sorted({first.start() for first in firsts if first})
        text = " ".join(text[start : start + SAMPLE_CHARACTERS // 3 - 1] for start in starts)
    return _MARKUP.sub(" ", text)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
