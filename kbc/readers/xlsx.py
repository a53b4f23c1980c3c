"""Excel workbooks: each visible sheet's rows, with values as their formats show them."""

import io
import re
import warnings
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from kbc.document import Document
from kbc.readers.archive import Archive, attribute, descendants
from kbc.readers.builder import Builder
from kbc.readers.cell_formats import shown
from kbc.readers.limits import MAX_CELLS, MAX_SENTENCES, over_limit
from kbc.readers.tables import Row, add_sheet

# openpyxl's streaming mode reports neither of these.
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_NEVER_CALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def read(name: str, data: bytes) -> Document:
    archive = Archive(name, data)
    builder = Builder(name)
    builder.metadata = archive.office_metadata()
    path, root = archive.main_part("workbook")
    related = archive.relations(path)
    paths = {attribute(sheet, "name"): related.get(attribute(sheet, "id"), "") for sheet in descendants(root, "sheet")}
    for part in archive.paths():
        if part not in paths.values() and part.endswith((".xml", ".rels")) and "pivotCache" not in part:
            archive.read(part)  # counts what openpyxl will load against the limit
    markups = {title: _layout(archive.read(part)) for title, part in paths.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about features that have no text
        workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        visible = [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        if sum(markups[title][2] - 1 for title in visible) > MAX_SENTENCES:
            raise over_limit(name, f"{MAX_SENTENCES:,} sentences and rows")
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                builder.warnings.append(f"The hidden sheet {sheet.title} was not read.")
                continue
            merged, uncalculated, _ = markups[sheet.title]
            if uncalculated:
                builder.warnings.append(
                    f"Formulas in {sheet.title}, first in {uncalculated}, have no saved result."
                    " Open the file in a spreadsheet program and save it."
                )
            grid = _cells(name, sheet)
            _fill_merged(name, grid, merged)
            if grid and not re.fullmatch(r"(?:Sheet|Tabelle|Feuil|Hoja) ?\d*", sheet.title):
                builder.heading(1, sheet.title, (f" {sheet.title} row 1", ""))
            add_sheet(builder, [Row(grid[number], (f" {sheet.title} row {number}", "")) for number in grid], list(grid))
            builder.close_sections()
    return builder.finish(titled=False)


def _layout(markup: bytes) -> tuple[list[bytes], str, int]:
    """The merged ranges, the first formula without a result, and how many rows are sure to hold a value."""
    uncalculated = _NEVER_CALCULATED.search(markup)
    filled = markup.count(b"</v></c></row>") + markup.count(b"</is></c></row>")
    return _MERGED.findall(markup), uncalculated[1].decode() if uncalculated else "", filled


def _cells(name: str, sheet: Any) -> dict[int, list[str]]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut rows off
    grid = {}
    size = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        size += len(row) or 1
        if size > MAX_CELLS:
            raise over_limit(name, f"{MAX_CELLS:,} table cells")
        cells = ["" if cell.value is None else unescape(shown(cell.value, cell.number_format)).strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            grid[number] = cells
    return grid


def _fill_merged(name: str, grid: dict[int, list[str]], ranges: list[bytes]) -> None:
    width, height = max(map(len, grid.values()), default=0), max(grid, default=0)
    size = 0
    for reference in ranges:
        left, top, right, bottom = (int(bound or 1) for bound in range_boundaries(reference.decode()))
        text = "".join(grid.get(top, [])[left - 1 : left])
        right, bottom = min(right, width), min(bottom, height)
        size += max(right - left + 1, 0) * max(bottom - top + 1, 0)
        if size > MAX_CELLS:
            raise over_limit(name, f"{MAX_CELLS:,} table cells")
        for number in range(top, bottom + 1):
            if text and (cells := grid.get(number)):
                cells += [""] * (right - len(cells))
                cells[left - 1 : right] = [text] * (right - left + 1)
