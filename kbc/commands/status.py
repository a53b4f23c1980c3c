"""The state of a base at a glance, and what to do next."""

import time
from collections import Counter

from kbc.adoption.pages import UserPage, unwatched_files
from kbc.adoption.wiki import UserWiki
from kbc.guard.fidelity import Fidelity
from kbc.guard.limits import AWAITS_THE_JUDGE, Inspection, inspect
from kbc.models.jobs import AGENT, pending_jobs
from kbc.models.naming import (
    ARTICLES,
    asked_model,
    asked_style,
    judging_model,
    named_model,
    recorded_model,
    recorded_style,
)
from kbc.raw.options import worth_rereading
from kbc.raw.scan import RawChanges, scan_raw
from kbc.results import JudgeRecord, Problem
from kbc.results.guard import GuardStatus, PageStatus, Status
from kbc.store import journal
from kbc.store.layout import MANIFEST
from kbc.store.ledger import Ledger
from kbc.text.size import counted
from kbc.wiki.survey import FoundPage
from kbc.workspace import Workspace


def status(ws: Workspace) -> Status:
    inspection, changes = steady_inspection(ws), source_changes(ws)
    limits, reasons = ws.settings.guard, inspection.reasons()
    guard = GuardStatus(
        tripped=bool(reasons),
        reasons=reasons,
        rebuilds=len(ws.state.rebuilds),
        total_rounds=ws.rounds.total,
        max_total_rounds=limits.max_total_rounds,
        max_page_rounds=limits.max_page_rounds,
        min_fidelity=limits.min_fidelity,
        on_trip=limits.on_trip,
        paused=ws.state.paused,
        last_rebuild=ws.state.rebuilds[-1]["at"] if ws.state.rebuilds else None,
    )
    result = Status(
        sources=len(ws.state.pins),
        facts=sum(info.facts for info in ws.index.sources.values()),
        guard=guard,
        pages=[_page_status(inspection, found) for found in (*inspection.pages, *inspection.altered_listings)],
        model=recorded_model(ws),
        pending_sources=changes.pending,
        attachments=changes.attachments,
        review=len(ws.state.set_aside),
        jobs=len(pending_jobs(ws.root)),
        next=[],
        style=recorded_style(ws),
        judge=judge_record(ws),
        problems=changes.problems,
        notices=[f"{info.path}: {info.warnings}" for info in ws.index.sources.values() if info.warnings],
    )
    wiki = inspection.user_wiki
    result.pages += [_user_page_status(wiki, page) for page in wiki.pages]
    result.unwatched = unwatched_files(ws, (*wiki.kbcs, *(page.path for page in wiki.pages)))
    result.next = _next_steps(inspection, result)
    return result


def judge_record(ws: Workspace) -> JudgeRecord | None:
    judge = judging_model(ws.settings, asked_model(ws))
    if judge is None:
        return None
    from kbc.verifier.judging.verdicts import Verdicts

    return Verdicts(ws.root).record(judge)


def source_changes(ws: Workspace) -> RawChanges:
    """The scan of raw/, with the files that the last compile could not read among its problems."""
    changes = scan_raw(ws)
    for path in [*changes.new, *(pin.path for pin in changes.accepted)]:
        if refusal := ws.stamps.recall(path, changes.files[path]):
            changes.problems.append(Problem(path, "unreadable", *refusal))
    refused = {problem.path for problem in changes.problems}
    changes.new = [path for path in changes.new if path not in refused]
    changes.accepted = [pin for pin in changes.accepted if pin.path not in refused]
    return changes


def steady_inspection(ws: Workspace) -> Inspection:
    """A publish in another process looks like drift for a moment, so a look that overlaps one is taken again."""
    for _ in range(40):
        inspection = inspect(ws)
        overlapped = journal.is_unfinished(ws.root) or ws.stamps.sha256(MANIFEST) not in (None, ws.manifest.sha256)
        if not overlapped or not any(found.drift for found in inspection.survey.values()):
            break
        time.sleep(0.05)
        ws.ledger = Ledger(ws.root)
        del ws.manifest
    return inspection


