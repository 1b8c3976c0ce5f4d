"""The words that a model with a pretrained encoder copies, and how that encoder reads them.

Text as people write it and the text of tokenized corpora ("do n't", "bush 's", "-lrb-", "#.#" for 4.5) are
split into the same words, and reach the encoder in the same spelling.
"""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import islice, pairwise

import regex
from transformers import PreTrainedTokenizerBase

from gistkit.tokenization.words import count_words

from .copying import Passage, Written, write_out

MOST_PIECES = 8  # The encoder reads only so many pieces of one word, such as a long URL.

_LETTERS = r"[[\p{L}\p{N}\p{M}\p{Cf}\#]--\p{Han}]+"
_WORD = regex.compile(
    rf"""-[lr][rsc]b- | <unk> | \p{{Han}}
    | (?: (?:\p{{L}}\.){{2,}} (?!\p{{L}})                                   # U.S.
        | (?:(?<!\S)[-+.](?=\d))? (?:\p{{Sc}}\ ?|@)? {_LETTERS} )           # -4, $5
      (?: (?:[-‐‑'’./&_@\p{{Sc}}] | (?<=[\d\#])[,:–](?=[\d\#])) {_LETTERS}  # 20-year-old, 1,000
        | \.['’]s\b                                                         # Jr.'s
        | \ (?:n['’]t|['’](?:s|re|ve|ll|d|m))\b | \ ?% )*
    | `` | '' | --+ | \.\.\.+ | [^\s\p{{Cc}}\p{{Cf}}\p{{Cs}}]""",
    regex.V1 | regex.VERBOSE | regex.IGNORECASE,
)
_SPELLINGS = [
    (regex.compile(pattern, regex.IGNORECASE), plain)
    for pattern, plain in {
        r"-l[rsc]b-": "(",
        r"-r[rsc]b-": ")",
        r"``|''|[“”]": '"',
        r"[‘’`]": "'",
        r"^(?:--+|[–—_])$": "-",
        r"#(?!\p{L}{3})": "1",
        r"^<unk>$": "unk",
        r"[ \p{Cf}]": "",
    }.items()
]
_PLAIN_WORD = regex.compile(r"[\p{Ll}'’-]+")  # not "iPhone", "x86" or "example.org"
_PARTNERS = {"(": ")", "[": "]", '"': '"', "'": "'"}
_LOOSE_ENDS = {",", ";", ":", "-", ".", "..."}


def word_offsets(text: str, limit: int | None = None) -> list[tuple[int, int]]:
    """Where the text's first words and marks are."""
    return [match.span() for match in islice(_WORD.finditer(text), limit)]


def spelling(word: str) -> str:
    """A word or a mark in the one form that the encoder is given."""
    if not word.isalnum():
        for pattern, plain in _SPELLINGS:
            word = pattern.sub(plain, word)
    return word


def read_words(tokenizer: PreTrainedTokenizerBase, text: str, limit: int) -> Passage:
    """The first words, up to `limit` pieces. A word of several pieces gets an id beyond the vocabulary."""
    limit = min(limit, tokenizer.model_max_length - 2)  # The encoder reads two marks more.
    offsets = word_offsets(text, limit)
    spelt = [spelling(text[start:end]) for start, end in offsets]
    backend = tokenizer.backend_tokenizer
    backend.encode_special_tokens = True  # "[SEP]" in a text is text
    backend.no_padding()
    backend.no_truncation()
    pieces: list[list[int]] = []
    ids, words = [], [word.lower() for word in spelt]
    for word in spelt:
        own = backend.encode(f" {word}", add_special_tokens=False).ids[:MOST_PIECES]
        own = own or [tokenizer.unk_token_id]
        if (limit := limit - len(own)) < 0 and pieces:
            break
        whole = len(own) == 1 and own[0] != tokenizer.unk_token_id
        pieces.append(own)
        ids.append(own[0] if whole else len(tokenizer) + words.index(word.lower()))
    return Passage(text, ids, offsets[: len(ids)], words[: len(ids)], pieces)


