"""Positions for the graph and the chart, in percent, so that both stretch while their text keeps its size."""

import math
from typing import NamedTuple

from kbc.browse.catalogue import Listed, Neighbourhood
from kbc.browse.dashboard import Reading


class Node(NamedTuple):
    page: Listed
    x: float
    y: float


class Graph(NamedTuple):
    nodes: list[Node]
    links: list[tuple[int, int]]
    height: int
    total: int


class Chart(NamedTuple):
    points: list[tuple[Reading, float, float]]
    grid: list[tuple[float, float]]
    """A fidelity and its height."""
    limit: float
    line: list[tuple[float, float]]
    """The lowest page. A line through the points would take one page's reading for another's recovery."""


def lay_out_graph(around: Neighbourhood) -> Graph:
    """Two arcs, clockwise from the top, with a row for each label so that none can overlap."""
    right = (len(around.pages) + 1) // 2
    nodes = []
    for at, page in enumerate(around.pages):
        side, row, rows = (1, at, right) if at < right else (-1, len(around.pages) - 1 - at, len(around.pages) - right)
        y = (row + 0.5) / rows
        nodes.append(Node(page, round(50 + side * 19 * math.sqrt(1 - 3 * (y - 0.5) ** 2), 2), round(100 * y, 2)))
    return Graph(nodes, around.links, max(right * 36, 72), around.total)


def lay_out_chart(readings: list[Reading], limit: float) -> Chart:
    """Readings are spaced evenly: writes come in bursts, which a time axis would pile up."""
    lowest = min([limit, *(reading.lowest for reading in readings)])
    floor = next(floor for floor in (0.96, 0.9, 0.8, 0.6, 0.4, 0.0) if floor < lowest or not floor)

    def height(fidelity: float) -> float:
        return round(100 * (1 - fidelity) / (1 - floor), 2)

    steps = max(len(readings) - 1, 1)
    points = [(reading, round(100 * at / steps, 2), height(reading.fidelity)) for at, reading in enumerate(readings)]
    grid = [(level, height(level)) for level in (1, (1 + floor) / 2, floor)]
    return Chart(points, grid, height(limit), [(x, height(reading.lowest)) for reading, x, _ in points])
