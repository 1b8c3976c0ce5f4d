"""The lines on a PDF page that may strike out text: thin drawn ones, and strike-out annotations."""

import ctypes
from collections.abc import Iterator
from itertools import islice
from typing import Any

Box = tuple[float, float, float, float]  # left, bottom, right, top

_THIN = 3  # points
_MOST_PATHS, _MOST_SEGMENTS = 5000, 200  # More are a drawing, such as a map.


def strokes(page: Any) -> Iterator[Box]:
    import pypdfium2.raw as api

    for path in islice(page.get_objects([api.FPDF_PAGEOBJ_PATH]), _MOST_PATHS):
        for box in _parts(api, path):
            drawn = path
            while drawn is not None:
                box, drawn = drawn.get_matrix().on_rect(*box), drawn.container
            short, long = sorted((box[2] - box[0], box[3] - box[1]))
            if short < _THIN < long:
                yield box
    for index in range(api.FPDFPage_GetAnnotCount(page)):
        note, quad = api.FPDFPage_GetAnnot(page, index), api.FS_QUADPOINTSF()
        if api.FPDFAnnot_GetSubtype(note) == api.FPDF_ANNOT_STRIKEOUT:
            for number in range(api.FPDFAnnot_CountAttachmentPoints(note)):
                api.FPDFAnnot_GetAttachmentPoints(note, number, quad)
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield min(xs), min(ys), max(xs), max(ys)
        api.FPDFPage_CloseAnnot(note)


def _parts(api: Any, path: Any) -> Iterator[Box]:
    """One path may draw many lines, each after a move."""
    parts: list[list[tuple[float, float]]] = []
    x, y, count = ctypes.c_float(), ctypes.c_float(), api.FPDFPath_CountSegments(path.raw)
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        segment = api.FPDFPath_GetPathSegment(path.raw, index)
        api.FPDFPathSegment_GetPoint(segment, x, y)
        if not parts or api.FPDFPathSegment_GetType(segment) == api.FPDF_SEGMENT_MOVETO:
            parts.append([])
        parts[-1].append((x.value, y.value))
    for points in parts:
        xs, ys = zip(*points, strict=True)
        yield min(xs), min(ys), max(xs), max(ys)
