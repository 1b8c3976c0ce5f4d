"""Can the unaided summary be bettered? Tries guidance from extractors, and choices among candidates."""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from news_runs import Row, gain, rouge, stock_summaries, table_head, table_row, three_scores, unreferenced

import gistkit
from gistkit.loading import DEFAULT_BASE, load
from gistkit.pipelines.summary_search import Source, SummarySearch
from gistkit.reading import read_records
from gistkit.selection import load_extractor
from gistkit.tokenization.records import Record, parse_record

BEAMS = 4


class Trials:
    """Each setting's summaries, printed beside stock BART's as they come."""

    def __init__(self, rows: Sequence[Row], stock: list[str]) -> None:
        self.rows, self.baseline = rows, rouge(stock, rows)
        self.records = [*map(parse_record, unreferenced(rows))]
        self.tracers = {id(record): gistkit.GuidedMoEProcessor.tracer(record) for record in self.records}
        self.summaries: dict[str, list[str]] = {}
        print(table_head("setting", "ROUGE-1 / 2 / Lsum", "ROUGE-1 over stock", "unsupported a summary", "s"))
        self.add("stock BART", lambda: stock)

    def add(self, name: str, write: Callable[[], list[str]]) -> None:
        started = time.perf_counter()
        summaries = self.summaries[name] = write()
        seconds = f"{time.perf_counter() - started:.0f}"
        scores = rouge(summaries, self.rows)
        flags = f"{mean(map(self.unsupported, self.records, summaries)):.2f}"
        print(table_row(name, three_scores(scores), gain(scores, self.baseline), flags, seconds), flush=True)

    def unsupported(self, record: Record, summary: str) -> int:
        sentences = gistkit.GuidedMoEProcessor.split_sentences(summary)
        return sum(len(self.tracers[id(record)].trace(s.text)["unsupported"]) for s in sentences)

    def choose(self, name: str, pools: Sequence[Sequence[str]], ranker: Any) -> None:
        """From each record's candidates, by each rule. Of equals, the first."""

        def best(rule: Callable[[Record, Sequence[str]], Sequence[float]]) -> list[str]:
            scored = zip(pools, map(rule, self.records, pools), strict=True)
            return [pool[max(range(len(pool)), key=scores.__getitem__)] for pool, scores in scored]

        self.add(
            f"{name}, by unsupported facts",
            lambda: best(lambda record, pool: [-self.unsupported(record, text) for text in pool]),
        )
        if ranker:
            model, processor = ranker
            self.add(
                f"{name}, by the ranker",
                lambda: best(lambda record, pool: processor.score_candidates(model, record, list(pool))),
            )


def beams(summarize: Any, records: Sequence[Record], size: int) -> list[list[str]]:
    processor = summarize.processor
    search = SummarySearch(summarize.model, processor, None, {})
    rows = [
        Source(processor.encode_source(record, []), processor.draft_checker(record)) for record in records
    ]
    drafts = [one for start in range(0, len(rows), size) for one in search.write(rows[start:][:size], BEAMS)]
    return [[processor.join_sentences(draft) for draft in some] for some in drafts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="validation records")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--extractors", nargs="+", default=["lead", "key-sentences", "query-scorer"])
    parser.add_argument("--strengths", nargs="+", type=float, default=[0.5, 1, 2, 3])
    parser.add_argument("--ranker", help="a trained MatchSum folder")
    parser.add_argument("--base", default=DEFAULT_BASE)
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--output", type=Path, help="a JSON file for every setting's summaries")
    arguments = parser.parse_args()

    rows, size = read_records(arguments.data, limit=arguments.rows), arguments.batch_size
    summarize = gistkit.pipeline("abstractive", arguments.base, batch_size=size)
    trials = Trials(rows, stock_summaries(rows, summarize.device, size, arguments.base))

    def write(records: Sequence[Record], **options: Any) -> list[str]:
        return [result["summary_text"] for result in summarize(records, **options)]

    trials.add("no guidance", lambda: write(trials.records, guidance_strength=0))
    for name in arguments.extractors:
        select = load_extractor(name)
        records = [
            parse_record(record, guidance=[record.sentences[i].text for i in sorted(select(record).chosen)])
            for record in trials.records
        ]
        for strength in arguments.strengths:
            setting = f"{Path(name).name} at {strength:g}"
            trials.add(setting, lambda r=records, s=strength: write(r, guidance_strength=s))

    ranker = arguments.ranker and load(arguments.ranker)
    steered = [summaries for name, summaries in trials.summaries.items() if name != "stock BART"]
    trials.choose(f"{len(steered)} steered", list(zip(*steered, strict=True)), ranker)
    trials.choose(f"{BEAMS} beams", beams(summarize, trials.records, size), ranker)
    if arguments.output:
        arguments.output.write_text(json.dumps(trials.summaries), encoding="utf-8")


if __name__ == "__main__":
    main()
