"""Measure the `unsupported` flag by swapping a name or a number in a model's summary sentences.

Half of the swaps take the replacement from the same article, and half from another. A swap is caught when
a flag that the untouched sentence did not have names the replacement. Names and numbers are found here by
patterns of this script's own, so that the flag is not tested only on what it can already see.
"""

import argparse
import json
import lzma
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

from gistkit.grounding.tracing import Tracer
from gistkit.records import parse_record
from gistkit.tokenization.lexicon import FUNCTION_WORDS, TITLES
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import terms

PATTERNS = {
    "name": re.compile(r"(?<![\w'’-])[A-Z][a-z]+(?:[ -]?[A-Z][a-z]+)*\b"),
    "number": re.compile(
        r"(?<![\w.,])(?:\d+(?:[.,]\d+)*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b"
    ),
}
ORIGINS = ("same article", "other article")


@dataclass
class Article:
    text: str
    tracer: Tracer
    summary: list[str]

    def find(self, kind: str, sentence: str) -> list[re.Match[str]]:
        """A name counts only if the article capitalizes its last word in the middle of a sentence."""
        return [
            match
            for match in PATTERNS[kind].finditer(sentence)
            if kind == "number"
            or (
                terms(match[0])[0] not in FUNCTION_WORDS | TITLES
                and re.search(rf"[\w,] {match[0].split()[-1]}\b", self.text)
            )
        ]


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def read_articles(predictions: Path, data: Path) -> list[Article]:
    summaries = {row["id"]: row["summary_text"] for row in read_rows(predictions)}
    records = [parse_record(row) for row in read_rows(data) if row["id"] in summaries]
    return [
        Article(
            record.text,
            Tracer(record.sentences),
            [sentence.text for sentence in split_sentences(summaries[record.id])],
        )
        for record in records
    ]


def swap(
    article: Article, sentence: str, kind: str, donor: Article, rng: random.Random
) -> tuple[str, str] | None:
    """The sentence with one name or number replaced, and the replacement; None if there is none to make."""
    targets = article.find(kind, sentence)
    present = set(terms(sentence))
    spares = sorted({m[0] for m in donor.find(kind, donor.text) if present.isdisjoint(terms(m[0]))})
    if not targets or not spares:
        return None
    target, spare = rng.choice(targets), rng.choice(spares)
    return sentence[: target.start()] + spare + sentence[target.end() :], spare


def measure(
    articles: list[Article], swaps: int, seed: int, verbose: bool = False
) -> dict[str, tuple[int, int]]:
    """For each row of the report, how many sentences were flagged and how many were tried."""
    rng = random.Random(seed)
    sentences = [(article, sentence) for article in articles for sentence in article.summary]
    flags = {sentence: article.tracer.trace(sentence)["unsupported"] for article, sentence in sentences}
    caught: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    for kind, origin in product(PATTERNS, ORIGINS):
        row = f"{kind}, {origin}"
        for article, sentence in islice(cycle(rng.sample(sentences, len(sentences))), 100 * swaps):
            others = [other for other in articles if other is not article]
            swapped = swap(
                article, sentence, kind, article if origin == ORIGINS[0] else rng.choice(others), rng
            )
            if swapped is None:
                continue
            new = set(article.tracer.trace(swapped[0])["unsupported"]) - set(flags[sentence])
            hit = any(set(terms(flag)) & set(terms(swapped[1])) for flag in new)
            caught[row] += hit
            tried[row] += 1
            if verbose and not hit:
                print(f"missed {swapped[1]!r} ({row}): {swapped[0]}")
            if tried[row] >= swaps // 4:
                break
    if verbose:
        print(*(f"flagged {found}: {sentence}" for sentence, found in flags.items() if found), sep="\n")
    return {
        **{row: (caught[row], tried[row]) for row in tried},
        "all swaps": (caught.total(), tried.total()),
        "untouched": (sum(map(bool, flags.values())), len(flags)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path, help='JSONL with "id" and "summary_text"')
    parser.add_argument("data", type=Path, help="the records, as JSONL or JSONL.xz")
    parser.add_argument("--swaps", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each miss and each false alarm")
    arguments = parser.parse_args()

    articles = read_articles(arguments.predictions, arguments.data)
    if len(articles) < 2:
        parser.error("The predictions and the data must share at least two ids.")
    report = measure(articles, arguments.swaps, arguments.seed, arguments.verbose)
    print(f"{len(articles)} articles, seed {arguments.seed}")
    for row, (flagged, total) in report.items():
        print(f"{row:<24}{flagged:>5} of {total:<5} flagged {flagged / total:>7.1%}")


if __name__ == "__main__":
    main()
