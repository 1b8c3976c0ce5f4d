"""The code that is saved with a model, so that transformers alone can load its folder.

Code on the Hub must be flat: tokenization/words.py becomes words_tokenization.py, and imports are rewritten
to match. Only the definitions that the model, its processor and its pipeline reach are copied.
"""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from .model_types import MODEL_TYPES

Function = TypeVar("Function", bound=Callable[..., object])

_ENTRY = '''"""The classes that config.json names: the installed library's, or else those of this folder."""

from importlib import import_module

try:
{installed}
except ImportError:
{beside}
'''


def not_exported(method: Function) -> Function:
    """Marks a method that needs gistkit itself. Saved code goes without it, and without all that it uses."""
    return method


def flat_name(module: str) -> str:
    """A module's name in a saved folder: its own, and then its folder's."""
    return "_".join(module.split(".")[:-3:-1])


@cache
def code_files(model_type: str) -> dict[str, str]:
    """By file name, the text of the entry module and of every file that it needs."""
    classes = MODEL_TYPES[model_type].exported_classes(model_type)
    modules: dict[str, _Module] = {}
    waiting = [*classes.items()]
    while waiting:
        module, name = waiting.pop()
        if module not in modules:
            modules[module] = _Module(module)
        waiting += modules[module].keep(name)
    installed = (f'    {name} = import_module("{module}").{name}' for module, name in classes.items())
    beside = (f"    from .{flat_name(module)} import {name} as {name}" for module, name in classes.items())
    entry = _ENTRY.format(installed="\n".join(installed), beside="\n".join(beside))
    return {f"{flat_name(name)}.py": one.text() for name, one in modules.items()} | {
        f"auto_{model_type}.py": entry
    }


class _Module:
    """One of gistkit's source files, and the names in it that an export needs."""

    def __init__(self, name: str) -> None:
        source = Path(__file__).parents[2].joinpath(*name.split(".")).with_suffix(".py").read_text("utf-8")
        self.package, self.lines = name.rpartition(".")[0], source.split("\n")
        self.statements = ast.parse(source).body
        self.kept: set[str] = set()
        self.left_out: set[int] = set()  # line numbers
        for cls in (one for one in self.statements if isinstance(one, ast.ClassDef)):
            for before, method in pairwise([*cls.body]):
                if "not_exported" in map(ast.unparse, getattr(method, "decorator_list", ())):
                    self.left_out.update(range(_end(before) + 1, _end(method) + 1))
                    cls.body.remove(method)

    def keep(self, name: str) -> Iterator[tuple[str, str]]:
        """Keep the name and all that it uses here. Yields the module and name of what it uses elsewhere."""
        if name in self.kept:
            return
        self.kept.add(name)
        for statement in (one for one in self.statements if name in _defined(one)):
            if isinstance(statement, ast.ImportFrom) and (module := self._own_module(statement)):
                yield from ((module, one.name) for one in statement.names if _bound(one) == name)
            for node in ast.walk(statement):
                if isinstance(node, ast.Name):
                    yield from self.keep(node.id)

    def text(self) -> str:
        lines = self.lines[: _end(self.statements[0])]  # the docstring
        for before, statement in pairwise(self.statements):
            if self.kept.isdisjoint(_defined(statement)):
                continue
            if isinstance(statement, ast.ImportFrom):
                names = ", ".join(ast.unparse(one) for one in statement.names if _bound(one) in self.kept)
                own = self._own_module(statement)
                lines += self.lines[_end(before) : statement.lineno - 1]
                lines.append(f"from {f'.{flat_name(own)}' if own else statement.module} import {names}")
            else:
                numbers = range(_end(before) + 1, _end(statement) + 1)
                lines += [self.lines[number - 1] for number in numbers if number not in self.left_out]
        return "\n".join(lines) + "\n"

    def _own_module(self, statement: ast.ImportFrom) -> str | None:
        module = resolve_name("." * statement.level + (statement.module or ""), self.package)
        return module if module.startswith("gistkit.") else None


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {*map(_bound, statement.names)}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", None)]
    return {node.id for one in targets if one for node in ast.walk(one) if isinstance(node, ast.Name)}


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _end(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno
