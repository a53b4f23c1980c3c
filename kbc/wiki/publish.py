"""The one way that anything reaches the wiki and the ledger."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from kbc.facts import short_id
from kbc.markdown.inline import escape
from kbc.store import journal
from kbc.store.files import read_if_present, sha256
from kbc.store.layout import MANIFEST
from kbc.store.ledger import FORMAT, Ledger
from kbc.store.manifest import STUB, PageKind, PageRecord
from kbc.wiki.baselines import Baselines, generated_statements, page_digest
from kbc.wiki.citations import BLOCK_ID
from kbc.wiki.drift import find_drift
from kbc.wiki.page import (
    OWN_KEYS,
    Page,
    PageFile,
    ReaderParts,
    aliases_key,
    compose_page,
    own_keys,
    read_page,
    with_rounds,
)
from kbc.wiki.set_aside import LateSaves, set_aside, set_aside_drift
from kbc.wiki.statements import Statement
from kbc.wiki.survey import FoundPage, Survey, clean_version
from kbc.wiki.values import page_statements
from kbc.workspace import Workspace

_STUB_TEXT = "No source feeds this page any more. It stays for your notes."


def plan_digest(pages: list[Page]) -> str:
    return short_id(*(page_digest(page) for page in pages))


def finish_interrupted(ws: Workspace) -> None:
    journal.finish(ws.root, LateSaves(ws))


class Publisher:
    """Collects changes to pages, then `publish` makes them together with the workspace's events and facts."""

    def __init__(self, ws: Workspace, survey: Survey) -> None:
        self._ws = ws
        self.survey = survey
        self.written: list[str] = []
        self.removed: list[str] = []
        self.given_up: dict[str, str] = {}
        """The hash of each file of the user's that a page may replace, since its text is in review."""
        self._occupants = {found.path: found for found in survey.values()}
        self._staged: set[str] = set()
        self.baselines = Baselines(ws)
        if not survey:
            ws.manifest.families.clear()

    def place(self, pages: list[Page], repair: bool = False, plan: str = "") -> None:
        """Makes `pages` the parts of their page. A part is left alone if its planned text is unchanged.

        With `repair`, it must also stand on disk exactly as planned.
        """
        family, plan = pages[0].family, plan or plan_digest(pages)
        old = [self.survey[record.id] for record in self._ws.manifest.families.get(family, ())]
        if old and not repair and all(found.record.plan == plan and not found.conflicted for found in old):
            return
        kept = {}
        for page, found in zip(pages, old, strict=False):
            same = found.record.text == page_digest(page) and found.path == page.path and not found.conflicted
            if same and not (page.part == 1 and len(old) > len(pages)) and (not repair or self._is_intact(found, page)):
                kept[page.part] = replace(found.record, plan=plan)
        readers = self._readers([found for found in old if found.record.part not in kept], len(pages))
        self._ws.manifest.families[family] = [
            kept.get(page.part) or self._write(page, len(pages), plan, readers[page.part]) for page in pages
        ]
        for found in old:
            self._vacate(found, {page.path for page in pages})
            found.record = kept.get(found.record.part, found.record)

    def restore(self, parts: list[tuple[PageRecord, PageFile]]) -> None:
        """Puts back the generated text of a page's earlier files, under the reader's present notes and keys."""
        family = parts[0][0].family
        old = [self.survey[record.id] for record in self._ws.manifest.families.get(family, ())]
        readers = self._readers(old, len(parts))
        for record, page in parts:
            reader = readers[record.part]
            before = self._clear_the_way(record, reader)
            page.own["aliases"] = aliases_key(record.aliases + reader.aliases)
            data = compose_page({key: page.own[key] for key in OWN_KEYS if key in page.own}, page.body, reader)
            self._stage(
                record, len(parts), with_rounds(data, len(self._ws.rounds.ids(family, record.part, len(parts)))), before
            )
        self._ws.manifest.families[family] = [record for record, _ in parts]
        for found in old:
            self._vacate(found, {record.path for record, _ in parts})

    def retire(self, family: str, planned_paths: Container[str]) -> None:
        """Removes a page that raw no longer feeds, or leaves a stub if it holds anything of the reader's."""
        old = [self.survey[record.id] for record in self._ws.manifest.families[family]]
        first = old[0].record
        if not any(_reader_parts(found.record, self._read(found)) for found in old):
            for found in old:
                self._displace(found)
                self._vacate(found, ())
            del self._ws.manifest.families[family]
        elif first.plan != STUB or first.path in planned_paths or old[0].conflicted or old[0].drift:
            path = f"{first.path[:-3]}--{family[:6]}.md" if first.path in planned_paths else first.path
            self.place([stub_page(family, first.kind, path, first.title)], repair=True, plan=STUB)

    def rewrite(self, found: FoundPage, data: bytes, record: PageRecord) -> None:
        """Replaces a page's file with exactly `data`, of which `record` says what is kbc's."""
        self._ws.manifest.families[record.family][record.part - 1] = record
        parts = len(self._ws.manifest.families[record.family])
        self._stage(record, parts, with_rounds(data, len(self._ws.rounds_of(record))), found.sha256)

    def publish(self, plan_is_current: bool) -> None:
        """With `plan_is_current`, the index notes that its memory of the last plan is true of these pages."""
        ws = self._ws
        self._show_rounds()
        manifest = ws.manifest.encode()
        sha = sha256(manifest)
        if sha != ws.manifest.sha256 and (ws.manifest.families or (ws.root / MANIFEST).exists()):
            ws.journal.write(MANIFEST, manifest)
            ws.manifest.sha256 = sha
            if all(event["v"] < FORMAT for event in ws.ledger.events):
                ws.ledger.add("upgrade")  # An older kbc must refuse these records, not misread them.
        if plan_is_current:
            ws.index.set("manifest", sha)
        if ws.journal or ws.ledger.pending:
            ws.journal.commit(ws.ledger.pending)
            finish_interrupted(ws)
            ws.ledger = Ledger(ws.root)
        ws.index.commit()
        ws.index.begin_writing()
        self.removed = [path for path in self.removed if path not in self._staged]

    def _is_intact(self, found: FoundPage, page: Page) -> bool:
        planned = compose_page(own_keys(page, found.record.id, 0, []), page.body, ReaderParts())
        return not found.drift and (read_if_present(self._ws.root / page.path) or b"").startswith(planned)

    def _readers(self, replaced: list[FoundPage], parts: int) -> dict[int, ReaderParts]:
        """By part. The first takes over from those that are no more."""
        readers = defaultdict(ReaderParts, {found.record.part: self._displace(found) for found in replaced})
        for part in [part for part in readers if part > parts]:
            _absorb(readers[1], readers.pop(part))
        return readers

    def _displace(self, found: FoundPage) -> ReaderParts:
        """Takes what is the reader's out of a file that is about to be replaced."""
        page = self._read(found)
        if found.has_new_edit:
            self._ws.ledger.add("outside", path=found.record.path, pages=[self._ws.touch(found.record)], fidelity=None)
        if found.drift:
            set_aside_drift(self._ws, found.record, found.drift)
        return _reader_parts(found.record, page)

    def _read(self, found: FoundPage) -> PageFile | None:
        data = read_if_present(self._ws.root / found.path) if found.path else None
        page = None if data is None else read_page(data)
        if data is not None and sha256(data) != found.sha256:
            found.sha256, found.drift = sha256(data), find_drift(self._ws, found.record, page)
        return page

    def _write(self, page: Page, parts: int, plan: str, reader: ReaderParts) -> PageRecord:
        described = (page.family, page.part, page.kind, page.path, page.title, page.description, page.aliases)
        record = PageRecord(*described, plan=plan, text=page_digest(page))
        rounds = len(self._ws.rounds.ids(page.family, page.part, parts))
        record.lines, record.forms, record.layout = self.baselines.of(page)
        record.note_checks(page.checked)
        record.sources = len(page.sources)
        before = self._clear_the_way(record, reader)
        body = _with_block_ids(page, reader)
        for block_id in reader.block_ids.values():
            set_aside(
                self._ws, record, "added", block_id.strip(), note="the statement that this block id named is gone"
            )
        data = compose_page(own_keys(page, record.id, rounds, reader.aliases), body, reader)
        self._stage(record, parts, data, before)
        self._ws.stamps.remark(page.path, clean_version(record, sha256(data)), str(rounds))
        return record

    def _clear_the_way(self, record: PageRecord, reader: ReaderParts) -> str | None:
        """Saves whatever else lies at the record's path, and returns the hash of the file there."""
        if record.path in self.given_up:
            return self.given_up[record.path]
        if record.path in self._occupants:
            return self._occupants[record.path].sha256
        data = read_if_present(self._ws.root / record.path)
        if data is None:
            return None
        page = read_page(data)
        drift = find_drift(self._ws, record, page)
        if page.value("id") == record.id or not any(statement.block >= 0 for statement in drift.typed):
            # A page of kbc's whose record was lost: what it lacks says nothing, but what it adds may be a person's.
            set_aside_drift(self._ws, record, replace(drift, deleted=[], page_deleted=False))
            _absorb(reader, _reader_parts(record, page))
        else:
            names = (f"{record.path[:-3]}.yours{'' if n == 1 else f'-{n}'}.md" for n in range(1, 10_000))
            kept = next(name for name in names if not (self._ws.root / name).exists())
            self._ws.journal.write(kept, data)
            self._ws.notify(f"kbc needs the name {record.path}, so your file of that name is now {kept}.")
        return sha256(data)

    def _stage(self, record: PageRecord, parts: int, data: bytes, before: str | None) -> None:
        self._staged.add(record.path)
        if sha256(data) != before:
            expected = _as_last_seen(record, parts, self._occupants.get(record.path))
            self._ws.journal.write(record.path, data, before=before, **expected)
            self.written.append(record.path)

    def _vacate(self, found: FoundPage, still_used: Container[str]) -> None:
        if found.path and found.path not in still_used:
            self._ws.journal.delete(found.path, before=found.sha256, **_as_last_seen(found.record, 1, found))
            self.removed.append(found.path)

    def _show_rounds(self) -> None:
        """Brings `rounds:` up to date in the pages that are not being written anyway."""
        for record in self._ws.manifest.pages():
            found = self.survey.get(record.id)
            if found is None or found.path is None or record.path in self._staged:
                continue
            if found.shown_rounds != str(len(self._ws.rounds_of(record))):
                data = read_if_present(self._ws.root / found.path)
                if data is not None and sha256(data) == found.sha256:
                    self.rewrite(found, data, record)


