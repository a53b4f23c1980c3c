"""Table rows as "Header: value; Header: value", whatever format the table came in."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from kbc.readers.builder import Builder, Place
from kbc.readers.limits import MAX_CELLS, over_limit
from kbc.readers.reading import Span, one_line

_FIGURE = re.compile(r"[-+−(<>~]?[$€£¥]? ?\d[\d.,:/' -]*(?:[eE][-+]?\d+)? ?[%$€£)]?")
_MISSING = re.compile(r"(?i)n/?a|#.*|null|none|nan|tb[dc]|unknown|pending|[-–—?]+")
_COLUMN_NAME = re.compile(
    r"(?:value|description|meaning|definition|detail|note|comment|name|type|status|date|amount|price|cost|count"
    r"|quantity|total|size|weight|result|role|owner|purpose|action|answer|example)s?|\(.{1,6}\)"
)
_PERIOD = re.compile(r"(?:1[89]|2[01])\d\d(?:[-/]\d\d(?:\d\d)?)?")


class Row(NamedTuple):
    cells: Sequence[str]
    """A merged cell's text stands in each position that it covers."""
    at: Span | Place
    bold: bool = False


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def spread(name: str, rows: Iterable[Iterable[Cell]]) -> list[list[str]]:
    """The grid of rows in which merged cells are listed once, as in HTML."""
    grid: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}
    size = 0
    for number, cells in enumerate(rows):
        hanging = {column: held for column, held in hanging.items() if held[1] > number}
        line = {column: held[0] for column, held in hanging.items()}
        column = 0
        for cell in cells:
            while column in line:
                column += 1
            for _ in range(cell.columns):
                line[column] = cell.text
                hanging[column] = (cell.text, number + cell.rows)
                column += 1
            if size + column > MAX_CELLS:
                raise over_limit(name, f"{MAX_CELLS:,} table cells")
        grid.append([line.get(column, "") for column in range(max(line, default=-1) + 1)])
        size += len(grid[-1])
    return grid


def join_lines(lines: Iterable[str]) -> str:
    """The paragraphs of one cell, kept apart so that "12" above "34" is not read as one value."""
    text = ""
    for line in filter(None, map(one_line, lines)):
        runs_on = text[-1:] in ".,;:!?-(/&" or line[0].islower() or line[0] in "(,)"
        text += (" " if runs_on else " / ") + line
    return text.strip()


def add_sheet(builder: Builder, rows: Sequence[Row], numbers: Sequence[int]) -> list[Row]:
    """The filled rows of a spreadsheet, with their numbers. Returns those with more values than headers."""
    margin = min((next((at for at, cell in enumerate(row.cells) if cell.strip()), 0) for row in rows), default=0)
    rows = [row._replace(cells=[cell.strip() for cell in row.cells[margin:]]) for row in rows]
    starts = [0]
    for at in range(1, len(rows)):
        if numbers[at] > numbers[at - 1] + 1 and at - starts[-1] > 1 and _starts_table(rows, starts[-1], at):
            starts.append(at)
    return [
        row for a, b in pairwise([*starts, len(rows)]) for row in add_table(builder, rows[a:b], expects_header=True)
    ]


def add_table(
    builder: Builder, rows: Sequence[Row], header_rows: int | None = None, expects_header: bool = False
) -> list[Row]:
    """`header_rows` is how many rows the file marks as headers; None leaves it to what they hold.

    Returns the rows that have values beyond the last header.
    """
    rows = [Row([one_line(cell) for cell in row.cells], row.at, row.bold) for row in rows]
    if header_rows is None:
        rows = [row for row in rows if any(row.cells)]
        if expects_header:
            _spread_group_headers(rows)
        titles = _count_titles(rows)
        header_rows = _count_headers(rows[titles:], expects_header)
    else:
        titles = next((at for at, row in enumerate(rows[:header_rows]) if not _spans_table(row.cells)), header_rows)
        header_rows -= titles
    for row in rows[:titles]:
        builder.row(row_text([], row.cells[:1] if _spans_table(row.cells) else row.cells), row.at)
    rows = rows[titles:]
    if not any(any(row.cells) for row in rows[header_rows:]):
        header_rows = 0
    heads = [row.cells for row in rows[:header_rows]]
    if expects_header and header_rows and len(rows) > header_rows + 1 and _holds_units(*rows[header_rows:][:2]):
        heads.append([unit and f"({unit.strip('()[]')})" for unit in rows[header_rows].cells])
        header_rows += 1
    headers = [_header(column) for column in zip_longest(*heads, fillvalue="")]
    for row in rows[header_rows:]:
        if row.cells not in heads:
            builder.row(row_text(headers, row.cells), row.at)
    return [row for row in rows if headers and any(row.cells[len(headers) :])]


def _header(cells: Sequence[str]) -> str:
    """One column's header rows as one label, without a unit that the label above has given already."""
    *above, last = dict.fromkeys(cells)
    repeats = last.startswith("(") and any(cell.endswith(last) for cell in above)
    return " ".join(filter(None, above if repeats else [*above, last]))


def _spread_group_headers(rows: list[Row]) -> None:
    """A merged header that was saved as CSV stands only in its first column, above a full row of labels."""
    for at, (above, row, below) in enumerate(zip(rows[:6], rows[1:], rows[2:], strict=False)):
        if any(map(is_figure, row.cells)) and not all(map(_PERIOD.fullmatch, filter(is_figure, row.cells))):
            return
        filled = [column for column, cell in enumerate(above.cells) if cell]
        has_gaps = len(filled) > 1 and filled[-1] - filled[0] >= len(filled) and len(filled) * 3 <= len(row.cells) * 2
        if has_gaps and all(row.cells[1:]) and any(map(is_figure, below.cells)):
            padded = [*above.cells, *[""] * (len(row.cells) - len(above.cells))]
            for column in range(1, len(padded)):
                padded[column] = padded[column] or padded[column - 1]
            rows[at] = above._replace(cells=padded)
            return


