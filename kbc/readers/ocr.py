"""Lines of text in a picture, by RapidOCR. Its package carries its models, so nothing is downloaded."""

from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

LIBRARY = "rapidocr"
ADVICE = "Pictures and scans need OCR."
"""Ends the warning about a PDF's pages that OCR has not tried."""
INSTALL = "Install OCR with `pip install 'kbc[ocr]'`"

_LEAST_CONFIDENCE = 0.6
_SURE = 0.9
_MOST_LETTERS = 0.7


class Line(NamedTuple):
    """In pixels, as if the picture had been scanned straight."""

    text: str
    left: float
    right: float
    top: float
    bottom: float


class _Found(NamedTuple):
    text: str
    corners: list[tuple[float, float]]
    """Clockwise from the top left."""
    confidence: float

    @property
    def width(self) -> float:
        return abs(self.corners[1][0] - self.corners[0][0])

    @property
    def height(self) -> float:
        return abs(self.corners[2][1] - self.corners[1][1])


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in (LIBRARY, "onnxruntime"))


def read_lines(picture: Any) -> list[Line]:
    """`picture` is a Pillow image in RGB. One that reads badly is tried on its other three sides."""
    best: list[_Found] = []
    for angle in (0, 90, 270, 180):
        result = _engine()(picture.rotate(angle, expand=True))
        found = [
            _Found(text.strip(), [(float(x), float(y)) for x, y in box], score)
            for text, box, score in (zip(result.txts, result.boxes, result.scores, strict=True) if result.txts else ())
        ]
        best = max(best, found, key=_sure_letters)
        if _sure_letters(found) >= _MOST_LETTERS * sum(len(line.text) for line in found):
            break
    return _straightened([line for line in best if line.text and line.confidence >= _LEAST_CONFIDENCE])


def _sure_letters(lines: list[_Found]) -> int:
    return sum(len(line.text) for line in lines if line.confidence >= _SURE and line.width >= line.height)


def _straightened(lines: list[_Found]) -> list[Line]:
    from statistics import median

    slopes = [(one.corners[1][1] - one.corners[0][1]) / one.width for one in lines if one.width > 5 * one.height]
    skew = median(slopes) if slopes else 0.0
    straight = []
    for text, corners, _ in lines:
        xs, ys = [x + y * skew for x, y in corners], [y - x * skew for x, y in corners]
        straight.append(Line(text, min(xs), max(xs), (ys[0] + ys[1]) / 2, (ys[2] + ys[3]) / 2))
    return straight


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Its own turning goes line by line, and now and then turns a good line over.
    return RapidOCR(params={"Global.log_level": "critical", "Global.text_score": 0.0, "Global.use_cls": False})
