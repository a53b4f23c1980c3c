"""Pinning changed sources as they now are."""

from collections.abc import Sequence
from pathlib import Path

from kbc.commands.compile import apply_and_conclude
from kbc.raw.scan import scan_raw
from kbc.raw.selection import named_sources, only
from kbc.results.sources import CompileResult
from kbc.workspace import Workspace


def raw_accept(ws: Workspace, paths: Sequence[str | Path]) -> CompileResult:
    changes = scan_raw(ws)
    chosen = only(changes, named := named_sources(ws, changes, paths))
    unsettled = {problem.path: problem.kind for problem in changes.problems}
    for pin in ws.state.pins.values():
        if pin.path in named and unsettled.get(pin.path) in ("changed", "missing"):
            (chosen.accepted if unsettled[pin.path] == "changed" else chosen.removed).append(pin)
    chosen.new += [
        path for path in ws.state.retired if path in named and path in changes.files and path not in chosen.new
    ]
    chosen.problems = [problem for problem in chosen.problems if problem.kind == "unreadable"]
    if not chosen.pending and not chosen.problems:
        ws.notify("There was nothing to accept: the pins are up to date.")
    return apply_and_conclude(ws, chosen)
