"""Time and peak memory of the command as its input grows: long texts of awkward shapes, and many rows.

Each figure is a process of its own, start-up included. Needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHAPES = {
    "prose": lambda n: f"The council shut bridge {n} on Monday, and buses took road {n % 97}.\n",
    "one line without a stop": lambda n: f"the council shut bridge {n} and ",
    "one word": lambda n: f"bridge{n}",
    "Chinese without a stop": lambda n: f"市议会决定封闭第{n}座大桥",
}


def run(*arguments: str) -> str:
    """A cell of the table: the command's seconds and peak memory, and its exit code if it refused."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "gistkit_cli", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    ending = f", exit {process.returncode}" if process.returncode else ""
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB{ending}"


def write(path: Path, shape: str, size: int) -> None:
    """In pieces, as a child's peak memory starts at its parent's."""
    with path.open("w", encoding="utf-8") as file:
        number = 0
        while size > 0:
            size -= file.write(SHAPES[shape](number)[:size])
            number += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000_000, 5_000_000, 5_000_001])
    parser.add_argument("--rows", type=int, nargs="*", default=[1_000, 10_000])
    parser.add_argument("--extractor", default="query_sim", help="what picks the sentences")
    arguments = parser.parse_args()
    options = ("--method", "extractive", "--extractor", arguments.extractor)

    with tempfile.TemporaryDirectory() as scratch:
        text, rows, output = (Path(scratch, name) for name in ("text.txt", "rows.jsonl", "out.jsonl"))
        print("| characters", *(f"{size:,}" for size in arguments.sizes), sep=" | ", end=" |\n")
        for shape in SHAPES if arguments.sizes else ():
            cells = []
            for size in arguments.sizes:
                write(text, shape, size)
                cells.append(run("summarize", str(text), *options))
            print(f"| {shape}", *cells, sep=" | ", end=" |\n", flush=True)
        for count in arguments.rows:
            with rows.open("w") as file:
                for row in range(count):
                    document = "".join(SHAPES["prose"](row + n) for n in range(30))
                    print(json.dumps({"document": document}), file=file)
            cell = run("predict", str(rows), "-o", str(output), "--overwrite", *options)
            print(f"| {count:,} rows | {cell} |")


if __name__ == "__main__":
    main()
