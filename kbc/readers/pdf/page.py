"""What PDFium finds on one page: words and ruled lines, in upright coordinates whose y runs down."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from kbc.readers.reading import raised, unsymbol

DROP_CAPITAL = 1.9
"""Times the size of the text: it is at least two lines tall."""
_MOST_PATHS = 20_000
_THICKEST_RULE = 3.0
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi(?:ital)?$|cmbx|sfbx")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consolas|menlo|cmtt|sftt|nimbusmon")
_NO_LETTER = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_Matrix = tuple[float, float, float, float, float, float]


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    monospaced: bool = False
    spaced: bool = False
    """Whether the file has a space before it."""
    turns: int = 0
    """Quarter turns of its writing direction."""
    index: int = 0
    """PDFium's number for its first character."""


class Rule(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Page:
    words: list[Word]
    rules: list[Rule]
    top: float
    bottom: float
    asides: list[str] = field(default_factory=list)
    """Text that runs in another direction than the rest, in the file's own order."""
    fields: list[str] = field(default_factory=list)
    picture_share: float = 0


def read_page(page: Any) -> Page:
    text_page = page.get_textpage()
    try:
        words = _words(text_page.raw)
        directions = Counter(word.turns for word in words if word.turns >= 0)
        turns = max(directions, key=directions.__getitem__, default=0)
        # White text up the margin is a printer's mark.
        words = [word for word in words if word.turns == turns or not _is_white(text_page.raw, word.index)]
    finally:
        text_page.close()
    written = "".join(word.text for word in words)
    if len(_NO_LETTER.findall(written)) * 4 > len(written):
        words = []  # a font that does not say which letters its shapes are
    upright = [word for word in words if word.turns == turns]
    asides = [" ".join(word.text for word in words if word.turns == other) for other in range(4) if other != turns]
    if _is_vertical_writing(upright):
        upright, asides = [], [written]
    _attach_scripts(upright)
    pictures: list[float] = []
    lines = _rules(
        _objects(page.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject), (1, 0, 0, 1, 0, 0), pictures
    )
    rules = [_upright_box(*line, turns) for line in lines]
    left, bottom, right, top = page.get_bbox()
    box = _upright_box(left, bottom, right, top, turns)
    share = sum(pictures) / max((right - left) * (top - bottom), 1)
    return Page(upright, rules, box.top, box.bottom, list(filter(None, asides)), list(_fields(page.raw)), share)


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def _upright_box(left: float, bottom: float, right: float, top: float, turns: int) -> Rule:
    (x0, y0), (x1, y1) = _upright(left, bottom, turns), _upright(right, top, turns)
    return Rule(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _words(text_page: Any) -> list[Word]:
    words: list[Word] = []
    box = pdfium.FS_RECTF()
    word: Word | None = None
    spaced = False
    height = 0.0
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        # PDFium puts one of these for a hyphen at the end of a line.
        character = "-" if code in (2, 0xFFFE) else chr(code) if 0 < code < 0x110000 else "\ufffd"
        if character.isspace():
            word, spaced = None, spaced or character not in "\r\n"
            continue
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        if word is not None:
            left, _, right, bottom = _upright_box(box.left, box.bottom, box.right, box.top, word.turns)
            adjoins = left - word.right < word.size * 0.2 and right > word.left - word.size * 0.2
            if adjoins and abs(bottom - height) < word.size * 0.12:
                word.text += _as_printed(text_page, index, character, word)
                word.left, word.right = min(word.left, left), max(word.right, right)
                continue
        word = _start_word(text_page, index, character, spaced)
        word.left, _, word.right, height = _upright_box(box.left, box.bottom, box.right, box.top, word.turns)
        word.text = _as_printed(text_page, index, character, word)
        words.append(word)
        spaced = False
    for word in words:
        if not word.text.isascii():
            whole = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            word.text = re.sub("[ﬀ-ﬆ⺀-⿕]", lambda found: unicodedata.normalize("NFKC", found[0]), unsymbol(whole))
    return words


def _start_word(text_page: Any, index: int, character: str, spaced: bool) -> Word:
    matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
    stated = pdfium.FPDFText_GetFontSize(text_page, index)
    angle = math.atan2(matrix.b * stated, matrix.a * stated) / (math.pi / 2)
    turns = round(angle) % 4 if abs(angle - round(angle)) < 0.15 else -1  # slanted text is a watermark
    size = abs(stated * (matrix.a * matrix.d - matrix.b * matrix.c)) / (math.hypot(matrix.a, matrix.b) or 1)
    font = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(text_page, index, font, len(font), None)
    bold, monospaced = bool(_BOLD.search(font.value)), bool(_MONOSPACED.search(font.value))
    return Word(
        character, 0, 0, _upright(x.value, y.value, turns)[1], max(size, 1), bold, monospaced, spaced, turns, index
    )


def _as_printed(text_page: Any, index: int, character: str, word: Word) -> str:
    """Some fonts have raised digits of their own, which only their outline gives away."""
    if not "0" <= character <= "9":
        return character
    left, right, bottom, top = (ctypes.c_double() for _ in "LRBT")
    pdfium.FPDFText_GetCharBox(text_page, index, left, right, bottom, top)
    foot = _upright_box(left.value, bottom.value, right.value, top.value, word.turns).bottom
    return raised(character) if word.baseline - foot > word.size * 0.25 else character


def _is_white(text_page: Any, index: int) -> bool:
    colour = [ctypes.c_uint() for _ in "RGBA"]
    pdfium.FPDFText_GetFillColor(text_page, index, *colour)
    return all(channel.value == 255 for channel in colour[:3])


def _is_vertical_writing(words: list[Word]) -> bool:
    stacked = sum(
        len(a.text) == 1
        and a.text >= "\u3000"
        and abs(a.left - b.left) < a.size / 2
        and 0 < b.baseline - a.baseline < a.size * 1.3
        for a, b in pairwise(words)
    )
    return stacked * 2 > sum(len(word.text) for word in words)


def is_one_capital(text: str) -> bool:
    letter = text.lstrip("\"'“‘")
    return len(letter) == 1 and letter.isupper()


def _attach_scripts(words: list[Word]) -> None:
    """Puts superscripts and subscripts on the line of the word that they belong to."""
    for at, word in enumerate(words):
        for host in (*words[max(at - 1, 0) : at], *words[at + 1 : at + 2]):
            rise = host.baseline - word.baseline
            near = max(word.left - host.right, host.left - word.right) < host.size * 0.6
            is_drop_capital = (
                is_one_capital(host.text) and host.size > word.size * DROP_CAPITAL and word.text[0].isalpha()
            )
            is_smaller = word.size < host.size * 0.9 and not is_drop_capital
            if near and is_smaller and host.size * 0.1 < abs(rise) < host.size * 0.6:
                word.text = raised(word.text) if rise > 0 else word.text
                word.baseline, word.size, word.bold = host.baseline, host.size, host.bold
                break


def _objects(parent: Any, count: Any, get: Any) -> Iterator[Any]:
    return (get(parent, index) for index in range(min(count(parent), _MOST_PATHS)))


def _rules(objects: Iterator[Any], outer: _Matrix, pictures: list[float]) -> list[tuple[float, float, float, float]]:
    """Level and upright strokes, and thin filled shapes. Adds the area of each image to `pictures`."""
    rules = []
    own = pdfium.FS_MATRIX()
    for item in objects:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind not in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM, pdfium.FPDF_PAGEOBJ_IMAGE):
            continue
        pdfium.FPDFPageObj_GetMatrix(item, own)
        a, b, c, d, e, f = outer
        matrix = (
            *(own.a * a + own.b * c, own.a * b + own.b * d, own.c * a + own.d * c, own.c * b + own.d * d),
            *(own.e * a + own.f * c + e, own.e * b + own.f * d + f),
        )
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            pictures.append(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))
            continue
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            rules += _rules(
                _objects(item, pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject), matrix, pictures
            )
            continue
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(item, fill, stroke)
        for points in _outlines(item, matrix):
            for piece in pairwise(points) if stroke.value else [points]:
                xs, ys = [x for x, _ in piece], [y for _, y in piece]
                thickness, length = sorted((max(xs) - min(xs), max(ys) - min(ys)))
                if thickness <= (1 if stroke.value else _THICKEST_RULE) and length > _THICKEST_RULE:
                    rules.append((min(xs), min(ys), max(xs), max(ys)))
    return rules


def _outlines(path: Any, matrix: _Matrix) -> list[list[tuple[float, float]]]:
    a, b, c, d, e, f = matrix
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[tuple[float, float]]] = []
    for segment in _objects(path, pdfium.FPDFPath_CountSegments, pdfium.FPDFPath_GetPathSegment):
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append((x.value * a + y.value * c + e, x.value * b + y.value * d + f))
        if pdfium.FPDFPathSegment_GetClose(segment):
            outlines[-1].append(outlines[-1][0])
    return outlines


def _fields(page: Any) -> Iterator[str]:
    """What was typed into a form, which is no part of the page's text."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_WIDGET:
            value, description, name = (_entry(annotation, key) for key in (b"V", b"TU", b"T"))
            if value and value != "Off":
                yield f"{description or name}: {value}".lstrip(": ")
        pdfium.FPDFPage_CloseAnnot(annotation)


def _entry(annotation: Any, key: bytes) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = ctypes.create_string_buffer(size)
    pdfium.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
