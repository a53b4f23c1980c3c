"""One page as it stands, with what was done to it outside kbc."""

from dataclasses import dataclass, field

from kbc.browse.catalogue import Listed
from kbc.facts import checked_by
from kbc.guard.fidelity import measure_fidelity
from kbc.store.manifest import PageRecord
from kbc.wiki.drift import Drift, find_drift
from kbc.wiki.keys import facts_of_key
from kbc.wiki.page import PageFile, read_page
from kbc.wiki.statements import Statement
from kbc.wiki.survey import FoundPage, bring_up_to_date
from kbc.workspace import Workspace


@dataclass
class OutsideEdit:
    rows: range
    """Lines of the page's body, from 0. Empty for a title or description in the front matter."""
    text: str
    added: bool
    fault: str
    """Why raw does not support it, if it does not."""
    original: str = ""
    """The source's words for the statement that it replaced."""
    named: str = ""
    """What to call it on a page of the user's, where every edit is made outside kbc."""

    @property
    def label(self) -> str:
        outside = f"{'Added' if self.added else 'Edited'} outside kbc" + (", not supported" if self.fault else "")
        return self.named or outside


@dataclass
class ShownStatement:
    statement: Statement
    rows: range
    standing: str = ""
    """The step that passed it, "conclusion", or how a user's statement stands to raw. Empty if it is none of those."""
    edit: OutsideEdit | None = None
    evidence: list[str] = field(default_factory=list)
    """For a user's statement, the ids of the nearest passages."""
    doubt: str = ""


@dataclass
class OpenPage:
    listed: Listed
    file: PageFile
    rounds: int = 0
    pending_edit: bool = False
    fidelity: float = 1.0
    edits: list[OutsideEdit] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    """The source's words for each statement that the page has lost."""
    statements: list[ShownStatement] = field(default_factory=list)
    """Those of the body, in order. Empty for a file that the guard does not watch."""


def open_page(ws: Workspace, listed: Listed) -> OpenPage:
    page = OpenPage(listed, read_page((ws.root / listed.path).read_bytes()))
    if listed.record is None:
        return page
    bring_up_to_date(ws, listed.record, page.file)
    drift = find_drift(ws, listed.record, page.file, listed.path)
    found = FoundPage(listed.record, listed.path, None, drift)
    fidelity = measure_fidelity(ws, found)
    page.rounds, page.pending_edit, page.fidelity = len(ws.rounds_of(listed.record)), found.has_new_edit, fidelity.score
    faults = {line.key: fault for _, line, fault in fidelity.corrupted}
    faults |= {line.key: fault for line, fault in fidelity.unsupported}

    replacing = [*drift.changed, *(("", line) for line in drift.added if line.text)]
    replacing += [(line.key, line) for line in drift.retouched if line.key in faults]
    edits = {}
    for key, line in replacing:
        rows, fault = rows_of(line, page.file), faults.get(line.key, "")
        edits[id(line)] = OutsideEdit(rows, line.text, not key and bool(rows), fault, _original(ws, key))
    page.edits = list(edits.values())
    page.statements = _shown(ws, listed.record, page.file, drift, edits)
    page.deleted = [_original(ws, key) or "A statement whose source is gone." for key in fidelity.deleted]
    return page


def rows_of(statement: Statement, file: PageFile) -> range:
    top = file.body_line
    return range(statement.line - top, statement.last_line - top + 1) if statement.block >= 0 else range(0)


def _shown(
    ws: Workspace, record: PageRecord, file: PageFile, drift: Drift, edits: dict[int, OutsideEdit]
) -> list[ShownStatement]:
    body = sorted((one for one in (*drift.kept, *drift.typed) if one.block >= 0), key=lambda one: one.start)
    shown = [ShownStatement(one, rows_of(one, file), edit=edits.get(id(one))) for one in body]
    for one in shown:
        if one.statement.facts and not one.edit:
            one.standing = _standing(ws, record, one.statement)
    return shown


def _standing(ws: Workspace, record: PageRecord, statement: Statement) -> str:
    if statement.is_conclusion:
        return "conclusion"
    # The record of a page that an earlier kbc wrote names no steps, but its facts do.
    if not record.checked and (fact := ws.index.fact(statement.facts[0])):
        return checked_by(fact.verifier)
    return record.checked_by(statement.key)


def _original(ws: Workspace, key: str) -> str:
    facts = map(ws.index.fact, facts_of_key(key)) if key else ()
    return " ".join(fact.evidence for fact in facts if fact)
