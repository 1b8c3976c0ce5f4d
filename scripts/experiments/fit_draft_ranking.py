"""Fits the ranking of beams to training records, and prints it as `beam_ranking` for a model's config.

gistkit/modeling/guided_moe/news_ranking.json is its output for the training articles of CNN/DailyMail.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from sklearn.linear_model import LogisticRegression

from gistkit.modeling.guided_moe.ranking import WordUse, stems
from gistkit.reading import read_records
from gistkit.records import Record, parse_record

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
    weights = [round(weight, 2) for weight in fit(records)]
    length = round(mean(stems(record.references[0]).total() for record in records))
    print(json.dumps({"weights": weights, "summary_terms": length, "rows": len(records)}))


if __name__ == "__main__":
    main()
