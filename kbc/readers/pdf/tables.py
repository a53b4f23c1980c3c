"""Tables on a PDF page: those drawn with rules, and those that only line up."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from kbc.readers.pdf.layout import BULLET, Box, Grid, boxes_of, join_words, main_size, rows_of
from kbc.readers.pdf.page import Rule, Word
from kbc.readers.tables import is_figure

_TOUCH = 2.5
_MOST_RULES = 1500
_LONGEST_CELL_WORDS = 200
_LEADER = re.compile(r"(?: ?\.){4,}| \.{2,}$")


def ruled_tables(words: list[Word], rules: list[Rule]) -> tuple[list[Box], list[Word]]:
    """The tables, and the words outside them."""
    level = _joined(rule for rule in rules if rule.right - rule.left > rule.bottom - rule.top)
    upright = _joined(_flipped(rule) for rule in rules if rule.right - rule.left <= rule.bottom - rule.top)
    tables = []
    if len(level) + len(upright) <= _MOST_RULES:
        for across, down in _lattices(level, upright):
            xs = _distinct([r.top for r in down] + [min(r.left for r in across), max(r.right for r in across)])
            ys = _distinct([r.top for r in across] + [min(r.left for r in down), max(r.right for r in down)])
            inside = [word for word in words if xs[0] < _middle(word)[0] < xs[-1] and ys[0] < _middle(word)[1] < ys[-1]]
            if len(xs) > 2 and (grid := _fill(xs, ys, across, down, inside)):
                tables.append(Box(xs[0], xs[-1], ys[0], ys[-1], main_size(inside), grid=grid))
                taken = set(map(id, inside))
                words = [word for word in words if id(word) not in taken]
    return tables, words


def _middle(word: Word) -> tuple[float, float]:
    return (word.left + word.right) / 2, word.baseline - word.size * 0.3


def _flipped(rule: Rule) -> Rule:
    """An upright rule laid level, so that both kinds share their code: `top` is then its x."""
    return Rule(rule.top, rule.left, rule.bottom, rule.right)


def _distinct(positions: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _TOUCH * 1.5:
            kept.append(position)
    return kept


def _joined(rules: Iterable[Rule]) -> list[Rule]:
    """Level rules, with the pieces of one line made whole."""
    pieces = [((rule.top + rule.bottom) / 2, rule.left, rule.right) for rule in rules]
    heights = _distinct(piece[0] for piece in pieces)
    joined: list[Rule] = []
    for height, left, right in sorted(
        (heights[bisect_right(heights, y) - 1], left, right) for y, left, right in pieces
    ):
        if joined and joined[-1].top == height and left <= joined[-1].right + _TOUCH:
            joined[-1] = joined[-1]._replace(right=max(right, joined[-1].right))
        else:
            joined.append(Rule(left, height, right, height))
    return joined


def _lattices(level: list[Rule], upright: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """Groups of rules that cross or touch, the smallest first."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    reach = _TOUCH * 1.5
    for down in upright:
        across = {
            rule
            for rule in level
            if rule.left - reach <= down.top <= rule.right + reach
            and down.left - reach <= rule.top <= down.right + reach
        }
        downs = [down]
        for group in [group for group in groups if group[0] & across]:
            groups.remove(group)
            across |= group[0]
            downs += group[1]
        if across:
            groups.append((across, downs))
    return sorted(
        ((sorted(across), downs) for across, downs in groups), key=lambda g: max(r.right - r.left for r in g[0])
    )


def _is_ruled(rules: list[Rule], position: float, along: float) -> bool:
    return any(abs(rule.top - position) <= _TOUCH * 1.5 and rule.left <= along <= rule.right for rule in rules)


