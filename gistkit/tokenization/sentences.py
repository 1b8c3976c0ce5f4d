"""Sentences, with their offsets in the text as it was given."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from .blocks import Block, Message
from .languages import detect_language, language_code
from .lexicon import (
    AMBIGUOUS_ABBREVIATIONS,
    COUNTING_ABBREVIATIONS,
    FUNCTION_WORDS,
    LEADING_ABBREVIATIONS,
    NOT_ABBREVIATIONS,
)
from .lines import find_blocks
from .progress import through
from .words import HAN, UNSPACED, has_word, terms

MAX_WORDS = 80  # Two Han characters count as one word here.
MAX_CHARACTERS = 600

# sentencex takes quadratic time on some texts, so it sees a window at a time, with a margin for context.
_WINDOW = 1500
_MARGIN = 100

# Joiners (U+200C, U+200D) are spelling in Persian and the Indic scripts, so they stay after those letters.
_INVISIBLE = regex.compile(
    r"[[\p{Cc}\p{Cf}\p{Cs}]--[\s\u200c\u200d]]|(?<![\u0600-\u0dff\p{So}\ufe0f])[\u200c\u200d]", regex.V1
)
_TERMINAL_CODE = regex.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")  # colours, in a saved log
WRAP_IN_CHINESE = regex.compile(
    rf"(?<=[{UNSPACED}])[ \t]*+[\r\n]\s*+(?=[{UNSPACED}\d“”])|(?<=[\d“”])[ \t]*+[\r\n]\s*+(?=[{UNSPACED}])"
)
_WRAP_AT_HYPHEN = regex.compile(r"(?<=[\p{L}\d]-)[ \t]*+[\r\n]\s*+(?=[\p{L}\d])")
_RULER = regex.compile(
    r"[-=_*~#+\u2014\u2500-\u259f]{12,}+|(?<=^[ \t]{0,8})[-=_*~#+\u2500-\u259f]{4,}+", regex.MULTILINE
)
_CONTENT = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Cs}]")
_LAST_CONTENT = regex.compile(r"(?r)[^\s\p{Cc}\p{Cf}\p{Cs}]")

# sentencex never splits inside quotation marks, brackets or list items, which may run on for a page.
_HIDDEN = regex.compile(r"[\s\p{Cc}\p{Cf}\p{Cs}\"“”„«»‘`「」『』《》()\[\]•*]|(?<!\p{L})['’]|['’](?!\p{L})")
_CLOSERS = regex.compile(r"(?:[\p{Sentence_Terminal}\p{Pe}”’»]|[\"'“](?![\w“])| (?:''|['\"])(?=\s|$)){0,12}")
_MISSED_STOP = regex.compile(
    r"(?<=[^.\s] )[.!?](?= (?!\.)|$)"  # tokenized text: "he said . the man"
    r"|[。！？।]"
    r"|(?<=[)\]])\.(?=\s)"  # "f(x). The", where the library sees an initial
    r"|(?<=\p{Han}[”）)]?)[.!?](?![.a-z])"
    rf"|(?<=(?<![\w.-])(?:{'|'.join(sorted(NOT_ABBREVIATIONS))}))\.(?=[\"”’')]?\s++[\"“‘'(]?\p{{Lu}})"
)
_QUOTED_STOP = regex.compile(r"(?:[!?][\"”’']|[.!?][)\]]| [!?] '') \p{Ll}|[！？]》|[.!?][)\]][,;:]")
_WORD_BEFORE_STOP = regex.compile(r"(?r)(?<![\p{L}\p{N}.'’])(\p{L}[\p{L}.]{0,7})\.\Z")
_LIST_NUMBER = regex.compile(r"\s*(?:\d{1,2}|[a-z])\.")
_NUMBER_NEXT = regex.compile(r"\s*+[$£€]?(?:\d|#(?![^\s#,.]))")
_GLUED = regex.compile(  # a file name, an address, or a number whose digits a corpus has masked
    r"(?<=[\p{Latin}\d][.!?])(?:[\p{Ll}\d=]|\p{Lu}{2})|(?<=[#\s]\.)#"
)
_TIME_GOES_ON = regex.compile(  # "5 p.m. ET", "5 p.m. Friday"
    r"(?<=[aApP]\.[mM]\.)\s++(?:\(\d|(?:[A-Z]{1,3}T|UTC|(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b)"
)
_FINAL_STOP = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\"'“\s]*\Z")

_MOST_CHARACTERS = regex.compile(rf"(?:\S|\s++){{0,{MAX_CHARACTERS}}}+")
_MOST_WORDS = regex.compile(
    rf"(?:[^\p{{L}}\p{{N}}]*+(?:\p{{Han}}{{1,2}}|[^\s\p{{Han}}]++)){{0,{MAX_WORDS}}}+[^\p{{L}}\p{{N}}]*+"
)
_CUTS = [  # Where to cut a run-on, the best first.
    regex.compile(r"[.!?;:][\"”’')]?\s|[；：]|\n"),
    regex.compile(r",\s|[，、]|\s[-–—]+\s"),
    regex.compile(r"\s"),
    regex.compile(r".(?!\p{M})"),
]


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, at `start:end` of the document numbered `document`. `text` is cleaned.

    Args:
        resumes, breaks_off: It is a piece of a sentence that was too long, cut at its start or at its end.
        number: Its place in the text, so that a quotation can show where something is left out.
        section: The number of its section or, in mail, how many messages are newer than its own.
        heading: What its section is called.
        under: The heading and lead-in of an item or a row.
        needs: The sentences without which it would mislead, such as the question that it answers.
    """

    text: str
    document: int
    start: int
    end: int
    resumes: bool = False
    breaks_off: bool = False
    block: Block | None = field(default=None, repr=False)
    number: int = 0
    section: int = 0
    heading: str | None = None
    under: tuple["Sentence", ...] = field(default=(), repr=False, compare=False)
    needs: tuple["Sentence", ...] = field(default=(), repr=False, compare=False)

    @property
    def message(self) -> Message | None:
        return self.block.message if self.block else None

    @property
    def speaker(self) -> str | None:
        """Who said or wrote it."""
        return self.message.sender if self.message else self.block.speaker if self.block else None

    @property
    def time(self) -> str | None:
        if self.message and self.message.sent:
            return f"{self.message.sent:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        return self.block.time if self.block else None

    @property
    def spoken(self) -> str:
        """The text without the speaker's name that opens it in a transcript."""
        return self.text.removeprefix(f"{self.block.speaker}: ") if self.block else self.text

    @property
    def is_minor(self) -> bool:
        """Whether it ranks last in a summary. It can still answer a query."""
        return self.block is not None and self.block.kind in ("signature", "code")