def _as_last_seen(record: PageRecord, parts: int, found: FoundPage | None) -> dict[str, object]:
    """What it takes to tell a late save from the text that kbc knew of."""
    known = [*found.record.known_keys(), found.record.forms] if found else []
    known += [statement.form for statement in found.drift.typed] if found and found.drift else []
    touch = (record.family, record.part, parts)
    return {"known": " ".join(known), "touch": touch, "title": record.title, "counts_rounds": record.counts_rounds}


def stub_page(family: str, kind: PageKind, path: str, title: str) -> Page:
    return Page(family, kind, path, title, f"# {escape(title)}\n\n{_STUB_TEXT}", _STUB_TEXT)


def _reader_parts(record: PageRecord, page: PageFile | None) -> ReaderParts:
    if page is None:
        return ReaderParts()
    page.reader.aliases = [alias for alias in page.aliases() if alias not in record.aliases]
    known = record.known_keys()
    for statement in page_statements(page, known) if " ^" in page.body else ():
        # On text that kbc did not write, a block id goes to review with that text.
        if (statement.facts or statement.key in known) and (block_id := BLOCK_ID.search(statement.markdown)):
            anchor = _anchor(statement)
            is_taken = anchor in page.reader.block_ids
            page.reader.block_ids[anchor + block_id[0] if is_taken else anchor] = block_id[0]
    return page.reader


def _anchor(statement: Statement) -> str:
    return " ".join((*statement.facts, statement.tail)) if statement.facts else statement.key


def _with_block_ids(page: Page, reader: ReaderParts) -> str:
    """Takes each that it can place out of `reader`. Obsidian allows one at the end of a paragraph."""
    rows = page.body.split("\n")
    for statement in generated_statements(page) if reader.block_ids else ():
        row = statement.last_line - 1
        if statement.block >= 0 and not BLOCK_ID.search(rows[row]):
            rows[row] += reader.block_ids.pop(_anchor(statement), "")
    return "\n".join(rows)


def _absorb(reader: ReaderParts, other: ReaderParts) -> None:
    if reader.notes.strip():
        reader.add_notes(other.notes)
    else:
        reader.notes = other.notes
    reader.aliases += other.aliases
    reader.block_ids |= other.block_ids
    reader.add_keys(other.keys)
