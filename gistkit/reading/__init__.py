"""Files and data sets in, documents and records out."""

from .dataset import load_dataset
from .documents import NamedDocument, read_documents
from .rows import Row, read_predictions, read_records, read_references, read_rows

__all__ = [
    "NamedDocument",
    "Row",
    "load_dataset",
    "read_documents",
    "read_predictions",
    "read_records",
    "read_references",
    "read_rows",
]
