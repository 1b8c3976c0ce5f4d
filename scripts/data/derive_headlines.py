"""Write the training rows of the headline starter: sentences, each with a line for every word budget.

    pip install spacy && python -m spacy download en_core_web_trf
    python scripts/data/derive_headlines.py DATA

It reads DATA/compression and DATA/cnndm, and writes DATA/headlines. A parser mends each reference, by
putting back what grammar or meaning needs, prunes it to each smaller budget, and says which words need
which. The validation rows are copied unchanged. Only this script needs the parser.
"""

import argparse
import json
import lzma
import random
import re
import shutil
from collections.abc import Iterator
from copy import deepcopy
from itertools import accumulate
from pathlib import Path
from typing import Any

from needs import needs
from pruning import KeepRates, Pruner, with_usual_words
from sentence_trees import Word, close_gaps, complete, has_subject, is_quoted, render

from gistkit.modeling.seq_copy.word_pieces import find_in_order, spelling, word_offsets
from gistkit.tokenization.lexicon import FUNCTION_WORDS
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import count_words, terms

PASSES = 2  # over the compression pairs; each after the first varies some of them
HEDGED, UNCASED = 0.25, 0.6  # the shares that get a hedge, and that lose their capitals
MOST_MENDED = 5  # words; a reference that needs more was probably parsed wrongly
LONGEST = 18  # words, of a line from an article
MOST_LINES = 3  # shorter ones, in one row
ADVERBS = "allegedly allegedly reportedly reportedly apparently supposedly possibly probably never".split()  # noqa: SIM905
DATELINES = ["(CNN) -- ", "(CNN)", "LONDON (Reuters) - ", "WASHINGTON (AP) — ", "Paris, France (CNN) -- "]

Tree = tuple[list[Word], set[Word]]  # a sentence, and the words of its line


def parse(parser: Any, texts: list[str]) -> Iterator[list[Word]]:
    """Each text as one tree over the words that the model copies."""
    from spacy.util import filter_spans

    def one_sentence(text: str) -> Any:
        doc = parser.make_doc(text)
        for token in doc[1:]:
            token.is_sent_start = False
        return doc

    for doc in parser.pipe(map(one_sentence, texts), batch_size=64):
        spans = [doc.char_span(*place, alignment_mode="expand") for place in word_offsets(doc.text)]
        with doc.retokenize() as merging:
            for span in filter_spans(span for span in spans if span is not None and len(span) > 1):
                merging.merge(span, {"LEMMA": span.root.lemma_})
        words = [
            Word(t.text, t.whitespace_, t.lemma_.lower(), t.tag_, t.dep_, t.ent_type_, t.ent_iob_ == "I")
            for t in doc
        ]
        for word, token in zip(words, doc, strict=True):
            if token.head.i != token.i:
                word.head, word.fronted = words[token.head.i], token.i < token.head.i
                word.head.children.append(word)
        yield words


def matched(words: list[Word], reference: str) -> set[Word]:
    """The sentence's words that a reference keeps."""
    target = [spelling(reference[start:end]).lower() for start, end in word_offsets(reference)]
    places = find_in_order([spelling(word.text).lower() for word in words], target)
    return {words[place] for place in places if not words[place].is_mark}


def highlighted(articles: list[dict[str, Any]]) -> Iterator[tuple[str, set[str]]]:
    """For each highlight, the sentence that shares most with it, and the words that any highlight holds."""
    for article in articles:
        text = re.sub(r"^.{0,60}\(\w+\) +-- ", "", article["document"])  # a dateline would mislead the parser
        sentences = [s.text for s in split_sentences(text)[:25] if '"' not in s.text and "--" not in s.text]
        sentences = [sentence for sentence in sentences if 12 <= count_words(sentence) <= 45]
        wanted = [set(terms(s.text)) - FUNCTION_WORDS for s in split_sentences(article["summary"])]
        nearest = {max(sentences, key=lambda s: len(some & set(terms(s))), default=""): 0 for some in wanted}
        yield from ((sentence, set().union(*wanted)) for sentence in nearest if sentence)


def hedged(tree: Tree, top: Word, chance: random.Random) -> Tree:
    """The sentence with a "not", a "may" or an "allegedly" on one of its line's verbs, where one fits."""
    words, kept, top = deepcopy((*tree, top))
    verbs = [
        w for w in words if w in kept and w.tag[:2] == "VB" and (w is top or w.relation in ("ccomp", "pcomp"))
    ]
    if not verbs or (verb := chance.choice(verbs)).has("not", "never"):
        return tree
    helpers = [child for child in verb.children if child.relation.startswith("aux") and child.tag != "TO"]
    if helpers and helpers[0].lemma == "will" and chance.random() < 0.5:
        helpers[0].text = chance.choice(["may", "might", "could"])
        return words, kept
    after = helpers[0] if helpers else verb if verb.lemma == "be" else None
    text = "not" if after and chance.random() < 0.4 else chance.choice(ADVERBS)
    hedge = Word(text, " ", text, "RB", "neg", head=verb)
    words.insert(words.index(after) + 1 if after else words.index(verb), hedge)
    verb.children.append(hedge)
    return words, kept | {hedge}


