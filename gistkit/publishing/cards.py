"""Model cards, generated from a run."""

import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData
from transformers.dynamic_module_utils import get_imports

from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.remote_code import code_files
from gistkit.tokenization.languages import language_code

from .runs import NOTES, RUN_FILE, is_hub_id, read_json, shareable

CARD_FILE = "README.md"
TEMPLATE = Path(__file__).with_name("card_template.md")

_METRICS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeLsum": "ROUGE-Lsum"}
_WITH_TRANSFORMERS = {
    "typing_extensions",
    "huggingface_hub",
    "numpy",
    "regex",
    "safetensors",
    "tokenizers",
    "tqdm",
    "transformers",
}
_PACKAGE_NAMES = {"dateutil": "python-dateutil", "text_to_num": "text2num"}
_NAME_LINE = re.compile(r'^name = ".*"(?=  # a Hub id or a folder\r?$)', re.MULTILINE)
_HUB_LANGUAGE = re.compile("[a-z]{2,3}|code|multilingual")
_SEAL = re.compile(r"<!-- gistkit (\w+) -->\n")
#: The titles of the blank cards of transformers and peft, and the comment that the Trainer leaves in a draft.
_BLANK = "# Model Card for Model ID"
_DRAFT = "This model card has been generated automatically according to the information the Trainer"


def write_card(folder: str | os.PathLike[str], run: Mapping[str, Any] | None = None) -> Path:
    """Write the card of a saved model, from `run` or else the folder's run.json. An edited card is kept."""
    folder = Path(folder)
    file = folder / CARD_FILE
    old = read_card(file)
    if is_replaceable(old):
        config = read_json(folder / "config.json")
        run = read_json(folder / RUN_FILE) if run is None else run
        if config.get("model_type") not in MODEL_TYPES and not run.get("recipe"):
            raise ValueError(f"{folder} holds no gistkit model, so no card can be written for it.")
        output = run.get("recipe", {}).get("training", {}).get("output_dir") or folder
        languages = read_json(folder / "processor_config.json").get("languages")
        card = make_card(Path(output).resolve().name, config["model_type"], languages, run, draft=old)
        file.write_text(card, encoding="utf-8")
    return file


def read_card(file: Path) -> str:
    """A card's text, which is empty if there is no such file."""
    try:
        return file.read_text("utf-8-sig") if file.is_file() else ""
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not in UTF-8, as the Hub requires.") from None


def is_draft(card: str) -> bool:
    """Whether a card is missing, or is one of the stubs that transformers and peft write."""
    return not card.strip() or _BLANK in card or _DRAFT in card


def is_replaceable(card: str) -> bool:
    """Whether a card is a stub, or was generated here and has not been edited since."""
    seal = _SEAL.search(card)
    return is_draft(card) or bool(seal and seal[1] == _digest(card))


def renamed(card: str, name: str) -> str:
    """The card, with its snippet loading the model of this name."""
    return _NAME_LINE.sub(lambda _: f"name = {json.dumps(name, ensure_ascii=False)}", card)


def with_tags(card: str, tags: Sequence[str]) -> str:
    """The card, with these tags among its own."""
    parsed: Any = ModelCard(card, ignore_metadata_errors=True)
    if not set(tags) - set(parsed.data.tags or ()):
        return card
    parsed.data.tags = list(dict.fromkeys([*(parsed.data.tags or ()), *tags]))
    return _sealed(str(parsed)) if is_replaceable(card) else str(parsed)


def with_hub_languages(card: str) -> str:
    """A generated card, with only the language codes that the Hub accepts. Older folders have others."""
    parsed: Any = ModelCard(card, ignore_metadata_errors=True)
    if not is_replaceable(card) or parsed.data.language == (codes := _hub_languages(parsed.data.language)):
        return card
    parsed.data.language = codes
    return _sealed(str(parsed))


def _hub_languages(languages: str | Sequence[str] | None) -> list[str] | None:
    """The Hub refuses a card with anything but bare ISO 639 codes in lower case: no "zh-CN" or "English"."""
    codes = map(language_code, [languages] if isinstance(languages, str) else languages or ())
    return [code for code in dict.fromkeys(codes) if _HUB_LANGUAGE.fullmatch(code)] or None


