"""The full-text index: passages in FTS5, each stored with its sentences and their terms.

All state is in the database, so the owner's ROLLBACK undoes any call. A passage's id comes from its source's name and
its position, so ties fall the same way in whatever order the sources arrived.
"""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from kbc.document import Sentence
from kbc.english import MONTH_NAMES
from kbc.text.terms import content_terms, ideographs, terms

LONGEST_NAME = 8
"""In terms. A longer title is still searched, but not recognised where another source mentions it."""

_PASSAGE_CHARACTERS = 1200
_SHORT_PARAGRAPH = 250
"""In bytes, so that it is about as many words in any script."""
_AUTHOR_TERMS = 24
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS search_sources (
        source TEXT PRIMARY KEY, id INTEGER UNIQUE, last_id INTEGER, title TEXT, label_terms TEXT, flushed INTEGER
        ) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS search_unflushed ON search_sources (id) WHERE NOT flushed",
    """CREATE TABLE IF NOT EXISTS search_passages (id INTEGER PRIMARY KEY, source_id INTEGER, first INTEGER,
        section TEXT, section_terms TEXT, sentence_terms TEXT, sentences TEXT)""",
    """CREATE TABLE IF NOT EXISTS search_names (
        name TEXT, source_id INTEGER, PRIMARY KEY (name, source_id)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS search_terms (term TEXT PRIMARY KEY, passages INTEGER) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS search_totals (
        id INTEGER PRIMARY KEY, passages INTEGER, terms INTEGER, revision INTEGER)""",
    "INSERT OR IGNORE INTO search_totals VALUES (0, 0, 0, 0)",
    """CREATE VIRTUAL TABLE IF NOT EXISTS search_text USING fts5(
        heading, body, content='', tokenize="ascii tokenchars '+#.'''")""",
)
_SELECT_PASSAGES = """SELECT p.id, source_id, source, title, section, first, label_terms, section_terms, sentence_terms,
    sentences FROM search_passages p JOIN search_sources s ON s.id = source_id"""


class IndexedSentence(NamedTuple):
    text: str
    kind: str
    block: int
    speaker: str
    is_content: bool


class Passage(NamedTuple):
    """A paragraph, part of a long one or a few short ones, a list with its introduction, a row or a code block."""

    id: int
    source_id: int
    """Also the id of the source's first passage."""
    source: str
    title: str
    section: str
    first: int
    """The position of its first sentence in the source."""
    label_terms: str
    """Of the source's title, author, date and file name, joined by spaces."""
    section_terms: str
    sentence_terms: list[str]
    """Of each sentence and its speaker, joined by spaces."""
    sentences: list[IndexedSentence]

    @property
    def heading_terms(self) -> str:
        return f"{self.label_terms} {self.section_terms}"

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


class Totals(NamedTuple):
    passages: int
    terms: int
    revision: int
    """Differs after any change."""

    @property
    def usual_length(self) -> float:
        return (self.terms + 1) / (self.passages + 1)


class SearchRows(NamedTuple):
    source: str
    id: int
    title: str
    label_terms: str
    passages: list[tuple[int | str, ...]]


def search_rows(source: str, title: str, sentences: Sequence[Sentence], author: str, date: str) -> SearchRows:
    source_id = int.from_bytes(blake2b(source.encode(), digest_size=8).digest()) >> 2
    rows: list[tuple[int | str, ...]] = []
    for run in _passage_runs(sentences):
        own = sentences[run.start : run.stop]
        section = " / ".join(own[0].section)
        body = "\n".join([_joined_terms(f"{s.text} {s.speaker}") for s in own])
        stored = _encode([(s.text, s.kind, s.block, s.speaker, s.is_content) for s in own])
        rows.append((source_id + len(rows), source_id, run.start, section, _joined_terms(section), body, stored))
    return SearchRows(source, source_id, title, _label_terms(source, title, author, date), rows)


class SearchIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def create(self) -> None:
        for statement in _SCHEMA:
            self._db.execute(statement)

    def add(self, source: str, title: str, sentences: Sequence[Sentence], author: str = "", date: str = "") -> None:
        self.put(search_rows(source, title, sentences, author, date))

    def put(self, rows: SearchRows) -> None:
        """Adds a source, or replaces it."""
        self.remove(rows.source)
        last_id = rows.id + len(rows.passages) - 1
        self._db.executemany("INSERT INTO search_passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows.passages)
        self._db.execute(
            "INSERT INTO search_sources VALUES (?, ?, ?, ?, ?, 0)",
            (rows.source, rows.id, last_id, rows.title, rows.label_terms),
        )
        names = [(name, rows.id) for name in _names(rows.source, rows.title)]
        self._db.executemany("INSERT INTO search_names VALUES (?, ?)", names)

    def remove(self, source: str) -> None:
        sql = "SELECT id, last_id, title, flushed FROM search_sources WHERE source = ?"
        for source_id, last_id, title, flushed in self._db.execute(sql, (source,)).fetchall():
            if flushed:
                self._post([(source_id, last_id)], -1)
            names = [(name, source_id) for name in _names(source, title)]
            self._db.executemany("DELETE FROM search_names WHERE name = ? AND source_id = ?", names)
            self._db.execute("DELETE FROM search_passages WHERE id BETWEEN ? AND ?", (source_id, last_id))
            self._db.execute("DELETE FROM search_sources WHERE source = ?", (source,))

    def flush(self) -> None:
        """Makes what was added searchable. FTS5 is much faster when it gets its rows in the order of their ids."""
        spans = self._db.execute("SELECT id, last_id FROM search_sources WHERE NOT flushed ORDER BY id").fetchall()
        if spans:
            self._post(spans, 1)
            self._db.execute("UPDATE search_sources SET flushed = 1 WHERE NOT flushed")

    def totals(self) -> Totals:
        return Totals(*self._db.execute("SELECT passages, terms, revision FROM search_totals").fetchone())

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many passages hold each term. One that none holds is left out."""
        return dict(self._select_among("SELECT term, passages FROM search_terms WHERE term", wanted))

    def terms_starting(self, prefix: str) -> dict[str, int]:
        """The frequencies of the terms that begin with `prefix`."""
        sql = "SELECT term, passages FROM search_terms WHERE term >= ?1 AND term < ?1 || char(1114111) LIMIT 2000"
        return dict(self._db.execute(sql, (prefix,)).fetchall())

    def terms_ending(self, suffix: str) -> dict[str, int]:
        """The same for those that end with `suffix`. It reads every term."""
        sql = "SELECT term, passages FROM search_terms WHERE substr(term, -length(?1)) = ?1 LIMIT 2000"
        return dict(self._db.execute(sql, (suffix,)).fetchall())

    def extents(self) -> dict[int, int]:
        """How many passages each source has, by id in rising order."""
        return dict(self._db.execute("SELECT id, last_id - id + 1 FROM search_sources ORDER BY id").fetchall())

    def source_ids(self, sources: Iterable[str]) -> frozenset[int]:
        return frozenset(row[0] for row in self._select_among("SELECT id FROM search_sources WHERE source", sources))

    def holding(self, forms: Iterable[str], first: int = 0, last: int = 2**63 - 1) -> list[int]:
        """Every passage from `first` to `last` that holds one of the terms, in rising order."""
        sql = "SELECT json_group_array(rowid) FROM search_text WHERE search_text MATCH ? AND rowid BETWEEN ? AND ?"
        ids: list[int] = orjson.loads(self._db.execute(sql, (_any_of(zip(forms)), first, last)).fetchone()[0])
        return ids

    def matching(
        self,
        groups: Iterable[Iterable[str]],
        limit: int,
        read_at_most: int,
        helped_by: Sequence[str] = (),
        within: Collection[int] | None = None,
    ) -> list[int]:
        """The passages that hold every term of any one group, best first by BM25 among the first `read_at_most`.

        Terms joined by spaces are a phrase. Those in `helped_by` add to a passage's score without being enough to
        find it. `within` has the ids of the only sources to search.
        """
        expression = _any_of(groups)
        if expression and helped_by:
            expression = f"({expression}) AND ({expression} OR {_any_of(zip(helped_by))})"
        sql = """SELECT id FROM (SELECT rowid id, bm25(search_text) score FROM search_text WHERE search_text MATCH ?1
            AND (?2 IS NULL OR (SELECT source_id FROM search_passages WHERE id = search_text.rowid)
                IN (SELECT value FROM json_each(?2)))
            ORDER BY rowid LIMIT ?3) ORDER BY score, id LIMIT ?4"""
        values = (expression, None if within is None else _encode(list(within)), read_at_most, limit)
        return [row[0] for row in self._db.execute(sql, values)] if expression else []

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        return sorted(map(_passage, self._select_among(f"{_SELECT_PASSAGES} WHERE p.id", ids)))

    def all_passages(self) -> Iterator[Passage]:
        return map(_passage, self._db.execute(f"{_SELECT_PASSAGES} ORDER BY p.id"))

    def sources_named(self, names: Iterable[str]) -> list[tuple[str, int]]:
        """(name, source id) for each name, as content terms joined by spaces, that is a title or a file's name."""
        found = self._select_among("SELECT name, source_id FROM search_names WHERE name", names)
        return sorted((name, source_id) for name, source_id in found)

    def _select_among(self, select: str, values: Iterable[str | int]) -> list[Any]:
        return self._db.execute(f"{select} IN (SELECT value FROM json_each(?))", (_encode(list(values)),)).fetchall()

    def _post(self, spans: Iterable[tuple[int, int]], sign: int) -> None:
        """Puts spans of stored passages into the full-text index and the counts, or with -1 takes them out."""
        select = """SELECT p.id, label_terms || ' ' || section_terms, sentence_terms
            FROM search_passages p JOIN search_sources s ON s.id = source_id WHERE p.id BETWEEN ? AND ?"""
        insert = "INSERT INTO search_text (search_text, rowid, heading, body) VALUES (%s, ?, ?, ?)"
        holders: Counter[str] = Counter()
        passages = length = 0
        for span in spans:
            rows = self._db.execute(select, tuple(span)).fetchall()
            self._db.executemany(insert % ("NULL" if sign > 0 else "'delete'"), rows)
            passages += len(rows)
            for _, heading, body in rows:
                found = body.split()
                length += len(found)
                holders.update({*found, *heading.split()})
        self._db.executemany(
            """INSERT INTO search_terms VALUES (?, ?)
            ON CONFLICT (term) DO UPDATE SET passages = passages + excluded.passages""",
            [(term, sign * holders[term]) for term in sorted(holders)],
        )
        if sign < 0:
            self._db.executemany("DELETE FROM search_terms WHERE term = ? AND passages = 0", zip(holders))
        self._db.execute(
            "UPDATE search_totals SET passages = passages + ?, terms = terms + ?, revision = random()",
            (sign * passages, sign * length),
        )


_encode = json.JSONEncoder(ensure_ascii=False).encode


def _joined_terms(text: str) -> str:
    return " ".join(terms(text) + ideographs(text))


def _label_terms(source: str, title: str, author: str, date: str) -> str:
    """The words by which a question may point at a source."""
    file_name = [term for term in terms(source.rpartition("/")[2].rpartition(".")[0]) if not term[0].isdigit()]
    dated = re.match(r"(\d{4})-(0[1-9]|1[0-2])", date)
    when = terms(f"{MONTH_NAMES[int(dated[2]) - 1]} {dated[1]}") if dated else []
    titled = _joined_terms(title).split()
    others = dict.fromkeys(terms(author)[:_AUTHOR_TERMS] + when + file_name)
    return " ".join(titled + [term for term in others if term not in titled])


def _any_of(groups: Iterable[Iterable[str]]) -> str:
    """An FTS5 expression. No term holds a double quote, so none can act as syntax."""
    return " OR ".join("(" + " ".join(f'"{term}"' for term in group) + ")" for group in groups)


def _passage(row: Sequence[Any]) -> Passage:
    return Passage._make((*row[:8], row[8].split("\n"), list(map(IndexedSentence._make, orjson.loads(row[9])))))


def _passage_runs(sentences: Sequence[Sentence]) -> Iterator[range]:
    start, so_far = 0, ""
    for number, sentence in enumerate(sentences):
        if number and not _continues(sentences[number - 1], sentence, so_far):
            yield range(start, number)
            start, so_far = number, ""
        so_far += sentence.text
    if sentences:
        yield range(start, len(sentences))


def _continues(previous: Sentence, sentence: Sentence, so_far: str) -> bool:
    """Whether a sentence belongs to the passage before it, whose text is `so_far`."""
    if len(so_far) > _PASSAGE_CHARACTERS:
        return False
    if sentence.block == previous.block:
        return True
    if sentence.section != previous.section or not {sentence.kind, previous.kind} <= {"prose", "item"}:
        return False
    is_short = len(so_far.encode(errors="replace")) < _SHORT_PARAGRAPH
    return is_short or (sentence.kind == "item" and len(so_far) < _PASSAGE_CHARACTERS / 2)


def _names(source: str, title: str) -> set[str]:
    """What other text may call a source: "Young, New South Wales" is also "Young", and a wikilink names the file."""
    stem = source.rpartition("/")[2].rpartition(".")[0]
    forms = (title, title.partition(" (")[0], re.split(r", |: | [-–—|] ", title)[0], "" if stem.isdigit() else stem)
    return {" ".join(name) for name in map(content_terms, forms) if 0 < len(name) <= LONGEST_NAME}