def uncased(tree: Tree) -> Tree:
    """The sentence as the model reads a tokenized corpus: in lower case, and with every digit the same."""
    words, kept = deepcopy(tree)
    for word in words:
        word.text = re.sub(r"\d", "1", word.text.lower())
    return words, kept


def row(name: str, tree: Tree, rates: KeepRates, chance: random.Random, dateline: str = "") -> dict[str, Any]:
    """A record whose first reference is the whole line."""
    words, kept = tree
    top, _ = complete(words, [word for word in words if word in kept])
    shorter = Pruner(words, kept, rates).shorter_lines(top)
    drawn = sorted(chance.sample(range(len(shorter)), min(len(shorter), MOST_LINES)))
    spelt = [word.text + word.space for word in words]
    starts = dict(zip(words, accumulate(map(len, spelt), initial=len(dateline)), strict=False))
    return {
        "id": name,
        "document": dateline + "".join(spelt),
        "needs": [[starts[a], starts[b], round(sure, 2)] for a, b, sure in needs(words, kept, rates)],
        "references": [render(words, line) for line in (kept, *(shorter[n] for n in drawn))],
    }


def mended(words: list[Word], chosen: set[Word], most: int) -> tuple[Word, set[Word]] | None:
    """The grammatical line around the chosen words, unless it lacks a verb or adds over `most` words."""
    if not chosen or sum(word.head is None for word in words) > 1:
        return None
    for said in [word.head for word in chosen if is_quoted(word) and word.head]:
        if not any("subj" in child.relation for child in chosen.intersection(said.children)):
            chosen = chosen - {said}  # a bare ", said" at a reference's end
    close_gaps(words, chosen)
    top, kept = complete(words, [word for word in words if word in chosen])
    unclear = any(word.relation in ("dep", "parataxis") for word in kept - chosen - {top})
    whole = all(has_subject(word) for word in kept if word is top or word.relation == "ccomp")
    return (top, kept) if whole and not unclear and len(kept) >= 4 and len(kept - chosen) <= most else None


def highlight_line(words: list[Word], wanted: set[str], rates: KeepRates) -> set[Word] | None:
    """The line around those words of a sentence's main clause that its article's highlights hold."""
    root = next(word for word in words if word.head is None)
    clause = next((c for c in root.children if is_quoted(c)), root)
    chosen = {w for w in words if clause in w.upward() and not wanted.isdisjoint(terms(w.text))}
    if len(chosen) < 4:
        return None
    line = mended(words, with_usual_words(complete(words, [clause, *chosen])[1], rates), MOST_MENDED)
    if line is None:
        return None
    top, kept = line
    lines = [kept, *map(set, Pruner(words, kept, rates).shorter_lines(top))]
    return next((one for one in lines if len(one) <= LONGEST), None)


def derive(
    parser: Any, pairs: list[dict[str, Any]], articles: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """The training rows."""
    chance, rates, lines = random.Random(0), KeepRates(), []
    for pair, words in zip(pairs, parse(parser, [pair["document"] for pair in pairs]), strict=True):
        rates.add(chosen := matched(words, pair["summary"]))
        if line := mended(words, chosen, MOST_MENDED):
            lines.append((pair["id"], words, *line))
    for turn in range(PASSES):
        for name, words, top, kept in lines:
            tree = hedged((words, kept), top, chance) if turn and chance.random() < HEDGED else (words, kept)
            dateline = chance.choice(DATELINES) if turn and chance.random() < 0.04 else ""
            tree = uncased(tree) if turn and not dateline and chance.random() < UNCASED else tree
            yield row(f"{name}#{turn}", tree, rates, chance, dateline)

    found = list(highlighted(articles))
    for n, words in enumerate(parse(parser, [text for text, _ in found])):
        if highlight := highlight_line(words, found[n][1], rates):
            yield row(f"cnndm-{n}", (words, highlight), rates, chance)


def main() -> None:
    import spacy

    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path, help="the folder that holds compression and cnndm")
    options.add_argument("--output", type=Path, help="where to write headlines/, if not in DATA")
    options.add_argument("--parser", default="en_core_web_trf", help="a spaCy pipeline's name or folder")
    arguments = options.parse_args()

    def read(name: str) -> list[dict[str, Any]]:
        with lzma.open(arguments.data / name / "train.jsonl.xz") as file:
            return [*map(json.loads, file)]

    folder = (arguments.output or arguments.data) / "headlines"
    rows = list(derive(spacy.load(arguments.parser), read("compression"), read("cnndm")))
    folder.mkdir(parents=True, exist_ok=True)
    with lzma.open(folder / "train.jsonl.xz", "wt", encoding="utf-8", preset=1) as file:
        file.writelines(json.dumps(one, ensure_ascii=False) + "\n" for one in rows)
    shutil.copyfile(arguments.data / "compression" / "validation.jsonl.xz", folder / "validation.jsonl.xz")
    print(f"{len(rows)} rows in {folder}")


if __name__ == "__main__":
    main()
