"""PDF files, through PDFium."""

import re
import threading
from collections import defaultdict
from typing import Any

import pypdfium2
import pypdfium2.raw

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers import ocr
from kbc.readers.builder import Builder
from kbc.readers.limits import MAX_PAGES, MAX_PDF_WORDS, numbered, over_limit, pages_without_text
from kbc.readers.pdf.layout import Box, boxes_of, columns_of, main_size, rows_of
from kbc.readers.pdf.margins import with_drop_capitals_joined, without_line_numbers
from kbc.readers.pdf.page import Page, read_page
from kbc.readers.pdf.scans import mark_as_ocr, scanned_page
from kbc.readers.pdf.tables import ruled_tables
from kbc.readers.pdf.text import TextFlow, page_place

_PDFIUM = threading.Lock()
"""PDFium must never run in two threads at once."""
_MARGIN = 0.13
_LARGE_PICTURE = 0.3
_FEW_WORDS = 150
_WHOLE_PAGE = 0.7
_STAMP_WORDS = 12
_OCR_PIXELS = 2000
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(?:page |p\. )?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*")
_NOT_A_TITLE = re.compile(
    r"(?i)^(?:untitled|microsoft \w+ - |powerpoint presentation|\(?anonymous|slide \d)|\.[a-z]{3,4}$"
)


def read(name: str, data: bytes) -> Document:
    with _PDFIUM:
        pages, properties, scanned = _load(name, data)
    builder = Builder(name)
    stated = properties.get("Title", "").strip()
    created = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", properties.get("CreationDate", ""))
    builder.metadata.fill(
        {
            "title": "" if _NOT_A_TITLE.search(stated) else stated,
            "author": properties.get("Author", ""),
            "date": "-".join(created.groups()) if created else "",
        }
    )
    textless = write_pages(builder, pages)
    if len(textless) == len(pages) and ocr.is_installed():
        raise SourceError(
            f"{name} has no text: it is blank, or scanned so that OCR finds none.",
            "Scan it again, or list it in .kbcignore.",
        )
    if len(textless) == len(pages):
        raise SourceError(
            f"{name} has no text that can be read: it is scanned, or its fonts do not name their letters.",
            f"{ocr.INSTALL}, and try again.",
        )
    if textless and ocr.is_installed():
        builder.warnings.insert(0, f"No text was found on {numbered('page', textless)}.")
    elif textless:
        builder.warnings.insert(0, pages_without_text("page", textless))
    return mark_as_ocr(builder.finish(), scanned) if scanned else builder.finish()


def write_pages(builder: Builder, pages: list[Page]) -> list[int]:
    """Returns the numbers of the pages without text."""
    layouts = []
    for page in pages:
        page.words = with_drop_capitals_joined(without_line_numbers(page.words))
        tables, outside = ruled_tables(page.words, page.rules)
        layouts.append(tables + boxes_of(outside))
    words = [word for page in pages for word in page.words]
    running = _running_text(pages, layouts, main_size(words))
    flow = TextFlow(words)
    gutters: set[int] = set()
    textless, pictorial = [], []
    for number, (page, layout) in enumerate(zip(pages, layouts, strict=True), 1):
        boxes = [box for box in layout if box not in running]
        for column in columns_of(boxes, gutters):
            flow.add_column(column, number)
        if not boxes and not page.fields and sum(map(len, page.asides)) < 100:
            textless.append(number)
        elif page.picture_share > _LARGE_PICTURE and len(page.words) < _FEW_WORDS:
            pictorial.append(number)
    if pictorial:
        builder.warnings.append(
            f"Pictures fill much of {numbered('page', pictorial)}, and any text in them was not read."
        )
    flow.write(builder)
    _write_asides(builder, pages)
    builder.metadata.fill({"title": flow.largest_opening_text()})
    return textless


