"""What a hook or CI runs after an edit: take in new sources, count the rounds, and report on what changed."""

from collections.abc import Sequence
from pathlib import Path

from kbc.adoption.findings import user_findings
from kbc.adoption.naming import find_user_page, path_in_base
from kbc.adoption.pages import unwatched_files
from kbc.commands.status import source_changes
from kbc.compiler.choice import judge_use
from kbc.guard.findings import drift_findings
from kbc.guard.limits import AWAITS_THE_JUDGE, Inspection
from kbc.guard.writer import Writer
from kbc.raw.scan import RawChanges
from kbc.results import Finding
from kbc.results.adoption import CheckResult
from kbc.text.size import counted
from kbc.wiki.finding import find_page
from kbc.workspace import Workspace


def check(ws: Workspace, names: Sequence[str | Path]) -> CheckResult:
    """Every changed page is counted, so that a move between two is seen. `names` narrow the findings."""
    result, writer = CheckResult(), Writer(ws)
    known, rounds = set(ws.state.user_pages), set(ws.state.rounds)
    writer.restore_lost_facts()
    inspection, changes = writer.inspection, source_changes(ws)
    wiki, named = inspection.user_wiki, {_path_of(inspection, name) for name in names}
    findings = [
        *(finding for finding in drift_findings(inspection) if not names or finding.page in named),
        *user_findings(wiki, (page for page in wiki.pages if not names or page.path in named)),
    ]
    result.findings = sorted(findings, key=lambda finding: (finding.severity, finding.page, finding.line))
    result.adopted = [page.path for page in wiki.pages if page.id not in known]
    result.changed = [event["path"] for event in ws.ledger.pending if event["id"] in ws.state.rounds.keys() - rounds]
    result.reasons = inspection.reasons()
    result.tripped = bool(result.reasons)
    if result.tripped and inspection.waits_for_the_judge():
        ws.notify(AWAITS_THE_JUDGE)
    if not names:
        _tell_of_unwatched_pages(inspection)
    _take_in_sources(writer, changes, result, about_raw=not names)
    result.usage = result.usage or judge_use(ws)
    return result


def _path_of(inspection: Inspection, name: str | Path) -> str:
    """A hook names whatever file was edited, and one that is no page is no error."""
    ws = inspection.ws
    if page := find_user_page(inspection.user_wiki, name):
        return page.path
    watched = inspection.user_wiki.kbcs
    for path in (str(name), path_in_base(ws.root, name)):
        if path in watched:
            return path
        if "\0" not in path and (ws.root / path).is_file() and path not in ws.index.by_path:
            ws.notify(f"{path} is not a page that kbc watches.")
            return path
    return str(find_page(ws, inspection.survey, name).path)


def _tell_of_unwatched_pages(inspection: Inspection) -> None:
    wiki = inspection.user_wiki
    if not wiki.pages and (unwatched := unwatched_files(inspection.ws, wiki.kbcs)):
        inspection.ws.notify(f"{counted(len(unwatched), 'page')} of yours went unchecked. `kbc adopt` guards them.")


def _take_in_sources(writer: Writer, changes: RawChanges, result: CheckResult, about_raw: bool) -> None:
    ws, problems = writer.ws, changes.problems
    # Before the first compile or adoption, taking sources in would write a wiki that nobody asked for.
    if changes.pending and (ws.state.pins or ws.state.adoption):
        from kbc.commands.compile import apply_changes

        writer.spare_edited_pages()
        compiled = apply_changes(writer, changes)
        result.compiled, result.usage, problems = compiled.compiled, compiled.usage, compiled.problems
    elif ws.ledger.pending or ws.journal:
        writer.publish(None)
    result.problems = [problem for problem in problems if problem.kind == "model"]
    for problem in problems if about_raw else ():
        if problem.kind == "unreadable":
            ws.notify(f"{problem.message} {problem.fix}")
        elif problem.kind != "model":
            message = f"{problem.message} {problem.fix}"
            result.findings.append(Finding(problem.path, 1, "changed-raw", problem.kind, message))
