"""The `gistkit` command. Each verb imports the library when it runs, so help and refusals are quick."""

import sys
from collections.abc import Sequence

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command, and exit with its code. All is imported in here, so that an early Ctrl-C is caught."""
    try:
        from .app import main

        main(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)
