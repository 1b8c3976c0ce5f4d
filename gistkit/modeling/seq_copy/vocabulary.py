"""A word-level fast tokenizer for English and Chinese, learnt from data, and the shapes of its tokens."""

from collections.abc import Iterable
from functools import lru_cache

import regex
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

MARKS = {"pad_token": "<pad>", "unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}

_LETTER = r"[[\p{L}\p{M}]&&[^\p{Han}]]"
_TOKEN = "|".join(
    [
        r"\p{Han}",
        r"(?:[a-z]\.){2,}",  # u.s.
        r"\d+(?:[.,:]\d+)*",
        r"[a-z]+n't\b",
        r"(?<=[\p{L}\d.])'(?:s|re|ve|ll|d|m)\b",
        rf"(?:(?<=[\p{{L}}\d])-)?{_LETTER}+",  # a compound's later parts keep their hyphen
        r"--+|\.\.\.+|\S",
    ]
)
# Tokenized corpora write the pound sign as "#". Curly quotes beside Chinese stay as they are.
_SPELLINGS = {r"[‘’`]": "'", r"(?<![\p{Han}，。：])[“”](?![\p{Han}，。：])": '"', r"[–—]": "--", "£": "#"}
_SHAPES = [  # The first match counts. The model's `num_shapes` must exceed their number by two.
    regex.compile(pattern)
    for pattern in (
        r"^(19|20)\d\d$",
        r"^\d",
        r"^-\p{L}",
        r"^\p{Han}",
        r"ing$",
        r"ed$",
        r"ly$",
        r"s$",
        r"\p{L}",
    )
]


def train_tokenizer(texts: Iterable[str], vocab_size: int, min_frequency: int = 1) -> PreTrainedTokenizerFast:
    """A tokenizer of the texts' commonest words, in lower case. After the marks, ids follow frequency."""
    tokenizer = Tokenizer(models.WordLevel(unk_token=MARKS["unk_token"]))
    spellings = [normalizers.Replace(Regex(pattern), plain) for pattern, plain in _SPELLINGS.items()]
    invisible = normalizers.Replace(Regex(r"[[\p{Cf}\p{Cc}]&&[^\s]]"), "")
    tokenizer.normalizer = normalizers.Sequence(
        [invisible, normalizers.NFC(), normalizers.Lowercase(), *spellings]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_TOKEN), behavior="removed", invert=True)
    trainer = trainers.WordLevelTrainer(
        vocab_size=vocab_size,
        min_frequency=min_frequency,
        special_tokens=[*MARKS.values()],
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, split_special_tokens=True, **MARKS)


@lru_cache(maxsize=100_000)
def shape_of(token: str, attached: bool) -> int:
    """A class that says something about an unknown word. Case is left out, since corpora may have none.

    `attached` tells a mark that follows a word directly, as a closing one does, from one after a space.
    """
    shapes = (number for number, pattern in enumerate(_SHAPES) if pattern.search(token))
    return next(shapes, len(_SHAPES) + attached)
