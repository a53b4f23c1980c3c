"""Undoing columns that are laid out with spaces.

Converters keep neither margin straight. What they do keep is that a column's lines hold about the same number of
characters, so a gutter is a gap that lines up with its neighbours or that leaves a column's worth on its sides.
"""

import re
from bisect import bisect_left
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from kbc.readers.paper.lines import Piece, is_wordy

CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|TABLE|Listing|Algorithm) ?[\dIVX]+(?:\.\d+)? ?(?:[:.|]|$)")
BROKEN_WORD = re.compile(r"- (?<=[a-zA-Z]{2}- )(?!(?:and|or|to|vs|nor|but|versus|as|und|oder)\b)[\w(]")
_GAP = re.compile(r"\s{2,}|\t")
_NARROWEST, _WIDEST = 28, 85
_LONGEST_LINE = 600
_NEIGHBOURS = 4
_REACH = 14


class _Gap(NamedTuple):
    start: int
    end: int
    """Like `start`, an offset in the line's characters."""
    column: int
    """Where the text after it stands on the page."""
    left: int
    right: int
    """Like `left`, how many characters lie on that side, with single spaces."""


class _Gutter(NamedTuple):
    column: int
    width: float
    """Of the text to its left."""


def in_reading_order(pages: list[list[Piece]]) -> list[Piece]:
    has_columns = is_in_columns([line for page in pages for line in page])
    return [piece for page in pages for piece in _read_page(page, has_columns)]


def is_in_columns(lines: list[Piece], share: float = 0.06) -> bool:
    long_enough = (line for line in lines if len(line.text) > 2 * _NARROWEST)
    paired = sum(any(_is_balanced(line, gap) for gap in _gaps(line)) for line in long_enough)
    return paired >= max(4, len(lines) * share)


def _read_page(lines: list[Piece], has_columns: bool) -> list[Piece]:
    gaps = [_gaps(line) for line in lines]
    sure = _sure_gutters(lines, gaps)
    rows = sorted(sure)
    sides: list[tuple[Piece | None, Piece | None] | None] = []
    for at, line in enumerate(lines):
        gutter = _gutter_near(at, rows, sure)
        sides.append(gutter and _sides(line, gaps[at], gutter, has_columns))
    _mark_merged(lines, sides, has_columns)
    for at, line in enumerate(lines[:-1]):
        if line.after_gap and sides[at] == (line, None) and sides[at + 1] is None:
            sides[at] = None  # the heading of what spans the page

    ordered: list[Piece] = []
    after_right_column = False
    for spans_page, band in groupby(zip(lines, sides, strict=True), key=lambda row: row[1] is None):
        if spans_page:
            whole = [line for line, _ in band]
            whole[0].after_seam = after_right_column
            ordered += whole
        else:
            pairs = [pair for _, pair in band if pair]
            ordered += _column([left for left, _ in pairs], opens=False)
            ordered += _column([right for _, right in pairs], opens=True)
            after_right_column = any(right for _, right in pairs)
    ordered[0].after_seam = True
    return ordered


def _column(cells: list[Piece | None], opens: bool) -> list[Piece]:
    for above, cell in pairwise(cells):
        if cell and not above:
            cell.after_gap = True
    pieces = [cell for cell in cells if cell]
    if pieces and opens:
        pieces[0].after_seam = True
    return pieces


def _gaps(line: Piece) -> list[_Gap]:
    if len(line.written) == len(line.text) or len(line.written) > _LONGEST_LINE:
        return []
    gaps = []
    removed = 0
    for found in _GAP.finditer(line.written):
        left = found.start() - removed
        gaps.append(_Gap(*found.span(), line.indent + found.end(), left, len(line.text) - left - 1))
        removed += len(found[0]) - 1
    return gaps


def _is_balanced(line: Piece, gap: _Gap) -> bool:
    shorter, longer = sorted((gap.left, gap.right))
    if shorter < _NARROWEST or longer > min(_WIDEST, shorter * 1.35):
        return False
    return is_wordy(line.text[: gap.left]) and is_wordy(line.text[gap.left :])


