"""Putting a person's text into the ledger before kbc displaces it, where `kbc review` finds it."""

import re
from typing import Any

from kbc.facts import short_id
from kbc.store import journal
from kbc.store.events import AnyEvent
from kbc.store.index import Index
from kbc.store.ledger import new_event
from kbc.store.manifest import PageKind, PageRecord
from kbc.store.spans import span_of
from kbc.wiki.drift import Drift
from kbc.wiki.keys import facts_of_key
from kbc.wiki.page import PageFile, aliases_key, compose_page, decode_page, read_page, union_of_lines
from kbc.wiki.statements import Statement
from kbc.wiki.values import page_statements
from kbc.workspace import Workspace

_FINDING_TAIL = re.compile(r" \(\[[^\[\]]*\]\([\w./%-]*answers/[\w%-]+\.md\)\)$")
_NEAR = 4
"""In characters: an empty line and an indent."""


def set_aside(ws: Workspace, record: PageRecord, reason: str, text: str, **more: Any) -> AnyEvent:
    return ws.ledger.add("aside", **_about(record.family, record.path, record.title), reason=reason, text=text, **more)


def set_aside_drift(ws: Workspace, record: PageRecord, drift: Drift) -> None:
    before = len(ws.ledger.pending)
    if drift.page_deleted and record.kind in (PageKind.ANSWER, PageKind.KEPT):
        # Who deletes such a page wants to be rid of it, not of the facts.
        set_aside(ws, record, "deleted", "", original=record.title, question=True)
        drift = Drift()
    altered = [*drift.changed, *((statement.key, statement) for statement in drift.retouched)]
    # A fact and the finding that repeats it are changed together, and make one item.
    for key, statement in {_typed_part(key, one): (key, one) for key, one in reversed(altered)}.values():
        own_tail = {"own_tail": True} if statement.tail and statement.has_tail_of(key) else {}
        set_aside(ws, record, "altered", statement.markdown, **original_of(ws.index, key), **own_tail)
    for block in _blocks(drift.added):
        set_aside(ws, record, "added", block)
    for key in {facts_of_key(key): key for key in drift.deleted}.values():
        if original := original_of(ws.index, key):
            set_aside(ws, record, "deleted", "", **original)
    if len(ws.ledger.pending) > before:
        ws.notify(f"Changes made by hand in {record.path} were set aside. `kbc review` shows them.")


def _typed_part(key: str, statement: Statement) -> str:
    """All of it but the link to a filed question that kbc put after it."""
    is_finding = statement.tail and statement.has_tail_of(key)
    return _FINDING_TAIL.sub("", statement.markdown) if is_finding else statement.markdown


class LateSaves:
    """Keeps what was saved to a page between the plan and its publication."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws

    def merge(self, step: journal.Step, saved: bytes, planned: bytes) -> bytes:
        if step.get("owner") == "user":
            self._ws.notify(f"{step['path']} was saved while kbc wrote it, and stays as it was saved.")
            return saved
        found, new = read_page(saved), read_page(planned)
        self._set_aside(step, _blocks(_not_kbcs(step, found, new)))
        found.reader.notes = union_of_lines(found.reader.notes, new.reader.notes)
        found.reader.add_keys(new.reader.keys)
        new.own["aliases"] = aliases_key(new.aliases() + found.aliases())
        return compose_page(new.own, new.body, found.reader)

    def salvage(self, step: journal.Step, displaced: bytes, current: bytes) -> None:
        if step.get("owner") == "user":
            self._set_aside(step, list(filter(None, [lines_only_in(displaced, current)])))
            return
        found, new = read_page(displaced), read_page(current)
        standing = {*new.reader.keys.split("\n"), *new.reader.notes.split("\n"), *new.aliases()}
        own = (*found.reader.keys.split("\n"), *found.reader.notes.split("\n"), *found.aliases())
        lost = "\n".join(line for line in own if line not in standing).strip()
        self._set_aside(step, [*_blocks(_not_kbcs(step, found, new)), *filter(None, [lost])])

    def _set_aside(self, step: journal.Step, texts: list[str]) -> None:
        if not texts:
            return
        ws, about = self._ws, _about(step["touch"][0], step["path"], step["title"])
        about |= {"owner": step["owner"]} if "owner" in step else {}
        seq = ws.ledger.events[-1]["seq"] + 1 if ws.ledger.events else 1
        # The ids repeat if this is interrupted and done again.
        save = short_id(str(step["before"]), step["path"])
        events = [
            new_event("aside", seq, id=short_id(save, text), **about, reason="added", text=text) for text in texts
        ]
        if step.get("counts_rounds", True):
            events.append(new_event("outside", seq, id=save, path=step["path"], pages=[step["touch"]], fidelity=None))
        journal.append_missing_events(ws.root, events)
        ws.notify(f"{step['path']} was saved while kbc wrote it. `kbc review` shows the text that was set aside.")


def lines_only_in(page: bytes, other: bytes) -> str:
    standing = set(decode_page(other).splitlines())
    return "\n".join(line for line in decode_page(page).splitlines() if line not in standing).strip()


def _not_kbcs(step: journal.Step, found: PageFile, new: PageFile) -> list[Statement]:
    """What neither the new page has, nor the old one had when kbc read it."""
    planned = page_statements(new)
    known = {*step["known"].split(), *(statement.key for statement in planned), *(one.form for one in planned)}
    typed = (statement for statement in page_statements(found, known) if statement.form not in known)
    return [statement for statement in typed if (statement.kind, statement.name) != ("value", "aliases")]


def _about(family: str, path: str, title: str) -> dict[str, str]:
    return {"page": family, "path": path, "title": title}


def original_of(index: Index, key: str) -> dict[str, Any]:
    facts = [fact for fact in map(index.fact, facts_of_key(key)) if fact]
    if not facts:
        return {}
    return {
        "original": " ".join(fact.text for fact in facts),
        "fact": facts[0].id,
        "spans": [span_of(index, fact) for fact in facts],
    }


def _blocks(statements: list[Statement]) -> list[str]:
    """Neighbours stay together, so that a paragraph or a table is one item."""
    blocks: list[str] = []
    last: Statement | None = None
    for statement in statements:
        if last and min(last.block, statement.block) >= 0 and 0 <= statement.start - last.end <= _NEAR:
            blocks[-1] += ("\n" * (statement.line - last.last_line) or " ") + statement.markdown
        else:
            blocks.append(statement.markdown)
        last = statement
    return blocks
