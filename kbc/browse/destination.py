"""Writing an export into a folder without harming anything that is there."""

import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import orjson

from kbc.errors import UsageError
from kbc.results.export import ExportResult
from kbc.store.files import read_if_present, replace, sha256, write_atomically
from kbc.store.outputs import base_folder_of
from kbc.workspace import Workspace

Files = Iterable[tuple[str, bytes]]
"""Paths inside the export, with their content."""

_Made = dict[str, list[str]]
"""By path, the hashes of what an export put there: two, if the last one was interrupted."""

_FILE_NAME = re.compile(r"(?i)-|.+\.(?:jsonl?|ndjson|md|html|zip|db|sqlite3?)")
_ANOTHER = "Name a new or empty folder, such as `export`."


def write_export(ws: Workspace, format: str, folder: str | Path, files: Files) -> ExportResult:
    """A list in the folder says which files are the export's. Only those, unchanged, are replaced or removed."""
    target = _checked_target(ws, folder)
    destination = _Destination(ws, target, target / f".kbc-export-{format}.json")
    made = destination.place(files)
    result = ExportResult(format, str(target), len(made))
    destination.remove_the_rest(made, result)
    return result


def _checked_target(ws: Workspace, folder: str | Path) -> Path:
    if not str(folder) or "\0" in str(folder):
        raise UsageError(f"{str(folder)!r} is not a folder's name.", _ANOTHER)
    if not ws.index.sources:
        raise UsageError("There is nothing to export.", "Put files in raw/ and run `kbc compile`.")
    target = Path(os.path.realpath(folder))
    _check_outside_base(ws, target)
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file, and an export is a folder.", _ANOTHER)
    if not target.exists() and _FILE_NAME.fullmatch(target.name):
        raise UsageError(f"{folder} reads like a file's name, and an export is a folder.", _ANOTHER)
    return target


class _Destination:
    def __init__(self, ws: Workspace, target: Path, record: Path) -> None:
        self._ws, self._target, self._record, self._old = ws, target, record, _read_record(record)
        self._stays_inside = cache(self._is_real_folder)

    def place(self, files: Files) -> _Made:
        """Everything is made before anything is placed, so that a refusal or a failure leaves the folder as it was."""
        target, old = self._target, self._old
        target.mkdir(parents=True, exist_ok=True)
        new: _Made = {}
        with tempfile.TemporaryDirectory(prefix=".kbc-", dir=target) as staging:
            for name, data in files:
                self._check_free(name)
                Path(staging, str(len(new))).write_bytes(data)
                new[name] = [sha256(data)]
            _write_record(self._record, old | {name: old.get(name, []) + hashes for name, hashes in new.items()})
            for number, name in enumerate(new):
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                replace(Path(staging, str(number)), target / name)
        return new

    def remove_the_rest(self, made: _Made, result: ExportResult) -> None:
        for name in sorted(self._old.keys() - made.keys()):
            file = self._target / name
            with suppress(UsageError):
                if self._stays_inside(file.parent) and self._is_ours(name):
                    _remove(self._target, name)
                    result.removed += 1
                elif file.exists():
                    result.notices.append(f"{file} is no longer exported. It was changed, and so it stays.")
        _write_record(self._record, made)

    def _check_free(self, name: str) -> None:
        file = self._target / name
        inside = _is_plain(name) and self._stays_inside(file.parent)
        if not inside or (os.path.lexists(file) and not self._is_ours(name)):
            raise UsageError(
                f"{file} is in the way: kbc did not export it, or it was changed since. Nothing was written.",
                "Move it away, or name another folder.",
            )

    def _is_real_folder(self, parent: Path) -> bool:
        _check_outside_base(self._ws, real := Path(os.path.realpath(parent)))
        return real == parent and all(above.is_dir() or not above.exists() for above in (parent, *parent.parents))

    def _is_ours(self, name: str) -> bool:
        file = self._target / name
        return not file.is_symlink() and file.is_file() and sha256(file.read_bytes()) in self._old.get(name, ())


def _check_outside_base(ws: Workspace, real: Path) -> None:
    if name := base_folder_of(ws.root, ws.settings.wiki, real):
        raise UsageError(f"An export cannot write into the base's {name}/. Nothing was written.", _ANOTHER)


def _is_plain(name: str) -> bool:
    return "\0" not in name and not Path(name).anchor and ".." not in Path(name).parts


def _remove(target: Path, name: str) -> None:
    (target / name).unlink()
    with suppress(OSError):
        for parent in PurePosixPath(name).parents[:-1]:
            (target / parent).rmdir()


def _read_record(record: Path) -> _Made:
    try:
        made = orjson.loads(read_if_present(record) or b'{"files": {}}')["files"]
        return {name: list(hashes) for name, hashes in made.items() if _is_plain(name)}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise UsageError(f"{record} is not the list of an export's files.", _ANOTHER) from None


def _write_record(record: Path, made: _Made) -> None:
    write_atomically(record, orjson.dumps({"files": made}, option=orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE))
