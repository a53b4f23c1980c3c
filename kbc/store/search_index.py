"""The full-text index: passages in FTS5, each stored with its sentences and their terms.

All state is in the database, so the owner's ROLLBACK undoes any call. A passage's id comes from its source's name and
its position, so ties fall the same way in whatever order the sources arrived.
"""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from kbc.document import Sentence
from kbc.text.terms import content_terms, ideographs, terms

LONGEST_NAME = 8
"""In terms. A longer title is still searched, but not recognised where another source mentions it."""

_PASSAGE_CHARACTERS = 1500
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS search_sources (
        source TEXT PRIMARY KEY, id INTEGER UNIQUE, last_id INTEGER, title TEXT, flushed INTEGER) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS search_unflushed ON search_sources (id) WHERE NOT flushed",
    """CREATE TABLE IF NOT EXISTS search_passages (id INTEGER PRIMARY KEY, source_id INTEGER, depth INTEGER,
        first INTEGER, kind TEXT, section TEXT, heading_terms TEXT, sentence_terms TEXT, texts TEXT)""",
    """CREATE TABLE IF NOT EXISTS search_names (
        name TEXT, source_id INTEGER, PRIMARY KEY (name, source_id)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS search_terms (term TEXT PRIMARY KEY, passages INTEGER) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS search_totals (
        id INTEGER PRIMARY KEY, passages INTEGER, terms INTEGER, revision INTEGER)""",
    "INSERT OR IGNORE INTO search_totals VALUES (0, 0, 0, 0)",
    """CREATE VIRTUAL TABLE IF NOT EXISTS search_text USING fts5(
        heading, body, content='', tokenize="ascii tokenchars '+#.'''")""",
)
_SELECT_PASSAGES = """SELECT p.id, source_id, source, title, section, first, kind, heading_terms, sentence_terms, texts
    FROM search_passages p JOIN search_sources s ON s.id = source_id"""


class Passage(NamedTuple):
    """A paragraph or part of a long one, a list item, a row or a code block."""

    id: int
    source_id: int
    """Also the id of the source's first passage."""
    source: str
    title: str
    section: str
    first: int
    """The position of its first sentence in the source."""
    kind: str
    heading_terms: str
    """Of the title and the section, joined by spaces."""
    sentence_terms: list[str]
    """Of each sentence, joined by spaces."""
    texts: list[str]


class Totals(NamedTuple):
    passages: int
    terms: int
    revision: int
    """Differs after any change."""

    @property
    def usual_length(self) -> float:
        return (self.terms + 1) / (self.passages + 1)


class SearchIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def create(self) -> None:
        for statement in _SCHEMA:
            self._db.execute(statement)

    def add(self, source: str, title: str, sentences: Sequence[Sentence]) -> None:
        """Adds a source, or replaces it."""
        self.remove(source)
        source_id = int.from_bytes(blake2b(source.encode(), digest_size=8).digest()) >> 2
        rows: list[tuple[int | str, ...]] = []
        section, depth, heading = None, 0, ""
        for run in _passage_runs(sentences):
            opening = sentences[run.start]
            depth += 1
            if opening.section != section:
                section, depth, heading = opening.section, 0, " ".join(terms(" ".join((title, *opening.section))))
            texts = [sentences[number].text for number in run]
            body = "\n".join([" ".join(terms(text) + ideographs(text)) for text in texts])
            row = (source_id, depth, run.start, opening.kind, " / ".join(section), heading, body, _encode(texts))
            rows.append((source_id + len(rows), *row))
        self._db.executemany("INSERT INTO search_passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._db.execute(
            "INSERT INTO search_sources VALUES (?, ?, ?, ?, 0)", (source, source_id, source_id + len(rows) - 1, title)
        )
        self._db.executemany("INSERT INTO search_names VALUES (?, ?)", [(n, source_id) for n in _names(source, title)])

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

    def matching(
        self, groups: Iterable[Iterable[str]], limit: int, read_at_most: int, helped_by: Sequence[str] = ()
    ) -> list[int]:
        """The passages that hold every term of any one group, best first by BM25 among the first `read_at_most`.

        The terms in `helped_by` add to a passage's score without being enough to find it.
        """
        expression = _any_of(groups)
        if expression and helped_by:
            expression = f"({expression}) AND ({expression} OR {_any_of(zip(helped_by))})"
        sql = """SELECT id FROM (SELECT rowid id, bm25(search_text) score FROM search_text WHERE search_text MATCH ?
            ORDER BY rowid LIMIT ?) ORDER BY score, id LIMIT ?"""
        return [row[0] for row in self._db.execute(sql, (expression, read_at_most, limit))] if expression else []

    def matching_in_source(self, source_id: int, wanted: Sequence[str], limit: int) -> list[int]:
        """The source's passages that hold most of the terms, where an earlier term counts for more."""
        # Not FTS5: its BM25 would first count each term across the whole base.
        holds = "+".join(f"(instr(words, ?) > 0) * {2 * len(wanted) - at}" for at in range(len(wanted))) or "0.0"
        sql = f"""SELECT id FROM (
            SELECT id, ' ' || heading_terms || ' ' || replace(sentence_terms, char(10), ' ') || ' ' words
            FROM search_passages WHERE id BETWEEN ?1 AND (SELECT last_id FROM search_sources WHERE id = ?1) LIMIT 400
            ) ORDER BY {holds} DESC, id LIMIT ?"""
        return [row[0] for row in self._db.execute(sql, (source_id, *(f" {term} " for term in wanted), limit))]

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        return sorted(map(_passage, self._select_among(f"{_SELECT_PASSAGES} WHERE p.id", ids)))

    def leading_passages(self, limit: int) -> list[Passage]:
        """All passages, or if there are too many, those nearest the start of their section and source."""
        sql = "SELECT id FROM search_passages ORDER BY kind = 'code', depth, first, id LIMIT ?"
        return self.passages(row[0] for row in self._db.execute(sql, (limit,)))

    def sources_named(self, names: Iterable[str]) -> list[tuple[str, int]]:
        """(name, source id) for each name, as content terms joined by spaces, that is a title or a file's name."""
        found = self._select_among("SELECT name, source_id FROM search_names WHERE name", names)
        return sorted((name, source_id) for name, source_id in found)

    def _select_among(self, select: str, values: Iterable[str | int]) -> list[Any]:
        return self._db.execute(f"{select} IN (SELECT value FROM json_each(?))", (_encode(list(values)),)).fetchall()

    def _post(self, spans: Iterable[tuple[int, int]], sign: int) -> None:
        """Puts spans of stored passages into the full-text index and the counts, or with -1 takes them out."""
        select = "SELECT id, heading_terms, sentence_terms FROM search_passages WHERE id BETWEEN ? AND ?"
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


def _any_of(groups: Iterable[Iterable[str]]) -> str:
    """An FTS5 expression. No term holds a double quote, so none can act as syntax."""
    return " OR ".join("(" + " ".join(f'"{term}"' for term in group) + ")" for group in groups)


def _passage(row: Sequence[Any]) -> Passage:
    return Passage._make((*row[:8], row[8].split("\n"), json.loads(row[9])))


def _passage_runs(sentences: Sequence[Sentence]) -> Iterator[range]:
    start = size = 0
    for number, sentence in enumerate(sentences):
        if number and (sentence.block != sentences[start].block or size > _PASSAGE_CHARACTERS):
            yield range(start, number)
            start, size = number, 0
        size += len(sentence.text)
    if sentences:
        yield range(start, len(sentences))


def _names(source: str, title: str) -> set[str]:
    """What other text may call a source: "Young, New South Wales" is also "Young", and a wikilink names the file."""
    stem = source.rpartition("/")[2].rpartition(".")[0]
    forms = (title, title.partition(" (")[0], re.split(r", |: | [-–—|] ", title)[0], "" if stem.isdigit() else stem)
    return {" ".join(name) for name in map(content_terms, forms) if 0 < len(name) <= LONGEST_NAME}
