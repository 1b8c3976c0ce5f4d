"""The default model beside stock BART's search, and what int8 costs it."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from news_runs import Row, articles, gain, kept, rouge, table_head, table_row, texts_of, unreferenced

import gistkit
from gistkit.modeling.loading import set_precision

BATCH = 8
FORCED = 8  # the articles on whose float32 summaries the next-token distributions are compared


def written(summarize: Any, rows: list[Row]) -> list[str]:
    return texts_of(summarize(unreferenced(rows), check=False))


def plainly_generated(summarize: Any, rows: list[Row]) -> list[str]:
    """In float32, `generate` gives stock BART's tokens, and sooner."""
    tokenizer, texts = summarize.processor.tokenizer, [row["document"] for row in rows]
    batch = tokenizer(texts, padding=True, truncation=True, max_length=1024, return_tensors="pt")
    return tokenizer.batch_decode(summarize.model.generate(**batch), skip_special_tokens=True)


def in_batches(
    folder: Path, name: str, write: Callable[[list[Row]], list[str]], rows: list[Row]
) -> list[str]:
    batches = {start: rows[start : start + BATCH] for start in range(0, len(rows), BATCH)}
    return [
        text
        for at, some in batches.items()
        for text in kept(folder, f"{name} {at}-{at + len(some)}", partial(write, some))
    ]


@torch.no_grad()
def next_tokens(summarize: Any, row: Row, summary: str) -> torch.Tensor:
    """The log-probabilities [tokens, vocabulary] at each place of the summary."""
    encode = partial(summarize.processor.tokenizer, truncation=True, max_length=1024, return_tensors="pt")
    logits = summarize.model(**encode(row["document"]), labels=encode(summary).input_ids).logits
    return logits[0, 1:].log_softmax(-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("folder", type=Path, help="keeps the summaries between runs")
    parser.add_argument("--rows", type=int, default=100)
    arguments = parser.parse_args()

    rows, summarize = articles(arguments.data, arguments.rows), gistkit.pipeline("abstractive", device="cpu")
    stock = rouge(in_batches(arguments.folder, "stock", partial(plainly_generated, summarize), rows), rows)
    print(f"Stock BART's search: ROUGE-1 {stock['rouge1'].mean():.1f}")
    print(
        table_head(
            "",
            "ROUGE-1",
            "over stock",
            "over float32",
            "ROUGE-1 with float32's",
            "same summary",
            "KL",
            "same next token",
        )
    )
    for precision in ("float32", "int8"):
        set_precision(summarize.model, precision, as_saved=True)
        summaries = in_batches(arguments.folder, precision, partial(written, summarize), rows)
        if precision == "float32":
            exact = summaries
        chances = torch.cat([*map(partial(next_tokens, summarize), rows[:FORCED], exact)])
        if precision == "float32":
            exact_chances = chances
        scores = rouge(summaries, rows)
        cells = (
            f"{scores['rouge1'].mean():.1f}",
            gain(scores, stock),
            gain(scores, rouge(exact, rows)),
            f"{rouge(summaries, [{'summary': text} for text in exact])['rouge1'].mean():.1f}",
            f"{sum(map(str.__eq__, summaries, exact))} of {len(rows)}",
            f"{(exact_chances.exp() * (exact_chances - chances)).sum(-1).mean():.4f}",
            f"{(exact_chances.argmax(-1) == chances.argmax(-1)).float().mean():.1%} of {len(chances)}",
        )
        print(table_row(precision, *cells), flush=True)


if __name__ == "__main__":
    main()
