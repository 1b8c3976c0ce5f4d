"""Import paths of earlier releases. Programs use them, and so do the auto_*.py files of saved models."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

#: Each old module's new name, within the package.
MOVED = {
    "building": "modeling.registry",
    "loading": "modeling.loading",
    "pipelining": "api",
    "registry": "modeling.registry",
    "routing": "pipelines.routing",
    "tokenization.records": "records",
    **{
        f"pipelines.pipeline_{name}": f"pipelines.{name}"
        for name in ("abstractive", "extractive", "headline")
    },
    **{
        f"{folder}.{part}_{kind}": f"modeling.{kind}.{part}"
        for kind in ("guided_moe", "bert_ext", "match_sum", "hier_gru", "seq_copy")
        for folder, part in [
            ("modeling", "configuration"),
            ("modeling", "modeling"),
            ("tokenization", "processing"),
        ]
    },
}


class MovedModules(MetaPathFinder, Loader):
    """Importing an old name gives the very module that has the new one."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        return ModuleSpec(name, self) if package == "gistkit" and inner in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"gistkit.{MOVED[module.__name__.partition('.')[2]]}")
