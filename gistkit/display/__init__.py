"""A summary beside its sources: as a web page, in a notebook, or as Markdown."""

from .notebook import Result, Results
from .page import render_card, render_failures, render_markdown, render_page

__all__ = ["Result", "Results", "render_card", "render_failures", "render_markdown", "render_page"]