def _holds_units(row: Row, below: Row) -> bool:
    filled = [pair for pair in zip_longest(row.cells, below.cells, fillvalue="") if pair[0]]
    return all(
        len(unit) <= 8 and is_figure(value) and not (re.match(r"\W?\d", unit) or _MISSING.fullmatch(unit))
        for unit, value in filled
    )


def _spans_table(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and len(set(cells)) == 1


def _starts_table(rows: Sequence[Row], start: int, at: int) -> bool:
    """Whether the rows after a gap are a new table: labels where the rows before and after have figures."""
    last = rows[at - 1].cells
    at += sum(map(bool, rows[at].cells)) == 1  # its title
    if at + 1 >= len(rows) or sum(map(bool, last)) < 2:
        return False
    header, below = rows[at].cells, rows[at + 1].cells
    if sum(map(bool, header)) < 2 or any(is_figure(cell) and not _PERIOD.fullmatch(cell) for cell in header):
        return False
    labels = [bool(cell) and not is_figure(cell) and not _MISSING.fullmatch(cell) for cell in header]
    over_figures = any(label and is_figure(cell) for label, cell in zip(labels, below, strict=False))
    under_figures = any(label and is_figure(cell) for label, cell in zip(labels, last, strict=False))
    widths = {_width(row.cells) for row in rows[start:at][:20]}
    return (over_figures and under_figures) or (
        _width(header) == _width(below)
        and _width(header) not in widths
        and (over_figures or _width(header) > max(widths))
    )


def _width(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def row_text(headers: Sequence[str], cells: Sequence[str]) -> str:
    filled = list(filter(None, cells))
    if len(filled) == len(cells) > 2 and _is_banner(cells):
        return filled[0]
    if not any(headers):
        if len(set(filled)) == 1 and _is_banner(cells):
            return filled[0]
        if len(filled) == 2 and not is_figure(filled[0]):
            return f"{filled[0].rstrip(': ')}: {filled[1]}"
        return "; ".join(filled)
    pairs = [pair for pair in zip_longest(headers, cells, fillvalue="") if pair[1]]
    pairs = [pair for at, pair in enumerate(pairs) if not (at and pair[0] and pair == pairs[at - 1])]
    return "; ".join(f"{header.rstrip(': ')}: {value}" if header else value for header, value in pairs)


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def _is_banner(cells: Sequence[str]) -> bool:
    """One text across the row. Equal figures or short answers side by side are values."""
    distinct = set(cells) - {""}
    return len(distinct) == 1 and len(text := distinct.pop()) > 7 and not is_figure(text)


def _count_titles(rows: Sequence[Row]) -> int:
    """Rows above the header that are much narrower than the table: its title, date or author."""
    widths = [len(set(row.cells) - {""}) if _is_banner(row.cells) else sum(map(bool, row.cells)) for row in rows[:60]]
    widest = max(widths, default=0)
    for at, width in enumerate(widths[:12]):
        cells = rows[at].cells
        corner_is_blank = not cells[0] and width == widest - 1
        full_length = len(cells) >= widest and cells[-1] and width > 1
        if width * 2 > widest or corner_is_blank or full_length or width > 2:
            return at
    return 0


def _count_headers(rows: Sequence[Row], expected: bool) -> int:
    if len(rows) < 2:
        return 0
    first = rows[0].cells
    filled = list(filter(None, first))
    figures = [cell for cell in filled if is_figure(cell) and not _PERIOD.fullmatch(cell)]
    if len(figures) * 3 >= len(filled) or any(len(cell) > 200 for cell in filled):
        return 0
    if len(filled) == 2 and filled[0].endswith((":", "：")) and not filled[1].endswith((":", "：")):
        return 0  # a form: labels on the left
    years = [at for at, cell in enumerate(first) if _PERIOD.fullmatch(cell)]
    if years and all(_PERIOD.fullmatch("".join(rows[1].cells[at : at + 1])) for at in years):
        return 0
    second = rows[1].cells
    if len(first) <= 2 and not expected and not (rows[0].bold and not rows[1].bold):
        return int(_heads_two_columns(rows))
    grouped = any(cell and cell == first[at - 1] for at, cell in enumerate(first) if at)
    labels_only = not any(is_figure(cell) and not _PERIOD.fullmatch(cell) for cell in second)
    return 2 if grouped and labels_only and len(rows) > 2 else 1


def _heads_two_columns(rows: Sequence[Row]) -> bool:
    """Two columns may be labels and values instead, and "label: value" is never wrong, so this takes a sign."""
    left, right = (set(cell.lower().split()) for cell in (rows[0].cells[0], rows[0].cells[-1]))
    if len(rows[0].cells) < 2 or len(right) > 4:
        return False
    if left & right or any(map(_COLUMN_NAME.fullmatch, right)):
        return True
    shapes = {re.sub(r"\d[\d.,]*", "0", "".join(row.cells[1:])) for row in rows[1:]}
    return len(rows) > 2 and len(shapes) == 1 and "0" in shapes.pop() and not re.search(r"\d", rows[0].cells[1])
