"""The default model beside stock BART: its quality, its sources, and how guidance and queries steer it."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from statistics import mean
from typing import Any

from news_runs import (
    Row,
    articles,
    gain,
    kept,
    rouge,
    stock_summaries,
    table_head,
    table_row,
    texts_of,
    three_scores,
    unreferenced,
)

import gistkit
from gistkit.modeling.loading import DEFAULT_BASE
from gistkit.reading import read_records
from gistkit.tokenization.lexicon import FUNCTION_WORDS
from gistkit.tokenization.oracle import greedy_oracle
from gistkit.tokenization.sentences import ends_sentence, split_sentences
from gistkit.tokenization.tfidf import keywords
from gistkit.tokenization.words import count_words, terms


def sentences_of(text: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(text)]


def oracle_guidance(row: Row) -> list[str]:
    texts = sentences_of(row["document"])
    return [texts[index] for index in greedy_oracle(texts, row["summary"])]


def late_sentence(row: Row) -> str:
    """Of the sentences of 12 words or more, the one that lies four fifths of the way through."""
    texts = [text for text in sentences_of(row["document"]) if count_words(text) >= 12]
    return texts[len(texts) * 4 // 5]


def keywords_of(sentence: str) -> str:
    """Its five longest content words, in alphabetical order."""
    content = sorted(set(terms(sentence)) - FUNCTION_WORDS)
    return ", ".join(sorted(sorted(content, key=len, reverse=True)[:5]))


def pairs_held(text: str, by: str) -> float:
    """The percentage of the text's word pairs that `by` holds."""
    pairs, held = (set(pairwise(terms(one))) for one in (text, by))
    return 100 * len(pairs & held) / len(pairs) if pairs else 100.0


def about(sentence: str, guidance: str) -> set[str]:
    return set(keywords(terms(sentence))) & set(keywords(terms(guidance)))


def says_twice(summary: str, guidance: str) -> bool:
    """Whether two sentences both hold the same third of the guidance's keywords, and three at least."""
    least = max(3, len(about(guidance, guidance)) / 3)
    said = [about(sentence, guidance) for sentence in sentences_of(summary)]
    return any(len(first & second) >= least for first, second in combinations(said, 2))


def late_figures(summaries: Sequence[str], rows: Sequence[Row]) -> list[float]:
    """Percentages: guidance covered, pairs from the article, sentences on other things, and said twice."""
    figures = []
    for summary, row in zip(summaries, rows, strict=True):
        late, own = late_sentence(row), sentences_of(summary)
        others = 100 * mean(pairs_held(sentence, late) < 30 for sentence in own)
        covered, copied = pairs_held(late, summary), pairs_held(summary, row["document"])
        figures.append((covered, copied, others, 100 * says_twice(summary, late)))
    return [mean(column) for column in zip(*figures, strict=True)]


def cited_share(results: Sequence[Row], rows: Sequence[Row]) -> float:
    return mean(
        pairs_held(
            entry["text"], " | ".join(row["document"][s["start"] : s["end"]] for s in entry["sources"])
        )
        for result, row in zip(results, rows, strict=True)
        for entry in result["sentences"]
    )


GUIDANCE: dict[str, Callable[[Row], Any]] = {
    "no guidance": lambda row: [],
    "a late sentence": late_sentence,
    "oracle guidance": oracle_guidance,
    "its keywords": lambda row: keywords_of(late_sentence(row)),
}


def steering(summarize: Any, rows: Sequence[Row], folder: Path, batch_size: int, base: str) -> None:
    def write(name: str) -> list[Row]:
        return summarize([{"document": row["document"], "guidance": GUIDANCE[name](row)} for row in rows])

    results = {name: kept(folder, name, partial(write, name)) for name in GUIDANCE}
    plain = results["no guidance"]
    stock = kept(folder, "stock BART", lambda: stock_summaries(rows, summarize.device, batch_size, base))
    runs = {"stock BART": stock} | {name: texts_of(some) for name, some in results.items()}
    heads = ("late sentence covered", "pairs from the article", "other sentences", "said twice", "cut off")
    print(table_head(f"{len(rows)} articles", "ROUGE-1 / 2 / Lsum", "ROUGE-1 over stock", *heads))
    for name, summaries in runs.items():
        scores = rouge(summaries, rows)
        shares = [f"{value:.0f}%" for value in late_figures(summaries, rows)]
        cut = sum(not (ends_sentence(summary) or summary.endswith(".")) for summary in summaries)
        print(table_row(name, three_scores(scores), gain(scores, rouge(stock, rows)), *shares, cut))
    print(f"The cited spans hold {cited_share(plain, rows):.0f}% of a summary sentence's word pairs.")


def queries(summarize: Any, rows: Sequence[Row], folder: Path) -> None:
    records = unreferenced(rows)
    distinct = {str(record): record for record in records}  # an article may have several queries
    plain = texts_of(kept(folder, "no query", lambda: summarize(list(distinct.values()))))
    without = rouge([plain[list(distinct).index(str(record))] for record in records], rows)
    asked = [{**record, "query": row["query"]} for record, row in zip(records, rows, strict=True)]
    scores = rouge(texts_of(kept(folder, "query", lambda: summarize(asked))), rows)
    print(f"{len(rows)} rows without a query: {three_scores(without)}")
    print(f"With it: {three_scores(scores)}, ROUGE-1 {gain(scores, without)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["steering", "queries"])
    parser.add_argument("data", type=Path, help="news records with references; for queries, with queries")
    parser.add_argument("folder", type=Path, nargs="?", help="keeps the summaries, so a stopped run resumes")
    parser.add_argument("--rows", type=int, default=30)
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--base", help="another BART checkpoint")
    parser.add_argument("--precision", default="float32")
    arguments = parser.parse_args()

    size, folder = arguments.batch_size, arguments.folder or Path(tempfile.mkdtemp())
    summarize = gistkit.pipeline("abstractive", arguments.base, arguments.precision, batch_size=size)
    if arguments.what == "queries":
        queries(summarize, read_records(arguments.data, limit=arguments.rows), folder)
    else:
        rows = articles(arguments.data, arguments.rows)
        steering(summarize, rows, folder, size, arguments.base or DEFAULT_BASE)


if __name__ == "__main__":
    main()
