"""What int8 costs the default model against float32."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import torch
from news_runs import Row, articles, gain, kept, rouge, table_head, table_row, texts_of, unreferenced

import gistkit
from gistkit.modeling.loading import set_precision

BATCH = 8
FORCED = 4  # the articles on whose float32 summaries the next-token distributions are compared


def written(summarize: Any, rows: list[Row]) -> list[str]:
    return texts_of(summarize(unreferenced(rows), check=False))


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
    parser.add_argument("--without-vnni", action="store_true", help="use the kernel of a CPU with only AVX2")
    arguments = parser.parse_args()
    if arguments.without_vnni:
        torch.cpu._is_vnni_supported = lambda: False

    rows, summarize = articles(arguments.data, arguments.rows), gistkit.pipeline("abstractive", device="cpu")
    print(
        table_head(
            "", "ROUGE-1", "over float32", "ROUGE-1 with float32's", "same summary", "KL", "same next token"
        )
    )
    for precision in ("float32", "int8"):
        set_precision(summarize.model, precision, as_saved=True)
        summaries = []
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            label = f"{precision} {'avx2 ' * arguments.without_vnni}{start}-{start + len(batch)}"
            summaries += kept(arguments.folder, label, partial(written, summarize, batch))
        if precision == "float32":
            exact = summaries
        chances = torch.cat([*map(partial(next_tokens, summarize), rows[:FORCED], exact)])
        if precision == "float32":
            exact_chances = chances
        scores = rouge(summaries, rows)
        cells = (
            f"{scores['rouge1'].mean():.1f}",
            gain(scores, rouge(exact, rows)),
            f"{rouge(summaries, [{'summary': text} for text in exact])['rouge1'].mean():.1f}",
            f"{sum(map(str.__eq__, summaries, exact))} of {len(rows)}",
            f"{(exact_chances.exp() * (exact_chances - chances)).sum(-1).mean():.4f}",
            f"{(exact_chances.argmax(-1) == chances.argmax(-1)).float().mean():.1%} of {len(chances)}",
        )
        print(table_row(precision, *cells), flush=True)


if __name__ == "__main__":
    main()
