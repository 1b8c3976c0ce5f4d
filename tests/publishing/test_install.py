"""gistkit as a user installs it: outside the checkout, with only its declared dependencies."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from environments import make_environment, run

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TEXT = (
    "The council closed the old bridge on Monday after engineers found cracks in two of its piers. "
    "Repairs will cost 4 million pounds and take until spring. Buses will use the ring road. "
    "A ferry will carry walkers across the river for free. Shops near the river fear for their trade."
)
#: The commands run in one process, which saves importing torch for each.
COMMANDS = """
import contextlib, io, json, sys
from gistkit_cli import main

def command(arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            main(arguments)
        except SystemExit as ending:
            assert not ending.code, arguments
    return printed.getvalue()

print(json.dumps([command(arguments) for arguments in json.loads(sys.argv[1])]))
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the checkout's files, so that the test also sees what is not committed yet."""
    folder = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, source, tmp_path_factory):
    """A working folder with a text, and in it `venv`, into which pip has installed gistkit."""
    home = tmp_path_factory.mktemp(request.param)
    (home / "text.txt").write_text(TEXT)
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    python = make_environment(home / "venv", project["dependencies"])
    package = f"git+{source.as_uri()}"
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--outdir", home, source, cwd=home)  # by way of the sdist
        [package] = home.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package, cwd=home)
    return home


def commands(home, *lines):
    arguments = json.dumps([line.split() for line in lines])
    return json.loads(run(home / "venv/bin/python", "-c", COMMANDS, arguments, cwd=home))


def test_every_file_of_the_package_is_installed(installed, source):
    [site] = installed.glob("venv/lib/*/site-packages")
    ours, theirs = (
        {file.relative_to(root) for file in root.glob("gistkit*/**/*") if file.is_file()}
        for root in (source, site)
    )
    assert ours - theirs == set()
    assert {".py", ".yaml", ".safetensors", ".md", ".jinja"} <= {file.suffix for file in ours}
    assert run(installed / "venv/bin/gistkit", "--version", cwd=installed).startswith("gistkit ")


def test_every_method_and_train_run(installed):
    shutil.copy(ROOT / "examples/headlines.jsonl", installed)
    recipe = {
        "model": {"path": "headline"},
        "data": {"train": "headlines.jsonl", "validation": "headlines.jsonl"},
        "training": {"max_steps": 2, "output_dir": "tuned"},
    }
    (installed / "recipe.yaml").write_text(json.dumps(recipe))
    written, picked, answer, headline, _, tuned = commands(
        installed,
        "summarize text.txt --max-words 25 --html page.html",
        "summarize text.txt --method extractive --sentences 1",
        "summarize text.txt --method extractive --sentences 1 --query ferry",
        "summarize text.txt --method headline",
        "train recipe.yaml",
        "summarize text.txt --model tuned",
    )
    assert "bridge" in written.lower()
    assert "ring road" in (installed / "page.html").read_text()
    assert picked.strip().endswith(".") and picked.strip() in TEXT
    assert answer.startswith("A ferry will carry walkers")
    assert 0 < len(headline.split()) < 17
    assert 0 < len(tuned.split()) < 17
    assert "model-index" in (installed / "tuned/README.md").read_text()
