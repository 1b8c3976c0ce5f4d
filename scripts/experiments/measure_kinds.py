"""A way of summarizing on one data set, beside its first words: ROUGE, length, sources and time.

measure_kinds.py DATA/papers/test.jsonl.xz words=130
measure_kinds.py DATA/dialogsum/test.jsonl.xz max_words=30 --model HuggingFaceTB/SmolLM2-360M-Instruct
"""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from news_runs import Row, gain, rouge, texts_of, three_scores

import gistkit
from gistkit.reading import read_records
from gistkit.records import parse_record
from gistkit.tokenization.words import count_words, truncate_words
from gistkit.training.comparing import supported_share


def late_share(results: Sequence[Row], rows: Sequence[Row]) -> float:
    """The percentage of the citations that lie in the second half of their document."""
    return 100 * mean(
        source["start"] > len(documents[source["document"]].text) / 2
        for result, documents in zip(results, (parse_record(row).documents for row in rows), strict=True)
        for sentence in result["sentences"]
        for source in sentence["sources"]
    )


def measure(summarize: Any, rows: Sequence[Row], **options: Any) -> list[Any]:
    """Prints the figures, and gives the results."""
    inputs = [{key: row[key] for key in ("document", "documents", "query") if row.get(key)} for row in rows]
    started = time.process_time()
    results = summarize(inputs, **options)
    seconds, texts = (time.process_time() - started) / len(rows), texts_of(results)
    lengths, aim = [*map(count_words, texts)], options.get("words") or options.get("max_words")
    print(f"{len(rows)} rows, {options}, by {', '.join(sorted({str(one['model']) for one in results}))}")
    print(f"  {mean(lengths):.0f} words, {seconds:.1f} s of CPU, {late_share(results, rows):.0f}% cited late")
    if "words" in options:
        print(f"  within 25% of the length: {sum(abs(n / options['words'] - 1) <= 0.25 for n in lengths)}")
    if "summary" in rows[0] or "references" in rows[0]:
        scores = rouge(texts, rows)
        first = [truncate_words(parse_record(one).text, aim or round(mean(lengths))) for one in inputs]
        print(f"  ROUGE {three_scores(scores)}, over the first words {gain(scores, rouge(first, rows))}")
    if (share := supported_share(results)) is not None:
        print(f"  {share:.0f}% of the sentences passed as they were written")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("options", nargs="*", metavar="NAME=JSON", help="options of the call")
    parser.add_argument("--rows", type=int, help="so many rows, evenly spread")
    parser.add_argument("--output", type=Path, help="keep the results here, to read them")
    for name in ("method", "model", "endpoint"):
        parser.add_argument(f"--{name}")
    given = parser.parse_args()
    rows = [*read_records(given.data)]
    rows = rows[:: max(1, len(rows) // (given.rows or len(rows)))][: given.rows]
    options = {name: json.loads(value) for name, value in (one.split("=", 1) for one in given.options)}
    summarize = gistkit.pipeline(given.method, given.model, endpoint=given.endpoint)
    results = measure(summarize, rows, **options)
    if given.output:
        given.output.write_text("".join(json.dumps(result) + "\n" for result in results))


if __name__ == "__main__":
    main()
