"""Time and memory for reading small files that unpack to a great deal. Linux or macOS.

python scripts/benchmarks/measure_reading.py
"""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

os.environ["GISTKIT_LAZY_IMPORT"] = "1"
sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

import pptx
import xlsxwriter
from reading.samples import forms_within_forms, paragraph, pdf, word

READ = """
import resource, sys
from gistkit.reading import isolation, read_files, read_records
try:
    (read_records if sys.argv[1].endswith(".xlsx") else read_files)(sys.argv[1])
    outcome = "read"
except ValueError as error:
    outcome = str(error).removeprefix(sys.argv[1]).strip()
isolation._stop()
used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
peak = sum(one.ru_maxrss for one in used) >> (20 if sys.platform == "darwin" else 10)
print(f"{sum(one.ru_utime + one.ru_stime for one in used):.1f} s | {peak:,} MB | {outcome[:90]}")
"""


def stuffed(archive: bytes, part: str, before: bytes, filling: Iterable[bytes]) -> bytes:
    """The archive, with `filling` put into one of its parts."""
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(archive)) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            head, mark, tail = old.read(name).partition(before)
            with new.open(name, "w") as file:
                file.writelines(chain([head], filling if name == part else (), [mark, tail]))
    return packed.getvalue()


def files() -> Iterator[tuple[str, str, bytes]]:
    slides, book = io.BytesIO(), io.BytesIO()
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "The ramp shut in May."
    deck.save(slides)
    with xlsxwriter.Workbook(book) as workbook:
        workbook.add_worksheet().write_column("A1", ["text", "The ramp shut in May."])
    for suffix, archive, part, before, empty in (
        (".docx", word(paragraph("The ramp shut.")), "word/document.xml", b"</w:body>", b"<w:p/>"),
        (".pptx", slides.getvalue(), "ppt/slides/slide1.xml", b"</p:txBody>", b"<a:p/>"),
        (".xlsx", book.getvalue(), "xl/worksheets/sheet1.xml", b"</sheetData>", b"<row/>"),
    ):
        yield suffix, "1 GB of spaces", stuffed(archive, part, before, repeat(b" " * 10**6, 1000))
        yield suffix, "490 MB of spaces", stuffed(archive, part, before, repeat(b" " * 10**6, 490))
        for megabytes in (30, 23):  # over the limit on tags, and just under it
            filling = repeat(empty * (10**6 // len(empty)), megabytes)
            yield suffix, f"{megabytes} MB of empty elements", stuffed(archive, part, before, filling)
    yield ".pdf", "1 GB of spaces", pdf(" " * 10**9)
    yield ".pdf", "30 MB of empty text", pdf("BT () Tj ET\n" * 2_500_000)
    yield ".pdf", "a billion forms", forms_within_forms(9)


def main() -> None:
    print("| file | on disk | processor time | peak memory | outcome |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for number, (suffix, content, data) in enumerate(files()):
            (path := Path(folder, f"{number}{suffix}")).write_bytes(data)
            rows.append((f"{suffix}, {content} | {len(data) // 1000:,} kB", path))
        for label, path in rows:
            # Through a shell, since a process that is started directly reports its parent's peak as its own.
            command = ["sh", "-c", '"$@"; :', "sh", sys.executable, "-c", READ, str(path)]
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            print(f"| {label} | {done.stdout.strip() or done.stderr[-200:]} |", flush=True)


if __name__ == "__main__":
    main()
