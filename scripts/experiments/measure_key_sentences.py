"""ROUGE of extractors against lead-3, with paired intervals, as a Markdown table.

DATA holds SET/SPLIT.jsonl.xz for each set. Only the extractor named oracle is shown the references.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from gistkit.evaluation import score_rows
from gistkit.evaluation.bootstrap import paired_difference
from gistkit.modeling.budgets import summary_text
from gistkit.reading import read_records
from gistkit.records import Record, Selector, parse_record
from gistkit.selection import load_extractor
from gistkit.tokenization.words import count_words

SENTENCES = 3
SCORES = ("rouge1", "rouge2", "rougeLsum")
HEADER = "| set | extractor | ROUGE-1 | ROUGE-2 | ROUGE-Lsum | words | ROUGE-1 over lead-3 (95% interval) |"


def summarize(records: Sequence[Record], name: str, selector: Selector) -> list[str]:
    """Each record's summary by one extractor."""
    texts = []
    for record in tqdm(records, desc=name, disable=None, leave=False):
        seen = record if name == "oracle" else replace(record, references=())
        texts.append(summary_text(record, selector(seen, sentences=SENTENCES).chosen))
    return texts


def measure(name: str, records: Sequence[Record], selectors: dict[str, Selector]) -> None:
    """Print one set's rows: its first three sentences, whatever they are, and then each extractor."""
    references = [record.references for record in records]
    lead = [summary_text(record, range(min(SENTENCES, len(record.sentences)))) for record in records]
    baseline = score_rows(lead, references)["rouge1"]
    for label in ("lead-3", *selectors):
        texts = summarize(records, label, selectors[label]) if label in selectors else lead
        scores = score_rows(texts, references)
        gain = paired_difference(scores["rouge1"], baseline)
        cells = [
            f"{name} ({len(records):,})",
            label,
            *(f"{scores[kind].mean():.2f}" for kind in SCORES),
            f"{fmean(map(count_words, texts)):.0f}",
            f"{gain.mean:+.2f} ({gain.low:+.2f} to {gain.high:+.2f})" if label in selectors else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path)
    parser.add_argument("--sets", nargs="+", default=["cnndm_uncased", "cnndm"])
    parser.add_argument("--split", default="test")
    parser.add_argument(
        "--extractors", nargs="+", default=["key-sentences", "oracle"], help="names or folders"
    )
    parser.add_argument("--limit", type=int, help="the most rows of each set")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args(arguments)

    selectors = {name: load_extractor(name, device=options.device) for name in options.extractors}
    print(HEADER, "| --- | --- | ---: | ---: | ---: | ---: | --- |", sep="\n")
    for name in options.sets:
        source = options.data / name / f"{options.split}.jsonl.xz"
        rows = read_records(source, limit=options.limit, require=("summary",))
        measure(name, [parse_record(row) for row in rows], selectors)


if __name__ == "__main__":
    main()
