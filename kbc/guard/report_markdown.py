"""A report as Markdown that GitHub takes: within its size, and with quoted text kept as text."""

from collections.abc import Sequence
from typing import NamedTuple

from kbc.markdown.inline import escape
from kbc.results import FactChange
from kbc.text.size import counted, shorten

MOST_BYTES = 60_000
"""A comment or a pull request's description may have 65,536 characters."""
_MOST_ROWS = 100
_CELL_CHARACTERS = 300


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def changes_table(changes: Sequence[FactChange], noun: str = "fact") -> Table:
    rows = [(change.page, change.change, change.old, change.new) for change in changes]
    return Table(f"{counted(len(rows), noun)} changed", ("Page", "Change", "Old", "New"), rows)


def markdown_report(title: str, points: Sequence[str], tables: Sequence[Table]) -> str:
    """Shows fewer rows of every list until it fits, so put the worst first."""
    most = _MOST_ROWS
    while True:
        listed = "\n".join(f"- {_text(point, 400)}" for point in points[:most]) + _more(points, most)
        blocks = [f"## {title}", listed, *(_table(table, most) for table in tables if table.rows)]
        report = "\n\n".join(filter(None, blocks)) + "\n"
        if len(report.encode()) <= MOST_BYTES:
            return report
        most = most * 4 // 5


def _table(table: Table, most: int) -> str:
    cells = [[_cell(cell) for cell in row] for row in table.rows[:most]]
    lines = ["| " + " | ".join(row) + " |" for row in (table.header, ["---"] * len(table.header), *cells)]
    return f"### {table.title}\n\n" + "\n".join(lines) + _more(table.rows, most)


def _more(items: Sequence[object], most: int) -> str:
    return f"\n\n…and {len(items) - most:,} more." if len(items) > most else ""


def _cell(text: str) -> str:
    return _text(text, _CELL_CHARACTERS).replace("\\|", "|").replace("|", "\\|")


def _text(text: str, characters: int) -> str:
    # GitHub notifies whoever is named after an @, unless something stands between the two.
    return escape(shorten(text, characters).replace("@", "@\u2060"))
