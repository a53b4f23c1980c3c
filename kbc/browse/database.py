"""The base as one SQLite database, with foreign keys and full-text search, as Datasette likes it."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from kbc.browse.catalogue import Catalogue
from kbc.browse.destination import Files
from kbc.browse.fact_files import fact_rows
from kbc.browse.pages import OpenPage, open_page
from kbc.facts import OMISSION
from kbc.wiki.statements import parse_statements
from kbc.workspace import Workspace

Row = dict[str, Any]

_TABLES: dict[str, dict[str, type]] = {
    "sources": dict.fromkeys(("id", "path", "title", "author", "date", "url", "sha256"), str),
    "facts": dict.fromkeys(("id", "text", "kind", "quote", "source", "place", "section", "verifier"), str),
    "pages": dict.fromkeys(("id", "path", "title", "kind", "text", "notes"), str) | {"rounds": int, "fidelity": float},
    "citations": {"id": int, "page": str, "fact": str, "line": int, "statement": str, "edited": int},
    "events": {"id": str, "seq": int, "at": str, "type": str, "source": str, "page": str, "data": str},
}
_REFERS_TO = {"source": "sources", "fact": "facts", "page": "pages"}
_SEARCHED = {"facts": ("text", "quote"), "pages": ("title", "text", "notes")}


def database_file(ws: Workspace) -> Files:
    import sqlite_utils

    rows = _rows(ws)
    with tempfile.TemporaryDirectory(prefix="kbc-") as folder:
        with closing(sqlite_utils.Database(Path(folder, "kbc.db"))) as db:
            db.execute("pragma synchronous = off")
            for name, columns in _TABLES.items():
                keys = [(column, _REFERS_TO[column], "id") for column in columns if column in _REFERS_TO]
                db.table(name).create(columns, pk="id", foreign_keys=keys).insert_all(rows[name])
            db.index_foreign_keys()
            for name, searched in _SEARCHED.items():
                db.table(name).enable_fts(searched, tokenize="porter")
        yield "kbc.db", Path(folder, "kbc.db").read_bytes()


def _rows(ws: Workspace) -> dict[str, list[Row]]:
    pages = [open_page(ws, listed) for listed in Catalogue().look(ws).pages.values() if not listed.is_listing]
    rows = {"sources": list(_sources(ws)), "facts": list(_facts(ws)), "pages": list(map(_page, pages))}
    ids = {name: {row["id"] for row in table} for name, table in rows.items()}
    citations = [row for page in pages for row in _citations(page) if row["fact"] in ids["facts"]]
    return rows | {"citations": citations, "events": list(_events(ws, ids["sources"], ids["pages"]))}


def _sources(ws: Workspace) -> Iterator[Row]:
    for _, info in sorted(ws.index.by_path.items()):
        described = {name: getattr(info, name) or None for name in ("id", "path", "title", "author", "date", "url")}
        yield described | {"sha256": ws.state.pins[info.id].sha256}


def _facts(ws: Workspace) -> Iterator[Row]:
    for row in fact_rows(ws):
        same = {name: row[name] for name in ("id", "text", "kind", "place", "section", "verifier")}
        yield same | {"quote": OMISSION.join(row["quotes"]), "source": ws.index.by_path[row["source"]].id}


def _page_id(page: OpenPage) -> str:
    return page.listed.record.id if page.listed.record else page.listed.path


def _page(page: OpenPage) -> Row:
    listed, is_kbcs = page.listed, page.listed.record is not None
    return {
        "id": _page_id(page),
        "path": listed.path,
        "title": listed.title,
        "kind": str(listed.kind),
        "text": _storable(page.file.body),
        "notes": _storable(page.file.reader.notes.strip()),
        "rounds": page.rounds if is_kbcs else None,
        "fidelity": page.fidelity if is_kbcs else None,
    }


def _citations(page: OpenPage) -> Iterator[Row]:
    record = page.listed.record
    known = record.known_keys() if record else set()
    edited = {edit.text for edit in page.edits}
    for statement in parse_statements(page.file.body, page.file.body_line, known):
        for fact in dict.fromkeys(statement.facts):
            yield {
                "page": _page_id(page),
                "fact": fact,
                "line": statement.line,
                "statement": _storable(statement.text),
                "edited": record is None or statement.text in edited,
            }


def _events(ws: Workspace, sources: set[str], pages: set[str]) -> Iterator[Row]:
    """An event refers to a source or a page that is still there, if it concerns just one. `data` has all of it."""
    events: list[Any] = ws.ledger.events
    for event in {event["id"]: event for event in events}.values():
        touched = [page[0] for page in event.get("pages", ())]
        page = touched[0] if len(touched) == 1 else event.get("page")
        yield {name: event[name] for name in ("id", "seq", "at", "type")} | {
            "source": event["source"] if event.get("source") in sources else None,
            "page": page if page in pages else None,
            "data": event,
        }


def _storable(text: str) -> str:
    """A page may hold bytes that are not UTF-8."""
    return text.encode("utf-8", "replace").decode()