def blank_terminal_codes(text: str) -> str:
    """The text at the same length, with its terminal codes made invisible."""
    return _TERMINAL_CODE.sub(lambda code: "\0" * len(code[0]), text)


def clean_text(text: str) -> str:
    """Collapse spaces and hard wraps, drop invisible characters, and compose accents."""
    text = WRAP_IN_CHINESE.sub("", _INVISIBLE.sub("", blank_terminal_codes(text)))
    return unicodedata.normalize("NFC", " ".join(_WRAP_AT_HYPHEN.sub("", text).split()))


def split_sentences(text: str, document: int = 0, language: str | None = None) -> list[Sentence]:
    """Split a text into sentences of bounded length. Pieces without a word are dropped.

    `language` chooses the abbreviations. Without it, the text's own is detected.
    """
    text, language = blank_terminal_codes(text), language or rules_for(text)
    spans = through(text, find_passages(text), lambda span: span[1])
    return [one for start, end in spans for one in split_passage(text, start, end, document, language)]


def rules_for(text: str) -> str:
    """The language whose rules split this text. Those of English suit Chinese too."""
    language = detect_language(text)
    return "en" if language == "zh" else language


def find_passages(text: str) -> Iterator[tuple[int, int]]:
    """The spans that no sentence crosses."""
    return find_blocks(_RULER.sub(lambda ruler: "\n" * len(ruler[0]), text))


def split_passage(text: str, start: int, end: int, document: int, language: str | None) -> Iterator[Sentence]:
    """The sentences at `start:end`, where line breaks only wrap the text."""
    ends = _find_ends(text[start:end], language_code(language) if language else "en")
    for left, right in pairwise([0, *ends, end - start]):
        pieces = [(a, b) for a, b in _bounded(text, start + left, start + right) if has_word(text[a:b])]
        for place, (a, b) in enumerate(pieces, 1):
            yield Sentence(clean_text(text[a:b]), document, a, b, place > 1, place < len(pieces))


