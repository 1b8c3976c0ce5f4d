"""The `gistkit` command. Each verb imports the library when it runs, so help and refusals are quick."""

from .app import main

__all__ = ["main"]
