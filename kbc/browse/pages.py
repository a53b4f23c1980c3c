"""One page as it stands, with what was done to it outside kbc."""

from dataclasses import dataclass, field

from kbc.browse.catalogue import Listed
from kbc.guard.fidelity import measure_fidelity
from kbc.wiki.drift import find_drift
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

    @property
    def label(self) -> str:
        return f"{'Added' if self.added else 'Edited'} outside kbc" + (", not supported" if self.fault else "")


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

    def edit(line: Statement, key: str) -> OutsideEdit:
        top = page.file.body_line
        rows = range(line.line - top, line.last_line - top + 1) if line.block >= 0 else range(0)
        return OutsideEdit(rows, line.text, not key and bool(rows), faults.get(line.key, ""), _original(ws, key))

    page.edits = [edit(line, key) for key, line in drift.changed] + [
        edit(line, "") for line in drift.added if line.text
    ]
    page.edits += [edit(line, line.key) for line in drift.retouched if line.key in faults]
    page.deleted = [_original(ws, key) or "A statement whose source is gone." for key in fidelity.deleted]
    return page


def _original(ws: Workspace, key: str) -> str:
    facts = map(ws.index.fact, facts_of_key(key)) if key else ()
    return " ".join(fact.evidence for fact in facts if fact)