def _sure_gutters(lines: list[Piece], gaps: list[list[_Gap]]) -> dict[int, _Gap]:
    """The gap of each line that shows a gutter by itself, where several such lines stand together."""
    edges = [{line.indent, *(gap.column for gap in own)} for line, own in zip(lines, gaps, strict=True)]
    found = {}
    for at, line in enumerate(lines):
        if not gaps[at]:
            continue
        around = edges[max(at - _NEIGHBOURS, 0) : at] + edges[at + 1 : at + 1 + _NEIGHBOURS]
        scored = [
            (sum(gap.column in edge for edge in around) + 3 * _is_balanced(line, gap), gap)
            for gap in gaps[at]
            if _NARROWEST <= gap.left <= _WIDEST
        ]
        if fitting := [(score, gap) for score, gap in scored if score >= 3 and _has_prose_beside(line, gap)]:
            found[at] = max(fitting)[1]
    return {at: gap for at, gap in found.items() if sum(near in found for near in range(at - 5, at + 6)) >= 3}


def _has_prose_beside(line: Piece, gap: _Gap) -> bool:
    return is_wordy(line.text[: gap.left]) or (gap.right >= _NARROWEST and is_wordy(line.text[gap.left :]))


def _gutter_near(at: int, rows: list[int], sure: dict[int, _Gap]) -> _Gutter | None:
    middle = bisect_left(rows, at)
    nearest = sorted(rows[max(middle - 6, 0) : middle + 6], key=lambda row: abs(row - at))
    if not nearest or abs(nearest[0] - at) > _REACH:
        return None
    widths = sorted(sure[row].left for row in nearest)
    return _Gutter(sure[nearest[0]].column, median(widths[len(widths) // 3 :]))


def _sides(
    line: Piece, gaps: list[_Gap], gutter: _Gutter, has_columns: bool
) -> tuple[Piece | None, Piece | None] | None:
    """What the line has in each column, or None if it spans both."""
    fits_column = len(line.text) <= gutter.width * 1.3
    if line.indent >= gutter.column * 0.8:
        return None, line
    if not gaps and fits_column:
        return line, None

    evidence, best = max(((_evidence(line, gap, gutter, has_columns), gap) for gap in gaps), default=(0, None))
    if best is None or evidence < 0.4:
        return (line, None) if fits_column else None
    left = Piece(line.start, line.written[: best.start], line.indent, line.after_gap)
    return left, Piece(line.start + best.end, line.written[best.end :], best.column, line.after_gap)


def _evidence(line: Piece, gap: _Gap, gutter: _Gutter, has_columns: bool) -> float:
    """How much speaks for this gap being the gutter."""
    if "REFERENCES" in (line.text[: gap.left].upper(), line.text[gap.left + 1 :].upper()):
        return 3
    lined_up = max(0, 1.5 - abs(gap.column - gutter.column) / 4)
    if gap.left > gutter.width * 1.3 or not (has_columns or lined_up):
        return 0
    is_beside_short_line = gap.end - gap.start >= 8 and gap.right >= _NARROWEST and gap.column > gutter.column * 0.85
    # A converter may push the last words of a justified line to the margin.
    is_justified = len(line.text) <= gutter.width * 1.15 and gap.column < gutter.column - 1
    if is_justified and not is_beside_short_line:
        return 0
    fills = [max(0, 1 - abs(side / gutter.width - 1) * 3) for side in (gap.left, gap.right)]
    return lined_up + sum(fills) + is_beside_short_line / 2


def _mark_merged(lines: list[Piece], sides: list[tuple[Piece | None, Piece | None] | None], has_columns: bool) -> None:
    """Marks the lines in which a single space is all that is left of the gutter."""
    starts = [at for at, line in enumerate(lines) if line.after_gap or not at]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        whole = [at for at in range(start, end) if sides[at] is None]
        broken = [at for at in whole if BROKEN_WORD.search(lines[at].text)]
        among_columns = any(pair and all(pair) for pair in sides[start:end]) and not CAPTION.match(lines[start].text)
        for at in whole:
            lines[at].garbled = any(abs(at - other) <= 2 for other in broken) or (
                has_columns and (among_columns or bool(broken))
            )
