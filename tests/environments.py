"""Pythons that have only some packages, made without a download by linking to those of this one."""

import os
import subprocess
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement


def needed_by(requirements):
    """The installed distributions that pip would bring for these requirements."""
    found, seen, waiting = {}, set(), [(Requirement(text), "") for text in requirements]
    while waiting:
        wanted, extra = waiting.pop()
        if wanted.marker and not wanted.marker.evaluate({"extra": extra}):
            continue
        package = distribution(wanted.name)
        found[package.name] = package
        for part in {"", *wanted.extras}:
            if (package.name, part) not in seen:
                seen.add((package.name, part))
                waiting += [(Requirement(text), part) for text in package.requires or ()]
    return list(found.values())


def link_packages(site, requirements):
    """Fill a folder with links to these packages and their dependencies."""
    site.mkdir(exist_ok=True)
    for package in needed_by(requirements):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))


def make_environment(folder, requirements):
    """A virtual environment with these packages and their dependencies. Gives its Python."""
    venv.create(folder, symlinks=True)
    link_packages(Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)})), requirements)
    return folder / "bin" / "python"


def run(*command, cwd, **variables):
    """Run a command without this process's PYTHONPATH, and give what it printed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout
