"""A scanned page as words in places, so that the PDF reader finds its columns, paragraphs and tables."""

import re
from statistics import median
from typing import Any

from kbc.document import Document
from kbc.readers import ocr
from kbc.readers.limits import numbered
from kbc.readers.pdf.page import Page, Word

_BODY_SIZE = 10.0
_SIZE_IN_BOX = 0.8
_CLEARLY_LARGER = 1.45
"""A box's height varies with its letters, so only a much taller one is in a larger type."""


def scanned_page(picture: Any) -> Page:
    lines = ocr.read_lines(picture)
    if not lines:
        return Page([], [], 0, picture.height)
    usual = median(line.bottom - line.top for line in lines for _ in line.text)
    scale = _BODY_SIZE / (usual * _SIZE_IN_BOX)
    words = []
    for line in lines:
        height = (line.bottom - line.top) / usual
        size = round(_BODY_SIZE * height / 4) * 4 if height > _CLEARLY_LARGER else _BODY_SIZE
        baseline = (line.top + line.bottom) / 2 * scale + size * 0.3
        step = (line.right - line.left) * scale / len(line.text)
        for word in re.finditer(r"\S+", line.text):
            left = line.left * scale + word.start() * step
            # Letters are taken as equally wide, so a word keeps most of the space after it lest that pass for a gutter.
            right = left + step * len(word[0]) + max(step - size * 0.4, 0)
            words.append(Word(word[0], left, right, baseline, size, spaced=True))
    return Page(words, [], 0, max(picture.height, *(line.bottom for line in lines)) * scale)


def mark_as_ocr(document: Document, pages: list[int], paged: bool = True) -> Document:
    """Without `paged` the source is one picture, and its citations name no page."""
    scanned = {f" p. {number}" for number in pages}
    for sentence in document.sentences:
        if sentence.place in scanned:
            sentence.place, sentence.anchor = (f"{sentence.place} (OCR)", sentence.anchor) if paged else (" (OCR)", "")
    where = f" on {numbered('page', pages)}" if paged else ""
    document.warnings.append(f"The text{where} was read by OCR, which can mistake letters and digits.")
    document.reader = ocr.LIBRARY
    return document
