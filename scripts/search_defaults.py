"""Can the unaided summary be bettered? Tries guidance, lengths, and choices among candidates.

Each setting's summaries are kept in a folder, so a stopped run resumes.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

from news_runs import (
    Row,
    gain,
    kept,
    rouge,
    stock_summaries,
    table_head,
    table_row,
    three_scores,
    unreferenced,
)

import gistkit
from gistkit.evaluation import score_rows
from gistkit.loading import DEFAULT_BASE, choose_device, load
from gistkit.pipelines.summary_search import Source, SummarySearch
from gistkit.reading import read_records
from gistkit.selection import load_extractor
from gistkit.tokenization.records import Record, parse_record

BEAMS = 4
STOCK, UNGUIDED, ALL_BEAMS = "stock BART", "no guidance", f"{BEAMS} beams"
SEARCHES = {
    UNGUIDED: {},
    "min_length 40": {"min_length": 40},
    "min_length 48": {"min_length": 48},
    "length_penalty 1": {"length_penalty": 1.0},
}
Rule = Callable[[Record, Sequence[str]], Sequence[float]]


class Writers:
    """The ways to summarize the rows. None of them sees a reference."""

    def __init__(self, rows: Sequence[Row], base: str, size: int) -> None:
        self.rows, self.base, self.size = unreferenced(rows), base, size
        self.records = [*map(parse_record, self.rows)]
        self.pipeline = cache(lambda: gistkit.pipeline("abstractive", base, batch_size=size))
        self.guided = cache(self._guided)

    def stock(self) -> list[str]:
        return stock_summaries(self.rows, choose_device(), self.size, self.base)

    def search(self, extractor: str | None = None, **options: Any) -> list[str]:
        records = self.guided(extractor) if extractor else self.records
        return [result["summary_text"] for result in self.pipeline()(records, **options)]

    def beams(self) -> list[list[str]]:
        processor = self.pipeline().processor
        search = SummarySearch(self.pipeline().model, processor, None, {})
        sources = [Source(processor.encode_source(r, []), processor.draft_checker(r)) for r in self.records]
        batches = (sources[start : start + self.size] for start in range(0, len(sources), self.size))
        return [[*map(processor.join_sentences, some)] for b in batches for some in search.write(b, BEAMS)]

    def _guided(self, extractor: str) -> list[Record]:
        select = load_extractor(extractor)
        return [
            parse_record(record, guidance=[record.sentences[i].text for i in sorted(select(record).chosen)])
            for record in self.records
        ]


def consensus(record: Record, pool: Sequence[str]) -> list[float]:
    """Each candidate's mean ROUGE-1 against all of them."""
    return [score_rows([text] * len(pool), list(pool))["rouge1"].mean() for text in pool]


def report(rows: Sequence[Row], records: Sequence[Record], runs: dict[str, Any], ranker: str | None) -> None:
    tracers = {id(record): gistkit.GuidedMoEProcessor.tracer(record) for record in records}

    def unsupported(record: Record, summary: str) -> int:
        sentences = gistkit.GuidedMoEProcessor.split_sentences(summary)
        return sum(len(tracers[id(record)].trace(s.text)["unsupported"]) for s in sentences)

    rules: dict[str, Rule] = {
        "unsupported facts": lambda record, pool: [-unsupported(record, text) for text in pool],
        "consensus": consensus,
    }
    if ranker:
        model, processor = load(ranker)
        rules["the ranker"] = lambda record, pool: processor.score_candidates(model, record, list(pool))
    steered = [runs[UNGUIDED], *(summaries for name, summaries in runs.items() if " at " in name)]
    pools = {ALL_BEAMS: runs.pop(ALL_BEAMS), f"{len(steered)} steered": [*zip(*steered, strict=True)]}
    for kind, candidates in pools.items():
        for name, rule in rules.items():
            scored = zip(candidates, map(rule, records, candidates), strict=True)
            runs[f"{kind}, by {name}"] = [p[max(range(len(p)), key=s.__getitem__)] for p, s in scored]

    baseline = rouge(runs[STOCK], rows)
    print(table_head(f"{len(rows)} rows", "ROUGE-1 / 2 / Lsum", "ROUGE-1 over stock", "unsupported"))
    for name, summaries in runs.items():
        scores, flags = rouge(summaries, rows), mean(map(unsupported, records, summaries))
        print(table_row(name, three_scores(scores), gain(scores, baseline), f"{flags:.2f}"), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="validation records")
    parser.add_argument("folder", type=Path, help="for the summaries of these rows")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--extractors", nargs="*", default=["lead", "key-sentences", "query-scorer"])
    parser.add_argument("--strengths", nargs="+", type=float, default=[1, 2, 4])
    parser.add_argument("--ranker", help="a trained MatchSum folder")
    parser.add_argument("--base", default=DEFAULT_BASE)
    parser.add_argument("--batch-size", type=int, default=4)
    arguments = parser.parse_args()

    rows = read_records(arguments.data, limit=arguments.rows)
    writers = Writers(rows, arguments.base, arguments.batch_size)
    settings: dict[str, Callable[[], list[Any]]] = {
        f"{Path(name).name} at {strength:g}": partial(writers.search, name, guidance_strength=strength)
        for name in arguments.extractors
        for strength in arguments.strengths
    }
    settings |= {name: partial(writers.search, **options) for name, options in SEARCHES.items()}
    settings |= {ALL_BEAMS: writers.beams, STOCK: writers.stock}
    runs = {name: kept(arguments.folder, name, write) for name, write in settings.items()}
    report(rows, writers.records, runs, arguments.ranker)


if __name__ == "__main__":
    main()
