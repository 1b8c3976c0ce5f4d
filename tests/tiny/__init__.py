"""Tiny seeded models that need no network."""

from importlib import import_module


def tiny_model(model_type, **config):
    """A model of the type, in evaluation mode, and its processor."""
    return getattr(import_module(f"tiny.{model_type}"), f"tiny_{model_type}")(**config)
