"""Stores what a release offers to programs: its names, its flags, a whole export and an unfinished run.

    PYTHONPATH=.:tests python tests/stored_release.py

Run it once for a release. What it stored is never made again: it is what users have.
"""

import inspect
import json
import os
import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

import typer

import gistkit
from gistkit_cli.app import app

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
PACKAGES = "display evaluation prediction publishing reading selection starters training".split()  # noqa: SIM905
SINGLE_NAMES = [
    "gistkit:pipeline",
    "gistkit.loading:load",
    "gistkit.tokenization.records:parse_record",
    "gistkit.training.scoring:RougeMetrics",
    "gistkit.publishing.trainer:CardTrainer",
]
CALLS = [{}, {"max_words": 9}, {"guidance": ["Repairs will cost 4 million pounds."]}]


def arguments(function):
    """Each parameter's name, its kind, and its default where that is a plain value."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else re.sub(r"<.*>", "<>", repr(p.default))]
        for p in inspect.signature(function).parameters.values()
    ]


def describe(name):
    """The arguments of a function, or of a class and of each public method that gistkit gives it."""
    thing = resolve_name(name)
    described = {name: arguments(thing) if callable(thing) and not _is_builtin_list(thing) else None}
    for member in dir(thing) if inspect.isclass(thing) else ():
        method = getattr(thing, member, None)
        own = callable(method) and (getattr(method, "__module__", "") or "").startswith("gistkit")
        if own and not inspect.isclass(method) and (member == "__call__" or member[0] != "_"):
            described[f"{name}.{member}"] = arguments(method)
    return described


def _is_builtin_list(thing):
    return inspect.isclass(thing) and issubclass(thing, list)


def flags():
    """For each verb, each of its options and arguments, with its default and how many values it takes."""
    return {
        verb: {
            spelling: [repr(p.default), p.required, p.nargs, bool(p.multiple), getattr(p, "is_flag", False)]
            for p in command.params
            for spelling in (*p.opts, *p.secondary_opts)
        }
        for verb, command in typer.main.get_command(app).commands.items()
    }


def names(export):
    found = [
        *SINGLE_NAMES,
        *(f"gistkit:{name}" for name in dir(gistkit) if name[0].isupper() and name[1].islower()),
    ]
    found = [name for name in found if name != "gistkit:Any"]
    for package in PACKAGES:
        found += [f"gistkit.{package}:{name}" for name in resolve_name(f"gistkit.{package}").__all__]
    for file in export.glob("*/auto_*.py"):
        found += map(":".join, re.findall(r'import_module\("(.*?)"\)\.(\w+)', file.read_text()))
    return {key: value for name in sorted(set(found)) for key, value in describe(name).items()}


def store(folder):
    from gistkit.loading import load

    for model in (STORED / "format-1").iterdir():
        for part in load(model, "cpu"):
            part.save_pretrained(folder / "all" / model.name)
    interface = {"names": names(folder / "all"), "flags": flags()}
    lines = json.dumps(interface).replace(']], "', ']],\n"').replace('}, "', '},\n"')
    (folder / "interface.json").write_text(lines + "\n")
    (folder / "all" / "guided_moe").rename(folder / "export")
    shutil.rmtree(folder / "all")

    text = json.loads((STORED / "format-1/guided_moe/expected.json").read_text())["record"]["document"]
    summarize = gistkit.pipeline(model=folder / "export")
    calls = [{"text": text, "options": options, "result": summarize(text, **options)[0]} for options in CALLS]
    (folder / "results.json").write_text(json.dumps(calls, indent=1) + "\n")

    (folder / "run").mkdir()
    os.chdir(folder / "run")
    rows = [{"id": n, "document": f"Gate {n} shut on Monday. It opens again in May."} for n in range(2)]
    Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = ["--method", "extractive", "--extractor", "lead", "--sentences", "1"]
    app(["predict", "rows.jsonl", "-o", "out.jsonl", *options], standalone_mode=False)
    Path("out.jsonl").write_text(Path("out.jsonl").read_text().splitlines(keepends=True)[0])
    Path(".out.jsonl.run/lock").unlink(missing_ok=True)


if __name__ == "__main__":
    store(STORED / f"release-{gistkit.__version__}")
