"""The documents under a folder."""

import re
from contextlib import suppress
from pathlib import Path

from gistkit.records import Skipped

from .formats import FORMATS
from .formats.mail import SEPARATOR
from .formats.ocr import has_ocr
from .formats.pictures import PICTURES
from .streams import format_suffix

MARKDOWN = (".md", ".markdown")
FOLDER_SUFFIXES = (".txt", ".text", *MARKDOWN, ".rst", *FORMATS)


def list_folder(name: str) -> tuple[list[str], list[Skipped]]:
    """The documents, with part-2 before part-10, and the other files. Hidden files are ignored."""
    folder = Path(name)
    files: list[str] = []
    skipped: list[Skipped] = []
    for path in sorted(_visible(folder), key=_natural_order):
        part = str(path.relative_to(folder))
        if path.is_dir():
            skipped.append(
                Skipped(name, part, "a link to a folder" if path.is_symlink() else "no permission")
            )
        elif not path.is_file():
            skipped.append(Skipped(name, part, "a broken link, a pipe or a device"))
        elif format_suffix(path) in PICTURES and not has_ocr():
            skipped.append(Skipped(name, part, "a picture, which needs OCR: pip install 'gistkit[ocr]'"))
        elif format_suffix(path) in FOLDER_SUFFIXES or _is_mailbox(path):
            files.append(str(path))
        else:
            skipped.append(Skipped(name, part, "not a kind of document that gistkit reads"))
    if not files:
        raise ValueError(f"The folder {name} holds no documents ({', '.join(FOLDER_SUFFIXES)}).")
    return files, skipped


def _is_mailbox(path: Path) -> bool:
    """Apple Mail and Thunderbird give a mailbox no suffix."""
    with suppress(OSError), path.open("rb") as stream:
        return SEPARATOR.match(stream.read(1000)) is not None
    return False


def _visible(folder: Path) -> list[Path]:
    """The files at any depth, with the links to folders and the folders that cannot be opened."""
    found = []
    for path in folder.iterdir():
        if path.name.startswith((".", "~$")):  # Word keeps a "~$" lock file beside an open document.
            continue
        try:
            found += _visible(path) if path.is_dir() and not path.is_symlink() else [path]
        except PermissionError:
            found.append(path)
    return found


def _natural_order(path: Path) -> list[str | int]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", str(path)))]
