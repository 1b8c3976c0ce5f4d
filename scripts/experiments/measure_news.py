"""The default summary of news beside stock BART's search, with and without its ranking of beams."""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from unittest import mock

from measure_int8 import in_batches, plainly_generated
from news_runs import Row, gain, rouge, table_head, table_row, texts_of, three_scores, unreferenced

import gistkit
from gistkit.reading import read_records
from gistkit.tokenization.sentences import ends_sentence
from gistkit.tokenization.words import count_words
from gistkit.writing import guided


def with_first_beams(summarize: Any, rows: list[Row]) -> list[tuple[str, str]]:
    """Each default summary, and the beam that the same search put first."""
    with mock.patch.object(guided, "expected_overlaps", wraps=guided.expected_overlaps) as ranking:
        texts = texts_of(summarize(unreferenced(rows), kind="news", check=False))
    firsts = {record.documents[0].text: beams[0] for (record, beams), _ in ranking.call_args_list}
    return [(text, firsts[row["document"]]) for text, row in zip(texts, rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("folder", type=Path, help="keeps the summaries between runs")
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--precision", default="float32")
    arguments = parser.parse_args()

    rows = sorted(islice(read_records(arguments.data), arguments.rows), key=lambda row: len(row["document"]))
    summarize = gistkit.pipeline("abstractive", device="cpu", precision=arguments.precision)
    ranked, first = zip(
        *in_batches(arguments.folder, "default", partial(with_first_beams, summarize), rows), strict=True
    )
    stock = in_batches(arguments.folder, "stock", partial(plainly_generated, summarize), rows)
    print(table_head("", "ROUGE", "over stock", "over the first beam", "words", "without a stop"))
    for name, texts in {"stock": stock, "the first beam": first, "ranked": ranked}.items():
        scores = rouge(texts, rows)
        gains = (gain(scores, rouge(other, rows)) for other in (stock, first))
        words, open_ended = (
            sum(map(count_words, texts)) / len(texts),
            len(texts) - sum(map(ends_sentence, texts)),
        )
        print(table_row(name, three_scores(scores), *gains, f"{words:.0f}", open_ended))


if __name__ == "__main__":
    main()
