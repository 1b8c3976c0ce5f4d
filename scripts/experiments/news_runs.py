"""What the measurements of the abstractive method share: articles, stock BART, and table cells."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from gistkit.evaluation import score_rows
from gistkit.evaluation.bootstrap import paired_difference
from gistkit.modeling.loading import DEFAULT_BASE, DEFAULT_REVISION
from gistkit.reading import read_records
from gistkit.records import parse_record
from gistkit.selection import load_extractor
from gistkit.tokenization.words import count_words

Row = Mapping[str, Any]
SCORES = ("rouge1", "rouge2", "rougeLsum")


def articles(file: Path, count: int) -> list[Any]:
    """The first articles of 300 to 650 words."""
    return [row for row in read_records(file) if 300 <= count_words(row["document"]) <= 650][:count]


def unreferenced(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """The rows as a user would give them: without their references."""
    return [{key: row[key] for key in ("document", "documents") if row.get(key)} for row in rows]


def stock_summaries(rows: Sequence[Row], device: Any, batch_size: int, base: str = DEFAULT_BASE) -> list[str]:
    """What transformers' own BART writes with its own search, from each text cut to its window."""
    revision = DEFAULT_REVISION if base == DEFAULT_BASE else None
    tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    model = AutoModelForSeq2SeqLM.from_pretrained(base, revision=revision, dtype="float32").to(device)
    cut = {"truncation": True, "max_length": model.config.max_position_embeddings}
    summaries = []
    for start in range(0, len(rows), batch_size):
        texts = [row["document"] for row in rows[start : start + batch_size]]
        batch = tokenizer(texts, padding=True, return_tensors="pt", **cut).to(model.device)
        summaries += tokenizer.batch_decode(model.generate(**batch), skip_special_tokens=True)
    return summaries


def key_sentences(rows: Sequence[Row], extractor: str) -> list[list[str]]:
    """Each row's guidance, in reading order. Only the oracle is shown the reference."""
    select = load_extractor(extractor)
    records = map(parse_record, rows if extractor == "oracle" else unreferenced(rows))
    return [[record.sentences[i].text for i in sorted(select(record).chosen)] for record in records]


def kept(folder: Path, name: str, write: Callable[[], Any]) -> Any:
    """What `write` gives, from the folder if it has been run before."""
    file = folder / f"{name}.json"
    if not file.is_file():
        started = time.perf_counter()
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(write()))
        print(f"{name}: written in {time.perf_counter() - started:.0f} s", flush=True)
    return json.loads(file.read_text())


def texts_of(results: Sequence[Row]) -> list[str]:
    return [result["summary_text"] for result in results]


def rouge(summaries: Sequence[str], rows: Sequence[Row]) -> dict[str, np.ndarray]:
    return score_rows(summaries, [row.get("references") or row["summary"] for row in rows])


def three_scores(scores: Mapping[str, np.ndarray]) -> str:
    return " / ".join(f"{scores[name].mean():.1f}" for name in SCORES)


def gain(scores: Mapping[str, np.ndarray], baseline: Mapping[str, np.ndarray]) -> str:
    """The paired difference in ROUGE-1, with its 95% interval."""
    difference = paired_difference(scores["rouge1"], baseline["rouge1"])
    return f"{difference.mean:+.2f} ({difference.low:+.2f} to {difference.high:+.2f})"


def table_row(*cells: Any) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def table_head(*cells: str) -> str:
    return f"{table_row(*cells)}\n{table_row(*['---'] * len(cells))}"