def piece_features(tokenizer: PreTrainedTokenizerBase, passage: Passage) -> dict[str, list[int]]:
    """The encoder's input, and for each piece its word's position, counted from 1."""
    owners = [n for n, own in enumerate(passage.pieces, 1) for _ in own]
    pieces = [piece for own in passage.pieces for piece in own]
    return {
        "piece_ids": [tokenizer.cls_token_id, *pieces, tokenizer.sep_token_id],
        "piece_words": [-1, *owners, -1],
    }


def word_costs(passage: Passage) -> list[int]:
    """What each word takes of a budget. A masked number, such as "##", counts too."""
    sizes = (count_words(passage.text[start:end]) for start, end in passage.offsets)
    return [max(size, int(word[:1].isalnum())) for size, word in zip(sizes, passage.words, strict=True)]


def find_in_order(source: Sequence[Hashable], target: Sequence[Hashable]) -> list[int]:
    """The rising positions of those target words that the source holds in the same order.

    Long runs are matched first. Of equal matches the last wins, as a lone "the" belongs to what follows it.
    """
    blocks = SequenceMatcher(None, source[::-1], target[::-1], autojunk=False).get_matching_blocks()
    return sorted(len(source) - 1 - start - step for start, _, size in blocks for step in range(size))


def write_line(passage: Passage, positions: Sequence[int]) -> Written:
    """The words at rising positions as a line of its own. It begins with a capital if its source has any."""
    places = balance_marks(passage, _without_wrong_articles(passage.words, positions))
    words = [passage.text[slice(*passage.offsets[place])] for place in places]
    first = next((n for n, word in enumerate(words) if any(map(str.isalnum, word))), None)
    if first is not None and _PLAIN_WORD.fullmatch(words[first]) and regex.search(r"\p{Lu}", passage.text):
        words[first], places[first] = words[first].capitalize(), -1  # and so is no longer a copy
    return write_out(passage, words, places)


def _without_wrong_articles(words: Sequence[str], positions: Sequence[int]) -> list[int]:
    """Drop an "a" or "an" that a cut has made wrong, as in "an [Ohio] woman"."""
    wrong = {
        place
        for place, following in pairwise(positions)
        if words[place] in ("a", "an")
        and following > place + 1
        and (words[following][0] in "aeiou") != (words[place] == "an")
    }
    return [place for place in positions if place not in wrong]


def balance_marks(passage: Passage, positions: Sequence[int]) -> list[int]:
    """Drop loose punctuation at either end, and keep quotation marks and brackets only in pairs.

    A pair stays if all the words between its marks do, so that no quotation is altered.
    """
    words, kept = passage.words, set(positions)
    pairs = _pairs(passage)
    kept -= {place for pair in pairs for place in pair}
    for order in (sorted(kept), sorted(kept, reverse=True)):
        for place in order:
            if words[place] not in _LOOSE_ENDS:
                break
            kept.discard(place)
    for left, right in pairs:
        inside = {place for place in range(left + 1, right) if any(map(str.isalnum, words[place]))}
        if left >= 0 and right < len(words) and inside and inside <= kept:
            kept |= {left, right}
    return sorted(kept - {-1, len(words)})


def _pairs(passage: Passage) -> list[tuple[int, int]]:
    """Quotation marks and brackets. A partner that is missing lies just outside the passage."""
    text, words = passage.text, passage.words
    pairs: list[tuple[int, int]] = []
    opened: list[int] = []
    for place, (word, (start, end)) in enumerate(zip(words, passage.offsets, strict=True)):
        leads = text[start] in "`‘“" or not (text[end : end + 1].isspace() or end == len(text))
        if opened and word == _PARTNERS[words[opened[-1]]]:
            pairs.append((opened.pop(), place))
        elif word in _PARTNERS and (word != "'" or (leads and not text[start - 1 : start].isalnum())):
            opened.append(place)
        elif word in _PARTNERS.values() and not (word == "'" and words[place - 1].endswith("s")):  # players'
            pairs.append((-1, place))
    return pairs + [(place, len(words)) for place in opened]
