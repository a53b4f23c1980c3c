"""Printing. Text from sources and users is only ever text: no markup, no control characters."""

import logging
import re
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.text import Text

from kbc.results import ModelUse, Result
from kbc.text.size import counted

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

Piece = str | tuple[str, str] | Text
"""Plain text, or text with a style."""

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 0.4
_SECONDS_BETWEEN_LINES = 10
_MOST_PROBLEMS = 20


@cache
def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, soft_wrap=True)


def plain(text: str) -> str:
    return _CONTROL.sub("", text)


def styled(*pieces: Piece) -> Text:
    return Text.assemble(
        *(plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) if isinstance(p, tuple) else p for p in pieces)
    )


def say(*pieces: Piece, indent: int = 0, stderr: bool = False) -> None:
    """One paragraph, wrapped at a terminal and left whole in a pipe."""
    text, out = styled(*pieces), console(stderr)
    for line in (
        text.wrap(out, max(min(out.width, 120) - indent, 20)) if out.is_terminal and text else text.split() or [text]
    ):
        line.rstrip()
        out.print(Text(" " * indent) + line)


def advice(text: str) -> Text:
    """A message of kbc's own, with its commands picked out."""
    result = styled(text)
    result.highlight_regex("`[^`]+`", "bold")
    return result


def table(header: Sequence[str], rows: Iterable[Sequence[Piece]], indent: int = 2) -> None:
    cells = ([[styled((name, "dim")) for name in header]] if header else []) + [
        [styled(cell) for cell in row] for row in rows
    ]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        line = Text("  ").join(cell + " " * (width - cell.cell_len) for cell, width in zip(row, widths, strict=True))
        line.rstrip()
        console().print(Text(" " * indent) + line)


def say_more(total: int, shown: int, hint: str = "`--json` lists all") -> None:
    if total > shown:
        say((f"…and {total - shown:,} more ({hint}).", "dim"), indent=2)


def print_error(message: str, fix: str) -> None:
    say(("Error: ", "bold red"), advice(message), stderr=True)
    if fix:
        say(advice(fix), indent=2, stderr=True)


def print_notices(result: Result) -> None:
    for notice in result.notices[:_MOST_PROBLEMS]:
        say(("Note: ", "yellow"), advice(notice), stderr=True)
    for problem in result.problems[:_MOST_PROBLEMS]:
        print_error(problem.message, problem.fix)
    if more := sum(max(len(told) - _MOST_PROBLEMS, 0) for told in (result.notices, result.problems)):
        say((f"…and {more:,} more (`--json` lists all).", "dim"), stderr=True)


def print_usage(usage: ModelUse | None) -> None:
    if usage and (usage.calls or usage.reused):
        about = "about " if usage.estimated and usage.calls else ""
        parts = [
            counted(usage.calls, "call"),
            f"{about}{usage.prompt_tokens:,} tokens in and {usage.completion_tokens:,} out",
        ]
        parts += [f"{about}{usage.cost:.4f} at the set prices"] if usage.cost is not None else []
        if usage.reused:
            parts.append(f"{usage.reused:,} stored replies used")
        if usage.claims_proposed:
            parts.append(f"{usage.claims_accepted:,} of {usage.claims_proposed:,} claims accepted")
        say((f"{usage.model}: {', '.join(parts)}", "dim"))


class WarningPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: ", "yellow"), advice(record.getMessage()), stderr=True)


class ProgressBar:
    """On stderr, once work has taken long enough to wonder: a bar at a terminal, otherwise a line now and then."""

    def __init__(self) -> None:
        self._started = self._last_line = time.monotonic()
        self._bar: tuple[Progress, TaskID] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar[0].stop()

    def __call__(self, step: str, done: int, total: int) -> None:
        now, step = time.monotonic(), step[:1].upper() + step[1:]
        if self._bar:
            self._bar[0].update(self._bar[1], description=step, completed=done, total=total)
        elif sys.stderr.isatty():
            # A step that begins with nothing done may wait long for its first unit, as a model's does.
            if now - self._started > _QUIET_SECONDS or (done == 0 and "model" in step):
                from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

                columns = (
                    SpinnerColumn(),
                    "{task.description}",
                    BarColumn(),
                    MofNCompleteColumn(),
                    TimeElapsedColumn(),
                )
                bar = Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)
                self._bar = bar, bar.add_task(step, completed=done, total=total)
                bar.start()
        elif now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            say(f"{step}: {done:,} of {total:,}", stderr=True)
