"""Snapshots of the wiki in .kbc/local/. Contents are stored once by hash, so unchanged pages are shared."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from kbc.errors import StorageError, UsageError
from kbc.store.events import Engine
from kbc.store.files import sha256
from kbc.store.layout import LOCAL

_FILE = f"{LOCAL}/snapshots.sqlite"


@dataclass
class Snapshot:
    id: str
    at: str
    reason: str
    rounds: list[str]
    engine: Engine | None
    files: dict[str, str]
    """Path in the base to content hash."""


class Snapshots:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("pragma auto_vacuum = full")
        db.execute("create table if not exists snapshots(number integer primary key, data blob)")
        db.execute("create table if not exists contents(sha text primary key, data blob)")

    def all(self) -> list[Snapshot]:
        """Newest first."""
        rows = self._db.execute("select data from snapshots order by number desc")
        return [Snapshot(**orjson.loads(data)) for (data,) in rows]

    def find(self, name: str | None, not_for: str = "") -> Snapshot:
        """By the start of its id or, without a name, the newest that was not taken for the reason `not_for`."""
        matches = [kept for kept in self.all() if (kept.id.startswith(name) if name else kept.reason != not_for)]
        if not matches or (name and len(matches) > 1):
            raise UsageError(
                f"No single snapshot is named {name}." if name else "There is no snapshot on this machine yet.",
                "`kbc history` lists them; each rebuild takes one.",
            )
        return matches[0]

    def content(self, sha: str) -> bytes:
        return zlib.decompress(self._db.execute("select data from contents where sha = ?", (sha,)).fetchone()[0])

    def save(self, snapshot: Snapshot, readers: Mapping[str, Callable[[], bytes]], keep: int) -> None:
        """Stores a snapshot, reading only the files whose content is new, and prunes the oldest."""
        with self._db:
            stored = {sha for (sha,) in self._db.execute("select sha from contents")}
            for path, sha in snapshot.files.items():
                if sha not in stored:
                    data = readers[path]()
                    snapshot.files[path] = sha256(data)
                    row = (snapshot.files[path], zlib.compress(data, 1))
                    self._db.execute("insert or ignore into contents values (?, ?)", row)
            self._db.execute("insert into snapshots(data) values (?)", (orjson.dumps(snapshot),))
            self._db.execute("delete from snapshots where number <= (select max(number) from snapshots) - ?", (keep,))
            used = {sha for kept in self.all() for sha in kept.files.values()}
            self._db.executemany("delete from contents where sha = ?", ((sha,) for sha in stored - used))


@contextmanager
def open_snapshots(root: Path, create: bool = False) -> Iterator[Snapshots]:
    try:
        with closing(
            sqlite3.connect(root / _FILE if create or (root / _FILE).exists() else ":memory:", timeout=60)
        ) as db:
            yield Snapshots(db)
    except (sqlite3.Error, zlib.error) as error:
        raise StorageError(
            f"The snapshots in {_FILE} cannot be used: {error}.",
            "Free some disk space; if the file is damaged, delete it, which loses only the snapshots.",
        ) from error