def _page_status(inspection: Inspection, found: FoundPage) -> PageStatus:
    record = found.record
    page = PageStatus(found.path or record.path, len(inspection.ws.rounds_of(record)), 1.0, record.title, record.kind)
    if found.drift:
        fidelity: Fidelity = inspection.fidelity[record.id]
        page.fidelity, page.pending_edit = fidelity.score, found.has_new_edit
        page.deleted, page.corrupted = len(fidelity.deleted), len(fidelity.corrupted)
        page.reworded, page.unsupported_additions = fidelity.reworded, len(fidelity.unsupported)
    return page


def _user_page_status(wiki: UserWiki, page: UserPage) -> PageStatus:
    faults = Counter(fault["kind"] for fault in wiki.faults(page).values())
    return PageStatus(
        page.path,
        wiki.rounds(page),
        wiki.fidelity(page),
        page.title,
        pending_edit=page.has_new_edit,
        deleted=faults["deletion"],
        corrupted=faults["corruption"],
        unsupported_additions=faults["unsupported"],
        owner="user",
        inherited=page.row.get("standings", {}).get("inherited", 0) if page.row else 0,
    )


def _next_steps(inspection: Inspection, result: Status) -> list[str]:
    steps = [_rebuild_step(inspection, result), _compile_step(inspection, result)]
    if not result.guard.tripped and any(page.fidelity < 1 or page.unsupported_additions for page in result.pages):
        steps.append("Run `kbc lint` to see what was changed by hand.")
    if result.unwatched:
        steps.append(f"Run `kbc adopt` to guard {counted(len(result.unwatched), 'page')} that kbc did not write.")
    if outdated := worth_rereading(inspection.ws):
        steps.append(f"Run `kbc raw reread`: {counted(len(outdated), 'source')} would now be read better.")
    if result.review:
        steps.append(f"Run `kbc review`: {counted(result.review, 'item')} set aside.")
    if result.jobs:
        steps.append(f"Run `kbc jobs`: {counted(result.jobs, 'job')} for your agent.")
    return list(filter(None, steps))


def _rebuild_step(inspection: Inspection, result: Status) -> str:
    ws = inspection.ws
    if result.guard.tripped and result.jobs and inspection.waits_for_the_judge():
        return AWAITS_THE_JUDGE
    if result.guard.tripped:
        blocked = " The last one failed its check; `--accept` publishes anyway." if ws.state.blocked else ""
        return f"Run `kbc rebuild`: the guard has tripped.{blocked}"
    if ws.state.paused:
        return "Run `kbc rebuild` to resume automatic rebuilds, which the rollback paused."
    if ws.state.blocked:
        return "Run `kbc rebuild` to see why the last one failed its check."
    if named_model(ws.settings) not in ("", result.model):
        return f"Run `kbc rebuild` to switch the wiki to {named_model(ws.settings)}."
    if (style := asked_style(ws.settings, result.model)) != result.style:
        return f"Run `kbc rebuild` to write the wiki as {style}."
    return ""


def _compile_step(inspection: Inspection, result: Status) -> str:
    ws = inspection.ws
    if result.unwatched and not ws.state.pins:
        return "Run `kbc compile` only if you want a second wiki, written by kbc."
    if result.pending_sources:
        return f"Run `kbc compile`: {counted(len(result.pending_sources), 'change')} in raw/ to take in."
    has_no_wiki = ws.compiles_a_wiki and not inspection.survey
    if ws.state.pins and (has_no_wiki or ws.state.pins.keys() - ws.index.sources.keys()):
        return "Run `kbc compile`: pages or facts are missing."
    if any(found.conflicted for found in inspection.survey.values()):
        return "Run `kbc compile` to settle git's conflict markers."
    unwritten = (
        result.model == AGENT and result.style == ARTICLES and ws.compiles_a_wiki and not ws.index.get("articles")
    )
    if (
        not result.jobs
        and ws.state.pins
        and (unwritten or not all(info.complete for info in ws.index.sources.values()))
    ):
        return "Run `kbc compile` to use your agent's replies, or to hand out its jobs on this machine."
    return "" if ws.state.pins else "Add sources with `kbc add PATH`, or put files in raw/, then run `kbc compile`."
