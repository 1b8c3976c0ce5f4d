"""Writing results without harming what is already on the disk."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# What JSON allows raw, but a terminal would obey, `splitlines` would split at, or UTF-8 cannot hold.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_line(value: Any) -> str:
    """JSON on one line, with text in any script left readable."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def check_output(path: Path, inputs: Iterable[str | Path]) -> None:
    """Refuse, before the work is done, a path that cannot be written or that is one of the inputs."""
    for given in map(Path, inputs):
        if given.resolve() == path.resolve() or (given.exists() and path.exists() and path.samefile(given)):
            raise ValueError(f"Writing to {path} would overwrite {given}: choose another name.")
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise ValueError(f"The output {path} must be a file, not a folder, a pipe or a device.")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise NotADirectoryError(f"Cannot write {path}: {folder} is not a folder.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise PermissionError(f"Cannot write {path}: permission denied.")


def write_whole(path: Path, text: str) -> None:
    """Write all of the text or, if that fails, leave the file as it was."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the file's place and permissions unless the writing fails."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with naming(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            with draft.open("ab") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write says only "No space left on device": add which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def whole_lines(path: Path, start: int = 0) -> Iterator[bytes]:
    """The file's lines from an offset, less a last one that is still being written or was cut short."""
    with path.open("rb") as stream:
        stream.seek(start)
        for line in stream:
            if not line.endswith(b"\n"):
                return
            yield line
