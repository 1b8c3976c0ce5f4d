"""Writes a model's code beside its weights, so that transformers alone can load the folder.

The folder gets one entry module that imports the config, the model and the pipeline. transformers copies
all that an entry imports into its module cache, so a model loaded from there can be saved again, whole.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transformers.dynamic_module_utils import get_relative_import_files

_ENTRY = '''"""The classes that config.json names: the installed library's, or else those of this folder."""

from importlib import import_module

try:
{installed}
except ImportError:
{beside}
'''


@dataclass(frozen=True)
class Export:
    """The names of one model type's classes. A model that `writes` text is a sequence-to-sequence model."""

    config: str
    model: str
    method: str
    writes: bool = False

    @property
    def pipeline(self) -> str:
        return f"{self.method.title()}Pipeline"


EXPORTS = {
    "guided_moe": Export("GuidedMoEConfig", "GuidedMoESummarizer", "abstractive", writes=True),
    "bert_ext": Export("BertExtConfig", "BertExtScorer", "extractive"),
    "match_sum": Export("MatchSumConfig", "MatchSumRanker", "extractive"),
    "hier_gru": Export("HierGRUConfig", "HierGRUQueryScorer", "extractive"),
    "seq_copy": Export("SeqCopyConfig", "SeqCopySummarizer", "headline", writes=True),
}


def source_files(*modules: str) -> list[Path]:
    """The files of these modules, and of all the siblings that they import."""
    here = Path(__file__).parent
    # Loaded as remote code, every file is here. In gistkit they lie in three folders.
    folders = (here, here.parent / "pipelines", here.parent / "tokenization")
    files: set[Path] = set()
    for module in modules:
        found = [path for folder in folders if (path := folder / f"{module}.py").is_file()]
        if not found:
            raise OSError(f"The model's code cannot be saved: {module}.py is missing from {here}.")
        files |= {found[0], *map(Path, get_relative_import_files(found[0]))}
    return sorted(files)


def exported_classes(model_type: str) -> dict[str, str]:
    """The class that the entry module takes from each module."""
    export = EXPORTS[model_type]
    return {
        f"configuration_{model_type}": export.config,
        f"modeling_{model_type}": export.model,
        f"pipeline_{export.method}": export.pipeline,
    }


def point_at_code(config: Any) -> None:
    """Make the config name its classes in the entry module, for the Auto classes and for `pipeline`."""
    export, entry = EXPORTS[config.model_type], f"auto_{config.model_type}"
    config.auto_map = {"AutoConfig": f"{entry}.{export.config}", "AutoModel": f"{entry}.{export.model}"}
    if export.writes:
        config.auto_map["AutoModelForSeq2SeqLM"] = config.auto_map["AutoModel"]
    config.custom_pipelines = {"summarization": {"impl": f"{entry}.{export.pipeline}", "pt": ["AutoModel"]}}


def write_code(model_type: str, folder: Path) -> None:
    """Write the entry module, and every file that it needs, into the folder."""
    classes = exported_classes(model_type)
    for path in source_files(*classes):
        shutil.copyfile(path, folder / path.name)
    installed, beside = [], []
    for module, name in classes.items():
        package = "pipelines" if module.startswith("pipeline_") else "modeling"
        installed.append(f'    {name} = import_module("gistkit.{package}.{module}").{name}')
        beside.append(f"    from .{module} import {name} as {name}")
    entry = _ENTRY.format(installed="\n".join(installed), beside="\n".join(beside))
    (folder / f"auto_{model_type}.py").write_text(entry, encoding="utf-8")
