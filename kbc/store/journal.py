"""Changes many files as one step: stage them, commit a plan, then replace them one by one.

Before the plan exists nothing has happened. Once it exists, whoever next holds the lock finishes it.
"""

import errno
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import orjson

from kbc.store.events import AnyEvent
from kbc.store.files import read_if_present, replace, sha256, sync_folder, write_atomically
from kbc.store.layout import LOCAL
from kbc.store.ledger import append_events, read_events

Step = dict[str, Any]


class Rescue(Protocol):
    """What becomes of a file that somebody saved after the plan was made."""

    def merge(self, step: Step, saved: bytes, planned: bytes) -> bytes:
        """What the file should hold instead of `planned`."""

    def salvage(self, step: Step, displaced: bytes, current: bytes) -> None:
        """For a save that came while the file was being replaced or deleted."""


_FOLDER = f"{LOCAL}/journal"
_PLAN = f"{_FOLDER}/plan.json"


class Journal:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._steps: dict[str, Step] = {}
        self._staged = 0

    def __bool__(self) -> bool:
        return bool(self._steps)

    def write(self, path: str, data: bytes, **expected: Any) -> None:
        """Stages a file. With `before`, a file that no longer has that hash is rescued before it is replaced."""
        if not self._staged:
            (self._root / _FOLDER).mkdir(parents=True, exist_ok=True)
        self._staged += 1
        (self._root / _FOLDER / str(self._staged)).write_bytes(data)
        self._steps[path] = {"path": path, "staged": str(self._staged), **expected}

    def delete(self, path: str, **expected: Any) -> None:
        self._steps.setdefault(path, {"path": path, "staged": None, **expected})

    def commit(self, events: list[AnyEvent]) -> None:
        # Deletions go last: a page that moves exists under one name or the other at every moment.
        steps = sorted(self._steps.values(), key=lambda step: step["staged"] is None)
        _sync_files([self._root / _FOLDER / step["staged"] for step in steps if step["staged"]])
        write_atomically(self._root / _PLAN, orjson.dumps({"events": events, "steps": steps}))
        sync_folder(self._root / _FOLDER)
        self._steps, self._staged = {}, 0


def is_unfinished(root: Path) -> bool:
    return (root / _PLAN).exists()


def finish(root: Path, rescue: Rescue) -> None:
    """Carries out a committed plan, however much of it is done already, and drops anything only staged."""
    data = read_if_present(root / _PLAN)
    if data is not None:
        plan = orjson.loads(data)
        # The ledger comes first, since it holds the text that the steps displace.
        append_missing_events(root, plan["events"])
        for number, step in enumerate(plan["steps"]):
            _carry_out(root, step, _displaced(root, number), rescue)
        for folder in {(root / step["path"]).parent for step in plan["steps"]}:
            with suppress(FileNotFoundError):
                sync_folder(folder)
        # Last, so that a writer who had the old file open has had time to finish.
        for number, step in enumerate(plan["steps"]):
            displaced = read_if_present(_displaced(root, number)) if "before" in step else None
            if displaced is not None and sha256(displaced) != step["before"] and "touch" in step:
                rescue.salvage(step, displaced, read_if_present(root / step["path"]) or b"")
        (root / _PLAN).unlink()
    discard(root)


def discard(root: Path) -> None:
    if not is_unfinished(root):
        shutil.rmtree(root / _FOLDER, ignore_errors=True)


def append_missing_events(root: Path, events: list[AnyEvent]) -> None:
    if events:
        stored = {event["id"] for event in read_events(root)[0]}
        append_events(root, (event for event in events if event["id"] not in stored))


def _carry_out(root: Path, step: Step, displaced: Path, rescue: Rescue) -> None:
    target = root / step["path"]
    staged = root / _FOLDER / step["staged"] if step["staged"] else None
    if staged and not staged.exists():
        return
    current = read_if_present(target) if "before" in step else None
    if current is not None and sha256(current) != step["before"]:
        if staged is None:
            return
        if current != (planned := staged.read_bytes()):
            write_atomically(staged, rescue.merge(step, current, planned))
    if current is not None:
        _keep_hold_of(target, displaced)
    if staged:
        _move(staged, target)
    else:
        target.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(step["path"]).parents[:-2]:
                (root / folder).rmdir()


def _displaced(root: Path, number: int) -> Path:
    return root / _FOLDER / f"displaced-{number}"


def _keep_hold_of(target: Path, displaced: Path) -> None:
    """A second name for the file shows whatever is still written to it once it has been replaced."""
    displaced.unlink(missing_ok=True)
    try:
        displaced.hardlink_to(target)
    except OSError:  # a file system without hard links
        with suppress(FileNotFoundError):
            shutil.copyfile(target, displaced)


def _move(staged: Path, target: Path) -> None:
    try:
        replace(staged, target)
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True)
        _move(staged, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        write_atomically(target, staged.read_bytes())
        staged.unlink()


def _sync_files(paths: list[Path]) -> None:
    def sync(some: Iterable[Path]) -> None:
        for path in some:
            descriptor = os.open(path, os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    if len(paths) < 32:
        sync(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    # File systems answer syncs that wait together with one flush.
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(sync, (paths[start::16] for start in range(16))))