@cache
def required_packages(model_type: str) -> tuple[str, ...]:
    """What a model's code imports, beyond the standard library and what transformers brings."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in code_files(model_type).items():
            Path(folder, name).write_text(text, encoding="utf-8")
        modules = {module for file in Path(folder).iterdir() for module in get_imports(file)}
    modules -= {*sys.stdlib_module_names, *_WITH_TRANSFORMERS}
    return tuple(sorted(_PACKAGE_NAMES.get(module, module) for module in modules))


def make_card(
    name: str,
    model_type: str,
    languages: Sequence[str] | None,
    run: Mapping[str, Any],
    *,
    adapter: bool = False,
    draft: str = "",
) -> str:
    """The text of a card. Of a Trainer's `draft`, the metadata and the account of the training are kept."""
    base = run.get("base_model") if is_hub_id(run.get("base_model")) else None
    own, notes = MODEL_TYPES.get(model_type), NOTES["foreign"]
    if own:
        notes = yaml.safe_load(
            files(f"gistkit.modeling.{model_type}").joinpath("card.yaml").read_text("utf-8")
        )
    run, title = shareable(dict(run)), name.rpartition("/")[2]
    scores = _scores(run)
    data: Any = ModelCard(draft, ignore_metadata_errors=True).data if _DRAFT in draft else ModelCardData()
    if not is_hub_id(data.base_model):
        data.base_model = base
    tags = [tag for tag in data.tags or () if not tag.startswith("base_model:")]  # peft's, which name a path
    data.tags = list(dict.fromkeys(["gistkit", "summarization", model_type, *tags]))
    data.library_name, data.pipeline_tag = "peft" if adapter else "transformers", "summarization"
    data.language = _hub_languages(data.language or languages)
    data.license = data.license or run.get("license")
    data.model_name, data.eval_results = title, _results(scores) or data.eval_results or None

    codes = _hub_languages(languages) or ["en"]
    language = "en" if "en" in codes else codes[0]
    sample = NOTES["samples"].get(language)
    card = ModelCard.from_template(
        data,
        template_path=str(TEMPLATE),
        plain=_plain,
        literal=lambda text: json.dumps(text, ensure_ascii=False),
        title=title,
        name=name,
        model_class=own and own.classes["modeling"],
        notes=notes,
        run=run,
        base=data.base_model,
        adapter=adapter,
        languages=languages,
        packages=sorted([*required_packages(model_type), *(["peft"] if adapter else [])])
        if own
        else ["gistkit"],
        sample=sample,
        scores=scores,
        metrics=_METRICS,
        recipe=yaml.safe_dump(_settings(run.get("recipe", {})), sort_keys=False, allow_unicode=True).strip(),
        noncommercial=bool(
            re.search(r"\bNC\b|non-?commercial", run.get("data", {}).get("licence") or "", re.I)
        ),
        trainer_results=draft.partition("on the evaluation set:\n")[2].partition("\n\n")[0],
        trainer_procedure=draft.partition("## Training procedure")[2].strip() if _DRAFT in draft else "",
    )
    return _sealed(re.sub(r"\n{3,}", "\n\n", str(card)))


def _scores(run: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each measurement: its data, split, rows and scores."""
    found = [dict(score) for score in run.get("scores", ())]
    if (validation := run.get("validation")) and (validation.keys() & _METRICS or validation.get("loss")):
        data = run["data"]
        found.append(
            {"data": data["name"], "split": "validation", "rows": data["validation_rows"], **validation}
        )
    return found


def _results(scores: Sequence[Mapping[str, Any]]) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="summarization",
            dataset_type=re.sub(r"[^\w.]+", "-", score["data"].lower(), flags=re.ASCII).strip("-")
            or "custom",
            dataset_name=score["data"],
            dataset_split=score["split"],
            metric_type=metric,
            metric_name=title + (" (oracle guidance)" if score.get("oracle") else ""),
            metric_value=round(score[metric], 2),
        )
        for score in scores
        for metric, title in (_METRICS | {"loss": "Loss"}).items()
        if score.get(metric) is not None
    ]


def _settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """A recipe without the keys that it leaves unset."""
    pairs = ((key, _settings(value) if isinstance(value, dict) else value) for key, value in values.items())
    return {key: value for key, value in pairs if value not in (None, {}, [])}


def _plain(text: Any) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split()))


def _sealed(card: str) -> str:
    """The card, with a checksum at its end that shows whether it was edited later."""
    text = _SEAL.sub("", card).rstrip() + "\n\n"
    return f"{text}<!-- gistkit {_digest(text)} -->\n"


def _digest(card: str) -> str:
    return hashlib.sha256(_NAME_LINE.sub("", _SEAL.sub("", card)).encode()).hexdigest()[:12]
