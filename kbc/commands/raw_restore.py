"""Putting the pinned text of sources back."""

from collections.abc import Sequence
from pathlib import Path

from kbc.guard.writer import Writer
from kbc.raw.scan import scan_raw
from kbc.raw.selection import named_sources
from kbc.results.sources import RestoreResult
from kbc.workspace import Workspace


def raw_restore(ws: Workspace, paths: Sequence[str | Path]) -> RestoreResult:
    from kbc.raw import copies

    changes, result = scan_raw(ws), RestoreResult()
    named = named_sources(ws, changes, paths)
    for pin in ws.state.pins.values():
        if pin.path in named and changes.files.get(pin.path) != pin.sha256:
            if saved := copies.restore(ws.root, pin):
                ws.notify(f"The changed text of {pin.path} is saved as {saved}.")
            result.restored.append(pin.path)
    if not result.restored:
        ws.notify("There was nothing to restore: the files match their pins.")
    Writer(ws).settle()
    return result
