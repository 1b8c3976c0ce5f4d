"""The package's shape: what an export holds, and what importing the package does."""

import ast
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.remote_code import code_files, flat_name

ROOT = Path(__file__).parents[1]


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
        "from .elsewhere import X",
    ],
)
def test_a_stray_import_is_seen_even_inside_a_function(line):
    source = f"import torch\nfrom .layers import X\ndef f():\n    {line}"
    assert stray_imports(source, {"layers"}) == [line]


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_an_export_imports_only_its_own_files_and_holds_one_model(model_type):
    files = code_files(model_type)
    siblings = {name.removesuffix(".py") for name in files}
    assert [line for text in files.values() for line in stray_imports(text, siblings)] == []
    assert [name for name in files if name.startswith("modeling_")] == [f"modeling_{model_type}.py"]


def test_no_two_modules_have_one_flat_name():
    files = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / "gistkit").rglob("*.py"))
    counts = Counter(flat_name(".".join(path.parts)) for path in files)
    assert [name for name, count in counts.items() if count > 1] == []


def test_an_export_uses_no_name_that_it_lacks(tmp_path):
    for model_type in MODEL_TYPES:
        for name, text in code_files(model_type).items():
            (tmp_path / f"{model_type}_{name}").write_text(text, "utf-8")
    check = ["check", "--isolated", "--no-cache", "--select", "F401,F821", tmp_path]
    done = subprocess.run([sys.executable, "-m", "ruff", *check], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_importing_registers_the_models_and_loads_nothing_for_later():
    program = """
import sys, gistkit, transformers
assert type(transformers.AutoConfig.for_model("hier_gru")) is gistkit.HierGRUConfig
print(*{"datasets", "py3langid", "rouge_score_rs", "sentencex", "snowballstemmer"} & sys.modules.keys())
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == []


def test_a_lazy_import_loads_no_torch():
    program = "import sys, gistkit.reading, gistkit.display; sys.exit('torch' in sys.modules)"
    lazy = os.environ | {"GISTKIT_LAZY_IMPORT": "1"}
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=lazy).returncode == 0