def _owners(
    xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> dict[tuple[int, int], tuple[int, int]]:
    """For each row and column, where the merged cell that covers it starts."""
    owner: dict[tuple[int, int], tuple[int, int]] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not _is_ruled(down, left, (top + bottom) / 2):
                owner[row, column] = owner[row, column - 1]
            elif row and not _is_ruled(across, top, (left + right) / 2):
                owner[row, column] = owner[row - 1, column]
            else:
                owner[row, column] = (row, column)
    return owner


def _fill(xs: list[float], ys: list[float], across: list[Rule], down: list[Rule], words: list[Word]) -> Grid | None:
    """None if the rules are a frame or a chart rather than a table."""
    if len(xs) * len(ys) > 20 * len(words):
        return None
    owner = _owners(xs, ys, across, down)
    held: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for word in words:
        x, y = _middle(word)
        held[owner[bisect_left(ys, y) - 1, bisect_left(xs, x) - 1]].append(word)
    if len(held) < 2 or len(held) * 5 < len(set(owner.values())):
        return None
    if len(ys) <= 4 and max(map(len, held.values())) > _LONGEST_CELL_WORDS:
        return None
    grid = Grid([], [], xs[:-1])
    for row in range(len(ys) - 1):
        cells = [held.get(owner[row, column], []) for column in range(len(xs) - 1)]
        for part in _unruled_rows(cells, few_rules=len(ys) <= 4) if row or len(ys) == 2 else [cells]:
            _add_row(grid, part)
    return grid


def _unruled_rows(cells: list[list[Word]], few_rules: bool) -> list[list[list[Word]]]:
    """Splits a band between two rules that holds several rows, as when only the header is ruled off."""
    lines = [rows_of(boxes_of(cell)) for cell in cells]
    starts = []
    for line in next((cell for cell in lines if cell), []):
        baseline = line[0].baseline
        level = [other for cell in lines for other in cell if abs(other[0].baseline - baseline) < line[0].size * 0.4]
        texts = [_LEADER.sub("", " ".join(box.text for box in other)).strip() for other in level]
        figures = sum(is_figure(text.rstrip(".")) for text in texts)
        fresh = len(level) > max(1, len(cells) / 2) and not any(text[:1].islower() for text in texts[:1])
        if fresh and (figures or (few_rules and not any(text[:1].islower() for text in texts))):
            starts.append(baseline - line[0].size * 0.5)
    if len(starts) < 2:
        return [cells]
    bounds = pairwise([float("-inf"), *starts[1:], float("inf")])
    return [[[word for word in cell if top <= word.baseline < bottom] for cell in cells] for top, bottom in bounds]


def _add_row(grid: Grid, cells: list[list[Word]]) -> None:
    texts = []
    for cell in cells:
        lines = (join_words([word for box in row for word in box.words]) for row in rows_of(boxes_of(cell)))
        texts.append(_LEADER.sub("", "\n".join(lines)).strip())
    if any(texts):
        grid.rows.append(texts)
        grid.bold.append(all(word.bold for cell in cells for word in cell if word.text[0].isalnum()))


def aligned_table(rows: list[list[Box]], first: int) -> tuple[Grid, int] | None:
    """The table without rules that starts at a row, and the row after it."""
    if not _has_cells(rows[first]):
        return None
    end = first + 1
    for at in range(first + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        if row[0].grid or row[0].baseline - above[0].baseline > row[0].size * 3.2:
            break
        if _has_cells(row):
            end = at + 1
            continue
        last = rows[end - 1]
        if sum(box.left < row[-1].right and box.right > row[0].left for box in last) > 1 or at - end > 8:
            break
        close = row[0].baseline - above[0].baseline < row[0].size * 1.45
        if close and end == at and (row[0].left > last[0].right or row[0].text[:1].islower()):
            end = at + 1
    body = rows[first:end]
    counts = Counter(len(row) for row in body if _has_cells(row))
    width = max(counts, key=lambda count: (counts[count] > 1, counts[count] * count))
    if counts.total() < (2 if width > 2 else 3):
        return None
    columns = _columns([row for row in body if len(row) == width], body)
    if len(columns) < 2 or len(columns) < width or _is_justified_prose(body):
        return None
    return _aligned_grid(body, columns), end


def _has_cells(row: list[Box]) -> bool:
    if len(row) < 2 or (all(word.monospaced for box in row for word in box.words) and len(row) < 3):
        return False
    return len(row) > 2 or not BULLET.fullmatch(row[0].text)


def _is_justified_prose(rows: list[list[Box]]) -> bool:
    gaps = [(b.left - a.right) / a.size for row in rows for a, b in pairwise(row)]
    return max(gaps) < 1.5 and not any(is_figure(box.text) for row in rows for box in row)


def _columns(typical: list[list[Box]], rows: list[list[Box]]) -> list[tuple[float, float]]:
    """The extents that typical rows fill, and those of sparse columns between them."""
    extents = [(box.left, box.right) for row in typical for box in row]
    merged = _union(extents)
    others = [(box.left, box.right) for row in rows for box in row]
    return _union(merged + [(a, b) for a, b in others if sum(a < right and b > left for left, right in merged) == 0])


def _union(extents: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(extents):
        if merged and left <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _split_at_gaps(box: Box) -> list[list[Word]]:
    """The widest values of two columns may stand closer than a gutter's width."""
    parts = [box.words[:1]]
    for before, word in pairwise(box.words):
        if word.left - before.right > word.size * 0.55 and not word.monospaced:
            parts.append([])
        parts[-1].append(word)
    return parts


def _aligned_grid(rows: list[list[Box]], columns: list[tuple[float, float]]) -> Grid:
    table: list[list[list[Word]]] = []
    for at, row in enumerate(rows):
        cells: list[list[Word]] = [[] for _ in columns]
        for words in (part for box in row for part in _split_at_gaps(box)):
            overlapped = [left <= words[-1].right and right >= words[0].left for left, right in columns]
            nearest = min(range(len(columns)), key=lambda column: abs(columns[column][0] - words[0].left))
            for column, cell in enumerate(cells):
                if overlapped[column] or (column == nearest and not any(overlapped)):
                    cell += words
        close = at and row[0].baseline - rows[at - 1][0].baseline < row[0].size * 1.45
        has_figures = any(is_figure(box.text) for box in row)
        runs_on = row[0].text[:1].islower() and len(row) < len(columns) + all(b.text[:1].islower() for b in row)
        was_capital = bool(table) and any(cell and cell[0].text[:1].isupper() for cell in table[-1][:1])
        if close and not has_figures and ((not cells[0] and len(row) < len(columns)) or (runs_on and was_capital)):
            for cell, more in zip(table[-1], cells, strict=True):
                cell += more
        else:
            table.append(cells)
    grid = Grid([], [], [left for left, _ in columns])
    for cells in table:
        _add_row(grid, cells)
    return grid
