"""ROUGE of the extractive method at equal budgets, with and without shortening its sentences."""

import argparse
from pathlib import Path
from statistics import fmean

import gistkit
from gistkit.evaluation import compare
from gistkit.reading import read_records
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words

KINDS = ("rouge1", "rouge2", "rougeLsum")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="records with references")
    parser.add_argument("--budgets", type=int, nargs="+", default=[30, 50, 75])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--extractor")
    arguments = parser.parse_args()

    records = [*map(parse_record, read_records(arguments.data, limit=arguments.rows, require=["summary"]))]
    inputs = [{"documents": record.documents, "query": record.query} for record in records]
    summarize = gistkit.pipeline("extractive", extractor=arguments.extractor)
    print(f"{len(records)} records")
    print(
        "| budget | shortened | sentences | words | ROUGE-1 / 2 / Lsum | ROUGE-1 gain |\n"
        + "| --- " * 6
        + "|"
    )
    for budget in arguments.budgets:
        runs = [summarize(inputs, max_words=budget, shorten=shorten) for shorten in (False, True)]
        whole, short = (["\n".join(one["text"] for one in row["sentences"]) for row in run] for run in runs)
        gains = compare(short, whole, [record.references for record in records])
        for shortened, (run, texts) in enumerate(zip(runs, (whole, short), strict=True)):
            scores = " / ".join(
                f"{gains[kind]['other'] + shortened * gains[kind]['mean']:.1f}" for kind in KINDS
            )
            gain = "{mean:+.1f} ({low:+.1f} to {high:+.1f})".format(**gains["rouge1"]) if shortened else ""
            label = "yes" if shortened else "no"
            sentences, words = fmean(len(row["sentences"]) for row in run), fmean(map(count_words, texts))
            print(f"| {budget} | {label} | {sentences:.1f} | {words:.1f} | {scores} | {gain} |")


if __name__ == "__main__":
    main()
