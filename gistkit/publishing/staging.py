"""Which files of a folder go to the Hub, and what is added so that they load anywhere."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from transformers import AutoConfig, AutoProcessor, PreTrainedConfig

from gistkit.modeling.guided_moe.ranking import news_ranking
from gistkit.modeling.loading import STARTERS, load
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.remote_code import code_files
from gistkit.writing.prompted import TRAINED_WORDS

from .cards import CARD_FILE, is_draft, is_replaceable, make_card, read_card, renamed, with_hub_languages
from .runs import RUN_FILE, is_hub_id, read_json, shareable

logger = logging.getLogger("gistkit")

ADAPTER_FILE = "adapter_config.json"
PROCESSOR_FILE = "processor_config.json"
#: A new upload replaces all of these: an old one left behind would be loaded in place of the new weights.
WEIGHT_FILES = (
    "config.json",
    "generation_config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    ADAPTER_FILE,
    "adapter_model.safetensors",
    "adapter/*.json",
    "adapter/*.safetensors",
    RUN_FILE,
)
_OTHER_FILES = (
    PROCESSOR_FILE,
    "chat_template.jinja",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
    "*.model",
    "LICEN[CS]E*",
    "NOTICE*",
)


@dataclass
class Upload:
    """Files by their path in the repository. Those that had to be made lie in `scratch`."""

    scratch: Path
    files: dict[str, Path] = field(default_factory=dict)
    #: A generated card gives way to one that a person wrote in the repository.
    card_is_generated: bool = False

    def take(self, folder: Path) -> None:
        """Add a folder's model files. Checkpoints, logs, pickles and the owner's other files stay behind."""
        for pattern in (*WEIGHT_FILES, *_OTHER_FILES):
            self.files |= {file.relative_to(folder).as_posix(): file for file in folder.glob(pattern)}

    def write(self, name: str, content: str | dict[str, Any]) -> None:
        file = self.files[name] = self.scratch / name
        file.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        file.write_text(text, encoding="utf-8")

    def read(self, name: str) -> dict[str, Any]:
        return read_json(self.files[name]) if name in self.files else {}

    def add_code(self, model_type: str) -> None:
        """The installed code, which is what gave the model's results here."""
        for name, text in code_files(model_type).items():
            self.write(name, text)
        if (config := self.read("config.json")).get("rank_beams") and not config.get("beam_ranking"):
            self.write("config.json", config | {"beam_ranking": news_ranking()})  # Older folders lack it.


def stage(
    folder: Path, repo: str, scratch: Path, base: str | None = None, token: str | bool | None = None
) -> Upload:
    """Check a model's or an adapter's folder, and gather its upload. The folder is only read.

    `base` is the model that these weights were trained from, where no run records it. `token` reaches
    an adapter's private base.
    """
    upload = Upload(scratch)
    upload.take(folder)
    if adapter := upload.read(ADAPTER_FILE):
        base = adapter.get("base_model_name_or_path")
        model_type = _complete_adapter(upload, folder, adapter, repo, token)
    elif TRAINED_WORDS in (config := upload.read("config.json")):
        model_type = config["model_type"]
    else:
        model_type = _model_type(config, folder)
    _check_weights(upload, folder)
    if model_type in MODEL_TYPES:
        upload.add_code(model_type)
    for name in upload.files.keys() & {RUN_FILE, f"adapter/{ADAPTER_FILE}"}:
        upload.write(name, shareable(upload.read(name)))

    card = read_card(folder / CARD_FILE)
    if is_draft(card):
        run = read_json(folder / RUN_FILE) or {"base_model": base}
        languages = upload.read(PROCESSOR_FILE).get("languages")
        card = make_card(repo, model_type, languages, run, adapter=bool(adapter), draft=card)
    card = with_hub_languages(card)
    upload.card_is_generated = is_replaceable(card)
    upload.write(CARD_FILE, renamed(card, repo))
    known = {name.partition("/")[0] for name in upload.files}
    if left := sorted(
        path.name for path in folder.iterdir() if path.name not in known and path.name[0] not in "._"
    ):
        logger.info(f"Not part of the model, and so not uploaded: {', '.join(left)}.")
    return upload


def _model_type(config: dict[str, Any], source: str | Path) -> str:
    if not config:
        raise ValueError(f"{source} is not a model folder: it has no config.json or {ADAPTER_FILE}.")
    if (kind := config.get("model_type")) not in MODEL_TYPES:
        raise ValueError(
            f"{source} is a {kind} model, not one of gistkit's: run gistkit convert on it first."
        )
    AutoConfig.for_model(**config)  # refuses a newer format, which the installed code would not fit
    return kind


def _complete_adapter(
    upload: Upload, folder: Path, adapter: dict[str, Any], repo: str, token: str | bool | None
) -> str:
    """Add the base's processor, and the base itself if others could not download it. Gives the model type."""
    base = adapter.get("base_model_name_or_path") or ""
    if (folder / "trained.safetensors").is_file() or (not base and (folder.parent / RUN_FILE).is_file()):
        raise ValueError(
            f"{folder} is only part of a trained model: push the folder above it, which holds it."
        )
    saved = upload.scratch / "base"
    if is_hub_id(base):
        where = {"revision": adapter.get("revision"), "token": token}
        model_type = _model_type(PreTrainedConfig.get_config_dict(base, **where)[0], base)
        AutoProcessor.from_pretrained(base, trust_remote_code=False, **where).save_pretrained(saved)
    elif base in STARTERS or (base and Path(base).is_dir()):
        logger.warning(f"The adapter's base, {base}, is not on the Hub, so it is uploaded too.")
        model, processor = load(base, "cpu")
        model_type = model.config.model_type
        model.save_pretrained(saved)
        processor.save_pretrained(saved)
        upload.write(ADAPTER_FILE, adapter | {"base_model_name_or_path": repo, "revision": None})
    else:
        raise ValueError(
            f"The adapter's base model {base!r} cannot be found: "
            f"set base_model_name_or_path in {folder / ADAPTER_FILE} to its folder or Hub id."
        )
    own = dict(upload.files)
    upload.take(saved)
    upload.files |= own
    return model_type


def _check_weights(upload: Upload, folder: Path) -> None:
    shards = set(upload.read("model.safetensors.index.json").get("weight_map", {}).values())
    needed = (
        {"adapter_model.safetensors"} if ADAPTER_FILE in upload.files else shards or {"model.safetensors"}
    )
    for name in sorted(needed):
        if name not in upload.files:
            raise ValueError(f"{folder} has no {name}: save the model there with save_pretrained.")
        try:
            with safe_open(upload.files[name], "pt"):
                pass
        except SafetensorError as error:
            raise ValueError(f"{folder / name} is damaged: {error}.") from error
