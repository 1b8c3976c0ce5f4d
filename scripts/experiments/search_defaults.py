"""Can the unaided summary be bettered? Tries minimum lengths, guidance, and choices among candidates.

Each setting's beams are kept in a folder, so a stopped run resumes. So are the encoder's states, which no
setting changes.
"""

import argparse
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from news_runs import (
    Row,
    gain,
    generated,
    kept,
    key_sentences,
    rouge,
    table_head,
    table_row,
    three_scores,
    unreferenced,
)
from torch import Tensor

import gistkit
from gistkit.evaluation import score_rows
from gistkit.grounding.tracing import tracer
from gistkit.modeling.budgets import rank
from gistkit.modeling.guided_moe.ranking import expected_overlaps
from gistkit.modeling.kernels.decoding_cache import Memory
from gistkit.modeling.loading import DEFAULT_MODEL, load
from gistkit.reading import read_records
from gistkit.records import Record, Request, parse_record
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import count_words

STOCK = "stock BART"
Pools = list[list[str]]  # for each row its candidates, the likeliest first
Rule = Callable[[Record, Sequence[str]], Sequence[float]]


def keep_states(encoder: Any, folder: Path) -> None:
    """Make the encoder read each distinct input only once."""
    encode = encoder._encode
    folder.mkdir(parents=True, exist_ok=True)

    def from_folder(ids: Tensor, mask: Tensor, layers: Iterable[Any]) -> Memory:
        real = mask.bool()
        states = torch.zeros(*ids.shape, encoder.config.hidden_size, device=ids.device)
        for number, own in enumerate(row[keep] for row, keep in zip(ids, real, strict=True)):
            file = folder / hashlib.sha256(str(own.tolist()).encode()).hexdigest()
            if not file.is_file():
                torch.save(encode(own[None], None, layers).states[0, : len(own)], folder / "partial")
                (folder / "partial").rename(file)
            states[number, real[number]] = torch.load(file).to(states)
        return Memory(states.to(encoder.embed_norm.weight.dtype), real)

    encoder._encode = from_folder


class Writers:
    """The ways to summarize the rows. None of them sees a reference."""

    def __init__(self, rows: Sequence[Row], make: Callable[[], Any], size: int) -> None:
        self.rows, self.pipeline, self.size = unreferenced(rows), cache(make), size
        self.records = [*map(parse_record, self.rows)]
        self.guided = cache(self._guided)

    def stock(self) -> Pools:
        """Plain `generate` on the raw text, which writes stock BART's tokens several times as fast."""
        model, tokenizer = self.pipeline().model, self.pipeline().processor.tokenizer
        return [[summary] for summary in generated(model, tokenizer, self.rows, self.size)]

    def beams(self, least: int, extractor: str | None = None, **settings: Any) -> Pools:
        """The beams among which the pipeline would choose, with a minimum length of `least`."""
        summarize, pools = self.pipeline(), []

        def keep(texts: list[str]) -> list[float]:
            pools.append(texts)
            return [0.0] * len(texts)

        request = Request.of(**settings)
        search = summarize.writer.search(request)
        for records in self._batches(self.guided(extractor) if extractor else self.records):
            sources = (
                summarize.writer.source(summarize.assign(record, request), request) for record in records
            )
            search.write([replace(s, free_opening=True, usual_least=least, score=keep) for s in sources])
        return pools

    def _batches(self, items: list[Any]) -> Iterator[list[Any]]:
        return (items[start : start + self.size] for start in range(0, len(items), self.size))

    def _guided(self, extractor: str) -> list[Record]:
        guidance = key_sentences(self.rows, extractor)
        return [parse_record(r, guidance=keys) for r, keys in zip(self.records, guidance, strict=True)]


def consensus(record: Record, pool: Sequence[str]) -> list[float]:
    """Each candidate's mean ROUGE-1 against all of them."""
    return [score_rows([text] * len(pool), list(pool))["rouge1"].mean() for text in pool]


