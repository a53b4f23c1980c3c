"""Lines of text in a picture, by RapidOCR. Its package carries its models, so nothing is downloaded."""

from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

LIBRARY = "rapidocr"
ADVICE = "Pictures and scans need OCR."
"""Ends the warning about a PDF's pages that OCR has not tried."""
INSTALL = "Install OCR with `pip install 'kbc[ocr]'`"

_LEAST_CONFIDENCE = 0.6


class Line(NamedTuple):
    """In pixels, as if the picture had been scanned straight."""

    text: str
    left: float
    right: float
    top: float
    bottom: float


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in (LIBRARY, "onnxruntime"))


def read_lines(picture: Any) -> list[Line]:
    """`picture` is a Pillow image in RGB."""
    from statistics import median

    found = _engine()(picture)
    if not found.txts:
        return []
    corners = [[(float(x), float(y)) for x, y in box] for box in found.boxes]
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b, c, _ in corners if b[0] - a[0] > 5 * abs(c[1] - b[1])]
    skew = median(slopes) if slopes else 0.0
    lines = []
    for text, box in zip(found.txts, corners, strict=True):
        xs, ys = [x + y * skew for x, y in box], [y - x * skew for x, y in box]
        lines.append(Line(text.strip(), min(xs), max(xs), (ys[0] + ys[1]) / 2, (ys[2] + ys[3]) / 2))
    return [line for line in lines if line.text]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.text_score": _LEAST_CONFIDENCE})
