"""What was typed onto a PDF page, into its form fields or as free text, and the comments beside it."""

import ctypes
from collections.abc import Callable
from typing import Any

from .pdf_lines import Line, PageText


def add_typed_text(lines: list[Line], pdf: Any, page: Any, text: PageText, size: float) -> int:
    """Put each value after the line above it or to its left, which is its label. Counts the comments."""
    import pypdfium2.raw as api

    comments = 0
    for index in range(api.FPDFPage_GetAnnotCount(page)):
        note = api.FPDFPage_GetAnnot(page, index)
        kind, value = api.FPDFAnnot_GetSubtype(note), ""
        if api.FPDFAnnot_GetFlags(note) & api.FPDF_ANNOT_FLAG_HIDDEN:
            pass
        elif kind == api.FPDF_ANNOT_WIDGET and pdf.formenv:
            value = _field_value(api, pdf.formenv, note)
        elif kind in (api.FPDF_ANNOT_WIDGET, api.FPDF_ANNOT_FREETEXT):
            key = b"V" if kind == api.FPDF_ANNOT_WIDGET else b"Contents"
            value = _string(api.FPDFAnnot_GetStringValue, note, key)
        elif kind not in (api.FPDF_ANNOT_LINK, api.FPDF_ANNOT_POPUP):
            comments += bool(_string(api.FPDFAnnot_GetStringValue, note, b"Contents"))
        box = api.FS_RECTF()
        if value and api.FPDFAnnot_GetRect(note, box):
            xs, ys = zip(text.turned(box.left, box.top), text.turned(box.right, box.bottom), strict=True)
            baseline = sum(ys) / 2 - size / 3
            _insert(lines, Line("\n".join(value.splitlines()), min(xs), max(xs), baseline, size))
        api.FPDFPage_CloseAnnot(note)
    return comments


def _field_value(api: Any, form: Any, note: Any) -> str:
    kind = api.FPDFAnnot_GetFormFieldType(form, note)
    if kind in (api.FPDF_FORMFIELD_CHECKBOX, api.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if api.FPDFAnnot_IsChecked(form, note) else "☐"
    typed = kind in (api.FPDF_FORMFIELD_TEXTFIELD, api.FPDF_FORMFIELD_COMBOBOX, api.FPDF_FORMFIELD_LISTBOX)
    if not typed or api.FPDFAnnot_GetFormFieldFlags(form, note) & api.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return _string(api.FPDFAnnot_GetFormFieldValue, form, note)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    """PDFium's calls first say how long a string is, and then fill a buffer with it."""
    length = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    get(*arguments, buffer, length)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").strip()


def _insert(lines: list[Line], value: Line) -> None:
    row = [i for i, line in enumerate(lines) if abs(line.y - value.y) < 0.7 * value.size]
    if row:
        value.y = lines[row[0]].y
        position = max((i + 1 for i in row if lines[i].left < value.left), default=row[0])
    else:
        above = [(line.y, -i - 1) for i, line in enumerate(lines) if line.y > value.y]
        position = -min(above)[1] if above else 0
    lines.insert(position, value)