def best(records: Sequence[Record], pools: Iterable[Sequence[str]], rule: Rule) -> list[str]:
    return [pool[rank(rule(record, pool))[0]] for record, pool in zip(records, pools, strict=True)]


def report(
    rows: Sequence[Row], records: Sequence[Record], pools: dict[str, Pools], plain: str, ranker: str | None
) -> None:
    """`plain` names the unguided run that the guided ones and the other choices are compared with."""
    tracers = {id(record): tracer(record) for record in records}

    def unsupported(record: Record, summary: str) -> int:
        sentences = split_sentences(summary)
        return sum(len(tracers[id(record)].trace(s.text)["unsupported"]) for s in sentences)

    rules: dict[str, Rule] = {
        "expected overlap": expected_overlaps,
        "unsupported facts": lambda record, pool: [-unsupported(record, text) for text in pool],
        "consensus": consensus,
    }
    if ranker:
        model, processor = load(ranker)
        rules["MatchSum"] = lambda record, pool: processor.score_candidates(model, record, list(pool))
    runs = {name: [pool[0] for pool in some] for name, some in pools.items()}
    choices: dict[str, Any] = {plain: pools[plain]}
    if steered := [summaries for name, summaries in runs.items() if " at " in name]:
        choices[f"{len(steered)} steered and the unsteered"] = [*zip(runs[plain], *steered, strict=True)]
    for name in [name for name in pools if name not in (STOCK, plain)]:
        runs[f"{name}, by expected overlap"] = best(records, pools[name], expected_overlaps)
    for kind, candidates in choices.items():
        runs |= {f"{kind}, by {name}": best(records, candidates, rule) for name, rule in rules.items()}

    baselines = [rouge(runs[name], rows) for name in (STOCK, plain)]
    heads = "ROUGE-1 / 2 / Lsum", "ROUGE-1 over stock", f"over {plain}", "words", "unsupported"
    print(table_head(f"{len(rows)} rows", *heads))
    for name, summaries in runs.items():
        scores = rouge(summaries, rows)
        words, flags = mean(map(count_words, summaries)), mean(map(unsupported, records, summaries))
        gains = (gain(scores, baseline) for baseline in baselines)
        print(table_row(name, three_scores(scores), *gains, f"{words:.0f}", f"{flags:.2f}"), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="validation records; or test records, for the winner")
    parser.add_argument("folder", type=Path, help="for the summaries of these rows, at this precision")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument(
        "--minimums", nargs="+", type=int, default=[56, 30, 40], help="in tokens; guidance gets the last"
    )
    parser.add_argument("--extractors", nargs="*", default=["key-sentences", "query-scorer"])
    parser.add_argument("--strengths", nargs="+", type=float, default=[1, 2, 4])
    parser.add_argument("--ranker", help="a trained MatchSum folder")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="or a BART checkpoint")
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--batch-size", type=int, default=20)
    arguments = parser.parse_args()

    def make_pipeline() -> Any:
        summarize = gistkit.pipeline("abstractive", arguments.model, arguments.precision)
        keep_states(summarize.model.encoder, arguments.folder / "states")
        return summarize

    rows = read_records(arguments.data, limit=arguments.rows)
    writers = Writers(rows, make_pipeline, arguments.batch_size)
    settings: dict[str, Callable[[], Pools]] = {STOCK: writers.stock}
    settings |= {f"minimum {least}": partial(writers.beams, least) for least in arguments.minimums}
    least = arguments.minimums[-1]
    for name in arguments.extractors:
        for strength in arguments.strengths:
            setting = partial(writers.beams, least, name, guidance_strength=strength)
            settings[f"{Path(name).name} at {strength:g}, minimum {least}"] = setting
    pools = {name: kept(arguments.folder, name, write) for name, write in settings.items()}
    report(rows, writers.records, pools, f"minimum {least}", arguments.ranker)


if __name__ == "__main__":
    main()
