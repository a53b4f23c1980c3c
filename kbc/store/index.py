"""The SQLite index of compiled sources. It is a cache of .kbc/facts/, so deleting it loses nothing."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from kbc.facts import CompiledSource, Fact
from kbc.store.facts_file import decode_images, decode_source, fact_from_row
from kbc.store.layout import CACHE
from kbc.store.packed import PackedSource, SourceInfo
from kbc.store.search_index import SearchIndex
from kbc.text.passages import passages

_FILE = "index-3.sqlite"
"""The number changes with the tables or with what fills them, which makes every older cache unused."""

_SOURCES_IN_MEMORY = 64
_TABLES = (
    "meta(key text primary key, value blob)",
    "sources(id text primary key, path, file_sha, title, author, date, url, facts, sentences, complete, warnings,"
    " reader)",
    "files(source text primary key, data blob)",
    "facts(source text, position integer, row blob, primary key (source, position))",
    "excerpts(source text, id text, row blob, primary key (source, id)) without rowid",
    "fact_ids(id integer primary key, source text)",
)


class Listing(NamedTuple):
    """The sources of one state of the index."""

    revision: int
    by_id: dict[str, SourceInfo]
    by_path: dict[str, SourceInfo]


class Index:
    def __init__(self, root: Path | None) -> None:
        """Without a root the index lives in memory."""
        if root:
            (root / CACHE).mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(root / CACHE / _FILE if root else ":memory:", isolation_level=None, timeout=600)
        try:
            if self.db.execute("pragma journal_mode").fetchone()[0] != "wal":
                self.db.execute("pragma journal_mode = wal")
            self.db.execute("pragma synchronous = normal")
            self.db.execute("pragma cache_size = -262144")
        except sqlite3.Error:
            self.db.close()
            raise
        self.search = SearchIndex(self.db)
        self.sources: dict[str, SourceInfo] = {}
        self.by_path: dict[str, SourceInfo] = {}
        self.ready = False
        self.reworded: Callable[[], Mapping[str, Mapping[str, list[str]]]] = dict
        """Gives the ledger's `State.reworded`, which spans are resolved through."""
        self._loaded: OrderedDict[str, CompiledSource] = OrderedDict()
        self._passages: dict[str, list[Fact]] = {}

    @staticmethod
    def delete(root: Path) -> None:
        for suffix in ("-wal", "-shm", ""):
            (root / CACHE / (_FILE + suffix)).unlink(missing_ok=True)

    def begin_reading(self, known: Listing | None = None) -> bool:
        """Holds one state of the index for the whole command, and says whether that is the `known` one."""
        self.db.execute("begin")
        return self._read_sources(known)

    def listing(self) -> Listing:
        return Listing(self.search.totals().revision, self.sources, self.by_path)

    def begin_writing(self, wait: bool = True) -> bool:
        self.db.rollback()
        self.db.execute(f"pragma busy_timeout = {600_000 if wait else 0}")
        try:
            self.db.execute("begin immediate")
        except sqlite3.OperationalError as error:
            if wait or error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            return False
        finally:
            self.db.execute("pragma busy_timeout = 600000")
        self._read_sources()
        if not self.ready:
            for table in _TABLES:
                self.db.execute(f"create table {table}")
            self.search.create()
            self.ready = True
        return True

    def commit(self) -> None:
        self.search.flush()
        self.db.commit()

    def put(self, source: PackedSource) -> None:
        info, rows = source.info, source.rows
        if rows is None:
            return
        self.remove(info.id)
        if info.path in self.by_path:
            self.remove(self.by_path[info.path].id)
        self.sources[info.id] = self.by_path[info.path] = info
        self.db.execute("insert into sources values (?,?,?,?,?,?,?,?,?,?,?,?)", info)
        self.db.execute("insert into files values (?, ?)", (info.id, source.data))
        self.db.executemany("insert into facts values (?, ?, ?)", ((info.id, *row) for row in enumerate(rows.facts)))
        self.db.executemany("insert into excerpts values (?, ?, ?)", ((info.id, *row) for row in rows.excerpts.items()))
        ids = ((int(fact_id, 16), info.id) for fact_id in rows.fact_ids)
        self.db.executemany("insert or replace into fact_ids values (?, ?)", ids)
        self.search.put(rows.search)

    def remove(self, source_id: str) -> None:
        if source_id not in self.sources:
            return
        self.db.executemany("delete from fact_ids where id = ?", ((n,) for n in self._fact_numbers(source_id)))
        self.db.execute("delete from sources where id = ?", (source_id,))
        self.db.execute("delete from files where source = ?", (source_id,))
        self.db.execute("delete from facts where source = ?", (source_id,))
        self.db.execute("delete from excerpts where source = ?", (source_id,))
        path = self.sources.pop(source_id).path
        del self.by_path[path]
        self.search.remove(path)
        self._loaded.pop(source_id, None)
        self._passages.pop(source_id, None)

    def title_of(self, path: str) -> str:
        return self.by_path[path].title

    def file(self, source_id: str) -> bytes:
        return bytes(self.db.execute("select data from files where source = ?", (source_id,)).fetchone()[0])

    def source(self, source_id: str) -> CompiledSource:
        if source_id not in self._loaded:
            source = decode_source(self.file(source_id))
            if source is None:
                raise sqlite3.DatabaseError("a cached source is damaged")
            self._remember(source)
        self._loaded.move_to_end(source_id)
        return self._loaded[source_id]

    def images(self, source_id: str) -> list[tuple[str, str]]:
        return decode_images(self.file(source_id))

    def passages(self, source_id: str) -> list[Fact]:
        """All of a source as verbatim facts, whether or not a page shows them."""
        source = self.source(source_id)
        if source_id not in self._passages:
            self._passages[source_id] = passages(source.path, source.title, source.document.sentences)
        return self._passages[source_id]

    def passages_at(self, source_id: str, numbers: Iterable[int]) -> list[Fact]:
        wanted = set(numbers)
        return [passage for passage in self.passages(source_id) if not wanted.isdisjoint(passage.sentences)]

    def page_facts(self, source_id: str) -> list[Fact]:
        path = self.sources[source_id].path
        rows = self.db.execute("select row from facts where source = ? order by position", (source_id,))
        return [fact_from_row(path, orjson.loads(row)) for (row,) in rows]

    def page_fact(self, source_id: str, position: int) -> Fact:
        row = self.db.execute("select row from facts where source = ? and position = ?", (source_id, position))
        return fact_from_row(self.sources[source_id].path, orjson.loads(row.fetchone()[0]))

    def source_of(self, fact_id: str) -> str | None:
        row = self.db.execute("select source from fact_ids where id = ?", (int(fact_id, 16),)).fetchone()
        return row[0] if row else None

    def fact(self, fact_id: str) -> Fact | None:
        source_id = self.source_of(fact_id)
        if source_id is None:
            return None
        # An article cites many sources, and decoding each whole would be most of the work of planning it.
        excerpt = self.db.execute(
            "select row from excerpts where source = ? and id = ?", (source_id, fact_id)
        ).fetchone()
        if excerpt:
            return fact_from_row(self.sources[source_id].path, orjson.loads(excerpt[0]))
        on_page = next((fact for fact in self.source(source_id).extraction.facts if fact.id == fact_id), None)
        return on_page or next((fact for fact in self.passages(source_id) if fact.id == fact_id), None)

    def excerpts(self, source_id: str) -> list[Fact]:
        """The stretches that a model pointed at when it read the source."""
        rows = self.db.execute("select row from excerpts where source = ?", (source_id,))
        facts = (fact_from_row(self.sources[source_id].path, orjson.loads(row)) for (row,) in rows)
        return sorted(facts, key=lambda fact: fact.sentences)

    def get(self, key: str) -> Any:
        row = self.db.execute("select value from meta where key = ?", (key,)).fetchone()
        return orjson.loads(row[0]) if row else None

    def set(self, key: str, value: Any) -> None:
        self.db.execute("insert or replace into meta values (?, ?)", (key, orjson.dumps(value)))

    def _fact_numbers(self, source_id: str) -> list[int]:
        facts = (*self.source(source_id).extraction.facts, *self.passages(source_id), *self.excerpts(source_id))
        return [int(fact.id, 16) for fact in facts]

    def _remember(self, source: CompiledSource) -> None:
        self._loaded[source.id] = source
        if len(self._loaded) > _SOURCES_IN_MEMORY:
            self._passages.pop(self._loaded.popitem(last=False)[0], None)

    def _read_sources(self, known: Listing | None = None) -> bool:
        self.ready = bool(self.db.execute("select 1 from sqlite_master where name = 'sources'").fetchone())
        self.search = SearchIndex(self.db)
        self._loaded.clear()
        self._passages.clear()
        if known and self.ready and known.revision == self.search.totals().revision:
            _, self.sources, self.by_path = known
            return True
        rows = self.db.execute("select * from sources") if self.ready else ()
        self.sources = {row[0]: SourceInfo(*row) for row in rows}
        self.by_path = {info.path: info for info in self.sources.values()}
        return False
