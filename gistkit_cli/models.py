"""The verbs that make and publish models."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .terminal import quiet_loading, show


def train(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A YAML file, or the name of a bundled recipe.")],
    overrides: Annotated[
        list[str] | None, Argument(metavar="KEY=VALUE", help="Changes, such as training.max_steps=100.")
    ] = None,
) -> None:
    """Train a model by a recipe, or resume its run."""
    from gistkit import training

    with quiet_loading(), redirect_stdout(sys.stderr):  # The Trainer prints its log.
        folder = training.train(recipe, overrides or [])
    show(str(folder))


def convert(
    source: Annotated[str, Argument(metavar="SOURCE", help="A BART or BERT checkpoint, or a starter.")],
    out: Annotated[Path, Argument(metavar="OUT", help="The model folder to write.")],
    experts: Annotated[
        int | None, Option(min=1, metavar="N", help="Add guidance attention, and this many experts a layer.")
    ] = None,
) -> None:
    """Write a complete model folder from a checkpoint or a starter."""
    from gistkit import publishing

    with quiet_loading():
        show(str(publishing.convert(source, out, experts=experts)))


def push(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A model folder.")],
    repo: Annotated[str, Argument(metavar="REPO", help="The Hub repository, as OWNER/NAME.")],
    private: Annotated[bool, Option("--private", help="Make a new repository private.")] = False,
    revision: Annotated[str | None, Option(metavar="BRANCH", help="The branch to push to.")] = None,
) -> None:
    """Publish a model folder on the Hugging Face Hub."""
    from gistkit import publishing

    show(publishing.push(folder, repo, private=private, revision=revision))
