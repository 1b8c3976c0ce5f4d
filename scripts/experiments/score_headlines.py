"""Score the output of `gistkit predict --method headline` against each source's first words.

ROUGE F1 grows with length, so the first words are cut to the headline's length, row by row.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from gistkit.evaluation import compare
from gistkit.reading.rows import read_predictions, read_records
from gistkit.records import Record, parse_record
from gistkit.tokenization.words import count_words, truncate_words


def score(lines: Sequence[str], records: Sequence[Record]) -> dict[str, Any]:
    """Lengths, and for each ROUGE type the first words' F1 (`other`) and the gain over it (`mean`)."""
    sources = [record.documents[0].text for record in records]
    sizes = [*map(count_words, lines)]
    first = [*map(truncate_words, sources, sizes)]
    shares = [size / count_words(source) for size, source in zip(sizes, sources, strict=True)]
    gains = compare(lines, first, [record.references for record in records])
    return {
        "rows": len(lines),
        "words": fmean(sizes),
        "share_of_source": fmean(shares),
        "not_shortened": fmean(share >= 1 for share in shares),
        **{kind: gains[kind] for kind in ("rouge1", "rouge2", "rougeL")},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("data", type=Path, help="the records that were predicted")
    arguments = parser.parse_args()

    lines = {row["id"]: row["summary_text"] for row in read_predictions(arguments.predictions)}
    records = [*map(parse_record, read_records(arguments.data))]
    if missing := [record.id for record in records if record.id not in lines]:
        parser.error(f"{len(missing)} records have no prediction, such as {missing[0]!r}.")
    report = score([lines[record.id] for record in records], records)
    print(
        "{rows} rows, {words:.1f} words, {share_of_source:.1%} of the source, "
        "{not_shortened:.1%} not shortened".format(**report)
    )
    for kind in ("rouge1", "rouge2", "rougeL"):
        gain = report[kind]
        print(
            f"{kind}  {gain['other'] + gain['mean']:.2f}  first words {gain['other']:.2f}  "
            f"gain {gain['mean']:+.2f} ({gain['low']:+.2f} to {gain['high']:+.2f})"
        )


if __name__ == "__main__":
    main()
