"""A summary beside its sources, as a web page or in a notebook."""

from .notebook import Result, Results
from .page import render_card, render_page

__all__ = ["Result", "Results", "render_card", "render_page"]
