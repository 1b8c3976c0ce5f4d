"""Files and data sets in, documents and records out."""

from .documents import list_documents, read_files, read_stream, read_text, with_files_read
from .origin import citations, with_origin
from .rows import Row, read_records, read_rows

__all__ = [
    "Row",
    "citations",
    "list_documents",
    "read_files",
    "read_records",
    "read_rows",
    "read_stream",
    "read_text",
    "with_files_read",
    "with_origin",
]
