"""Headlines at each word budget, against as many of each source's first words.

Only sources of more than twelve words count. A hedge is lost when a line holds the word after it, or the
word after "be" or an article there, but not the hedge.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import gistkit
from gistkit.evaluation import compare
from gistkit.reading import read_records
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words, truncate_words

_HEDGED = re.compile(
    r"(\b(?:not|never|may|might|could|allegedly|reportedly)|n't) (?:(?:be|been|have|an?|the) )*([a-z]+)"
)


def tokenized(text: str) -> str:
    """The text as Gigaword spells it: in lower case, with marks set apart and digits masked."""
    text = re.sub(r"\d", "#", text.lower()).replace("(", " -lrb- ").replace(")", " -rrb- ")
    return " ".join(re.sub(r"(n't\b|'s\b|[,;:!?](?!#)|\.$|``|''|\$)", r" \1 ", text).split())


def hedges_kept(source: str, line: str) -> list[bool]:
    """For each hedge whose word the line holds, whether it holds the hedge too."""
    source, line = (text.replace("’", "'") for text in (source, line))
    words = re.findall(r"[a-z]+", source.lower())
    return [
        hedge in line.lower()
        for hedge, word in _HEDGED.findall(source)
        if words.count(word) == 1 and re.search(rf"\b{word}\b", line)
    ]


def measure(
    lines: Sequence[str], sources: Sequence[str], references: Sequence[Sequence[str]], budget: int
) -> dict[str, Any]:
    gains = compare(lines, [truncate_words(source, budget) for source in sources], references)
    hedges = [kept for pair in zip(sources, lines, strict=True) for kept in hedges_kept(*pair)]
    sizes = [*map(count_words, lines)]
    stumps = sum(size < 4 for size in sizes)
    return {"words": fmean(sizes), "stumps": stumps, "kept": sum(hedges), "hedges": len(hedges), **gains}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="records of one sentence each")
    parser.add_argument("--model", default="headline")
    parser.add_argument("--budgets", type=int, nargs="+", default=[5, 8, 10, 15, 20])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--tokenized", action="store_true", help="respell the sources and references first")
    arguments = parser.parse_args()

    records = map(parse_record, read_records(arguments.data, limit=arguments.rows, require=["summary"]))
    long = [record for record in records if count_words(record.text) > 12]
    spell = tokenized if arguments.tokenized else str
    sources = [spell(record.text) for record in long]
    references = [[*map(spell, record.references)] for record in long]
    write = gistkit.pipeline(model=arguments.model, batch_size=32)
    print(f"{len(sources)} sentences")
    print("| budget | words | ROUGE-1 / 2 / L | first words | ROUGE-1 gain | under 4 words | hedges kept |")
    print("| --- " * 7 + "|")
    for budget in arguments.budgets:
        lines = [result["summary_text"] for result in write(sources, max_words=budget)]
        row = measure(lines, sources, references, budget)
        scores = " / ".join(f"{row[k]['other'] + row[k]['mean']:.1f}" for k in ("rouge1", "rouge2", "rougeL"))
        gain = "{other:.1f} | {mean:+.1f} ({low:+.1f} to {high:+.1f})".format(**row["rouge1"])
        counts = "{stumps} | {kept} of {hedges}".format(**row)
        print(f"| {budget} | {row['words']:.1f} | {scores} | {gain} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
