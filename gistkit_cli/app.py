"""The verbs, and how a command ends."""

import os
import signal
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from . import terminal
from .check import check
from .evaluate import evaluate
from .models import convert, push, train
from .predict import predict
from .serve import serve
from .summarize import summarize

REFUSED = 2

app = typer.Typer(
    help="Summarization that you can steer and check.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _ending_cleanly(verb: Callable[..., None]) -> Callable[..., None]:
    """Turn bad input, a failing disk or network, and Ctrl-C into one message and an exit code."""

    @wraps(verb)
    def run(**options: Any) -> None:
        try:
            with terminal.notices():
                verb(**options)
        except BrokenPipeError:
            raise  # typer ends quietly, as `| head` expects
        except KeyboardInterrupt as error:
            terminal.tell(_with_notes("Interrupted.", error))
            raise typer.Exit(128 + signal.SIGINT) from None
        except (ValueError, OSError, MemoryError) as error:
            terminal.tell(_with_notes(f"Error: {terminal.reason(error)}", error))
            raise typer.Exit(REFUSED) from None

    return run


def _with_notes(message: str, error: BaseException) -> str:
    return " ".join([message, *getattr(error, "__notes__", ())])


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gistkit {version('gistkit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


for _verb in (summarize, check, predict, serve, train, evaluate, convert, push):
    app.command()(_ending_cleanly(_verb))


def _import_without_torch() -> None:
    """So that a verb can check its input at once. Programs that it starts do not inherit the setting."""
    if "GISTKIT_LAZY_IMPORT" not in os.environ:
        os.environ["GISTKIT_LAZY_IMPORT"] = "1"
        import_module("gistkit")
        del os.environ["GISTKIT_LAZY_IMPORT"]


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command, and exit with its code."""
    terminal.prepare_streams()
    _import_without_torch()
    app(arguments, prog_name="gistkit")
