"""Putting a wiki that the user has under the guard, in place."""

import os
from collections import Counter
from pathlib import Path

from kbc.adoption.pages import content_files, unwatched_files
from kbc.adoption.sources import row_of
from kbc.adoption.standing import count_standings, rules_of
from kbc.adoption.wiki import UserWiki
from kbc.audit.folders import find_folders
from kbc.commands.compile import prepare_search
from kbc.commands.init import changes_for_adoption, init
from kbc.compiler.choice import EngineRun
from kbc.compiler.sources import update_sources
from kbc.config import SETTINGS_FILE
from kbc.errors import UsageError
from kbc.guard.snapshot import take_snapshot
from kbc.models.naming import recorded_model
from kbc.raw.scan import scan_raw
from kbc.results.adoption import AdoptResult
from kbc.results.sources import InitResult
from kbc.store.layout import RAW
from kbc.store.manifest import PageKind
from kbc.wiki.publish import Publisher
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace


def locate(given: Path) -> tuple[Path, Path]:
    """The folder that holds raw/, and the wiki in it. `given` is either."""
    given = given.resolve()
    try:
        folders = find_folders(given, None, None)
    except UsageError:
        if not given.is_dir() or any((folder / RAW).is_dir() for folder in (given, *given.parents[:1])):
            raise
        raise UsageError(
            f"There is no {RAW}/ in or beside {given}.", f"Put the wiki's sources in a folder named {RAW}."
        ) from None
    if not (folders.raw.parent / RAW).is_dir():
        raise UsageError(f"kbc pins sources in {RAW}/, and yours are in {folders.raw}.", f"Rename it to {RAW}.")
    return folders.raw.parent, folders.wiki


def make_base(given: Path) -> tuple[InitResult, Path]:
    """Sets up the base that `kbc adopt` needs, unless there is nothing to adopt. Returns the wiki's folder too."""
    root, wiki = locate(given)
    folder = _name_in(root, wiki)
    _require_pages(content_files(root, folder), wiki)
    return init(root, None if folder == "." else folder, False, adopting=True), wiki


def adopt(ws: Workspace, given: str | Path | None) -> AdoptResult:
    folder, earlier = _folder(ws, given), ws.state.adoption
    has_wiki = any(record.kind == PageKind.SOURCE for record in ws.manifest)
    instead_of = "" if has_wiki else ws.settings.wiki
    if not earlier or (earlier["folder"], earlier["instead_of"]) != (folder, instead_of):
        ws.ledger.add("adopt", folder=folder, instead_of=instead_of, records={})
    wiki = UserWiki(ws, survey_wiki(ws))
    _require_pages([page.path for page in wiki.pages], ws.root / folder)
    result = AdoptResult(str(ws.root), folder, pages=sum(page.exists for page in wiki.pages))
    if not ws.compiles_a_wiki:
        _take_in_sources(ws, result)
    _adopt_pages(wiki, result)
    for path, data in changes_for_adoption(ws.root, ws.settings.wiki, ws.compiles_a_wiki).items():
        ws.journal.write(path, data)
    Publisher(ws, survey_wiki(ws)).publish(plan_is_current=False)
    if result.adopted:
        rounds = [event["id"] for event in ws.state.live_rounds()]
        take_snapshot(ws, ws.index, survey_wiki(ws), "adoption", os.urandom(6).hex(), rounds, ws.state.engine)
    result.sources = len(ws.state.pins)
    prepare_search(ws)
    return result


def _folder(ws: Workspace, given: str | Path | None) -> str:
    earlier = ws.state.adoption["folder"] if ws.state.adoption else None
    if given is None and earlier:
        return earlier
    named = ws.root / (given or "")
    if not named.is_dir():
        raise UsageError(f"{named} is not a folder.", "Name the folder that holds your pages.")
    folder = _name_in(ws.root, _wiki_of_base(ws) if named.resolve() == ws.root else named.resolve())
    if earlier and (ws.root / earlier).is_dir() and not (ws.root / earlier).is_relative_to(ws.root / folder):
        raise UsageError(f"This base guards {earlier} already.", "Name that, or a folder that holds both.")
    return folder


def _wiki_of_base(ws: Workspace) -> Path:
    """A usual folder that has pages which are not kbc's or, as in a vault, the base's own."""
    unwatched = unwatched_files(ws, [record.path for record in ws.manifest])
    if any(path.startswith(f"{ws.settings.wiki}/") for path in unwatched):
        return ws.root / ws.settings.wiki
    if unwatched or not ws.state.adoption:
        return ws.root / (unwatched[0].partition("/")[0] if unwatched else "")
    return ws.root / ws.state.adoption["folder"]


def _name_in(root: Path, wiki: Path) -> str:
    if not wiki.is_relative_to(root) or wiki.is_relative_to(root / RAW):
        raise UsageError(f"{wiki} is not beside {root / RAW}.", f"Name a folder of pages in {root}.")
    return wiki.relative_to(root).as_posix()


def _require_pages(paths: list[str], wiki: Path) -> None:
    if not paths:
        raise UsageError(
            f"{wiki} holds no Markdown pages of yours.", "Name their folder, or run `kbc init` to start a new wiki."
        )


def _take_in_sources(ws: Workspace, result: AdoptResult) -> None:
    run = EngineRun(ws, recorded_model(ws))
    if not ws.state.pins:
        run.record()
    result.problems = update_sources(ws, run.source_engine, scan_raw(ws)).problems
    ws.index.search.flush()
    if not ws.state.pins:
        cause = " ".join([f"{RAW}/ holds no readable source.", *(problem.message for problem in result.problems[:1])])
        raise UsageError(cause, f"Put the wiki's sources there, or name their encoding in {SETTINGS_FILE}.")


def _adopt_pages(wiki: UserWiki, result: AdoptResult) -> None:
    new = [page for page in wiki.pages if page.row is None]
    rows, totals = {}, Counter[str]()
    for done, (page, rules) in enumerate(zip(new, rules_of(wiki.sources, new), strict=True), 1):
        standings = count_standings(rules)
        rows[page] = row_of(rules.page) | {"standings": standings}
        totals.update(standings)
        wiki.keep_copy(page)
        wiki.ws.progress("Finding evidence", done, len(new))
    wiki.adopt(rows)
    result.adopted, result.standings = [page.path for page in new], dict(totals)
