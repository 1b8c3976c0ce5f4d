"""What a sentence needs beside it, if it is not to mislead. The structure alone decides, never the words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import regex

from gistkit.tokenization.blocks import Block
from gistkit.tokenization.sentences import Sentence
from gistkit.tokenization.words import count_words

ANSWER_SENTENCES = 3  # So many sentences of a reply need what it answers.
BARE_WORDS = 4  # A reply that opens with so few words, such as "No.", goes on in its next sentence.
SHORT_TURN, SHORT_MESSAGE = 5, 12  # words. So short a one is a verdict on what came before.
OPENING_WORDS = 2
MOST_PIECES = 4  # More pieces than this are no one sentence, but text without punctuation.

Passage = Sequence[Sentence]  # the sentences of one block
Needs = dict[int, list[Sentence]]  # by a sentence's number


def with_context(passages: Sequence[Passage]) -> list[Sentence]:
    """One document's sentences, with their `needs` and `under`."""
    sentences = [one for passage in passages for one in passage]
    needs: Needs = defaultdict(list)
    for passage in passages:
        for place, sentence in enumerate(passage[:-1]):
            if _asks(sentence) and count_words(passage[place + 1].spoken) <= SHORT_MESSAGE:
                _tie(needs, [sentence], passage[place + 1 : place + 2])
    for passage, following in pairwise(passages):
        _tie_reply(needs, passage, following)
    wholes = {piece.number: pieces for pieces in _cut_sentences(sentences) for piece in pieces}
    under = dict(_lead_ins(passages))

    def completed(one: Sentence) -> Sentence:
        own = [
            piece for part in (one, *needs.get(one.number, ())) for piece in wholes.get(part.number, [part])
        ]
        if len(own) == 1 and one.number not in under:
            return one
        return replace(one, needs=tuple(p for p in own if p is not one), under=under.get(one.number, ()))

    return [*map(completed, sentences)]


def with_short_replies(sentences: Sequence[Sentence]) -> list[Sentence]:
    """In a thread from its newest message back, a "No." above a quoted proposal is tied to it too."""
    needs: Needs = defaultdict(list)
    content = (one for one in sentences if one.message and not one.is_minor)
    for reply, answered in pairwise([*own] for _, own in groupby(content, lambda one: one.section)):
        is_short = sum(count_words(one.text) for one in reply) <= SHORT_MESSAGE
        if is_short and not any(one.needs for one in reply):
            _tie(needs, answered, reply)
    return [
        replace(one, needs=(*one.needs, *needs[one.number])) if one.number in needs else one
        for one in sentences
    ]


def _tie_reply(needs: Needs, passage: Passage, following: Passage) -> None:
    last, block, after = passage[-1], _block(passage), _block(following)
    if after.kind in ("signature", "heading") or block.kind == "signature":
        return
    # An answer stands under the lines that it quotes, with no header between.
    if after.depth < block.depth and block.message and following[0].number == last.number + 1:
        _tie(needs, passage, following)
    elif block.message != after.message:
        return
    elif _asks(last):
        _tie(needs, [last], following)
    elif block.speaker and block.speaker != after.speaker and _is_verdict(following[0]):
        _tie(needs, [last], following[:1])
    elif _leads_in(last):
        needs[last.number].append(following[0])


def _tie(needs: Needs, said: Passage, reply: Passage) -> None:
    opening = reply[: 2 if count_words(reply[0].spoken) <= BARE_WORDS else 1]
    for sentence in said:
        needs[sentence.number] += opening
    for place, sentence in enumerate(reply[:ANSWER_SENTENCES]):
        needs[sentence.number] += [*said[-ANSWER_SENTENCES:], *reply[: max(place, len(opening))]]


def _lead_ins(passages: Sequence[Passage]) -> Iterator[tuple[int, tuple[Sentence, ...]]]:
    """What stands over an item, a row or code: its heading, lead-in, and outer items or headers.

    A paragraph has only a lead-in, such as "The engineer wrote:".
    """
    heading: Passage = ()
    lead_in: Passage = ()
    outer: dict[int, Sentence] = {}
    for before, passage in zip([(), *passages], passages, strict=False):
        block = _block(passage)
        if block.kind not in ("item", "row", "code"):
            if (
                block.kind == "paragraph"
                and lead_in
                and lead_in[0] is before[-1]
                and lead_in[0].message == block.message
            ):
                yield from ((one.number, (*lead_in,)) for one in passage[:ANSWER_SENTENCES])
            heading = passage[:1] if block.kind == "heading" else heading
            lead_in = passage[-1:] if block.kind != "heading" and _leads_in(passage[-1]) else ()
            outer = {}
            continue
        outer = {
            level: one for level, one in outer.items() if level < block.level or (block.columns and not level)
        }
        above = (*heading, *lead_in, *outer.values())
        above = tuple(one for one in above if one.message == block.message)
        yield from ((one.number, above) for one in passage if above)
        if block.kind == "item" or block.is_header:
            outer[block.level] = passage[0]


def _cut_sentences(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """The pieces of each sentence that was too long to be one."""
    pieces: list[Sentence] = []
    for sentence in (one for one in sentences if one.resumes or one.breaks_off):
        pieces = [*pieces[:MOST_PIECES], sentence] if sentence.resumes else [sentence]
        if not sentence.breaks_off and len(pieces) <= MOST_PIECES:
            yield pieces


def _block(passage: Passage) -> Block:
    assert passage[0].block
    return passage[0].block


def _asks(sentence: Sentence) -> bool:
    return sentence.text.endswith(("?", "？", "؟"))


def _is_verdict(sentence: Sentence) -> bool:
    """It is very short, or opens with a word or two that stand by themselves, as in "No, we cannot"."""
    opening = regex.split(r"[,，]", sentence.spoken, maxsplit=1)[0]
    is_short = count_words(sentence.spoken) <= SHORT_TURN or count_words(opening) <= OPENING_WORDS
    return is_short and not _asks(sentence)


def _leads_in(sentence: Sentence) -> bool:
    return sentence.text.endswith((":", "："))
