"""Fits the constants of gistkit/tokenization/draft_ranking.py to training records, and prints them."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from sklearn.linear_model import LogisticRegression

from gistkit.reading import read_records
from gistkit.tokenization.draft_ranking import WordUse, stems
from gistkit.tokenization.records import Record, parse_record

MOST_TIMES = 3  # A summary seldom has a word more often.


def fit(records: Sequence[Record]) -> list[float]:
    features, held = [], []
    for record in records:
        use, reference = WordUse(record), stems(record.references[0])
        for word, count in use.counts.items():
            for times in range(1, min(count, MOST_TIMES) + 1):
                features.append(use.features(word, times))
                held.append(reference[word] >= times)
    return LogisticRegression(fit_intercept=False, max_iter=1000).fit(features, held).coef_[0].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="training records")
    records = [*map(parse_record, read_records(parser.parse_args().data, require=["summary"]))]
    print(f"WEIGHTS = {tuple(round(weight, 2) for weight in fit(records))}")
    print(f"SUMMARY_TERMS = {mean(stems(record.references[0]).total() for record in records):.0f}")


if __name__ == "__main__":
    main()
