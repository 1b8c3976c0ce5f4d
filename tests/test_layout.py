"""The rules that let three folders be poured into one on the Hub and still import."""

import ast
from collections import Counter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "gistkit"
FOLDERS = [PACKAGE / name for name in ("modeling", "tokenization", "pipelines")]
FILES = sorted(path for folder in FOLDERS for path in folder.glob("*.py"))


def stray_imports(source, siblings):
    """The imports of gistkit's code that are not `from .sibling import X`."""
    strays = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            stray = any(alias.name.startswith("gistkit") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            stray = node.level > 1 or node.module not in siblings
        else:
            stray = isinstance(node, ast.ImportFrom) and node.module.startswith("gistkit")
        if stray:
            strays.append(ast.unparse(node))
    return strays


@pytest.mark.parametrize(
    "line",
    [
        "import gistkit",
        "from gistkit.modeling.layers import X",
        "from . import layers",
        "from ..tokenization.words import X",
        "from .layers.deep import X",
        "from .elsewhere import X",
    ],
)
def test_a_stray_import_is_seen_even_inside_a_function(line):
    source = f"import torch\nfrom .layers import X\ndef f():\n    {line}"
    assert stray_imports(source, {"layers"}) == [line]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_files_import_only_their_siblings(folder):
    files = list(folder.glob("*.py"))
    siblings = {path.stem for path in files}
    strays = {path.name: stray_imports(path.read_text("utf-8"), siblings) for path in files}
    assert strays
    assert {name: lines for name, lines in strays.items() if lines} == {}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_folders_are_flat_and_hold_only_code(folder):
    assert [path.name for path in folder.iterdir() if path.suffix != ".py" and path.name[0] not in "._"] == []


def test_file_names_are_unique_across_the_folders():
    counts = Counter(path.name for path in FILES if path.name != "__init__.py")
    assert [name for name, count in counts.items() if count > 1] == []