def ends_sentence(text: str) -> bool:
    """Whether the text ends on a stop, perhaps inside quotes, that is not an abbreviation's or initial's."""
    stop = _FINAL_STOP.match(text)
    if not stop:
        return False
    word = _WORD_BEFORE_STOP.match(text, 0, stop.start() + 1)
    if not word:
        return True
    initial = len(word[1]) == 1 and word[1].isupper() and word[1] != "I"
    abbreviation = word[1].lower() in LEADING_ABBREVIATIONS | COUNTING_ABBREVIATIONS
    return not abbreviation and not (initial and not stop[0][1:].strip())


def can_end_on(text: str) -> bool:
    """Whether a stop could follow: the text ends on a content word, with no quote or bracket open."""
    words = terms(text)
    closed = text.count('"') % 2 == 0 and text.count("(") <= text.count(")")
    return bool(words) and words[-1] not in FUNCTION_WORDS and closed and text[-1] not in ",;:-—'’"


def with_stop(text: str) -> str:
    """The text, ended as a sentence of its script."""
    if ends_sentence(text) or text.endswith("."):
        return text
    return text + ("。" if HAN.match(text.rstrip("”》）")[-1:]) else ".")


def _find_ends(block: str, language: str) -> Iterator[int]:
    """The offsets at which sentences end inside one block."""
    stops = {stop.end() for stop in _MISSED_STOP.finditer(block)}
    # In a tokenized corpus in lower case, a stop that touches its word is an abbreviation's.
    if not (block.islower() and block.rstrip().endswith(" .")):
        stops.update(_library_stops(block, language))
    previous = 0
    for stop in sorted(stops):
        if stop > previous and not _is_false_stop(block, previous, stop):
            previous = _match_end(_CLOSERS, block, stop, len(block))
            yield previous


def _library_stops(block: str, language: str) -> Iterator[int]:
    import sentencex

    view = _HIDDEN.sub(" ", block)
    for position in range(0, len(view), _WINDOW):
        left = max(0, position - _MARGIN)
        window = view[left : position + _WINDOW + _MARGIN]
        for found in sentencex.get_sentence_boundaries(language, window)[:-1]:
            stop = left + found["start_index"] + len(found["text"].rstrip())
            if position < stop <= position + _WINDOW:
                yield stop


def _is_false_stop(block: str, start: int, stop: int) -> bool:
    if _LIST_NUMBER.fullmatch(block, max(start, stop - 20), stop) or _GLUED.match(block, stop):
        return True
    if _TIME_GOES_ON.match(block, stop):
        return True
    if _QUOTED_STOP.match(block, stop - 1) or _QUOTED_STOP.match(block, max(0, stop - 2)):
        return True
    word = _WORD_BEFORE_STOP.match(block, max(0, stop - 12), stop)
    if not word:
        return False
    folded = word[1].lower()
    counts = folded in COUNTING_ABBREVIATIONS or folded in AMBIGUOUS_ABBREVIATIONS
    return folded in LEADING_ABBREVIATIONS or (counts and _NUMBER_NEXT.match(block, stop) is not None)


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span without its margins, in several pieces if it is too long for a sentence."""
    while first := _CONTENT.search(text, start, end):
        start = first.start()
        limit = end
        if end - start > 2 * MAX_WORDS:
            limit = _match_end(_MOST_WORDS, text, start, _match_end(_MOST_CHARACTERS, text, start, end))
        cut = _best_cut(text, start, limit) if _CONTENT.search(text, limit, end) else end
        yield start, _LAST_CONTENT.search(text, start, cut).end()
        start = cut


def _best_cut(text: str, start: int, limit: int) -> int:
    """A cut near the middle of the longest allowed piece, so that neither side is very short."""
    quarter = (limit - start) // 4
    middle = start + 2 * quarter
    for pattern in _CUTS:
        cut = pattern.search(text, middle, limit - quarter) or pattern.search(text, start + quarter, middle)
        if cut:
            return cut.end()
    return limit


def _match_end(pattern: regex.Pattern, text: str, start: int, end: int) -> int:
    match = pattern.match(text, start, end)
    return match.end() if match else start
