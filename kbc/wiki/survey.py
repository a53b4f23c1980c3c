"""Finding each page on disk, and whether it is as kbc wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kbc.facts import short_id
from kbc.store.files import read_if_present
from kbc.store.manifest import PageRecord
from kbc.wiki.drift import Drift, find_drift
from kbc.wiki.page import PageFile, read_page
from kbc.workspace import Workspace


@dataclass(slots=True)
class FoundPage:
    record: PageRecord
    path: str | None
    """Where the file is now; None if it is gone."""
    sha256: str | None
    drift: Drift | None = None
    conflicted: bool = False
    shown_rounds: str = ""
    had_counted_edit: bool = field(init=False)

    def __post_init__(self) -> None:
        self.had_counted_edit = bool(self.record.counted)

    @property
    def has_new_edit(self) -> bool:
        return bool(self.record.counts_rounds and self.drift and self.drift.signature != self.record.counted)


Survey = dict[str, FoundPage]
"""By page id."""


def survey_wiki(ws: Workspace) -> Survey:
    """Empty when the whole wiki is gone: deleting build output is not an edit."""
    records = list(ws.manifest)
    survey = {record.id: found for record in records if (found := _inspect(ws, record, record.path, {}))}
    lost = [record for record in records if record.id not in survey]
    strays = _strays(ws, {found.path for found in survey.values()}) if lost else {}
    if moved := {strays[record.id]: record.path for record in lost if record.id in strays}:
        # The editor that renamed these may have changed the links to them too.
        again = [(found.record, str(found.path)) for found in survey.values() if found.drift]
        again += [(record, strays[record.id]) for record in lost if record.id in strays]
        survey |= {record.id: found for record, path in again if (found := _inspect(ws, record, path, moved))}
    if survey and (gone := [record for record in lost if record.id not in survey]):
        # A merge can bring back the record of a page that kbc removed in one clone. The next plan settles that.
        merging = ws.ledger.has_branches and ws.index.get("manifest") != ws.manifest.sha256
        for record in gone:
            drift = Drift() if merging else find_drift(ws, record, None)
            survey[record.id] = FoundPage(record, None, None, drift, conflicted=merging)
    return survey


def bring_up_to_date(ws: Workspace, record: PageRecord, page: PageFile) -> None:
    """A record of an earlier format needs its page to be converted. The next publish stores the result."""
    if record.format == 1:
        from kbc.wiki.format_1 import upgrade_record

        upgrade_record(record, page)
        record.counted = record.counted and find_drift(ws, record, page).signature


def clean_version(record: PageRecord, sha: str) -> str:
    """Names one content of a file held against one baseline."""
    return short_id(sha, record.family, record.lines, record.optional, record.forms)


def _inspect(ws: Workspace, record: PageRecord, path: str, moved: Mapping[str, str]) -> FoundPage | None:
    sha = ws.stamps.sha256(path)
    if sha is None:
        return None
    shown = ws.stamps.recall(path, clean_version(record, sha)) if record.format > 1 else None
    if shown is not None:
        return FoundPage(record, path, sha, shown_rounds=shown)
    page = read_page(read_if_present(ws.root / path) or b"")
    named = page.value("id")
    if named and named != record.id and any(other.id == named for other in ws.manifest):
        return None
    bring_up_to_date(ws, record, page)
    drift = find_drift(ws, record, page, path, moved)
    found = FoundPage(record, path, sha, drift or None, page.conflicted, str(page.value("rounds") or ""))
    if not found.drift and not found.conflicted:
        ws.stamps.remark(path, clean_version(record, sha), found.shown_rounds)
    return found


def _strays(ws: Workspace, accounted_for: set[str | None]) -> dict[str, str]:
    """The ids in the wiki's other Markdown files, where a page that was renamed turns up."""
    strays: dict[str, str] = {}
    for file in sorted((ws.root / ws.settings.wiki).rglob("*.md")):
        path = file.relative_to(ws.root).as_posix()
        if path not in accounted_for and file.is_file() and "/." not in path:
            strays.setdefault(str(read_page(file.read_bytes()).value("id")), path)
    return strays
