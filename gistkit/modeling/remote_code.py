"""Writes a model's code beside its weights, so that transformers alone can load the folder.

Code on the Hub must be flat: tokenization/words.py becomes words_tokenization.py, and imports are rewritten
to match. One entry module imports the config, the model and the pipeline. transformers copies all that an
entry imports into its module cache, so a model loaded from there can be saved again, whole.
"""

import re
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar

from .model_types import MODEL_TYPES

Function = TypeVar("Function", bound=Callable[..., object])

IN_LIBRARY = __package__ == "gistkit.modeling"  # and not running as remote code
_OWN_IMPORT = re.compile(r"^(?P<start> *from )(?P<module>\.[\w.]*|gistkit[\w.]*)(?= import )", re.MULTILINE)
_ENTRY = '''"""The classes that config.json names: the installed library's, or else those of this folder."""

from importlib import import_module

try:
{installed}
except ImportError:
{beside}
'''


def not_exported(method: Function) -> Function:
    """Marks a method that saved code can go without."""
    return method


def flat_name(module: str) -> str:
    """A module's name in a saved folder: its own, and then its folder's."""
    return "_".join(module.split(".")[:-3:-1])


def flatten(*modules: str) -> dict[str, str]:
    """By file name, the flat text of these modules of gistkit and of all that they import."""
    files: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if (name := f"{flat_name(module)}.py") not in files:
            files[name], imported = _read(module)
            waiting += imported
    return files


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """The module's text with flat imports, and the modules that it imports."""
    here, imported = Path(__file__).parent, []
    if not IN_LIBRARY:  # the files are flat already
        text = (here / f"{flat_name(module)}.py").read_text("utf-8")
        return text, [found["module"][1:] for found in _OWN_IMPORT.finditer(text)]

    def rewrite(found: re.Match[str]) -> str:
        imported.append(resolve_name(found["module"], module.rpartition(".")[0]))
        return f"{found['start']}.{flat_name(imported[-1])}"

    file = here.parents[1].joinpath(*module.split(".")).with_suffix(".py")
    return _OWN_IMPORT.sub(rewrite, file.read_text("utf-8")), imported


def _classes(model_type: str) -> dict[str, str]:
    """The config, the model, the processor and the pipeline, each by its module."""
    kind = MODEL_TYPES[model_type]
    own = {f"gistkit.modeling.{model_type}.{module}": name for module, name in kind.classes.items()}
    return own | {f"gistkit.pipelines.{kind.method}": f"{kind.method.title()}Pipeline"}


def point_at_code(config: Any) -> None:
    """Make the config name its classes in the entry module, for the Auto classes and for `pipeline`."""
    own, model, _, pipeline = (f"auto_{config.model_type}.{c}" for c in _classes(config.model_type).values())
    config.auto_map = {"AutoConfig": own, "AutoModel": model}
    if MODEL_TYPES[config.model_type].writes:
        config.auto_map["AutoModelForSeq2SeqLM"] = model
    config.custom_pipelines = {"summarization": {"impl": pipeline, "pt": ["AutoModel"]}}


def code_files(model_type: str) -> dict[str, str]:
    """By file name, the text of the entry module and of every file that it needs."""
    classes = _classes(model_type)
    installed = (f'    {name} = import_module("{module}").{name}' for module, name in classes.items())
    beside = (f"    from .{flat_name(module)} import {name} as {name}" for module, name in classes.items())
    entry = _ENTRY.format(installed="\n".join(installed), beside="\n".join(beside))
    return {**flatten(*classes), f"auto_{model_type}.py": entry}


def write_code(model_type: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in code_files(model_type).items():
        (folder / name).write_text(text, encoding="utf-8")
