"""Extractors by name or folder, and the baselines."""

from .extractors import extractor_names, load_extractor, model_selector

__all__ = ["extractor_names", "load_extractor", "model_selector"]
