"""Bringing today's readers to sources that are pinned already."""

from collections.abc import Sequence
from pathlib import Path

from kbc.commands.compile import apply_and_conclude
from kbc.raw.options import read_options, worth_rereading
from kbc.raw.scan import scan_raw
from kbc.raw.selection import named_sources, only
from kbc.readers import is_picture
from kbc.results.sources import CompileResult
from kbc.store.layout import RAW
from kbc.workspace import Workspace


def raw_reread(ws: Workspace, paths: Sequence[str | Path]) -> CompileResult:
    if paths:
        changes = scan_raw(ws, pictures=[RAW])
        named = named_sources(ws, changes, paths)
        # A picture becomes a source only by its own name: a folder of notes is full of illustrations.
        by_name = {Path(path).name for path in paths}
        pictures = [path for path in named if is_picture(path) and Path(path).name in by_name]
        changes = only(scan_raw(ws, pictures), named)
        changes.new = [path for path in changes.new if path in pictures]
    else:
        named = {*worth_rereading(ws), *filter(lambda path: read_options(ws, path).encoding, ws.index.by_path)}
        changes = only(scan_raw(ws), named)
    changes.reread = [pin for pin in ws.state.pins.values() if pin.path in named and pin not in changes.removed]
    if not changes.pending:
        ws.notify("There was nothing to read again: every source was read as it would be today.")
    return apply_and_conclude(ws, changes)
