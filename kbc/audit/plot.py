"""Fidelity over time, as an inline picture."""

from html import escape
from math import floor

from kbc.audit.results import CommitFidelity

_WIDTH, _HEIGHT = 900, 330
_LEFT, _RIGHT = 56, 884
_TOP, _BOTTOM = 16, 200
_BARS_TOP, _BARS_BOTTOM = 246, 300
_DATES = 5
_GRID_LINES = 4

STYLE = """
svg { width: 100%; height: auto } svg text { fill: var(--soft); font-size: 13px } svg line { stroke: var(--line) }
svg rect { fill: var(--error) }
svg polyline { fill: none; stroke: var(--good); stroke-width: 2.5; stroke-linejoin: round }
"""


def fidelity_plot(commits: list[CommitFidelity]) -> str:
    """A line for the fidelity after each commit, over a bar for what each one lost."""
    step = (_RIGHT - _LEFT) / len(commits)
    across = [_LEFT + step * (at + 0.5) for at in range(len(commits))]
    # The scale ends at a whole number of percent for each grid line.
    lowest = min(commit.fidelity for commit in commits)
    span = min(_GRID_LINES * (floor(100 * (1 - lowest) / _GRID_LINES) + 1), 100) / 100
    points = (
        f"{x:.1f},{_TOP + (_BOTTOM - _TOP) * (1 - c.fidelity) / span:.1f}" for x, c in zip(across, commits, strict=True)
    )
    parts = [
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Fidelity after each commit">',
        *_grid(span),
        f'<polyline points="{" ".join(points)}"/>',
        *_bars(commits, across, step),
        *_dates(commits, across),
        "</svg>",
    ]
    return "".join(parts)


def _grid(span: float) -> list[str]:
    parts = []
    for line in range(_GRID_LINES + 1):
        y = _TOP + (_BOTTOM - _TOP) * line / _GRID_LINES
        parts += [_rule(y), _label(_LEFT - 8, y + 4, f"{1 - span * line / _GRID_LINES:.0%}", "end")]
    return parts


def _bars(commits: list[CommitFidelity], across: list[float], step: float) -> list[str]:
    most, width = max(commit.losses for commit in commits), min(max(0.7 * step, 1), 24)
    parts = [_rule(_BARS_BOTTOM), _label(_LEFT, _BARS_TOP - 10, "Facts lost or corrupted in each commit", "start")]
    parts.append(_label(_LEFT - 8, _BARS_TOP + 8, f"{most:,}", "end"))
    for x, commit in zip(across, commits, strict=True):
        if commit.losses:
            height = max((_BARS_BOTTOM - _BARS_TOP) * commit.losses / most, 1.5)
            size = f'x="{x - width / 2:.1f}" y="{_BARS_BOTTOM - height:.1f}" width="{width:.1f}" height="{height:.1f}"'
            parts.append(f"<rect {size}><title>{commit.commit[:7]}, {commit.date}: {commit.losses:,}</title></rect>")
    return parts


def _dates(commits: list[CommitFidelity], across: list[float]) -> list[str]:
    last = len(commits) - 1
    chosen = sorted({round(last * tick / (_DATES - 1)) for tick in range(_DATES)})
    anchors = {last: "end", 0: "start"}
    return [_label(across[at], _BARS_BOTTOM + 20, commits[at].date, anchors.get(at, "middle")) for at in chosen]


def _rule(y: float) -> str:
    return f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y:.1f}" y2="{y:.1f}"/>'


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
