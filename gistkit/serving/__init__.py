"""Warm models behind HTTP, in the format of Hugging Face's summarization task. Needs the `serve` extra."""

from .app import create_app
from .guard import Rules
from .running import listen, run
from .service import Service

__all__ = ["Rules", "Service", "create_app", "listen", "run"]
