"""Words into lines, and lines into columns in reading order. The order inside the file is never trusted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from kbc.readers.pdf.page import Word

BULLET = re.compile(r"[•◦▪▫■□●○‣·∙*–\-\ue000-\uf8ff]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WIDE_GAP = 0.75
"""In font sizes: wider than a space between words, and narrower than any gutter."""


@dataclass(slots=True)
class Grid:
    """A table: its rows of cells, whether each is bold, and where its columns start."""

    rows: list[list[str]]
    bold: list[bool]
    columns: list[float]


@dataclass(slots=True, eq=False)
class Box:
    """A run of words with no wide gap, or a ruled table."""

    left: float
    right: float
    top: float
    baseline: float
    size: float
    words: list[Word] = field(default_factory=list)
    grid: Grid | None = None

    @property
    def text(self) -> str:
        return join_words(self.words)


def join_words(words: Sequence[Word]) -> str:
    pieces = [words[0].text] if words else []
    for before, word in pairwise(words):
        gap = (word.left - before.right) / word.size
        if gap > 0.17 or (word.spaced and gap > 0.03):
            pieces.append(word.text)
        else:
            pieces[-1] += word.text
    if sum(bool(_RIGHT_TO_LEFT.search(piece)) for piece in pieces) * 2 > len(pieces):
        pieces.reverse()
    return " ".join(pieces)


def main_size(words: Iterable[Word]) -> float:
    sizes: Counter[float] = Counter()
    for word in words:
        sizes[round(word.size * 2) / 2] += len(word.text)
    return sizes.most_common(1)[0][0] if sizes else 10.0


def boxes_of(words: Iterable[Word]) -> list[Box]:
    boxes = []
    for row in rows_of([Box(w.left, w.right, w.baseline - w.size * 0.8, w.baseline, w.size, [w]) for w in words]):
        box = row[0]
        for other in row[1:]:
            word, last = other.words[0], box.words[-1]
            if word.text == last.text and abs(word.left - last.left) < word.size * 0.1:
                continue  # printed twice to look bold
            if word.left - box.right > min(word.size, last.size) * (1.1 if word.monospaced else _WIDE_GAP):
                boxes.append(box)
                box = other
            else:
                box.words.append(word)
                box.right = max(box.right, word.right)
        boxes.append(box)
    for box in boxes:
        box.size = main_size(box.words)
    return boxes


def rows_of(boxes: Iterable[Box]) -> list[list[Box]]:
    """Boxes that share a baseline, from the top and from the left."""
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.baseline):
        first = rows[-1][0] if rows else None
        if first and not (box.grid or first.grid) and box.baseline - first.baseline < min(box.size, first.size) * 0.35:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def columns_of(boxes: list[Box], gutters: set[int]) -> list[list[Box]]:
    """Cuts along the longest gutter, then does the same above, left of, right of and below it.

    `gutters` collects where the document's columns start, which settles stretches too short to judge alone.
    """
    edges = Counter(round(box.left) for box in boxes)
    ordered = sorted(boxes, key=lambda box: box.top)
    best: tuple[list[Box], int] = ([], 0)
    for edge in sorted(edge for edge, _ in edges.most_common(40)):
        for run in _runs_beside(ordered, edge):
            if len(run) > len(best[0]) and _is_gutter(run, edge, bool(gutters & {edge - 1, edge, edge + 1})):
                best = run, edge
    run, edge = best
    if not run:
        return [boxes] if boxes else []
    if len(run) > 20:
        gutters.add(edge)
    inside = set(run)
    rest = [box for box in ordered if box not in inside]
    sides = [[box for box in run if box.left < edge - 1], [box for box in run if box.left >= edge - 1]]
    if sum(bool(_RIGHT_TO_LEFT.search(box.text)) for box in run) * 2 > len(run):
        sides.reverse()
    parts = [[box for box in rest if box.top <= run[0].top], *sides, [box for box in rest if box.top > run[0].top]]
    return [column for part in parts for column in columns_of(part, gutters)]


def _runs_beside(ordered: list[Box], edge: int) -> list[list[Box]]:
    """The stretches of a page in which nothing crosses the space just left of `edge`."""
    runs: list[list[Box]] = [[]]
    crossed_to = bottom = float("-inf")
    for box in ordered:
        if box.left < edge - 1 and box.right > edge - box.size * 0.5:
            runs[-1] = [other for other in runs[-1] if other.baseline < box.top + box.size * 0.3]
            runs.append([])
            crossed_to = max(crossed_to, box.baseline)
        elif box.baseline > crossed_to + box.size * 0.35:
            if box.top > bottom + box.size * 6:
                runs.append([])  # a picture across the page
            runs[-1].append(box)
        bottom = max(bottom, box.baseline)
    return [_trimmed(run) for run in runs if len(run) > 1]


def _trimmed(run: list[Box]) -> list[Box]:
    """A masthead or a full-width table may have a gap just where the gutter is."""
    bands = [[run[0]]]
    bottom = run[0].baseline
    size = median(box.size for box in run)
    for box in run[1:]:
        if box.top - bottom > size * 1.2:
            bands.append([])
        bands[-1].append(box)
        bottom = max(bottom, box.baseline)
    for end in (0, -1):
        while len(bands) > 1 and _is_apart(bands[end], len(run)):
            bands.pop(end)
    return [box for band in bands for box in band]


def _is_apart(band: list[Box], total: int) -> bool:
    is_table = len(band) > 3 and sum(map(_is_wide, band)) * 4 < len(band)
    return is_table or (len(band) * 8 < total and not any(box.text[:1].islower() for box in band))


def _is_gutter(run: list[Box], edge: int, known: bool) -> bool:
    """Whether text flows down on each side of `edge`, rather than across it as in a table."""
    left = [row[-1] for row in rows_of(box for box in run if box.left < edge - 1)]
    right_rows = rows_of(box for box in run if box.left >= edge - 1)
    right = [row[len(row) > 1 and bool(BULLET.fullmatch(row[0].text))] for row in right_rows]
    if not left or not right:
        return False
    flows = [_flows(left), _flows(right)]
    wide = [sum(map(_is_wide, side)) / len(side) for side in (left, right)]
    if known and max(wide) > 0.6 and wide[0] > 0 and (wide[1] > 0 or len(right) <= 2):
        return True
    if min(wide) >= 0.4 and (any(flows) or _flows(left + right)) and not _pairs_up(left, right):
        return True
    few, many = sorted((left, right), key=len)
    baselines = {round(box.baseline) + off for box in many for off in (-1, 0, 1)}
    level = sum(round(box.baseline) in baselines for box in few) / len(few)
    if (
        len(few) >= 6
        and min(wide) >= 0.7
        and all(len(row) == 1 for row in right_rows)
        and all(map(_wraps, (left, right)))
    ):
        return not _pairs_up(left, right)
    return any(flows) and len(few) >= 3 and level < 0.4 and len(many) >= 6 and _is_sidebar(few)


def _is_wide(box: Box) -> bool:
    return box.right - box.left > box.size * 9 and (len(box.words) > 2 or not box.text.isascii() or bool(box.grid))


def _flows(lines: list[Box]) -> bool:
    """Whether enough long lines are followed by one that goes on in mid-sentence."""
    going_on = sum(
        _is_wide(line) and (first.islower() or (first.isalpha() and not first.isupper()))
        for line, following in pairwise(lines)
        for first in [following.text[:1]]
    )
    return going_on >= max(2, len(lines) * 0.2)


def _wraps(lines: list[Box]) -> bool:
    """Whether lines are filled to one width, with sentences that end inside them."""
    widths = [line.right - line.left for line in lines]
    return median(widths) > max(widths) * 0.85 and sum(". " in line.text for line in lines) * 5 >= len(lines)


def _pairs_up(left: list[Box], right: list[Box]) -> bool:
    """Whether both sides keep starting afresh on the same line after a gap, as a table's rows do."""
    starts = [
        {round(b.baseline) for a, b in pairwise(side) if b.baseline - a.baseline > b.size * 1.7}
        for side in (left, right)
    ]
    shared = len(starts[0] & starts[1])
    ragged = len(starts[0]) * 1.5 < len(left) or len(starts[1]) * 1.5 < len(right)
    return ragged and shared >= 2 and shared > 0.8 * max(map(len, starts))


def _is_sidebar(lines: list[Box]) -> bool:
    """Lines that follow each other closely, unlike labels centred beside tall cells."""
    return median(b.baseline - a.baseline for a, b in pairwise(lines)) < lines[0].size * 2
