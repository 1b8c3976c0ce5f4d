"""Files and data sets in, documents and records out."""

from .dataset import load_dataset
from .documents import NamedDocument, list_documents, read_document, read_files, read_stream, with_files_read
from .origin import citations, with_origin
from .rows import Row, read_predictions, read_records, read_references, read_rows

__all__ = [
    "NamedDocument",
    "Row",
    "citations",
    "list_documents",
    "load_dataset",
    "read_document",
    "read_files",
    "read_predictions",
    "read_records",
    "read_references",
    "read_rows",
    "read_stream",
    "with_files_read",
    "with_origin",
]
