"""`kbc relay`."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from kbc.cli.running import Json, run
from kbc.cli.terminal import Piece, console, print_usage, say, styled, table
from kbc.knowledge_base import KnowledgeBase

if TYPE_CHECKING:
    from kbc.relay.results import RelayResult

_PLOT_ROWS, _PLOT_COLUMNS = 10, 60
_MARKS = {"rewrite": ("r", "red"), "edits": ("e", "cyan"), "guarded": ("g", "green")}


def relay(
    context: typer.Context,
    pages: Annotated[
        list[str] | None, typer.Argument(metavar="[PAGE]...", help="By default, pages with many statements.")
    ] = None,
    trips: Annotated[int, typer.Option(metavar="N", help="Round trips, of two calls each.")] = 10,
    documents: Annotated[int, typer.Option(metavar="N", help="How many documents, if no page is named.")] = 3,
    size: Annotated[
        int | None, typer.Option(metavar="TOKENS", help="Cut each document to this size, or fill it with more pages.")
    ] = None,
    distractors: Annotated[int, typer.Option(metavar="N", help="Other pages to put in every prompt.")] = 0,
    arm: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only rewrite, edits or guarded; may be repeated.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Draws the pages and the order of the edits.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the calls, tokens and cost.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the plot: .html or .svg.")] = None,
    json: Json = False,
) -> None:
    """Measure how fast your model wears pages down, on a scratch copy."""

    def measure(base: KnowledgeBase) -> "RelayResult":
        start = partial(
            base.relay,
            *pages or (),
            trips=trips,
            documents=documents,
            size=size,
            distractors=distractors,
            arms=arm or (),
            seed=seed,
            report=report,
        )
        if not dry_run:
            _show_estimate(start(dry_run=True), stderr=json)
        return start(dry_run=dry_run)

    run(context, json, measure, _show)


def _show_estimate(result: "RelayResult", stderr: bool = False) -> None:
    from kbc.relay.report import summary

    say((f"{result.model}: ", "bold"), f"{summary(result)}.", stderr=stderr)
    for document in result.documents:
        say((" + ".join(document.pages), "dim"), indent=2, stderr=stderr)
    if usage := result.usage:
        tokens = f"about {usage.prompt_tokens:,} tokens in and {usage.completion_tokens:,} out"
        cost = "no prices are set" if usage.cost is None else f"about {usage.cost:.4f} at the set prices"
        say(("Estimate: ", "cyan"), f"{usage.calls:,} calls, {tokens}; {cost}.", stderr=stderr)


def _show(result: "RelayResult") -> None:
    from kbc.relay.report import figures

    if result.dry_run:
        _show_estimate(result)
        say("Dry run: the model was not called.")
        return
    if any(arm.scores for arm in result.arms.values()):
        say()
        for row in _plot(result):
            console().print(row)
        say()
        table(("", *result.arms), figures(result))
        say()
    if result.advice:
        say(result.advice)
    print_usage(result.usage)


def _plot(result: "RelayResult") -> list[Text]:
    """A letter for each measurement, with dots between."""
    from kbc.relay.report import lowest_on_axis

    floor = lowest_on_axis(result)
    grid: list[list[Piece]] = [[" "] * (_PLOT_COLUMNS + 1) for _ in range(_PLOT_ROWS + 1)]
    marks: dict[tuple[int, int], set[str]] = {}
    for name, arm in result.arms.items():
        points = [
            (round(_PLOT_COLUMNS * trip / result.trips), _PLOT_ROWS * (100 - score) / (100 - floor))
            for trip, score in enumerate([100, *arm.scores])
        ]
        for (left, before), (right, after) in pairwise(points):
            for column in range(left, right):
                row = round(before + (after - before) * (column - left) / (right - left))
                grid[row][column] = ("·", _MARKS[name][1])
            marks.setdefault((round(after), right), set()).add(name)
    for (row, column), names in marks.items():
        grid[row][column] = _MARKS[names.pop()] if len(names) == 1 else ("*", "bold")
    rows = [
        styled((f"{100 - (100 - floor) * at // _PLOT_ROWS:>5} ┤" if at % 2 == 0 else "      │", "dim"), *cells)
        for at, cells in enumerate(grid)
    ]
    axis = ""
    for trip in range(0, result.trips + 1, -(-result.trips // 10)):
        axis = axis.ljust(round(_PLOT_COLUMNS * trip / result.trips)) + str(2 * trip)
    key: list[Piece] = [piece for name in result.arms for piece in (_MARKS[name], f" {name}   ")]
    rows += [styled(("      └" + "─" * (_PLOT_COLUMNS + 1), "dim")), styled((f"       {axis} calls", "dim"))]
    rows.append(styled("       ", *key, ("* several" if len(result.arms) > 1 else "")))
    for line in rows:
        line.rstrip()
    return rows
