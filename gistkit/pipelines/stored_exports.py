"""Lets the code in a model folder of format 1 hand over to the installed gistkit.

The `auto_*.py` of the earliest folders imports its config, model and pipeline from the paths below. Were one
missing, the folder's own pipeline would run with the installed processor, which it does not fit.
"""

import sys
from importlib import import_module

from gistkit.modeling.model_types import MODEL_TYPES


def serve_format_1_entries() -> None:
    for model_type, kind in MODEL_TYPES.items():
        for stored, module in {
            f"modeling.configuration_{model_type}": f"modeling.{model_type}.configuration",
            f"modeling.modeling_{model_type}": f"modeling.{model_type}.modeling",
            f"pipelines.pipeline_{kind.method}": f"pipelines.{kind.method}",
        }.items():
            sys.modules[f"gistkit.{stored}"] = import_module(f"gistkit.{module}")
