"""The lines of text in a picture, as RapidOCR reads them with the models in its own package."""

from functools import cache
from importlib.util import find_spec
from statistics import mean, median
from typing import Any

from ..isolation import allow_more_time
from .pdf_layout import Sheet
from .pdf_lines import Line

OCR_PACKAGES = ("rapidocr", "onnxruntime")
NO_OCR = "reading them needs OCR: pip install 'gistkit[ocr]'"
MAX_PAGES = 200
LONGEST_SIDE = 2000  # pixels, to which a page is scaled
_SECONDS_A_PAGE = 60
_HEIGHT = 792  # of a page, in the points by which a layout is judged
_LEGIBLE = 0.7  # the least confidence in a line that is kept


def has_ocr() -> bool:
    return all(map(find_spec, OCR_PACKAGES))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.text_score": 0.0, "EngineConfig.onnxruntime.intra_op_num_threads": 2})


def recognize(picture: Any, number: int) -> tuple[Sheet, bool]:
    """The page that a PIL image shows, and whether some of its lines were too unclear to keep."""
    allow_more_time(_SECONDS_A_PAGE)
    # The model that turns lines the right way up also turns some that were, which garbles them.
    result, scale = _engine()(picture, use_cls=False), _HEIGHT / picture.height
    lines, has_unclear = [], False
    for index, text in enumerate(getattr(result, "txts", None) or ()):
        if text.strip() and result.scores[index] >= _LEGIBLE:
            xs, ys = (result.boxes[index] * scale).T.tolist()  # clockwise from the top left corner
            lines.append(Line(text.strip(), min(xs), max(xs), _HEIGHT - mean(ys), ys[3] - ys[0]))
        elif text.strip():
            has_unclear = True
    usual = median(line.size for line in lines) if lines else 0
    for line in lines:  # A box's height varies with its letters, so only a much taller one is larger type.
        line.size = max(1, round(0.8 * (line.size if line.size > 1.4 * usual else usual)))
    return Sheet(number, lines, 0, _HEIGHT), has_unclear