def _by_ocr(page: Any, typeset: Page) -> Page | None:
    """For a page without text, or a picture with no more than a scanner's stamp or a page number on it."""
    has_words = typeset.words or typeset.asides
    is_stamped_scan = typeset.picture_share > _WHOLE_PAGE and len(typeset.words) < _STAMP_WORDS and not typeset.asides
    if (has_words and not is_stamped_scan) or typeset.fields or not ocr.is_installed():
        return None
    if pypdfium2.raw.FPDFPage_CountObjects(page.raw) == 0:
        return None
    scanned = scanned_page(page.render(scale=_OCR_PIXELS / max(page.get_size())).to_pil().convert("RGB"))
    return scanned if len(scanned.words) > 2 * len(typeset.words) else None


def _load(name: str, data: bytes) -> tuple[list[Page], dict[str, str], list[int]]:
    """The pages, the document's properties, and the numbers of the pages that were read by OCR."""
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise SourceError(f"{name} is encrypted.", "Save a copy without its password.") from None
        raise
    try:
        if len(document) > MAX_PAGES:
            raise over_limit(name, f"{MAX_PAGES:,} pages")
        pages, scanned = [], []
        words = 0
        for page in document:
            pages.append(read_page(page))
            if recognised := _by_ocr(page, pages[-1]):
                pages[-1] = recognised
                scanned.append(len(pages))
            page.close()
            words += len(pages[-1].words)
            if words > MAX_PDF_WORDS:
                raise over_limit(name, f"{MAX_PDF_WORDS:,} words in a PDF")
        try:
            return pages, document.get_metadata_dict(), scanned
        except UnicodeDecodeError:
            return pages, {}, scanned
    finally:
        document.close()


def _running_text(pages: list[Page], layouts: list[list[Box]], body_size: float) -> set[Box]:
    """Page numbers, and what repeats in the margins of several pages with at most a page number changing."""
    seen: dict[str, list[tuple[int, Box]]] = defaultdict(list)
    running = set()
    for number, (page, layout) in enumerate(zip(pages, layouts, strict=True)):
        for row in _margin_rows(page, layout):
            for box in row:
                if len(row) == 1 and _PAGE_NUMBER.fullmatch(box.text):
                    running.add(box)
                elif box.size < body_size or (box.size <= body_size * 1.3 and not box.text.endswith(".")):
                    seen[re.sub(r"\d+", "#", box.text)].append((number, box))
    for places in seen.values():
        numbers = [[int(digits[:9]) for digits in re.findall(r"\d+", box.text)] for _, box in places]
        steady = all(
            min(len(set(series)), len({value - page for value, (page, _) in zip(series, places, strict=True)}))
            <= max(1, len(places) // 3)
            for series in zip(*numbers, strict=True)
        )
        if steady and len({page for page, _ in places}) >= (2 if len(pages) <= 4 else 3):
            running.update(box for _, box in places)
    is_all_there_is = len(running) == sum(map(len, layouts)) and not any(page.picture_share for page in pages)
    return set() if is_all_there_is else running


def _margin_rows(page: Page, layout: list[Box]) -> list[list[Box]]:
    """The outermost rows that lie in a margin and stand apart from the body."""
    margin = (page.bottom - page.top) * _MARGIN
    rows = rows_of(layout)
    found = []
    for ordered in (rows, rows[::-1]):
        apart = 0
        for at, row in enumerate(ordered[:4]):
            box = row[0]
            if box.grid or page.top + margin < box.baseline < page.bottom - margin:
                break
            inner = ordered[at + 1][0] if at + 1 < len(ordered) else None
            if inner is None or max(inner.top - box.baseline, box.top - inner.baseline) > min(box.size, inner.size):
                apart = at + 1
        found += [row for row in ordered[:apart] if len(row) <= 3 or row[0].size < 7]
    return found


def _write_asides(builder: Builder, pages: list[Page]) -> None:
    builder.close_sections()
    written = set()
    for number, page in enumerate(pages, 1):
        for aside in page.asides:
            if aside not in written:
                written.add(aside)
                builder.paragraph(aside, page_place(number))
        for field in page.fields:
            builder.row(field, page_place(number))
