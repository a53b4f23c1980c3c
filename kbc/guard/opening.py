"""Opening a base: recovery first, then an index that agrees with the committed files."""

import errno
import gc
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from kbc.config import load_settings
from kbc.errors import StorageError
from kbc.progress import Progress
from kbc.store import journal, sqlite_support
from kbc.store.files import read_if_present, write_atomically
from kbc.store.index import Index, Listing
from kbc.store.layout import CACHE, FACTS, LEDGER
from kbc.store.ledger import Ledger
from kbc.store.lock import write_lock
from kbc.store.stamps import steady_stamp
from kbc.workspace import Workspace

T = TypeVar("T")

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_FOUND_CURRENT = f"{CACHE}/found-current"


class _LastRead(NamedTuple):
    """What a reader found in order. While the files stay as they were, the next need not go through every source."""

    ledger: Ledger
    sources: Listing


_last_read: dict[tuple[Path, str | None], _LastRead] = {}


def read(root: Path, progress: Progress, job: Callable[[Workspace], T]) -> T:
    """Runs a job that changes no committed file. It never waits for a writer."""
    return _run(root, progress, job, writing=False)


def write(root: Path, progress: Progress, job: Callable[[Workspace], T]) -> T:
    """Runs a job under the lock. What it has not published when it ends is dropped."""
    return _run(root, progress, job, writing=True)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A compile makes millions of objects and no cycles; collecting less often saves a fifth of its time."""
    threshold = gc.get_threshold()
    if not 0 < threshold[0] < _OBJECTS_BETWEEN_COLLECTIONS:  # the program's own choice, or another thread's
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *threshold[1:])
    try:
        yield
    finally:
        gc.set_threshold(*threshold)


@_collecting_rarely()
def _run(root: Path, progress: Progress, job: Callable[[Workspace], T], writing: bool) -> T:
    try:
        try:
            return _attempt(root, progress, job, writing)
        except sqlite3.DatabaseError as error:
            if _is_disk_trouble(error):
                raise
            with suppress(OSError):
                Index.delete(root)
            return _attempt(root, progress, job, writing)
    except (OSError, sqlite3.DatabaseError) as error:
        raise _storage_error(root, error) from error


def _attempt(root: Path, progress: Progress, job: Callable[[Workspace], T], writing: bool) -> T:
    stamp = steady_stamp(root / LEDGER, root / FACTS)
    last = None if writing else _last_read.get((root, stamp))
    settings, ledger = load_settings(root), last.ledger if last else Ledger(root)
    with ExitStack() as stack:
        if writing:
            stack.enter_context(write_lock(root))
            stack.callback(journal.discard, root)
            if not stamp or stamp != steady_stamp(root / LEDGER, root / FACTS):
                ledger = Ledger(root)
        ws = Workspace(root, settings, ledger, _open_index(root, writing), progress)
        stack.callback(ws.close)
        stack.callback(lambda: ws.stamps.save())
        ws.may_call_the_judge = writing
        if writing:
            _recover(ws)
            if not ws.ledger.events and ws.manifest.families:
                raise StorageError(
                    f"{LEDGER} is missing or empty, and only it has the pins, rounds and filed questions.",
                    "Restore it from git or a backup, or run `kbc init` to go on without them.",
                )
            ws.index.begin_writing()
            ws.load_sources(ws.stale_sources())
            ws.index.commit()
            ws.index.begin_writing()
        else:
            _prepare_to_read(ws, stamp, last)
        result = job(ws)
        if "checker" in vars(ws) and ws.checker.failure:
            ws.notify(f"The judge could not be asked. {ws.checker.failure}")
        if hasattr(result, "notices"):
            result.notices = list(dict.fromkeys([*ws.notices, *result.notices]))
        return result


def _open_index(root: Path, writing: bool) -> Index:
    try:
        return Index(root)
    except (OSError, sqlite3.OperationalError):
        if writing:
            raise
        return Index(None)


def _recover(ws: Workspace) -> None:
    if journal.is_unfinished(ws.root):
        from kbc.wiki.publish import finish_interrupted

        finish_interrupted(ws)
        ws.ledger = Ledger(ws.root)
        ws.notify("Finished the work of a command that was interrupted.")
    journal.discard(ws.root)


def _prepare_to_read(ws: Workspace, stamp: str | None, last: _LastRead | None) -> None:
    if journal.is_unfinished(ws.root):
        with suppress(OSError), write_lock(ws.root, wait=False) as held:
            if held:
                _recover(ws)
                stamp = last = None
    if ws.index.begin_reading(last.sources if last else None):
        return
    if ws.index.ready and _index_is_current(ws, stamp):
        if stamp:
            _last_read.clear()
            _last_read[ws.root, stamp] = _LastRead(ws.ledger, ws.index.listing())
        return
    try:
        if not ws.index.begin_writing(wait=False) and not _wait_unless_writer(ws):
            ws.index.begin_reading()
            if ws.index.ready and (ws.index.sources or not ws.state.pins):
                return
            _use_memory(ws)
    except (OSError, sqlite3.OperationalError):
        _use_memory(ws)
    ws.ledger = Ledger(ws.root)
    ws.load_sources(ws.stale_sources())
    ws.index.commit()
    ws.index.begin_reading()


def _index_is_current(ws: Workspace, stamp: str | None) -> bool:
    """Remembers a yes, so that the next command need not look at every facts file."""
    seen = f"{stamp} {ws.index.listing().revision}".encode()
    if stamp and read_if_present(ws.root / _FOUND_CURRENT) == seen:
        return True
    if ws.stale_sources():
        return False
    if stamp:
        with suppress(OSError):
            write_atomically(ws.root / _FOUND_CURRENT, seen)
    return True


def _wait_unless_writer(ws: Workspace) -> bool:
    """The index is busy. Another reader is only catching it up, which is worth waiting for."""
    with write_lock(ws.root, wait=False) as no_writer:
        return no_writer and ws.index.begin_writing()


def _use_memory(ws: Workspace) -> None:
    ws.index.db.close()
    ws.index = Index(None)
    ws.index.begin_writing()


def _is_disk_trouble(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY)


def _storage_error(root: Path, error: Exception) -> StorageError:
    state = "The next command will finish the work." if journal.is_unfinished(root) else "Nothing is lost."
    if isinstance(error, sqlite3.DatabaseError):
        if shortcoming := sqlite_support.sqlite_shortcoming():
            return StorageError(shortcoming, sqlite_support.FIX)
        return StorageError(f"The index in {CACHE} cannot be used: {error}.", f"Check the free disk space. {state}")
    code, name = getattr(error, "errno", None), getattr(error, "filename2", None) or getattr(error, "filename", None)
    fix = (
        "Free some space"
        if code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        else "Check that it can be read and written"
    )
    return StorageError(f"{name or root}: {getattr(error, 'strerror', None) or error}.", f"{fix}. {state}")
