"""Small bundled weights: float16, holding only what differs from a pinned base model."""

from gistkit.modeling.unpacking import load_starter, starter_folder, starter_names

__all__ = ["load_starter", "starter_folder", "starter_names"]
