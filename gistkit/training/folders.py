"""Where a run keeps its checkpoints, what it may resume, and how its output appears."""

import dataclasses
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from gistkit.publishing.cards import CARD_FILE, is_replaceable, read_card
from gistkit.publishing.runs import RUN_FILE, read_json

from .recipe import Recipe

_PLAN_FILE = "recipe.json"
#: Settings that may change between a run and its continuation.
_FREE = (
    "overwrite",
    "starter",
    "compare",
    "max_minutes",
    "data.workers",
    "data.name",
    "data.licence",
    "training.output_dir",
    "training.max_steps",
    "training.num_train_epochs",
    "training.per_device_eval_batch_size",
    "training.resume_from_checkpoint",
    "training.save_total_limit",
    "training.logging_",
    "training.dataloader_",
    "training.disable_tqdm",
    "training.report_to",
    "training.push_to_hub",
    "training.hub_",
)


def recipe_values(recipe: Recipe) -> dict[str, Any]:
    """The recipe as it is written to disk, without a token for the Hub or a teacher's address."""
    values = dataclasses.asdict(recipe)
    values["training"].pop("hub_token", None)
    (values["teacher"] or {}).pop("endpoint", None)
    return json.loads(json.dumps(values, default=str))


class RunFolders:
    """OUTPUT holds only a finished model. Work in progress lies beside it, in OUTPUT.checkpoints."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.output = Path(recipe.training["output_dir"]).expanduser()
        self._target = self.output.resolve()
        self.checkpoints = self._target.parent / f"{self._target.name}.checkpoints"

    def check(self) -> None:
        """Refuse to replace a user's files, or, without `overwrite`, the results of another recipe."""
        finished = (self.output / RUN_FILE).is_file()
        if self.output.exists() and not finished and (self.output.is_file() or any(self.output.iterdir())):
            raise ValueError(f"{self.output} is not empty and holds no run: set another training.output_dir.")
        if self.recipe.overwrite:
            return
        if self.last_checkpoint() is not None and (self.checkpoints / _PLAN_FILE).is_file():
            before = _flatten(json.loads((self.checkpoints / _PLAN_FILE).read_text())["recipe"])
            now = _flatten(recipe_values(self.recipe))
            before.setdefault("data.extractor", now["data.extractor"])  # Earlier releases had no such key.
            for key in sorted(before | now):
                if before.get(key) != now.get(key) and not key.startswith(_FREE):
                    raise self._occupied(f"a run with {key}={before.get(key)}, not {now.get(key)}")
        elif finished:
            raise self._occupied("a finished run")

    def begin(self, data_digest: str) -> None:
        """Make the folder of checkpoints ready for this recipe and these data."""
        plan = self.checkpoints / _PLAN_FILE
        resumes = not self.recipe.overwrite and self.last_checkpoint() is not None
        if resumes and plan.is_file() and json.loads(plan.read_text())["data"] != data_digest:
            raise self._occupied("a run on other data")
        for folder in self.checkpoints.glob("checkpoint-*"):
            if not resumes or not _is_complete(folder):
                shutil.rmtree(folder)
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        draft = plan.with_suffix(".partial")
        draft.write_text(json.dumps({"recipe": recipe_values(self.recipe), "data": data_digest}, indent=2))
        draft.replace(plan)

    def _occupied(self, what: str) -> ValueError:
        return ValueError(
            f"The output {self.output} belongs to {what}: "
            "set another training.output_dir, or overwrite=true to start again."
        )

    def last_checkpoint(self) -> Path | None:
        """The newest checkpoint that was written to its end."""
        complete = filter(_is_complete, self.checkpoints.glob("checkpoint-*"))
        return max(complete, key=step_of, default=None)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A folder to fill, which becomes OUTPUT only if the block succeeds. A user's files there stay."""
        draft, previous = self.checkpoints / "output.partial", self.checkpoints / "output.previous"
        for folder in (draft, previous):
            shutil.rmtree(folder, ignore_errors=True)
        draft.mkdir()
        with refusing_full_disk(self.output):
            yield draft
        names = sorted(path.name for path in draft.iterdir())
        (draft / RUN_FILE).write_text(
            json.dumps(read_json(draft / RUN_FILE) | {"files": names}, indent=2) + "\n"
        )
        if self._target.exists():
            self._carry_over(draft)
            self._target.rename(previous)
        draft.rename(self._target)
        shutil.rmtree(previous, ignore_errors=True)

    def _carry_over(self, draft: Path) -> None:
        written = {
            *read_json(self._target / RUN_FILE).get("files", ()),
            *(path.name for path in draft.iterdir()),
        }
        if not is_replaceable(read_card(self._target / CARD_FILE)):
            written.remove(CARD_FILE)
        for path in self._target.iterdir():
            if path.name not in written:
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, draft / path.name)


@contextmanager
def refusing_full_disk(folder: str | Path) -> Iterator[None]:
    """safetensors and torch each report a failed write in a way of their own."""
    try:
        yield
    except (SafetensorError, RuntimeError) as error:
        if "I/O error" not in str(error) and "inline_container" not in str(error):
            raise
        raise OSError(f"{folder} could not be written; is the disk full? ({error})") from error


def step_of(checkpoint: str | Path) -> int:
    return int(Path(checkpoint).name.removeprefix("checkpoint-"))


def _is_complete(checkpoint: Path) -> bool:
    """The trainer writes its state last."""
    try:
        return read_json(checkpoint / "trainer_state.json").get("global_step") == step_of(checkpoint)
    except (OSError, ValueError):
        return False


def _flatten(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
