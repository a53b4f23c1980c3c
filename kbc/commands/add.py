"""Copying files, folders and web pages into raw/."""

from collections.abc import Sequence
from pathlib import Path

from kbc.guard.writer import Writer
from kbc.results.sources import AddResult
from kbc.workspace import Workspace


def add(ws: Workspace, sources: Sequence[str | Path]) -> AddResult:
    from kbc.raw.add import add_sources

    result = add_sources(ws, sources)
    Writer(ws).publish(None)
    return result
