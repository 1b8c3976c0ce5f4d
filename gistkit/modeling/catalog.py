"""The pretrained models that gistkit downloads by itself."""

import json
import logging
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from huggingface_hub import constants, try_to_load_from_cache

from .room import check_disk

logger = logging.getLogger("gistkit")


@dataclass(frozen=True)
class DefaultModel:
    """`revision` is the commit that gistkit's figures were measured with."""

    name: str
    revision: str
    megabytes: int
    licence: str
    job: str

    @property
    def size(self) -> str:
        return f"{self.megabytes / 1000:.1f} GB" if self.megabytes >= 1000 else f"{self.megabytes} MB"


DEFAULT_MODELS = (
    BART := DefaultModel(
        "facebook/bart-large-cnn", "37f520fa929c961707657b28798b30c003dd100b", 1630, "MIT", "writes news"
    ),
    CHAT_WRITER := DefaultModel(
        "HuggingFaceTB/SmolLM3-3B",
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        6170,
        "Apache-2.0",
        "writes all but news",
    ),
    CHECKER := DefaultModel(
        "MoritzLaurer/deberta-v3-large-zeroshot-v2.0",
        "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2",
        870,
        "MIT",
        "checks summaries",
    ),
    MULTILINGUAL_CHECKER := DefaultModel(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        570,
        "MIT",
        "checks other languages than English",
    ),
    ENCODER := DefaultModel(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        90,
        "Apache-2.0",
        "finds evidence and key sentences",
    ),
    MULTILINGUAL_ENCODER := DefaultModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        470,
        "Apache-2.0",
        "finds the sentences that fit a query",
    ),
    DefaultModel(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        "1427fd652930e4ba29e8149678df786c240d8825",
        470,
        "Apache-2.0",
        "ranks the answers to a question",
    ),
    DefaultModel(
        "cross-encoder/nli-deberta-v3-xsmall",
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        280,
        "Apache-2.0",
        "reads sentences for headlines",
    ),
)


def default_model(name: str) -> DefaultModel | None:
    return next((model for model in DEFAULT_MODELS if model.name == name), None)


def is_downloaded(name: str, revision: str | None) -> bool:
    """Whether the Hub's cache has this model's weights, in one file or in all of its shards."""

    def cached(file: str) -> str | None:
        found = try_to_load_from_cache(name, file, revision=revision)
        return found if isinstance(found, str) else None

    if cached("model.safetensors") or cached("pytorch_model.bin"):
        return True
    index = cached("model.safetensors.index.json")
    return bool(index and all(map(cached, {*json.loads(Path(index).read_bytes())["weight_map"].values()})))


@cache
def announce_download(name: str) -> None:
    """Say what is about to be fetched, if it is a default model that the cache lacks and the disk holds."""
    model = default_model(name)
    if model and not is_downloaded(name, model.revision):
        check_disk(name, {Path(constants.HF_HUB_CACHE): model.megabytes * 1e6})
        logger.warning(f"Fetching {name} ({model.size}), which {model.job}. This happens once.")
