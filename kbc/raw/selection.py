"""The sources that a user names, and the changes that concern only those."""

from collections.abc import Sequence
from pathlib import Path

from kbc.errors import UsageError
from kbc.raw.scan import RawChanges
from kbc.store.layout import RAW
from kbc.workspace import Workspace


def all_paths(ws: Workspace, changes: RawChanges) -> set[str]:
    return {*changes.files, *(pin.path for pin in ws.state.pins.values()), *(p.path for p in changes.problems)}


def named_sources(ws: Workspace, changes: RawChanges, paths: Sequence[str | Path]) -> set[str]:
    """The sources that `paths` mean. Each may be a file or a folder: relative to the base, to raw/, or to here."""
    known = all_paths(ws, changes)
    named: set[str] = set()
    for path in paths:
        absolute = Path(path).absolute().parent.resolve() / Path(path).name
        readings = [Path(path).as_posix(), f"{RAW}/{Path(path).as_posix()}"]
        readings += [absolute.relative_to(ws.root).as_posix()] if absolute.is_relative_to(ws.root) else []
        found = ({source for source in known if f"{source}/".startswith(f"{reading}/")} for reading in readings)
        if not (sources := next(filter(None, found), None)):
            from difflib import get_close_matches

            close = get_close_matches(readings[1].replace(f"{RAW}/{RAW}/", f"{RAW}/"), known, n=1)
            raise UsageError(
                f"{path} is not a source.",
                f"Did you mean {close[0]}?" if close else "`kbc status` lists what needs settling.",
            )
        named |= sources
    return named


def only(changes: RawChanges, named: set[str]) -> RawChanges:
    return RawChanges(
        changes.files,
        changes.attachments,
        new=[path for path in changes.new if path in named],
        moved=[(pin, path) for pin, path in changes.moved if {pin.path, path} & named],
        accepted=[pin for pin in changes.accepted if pin.path in named],
        removed=[pin for pin in changes.removed if pin.path in named],
        problems=[problem for problem in changes.problems if problem.path in named],
    )
