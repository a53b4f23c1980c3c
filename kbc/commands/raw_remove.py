"""Retiring the facts of sources."""

from collections.abc import Sequence
from pathlib import Path

from kbc.commands.compile import apply_and_conclude
from kbc.errors import UsageError
from kbc.raw.scan import RawChanges, scan_raw
from kbc.raw.selection import named_sources
from kbc.results.sources import CompileResult
from kbc.workspace import Workspace


def raw_remove(ws: Workspace, paths: Sequence[str | Path]) -> CompileResult:
    changes = scan_raw(ws)
    named = named_sources(ws, changes, paths)
    pins = [pin for pin in ws.state.pins.values() if pin.path in named]
    if not pins:
        raise UsageError(
            f"{', '.join(sorted(named))} has no facts in the wiki.", "To keep a file out, list it in .kbcignore."
        )
    return apply_and_conclude(ws, RawChanges(changes.files, changes.attachments, removed=pins))
