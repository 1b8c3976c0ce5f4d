"""Photographs and scans of text. Each frame of a TIFF file is a page."""

import io

from gistkit.records import Document

from ..isolation import UnreadableError
from .draft import numbered
from .ocr import LONGEST_SIDE, MAX_PAGES, recognize
from .pdf_layout import drop_running_lines, usual_size
from .pdf_text import written

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp")
MAX_PIXELS = 100_000_000


def read_picture(data: bytes) -> list[Document]:
    from PIL import Image, ImageOps

    try:
        file = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "WEBP", "BMP"))
    except Image.UnidentifiedImageError:
        raise UnreadableError("is not a readable picture") from None
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise UnreadableError(f"is over the limit of {MAX_PAGES} scanned pages: split it")
    sheets, unclear = [], []
    for index in range(count):
        file.seek(index)
        if file.width * file.height > MAX_PIXELS:
            raise UnreadableError(f"is over the limit of {MAX_PIXELS:,} pixels")
        shown = ImageOps.exif_transpose(file).convert("RGBA")
        shown.thumbnail((LONGEST_SIDE, 4 * LONGEST_SIDE))
        page = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown).convert("RGB")
        sheet, has_unclear = recognize(page, index + 1)
        sheets.append(sheet)
        unclear += [sheet.number] * has_unclear
    size = usual_size(line for sheet in sheets for line in sheet.lines)
    drop_running_lines(sheets, size)
    draft = written(sheets, size, {})
    if unclear:
        draft.skip(f"some lines on {numbered('page', unclear)}", "not legible")
    return [draft.document()]
