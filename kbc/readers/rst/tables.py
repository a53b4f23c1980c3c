"""The four kinds of table in reStructuredText. docutils takes the drawn ones apart."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

from kbc.readers.tables import Cell, spread


class Table(NamedTuple):
    grid: list[list[str]]
    lines: list[tuple[int, int]]
    """The first line of each row and the one after its last, counted from the table's start."""
    header_rows: int


def drawn_table(name: str, lines: Sequence[str]) -> Table | None:
    """A grid table or a simple one; None if it is malformed."""
    from docutils.parsers.rst.tableparser import GridTableParser, SimpleTableParser, TableMarkupError
    from docutils.statemachine import StringList

    block = StringList(dedent("\n".join(line.rstrip() for line in lines)).split("\n"), "")
    parser = GridTableParser() if block[0].startswith("+") else SimpleTableParser()
    block.pad_double_width(parser.double_width_pad_char)
    try:
        _, head, body = parser.parse(block)
    except (TableMarkupError, IndexError, AssertionError):
        return None
    rows = [[cell for cell in row if cell] for row in [*head, *body]]
    grid = spread(name, ([Cell("\n".join(text), right + 1, down + 1) for down, right, _, text in row] for row in rows))
    tops = [min((cell[2] for cell in row), default=0) for row in rows]
    heights = [min((len(cell[3]) for cell in row), default=1) for row in rows]
    return Table(grid, [(top, top + max(height, 1)) for top, height in zip(tops, heights, strict=True)], len(head))


def list_table(lines: Sequence[str], options: dict[str, str]) -> Table | None:
    grid: list[list[str]] = []
    tops: list[int] = []
    row_column = cell_column = -1
    for number, line in enumerate(lines):
        bullet = re.match(r"\s*([-*+])(?:\s+|$)", line)
        if bullet and row_column in (-1, bullet.start(1)):
            row_column, cell_column = bullet.start(1), -1
            grid.append([])
            tops.append(number)
            line = " " * bullet.end() + line[bullet.end() :]
            bullet = re.match(r"\s*([-*+])(?:\s+|$)", line)
        if bullet and grid and cell_column in (-1, bullet.start(1)):
            cell_column = bullet.start(1)
            grid[-1].append(line[bullet.end() :])
        elif grid and grid[-1]:
            grid[-1][-1] += "\n" + line
        elif line.strip():
            return None
    return Table(grid, list(pairwise([*tops, len(lines)])), _header_rows(options))


def csv_table(lines: Sequence[str], options: dict[str, str]) -> Table | None:
    delimiter = {"tab": "\t", "space": " "}.get(options.get("delim", ""), options.get("delim", ",")[:1] or ",")
    reader = csv.reader((line.strip() + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    grid = list(csv.reader([options["header"]], skipinitialspace=True)) if "header" in options else []
    header_rows = len(grid) + _header_rows(options)
    spans = [(0, 1)] * len(grid)
    top = 0
    for cells in reader:
        if cells:
            grid.append(cells)
            spans.append((top, reader.line_num))
        top = reader.line_num
    return Table(grid, spans, header_rows) if len(grid) > header_rows else None


def _header_rows(options: dict[str, str]) -> int:
    count = options.get("header-rows", "")
    return int(count) if count.isdecimal() else 0
