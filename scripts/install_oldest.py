"""Make a virtual environment with the lowest version of each dependency that pyproject.toml allows.

It borrows the torch of the Python that runs this, since another would be gigabytes to download.
"""

import argparse
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from environments import link_packages

ROOT = Path(__file__).parents[1]
EXTRAS = ("documents", "ocr", "serve")


def floors() -> dict[str, str]:
    """The lowest version of all that a user may install."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (text for extra in EXTRAS for text in project["optional-dependencies"][extra])
    found = {}
    for wanted in map(Requirement, (*project["dependencies"], *extras)):
        lowest = [limit.version for limit in wanted.specifier if limit.operator == ">="]
        if not lowest:
            raise ValueError(f"{wanted.name} has no floor in pyproject.toml.")
        found[wanted.name] = lowest[0]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.absolute()
    venv.create(folder, symlinks=True)
    # pip sees what is borrowed as installed and, as it lies outside the environment, never removes it.
    borrowed = folder.with_name(f"{folder.name}-torch")
    link_packages(borrowed, ["torch"])
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (site / "borrowed.pth").write_text(f"{borrowed}\n")
    pins = [f"{name}=={lowest}" for name, lowest in (floors() | {"torch": version("torch")}).items()]
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", "--quiet"]
    project = f"{ROOT}[{','.join(EXTRAS)},test]"
    subprocess.run([*pip, "--no-compile", *pins, "--editable", project], check=True)


if __name__ == "__main__":
    main()
