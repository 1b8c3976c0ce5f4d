"""A chat model writes the summaries that a student learns from. Its work is stored, so a run resumes."""

import hashlib
import json
import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from datasets import Dataset
from tqdm.auto import tqdm

from gistkit.modeling.catalog import CHAT_WRITER
from gistkit.pipelines.routes import ENDPOINT_VARIABLE, MODEL_VARIABLE
from gistkit.pipelines.routing import Router
from gistkit.prediction.files import json_line, write_whole
from gistkit.records import Record
from gistkit.request import OptionError, Request
from gistkit.results import Result
from gistkit.templates import NO_TEMPLATE, load_template
from gistkit.tokenization.words import join_sentences

from .data import Row, cache_key, unlabelled_row
from .recipe import TeacherSettings
from .timing import about

logger = logging.getLogger("gistkit")

BATCH = 8


class Teacher:
    """Keeps a file for each row in `folder`. It loads its model only for a row that has none."""

    def __init__(self, settings: TeacherSettings, folder: Path, device: Any) -> None:
        model, endpoint = settings.model, settings.endpoint
        if not (model or endpoint):
            model, endpoint = (os.environ.get(name) or None for name in (MODEL_VARIABLE, ENDPOINT_VARIABLE))
        self.name = model or ("a model at an endpoint" if endpoint else CHAT_WRITER.name)
        self.router = Router(
            "abstractive", model if endpoint else self.name, device=device, endpoint=endpoint
        )
        self.request = Request(
            template=settings.template or NO_TEMPLATE,
            instruction=settings.instruction,
            max_words=settings.max_words,
        )
        self.folder = folder
        self._task = [self.name, repr(load_template(settings.template or NO_TEMPLATE)), settings.instruction]
        self._task.append(str(settings.max_words))

    def label(self, train: Dataset, validation: Dataset | None) -> tuple[Dataset, Dataset | None]:
        """The rows with the teacher's summaries. A validation row keeps its own, and gets no guidance."""
        unlabelled = [row for row in validation or () if not row["references"]]
        self._write([*train, *unlabelled])
        taught = self._labelled(train, self._lesson)
        if len(taught) < len(train):
            logger.warning(f"{len(train) - len(taught):,} of {len(train):,} rows got no sound summary.")
        if validation is None:
            return taught, None
        return taught, self._labelled(
            validation, lambda row: {"references": row["references"] or self._lesson(row)["references"]}
        )

    def _labelled(self, records: Dataset, change: Callable[[Row], Row]) -> Dataset:
        changes = [*map(change, records)]
        kept = [number for number, one in enumerate(changes) if one["references"]]
        if not kept:
            raise ValueError(f"{self.name} wrote no summary that passed the check: try another teacher.")
        key = cache_key(records._fingerprint, changes)
        changed = records.map(
            lambda _, n: changes[n], with_indices=True, features=records.features, new_fingerprint=key
        )
        return changed.select(kept)

    def _write(self, rows: list[Row]) -> None:
        waiting = [row for row in rows if not self._file(row).is_file()]
        if not waiting:
            return
        self.router.usual_method().check_request(self.request)
        started = time.monotonic()
        outcomes = self.router.run(waiting, self.request, read=unlabelled_row, batch_size=BATCH, window=1)
        bar = tqdm(
            outcomes, "Teaching", len(rows), initial=len(rows) - len(waiting), unit="row", disable=None
        )
        for done, outcome in enumerate(bar, 1):
            if isinstance(outcome.result, OptionError):
                raise outcome.result
            if isinstance(outcome.result, Exception) or outcome.record is None:
                logger.warning(f"The record {outcome.row['id']!r} is left out: {outcome.result}")
            else:
                lesson = {"id": outcome.row["id"], **_lesson_of(outcome.result, outcome.record)}
                write_whole(self._file(outcome.row), json_line(lesson))
            if done == BATCH < len(waiting):
                left = (time.monotonic() - started) * (len(waiting) / done - 1)
                logger.warning(f"The teacher will take {about(left)} more. Training follows.")

    def _lesson(self, row: Row) -> Row:
        file = self._file(row)
        stored = json.loads(file.read_bytes()) if file.is_file() else {"references": [], "guidance": []}
        return {name: stored[name] for name in ("references", "guidance")}

    def _file(self, row: Row) -> Path:
        key = json.dumps([self._task, unlabelled_row(row)], sort_keys=True)
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


def _lesson_of(result: Result, record: Record) -> Row:
    """The teacher's own sentences that stood, each after its section's title, and their main sources."""
    kept = [one for one in result["sentences"] if one["verdict"] != "unsupported" and not one.get("quoted")]
    texts = [f"{one['section']}: {one['text']}" if "section" in one else one["text"] for one in kept]
    spans = sorted({(s["document"], s["start"], s["end"]) for one in kept for s in one["sources"][:1]})
    return {
        "references": [join_sentences(texts)] if texts else [],
        "guidance": [record.documents[number].text[start:end] for number, start, end in spans],
    }
