"""Rebuilding every page from raw, and publishing the result only if it passes the round-trip check."""

import os
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

from kbc.compiler.build import place_plan, publish
from kbc.compiler.choice import EngineRun
from kbc.compiler.plan import Planner
from kbc.compiler.sources import update_sources
from kbc.facts import short_id
from kbc.guard.limits import Inspection, inspect
from kbc.guard.questions import read_checks
from kbc.guard.reports import save_report
from kbc.guard.round_trip import Examiner, RoundTrip
from kbc.guard.snapshot import page_files, take_snapshot
from kbc.models.jobs import clear_jobs
from kbc.query.filing.again import answer_again
from kbc.raw.scan import scan_raw
from kbc.results.guard import RebuildResult
from kbc.store.asked import BLOCKING, remember_question
from kbc.store.index import Index
from kbc.store.layout import CHECKS, INSTRUCTIONS, TOPICS
from kbc.store.ledger import now
from kbc.store.schema_files import instructions_digest
from kbc.store.spans import span_of
from kbc.wiki.contents import ContentReader, diff_contents
from kbc.wiki.publish import Publisher
from kbc.workspace import Workspace


@dataclass(frozen=True)
class RebuildOptions:
    model: str
    fresh: bool = False
    dry_run: bool = False
    accept: bool = False
    seed: int | None = None


def run_rebuild(ws: Workspace, inspection: Inspection, options: RebuildOptions) -> RebuildResult:
    """`inspection` has had its outside edits recorded. The workspace is left with nothing unpublished."""
    seed = int.from_bytes(os.urandom(4)) if options.seed is None else options.seed
    result = RebuildResult(seed=seed, reasons=inspection.reasons(), id=os.urandom(6).hex(), at=now())
    # A second connection goes on seeing the facts as they were.
    with closing((old_index := Index(ws.root)).db):
        old_index.begin_reading()
        _attempt(ws, inspection, old_index, options, result)
    if not result.published:
        ws.abandon()
    if not result.published and not options.dry_run:
        _keep_old_wiki(ws, result)
    if not options.dry_run:
        save_report(ws.root, result)
    return result


def inputs_digest(ws: Workspace, inspection: Inspection) -> str:
    """Everything that could make a blocked rebuild come out differently."""
    schema = [str(ws.stamps.sha256(path)) for path in (INSTRUCTIONS, CHECKS, TOPICS)]
    edits = sorted(found.drift.signature for found in inspection.pages if found.drift)
    ledger = [event["id"] for event in ws.ledger.events if event["type"] not in ("blocked", "outside", "aside")]
    return short_id(repr(sorted(scan_raw(ws).files.items())), repr(ws.settings), *schema, *edits, *ledger)


def _attempt(
    ws: Workspace, inspection: Inspection, old_index: Index, options: RebuildOptions, result: RebuildResult
) -> None:
    fixed_questions = read_checks(ws.root)
    reader = ContentReader()
    old = reader.of_files(page_files(ws, inspection.survey))
    lowest = min((fidelity.score for fidelity in inspection.fidelity.values()), default=1.0)
    rounds, engine = ws.state.live_rounds(), ws.state.engine

    if not options.dry_run:
        clear_jobs(ws.root)
    run, planner = EngineRun(ws, options.model, options.fresh, options.dry_run), Planner(ws)
    result.problems = update_sources(ws, run.engine, scan_raw(ws), everything=True, fresh=options.fresh).problems
    if not _model_failed(result):
        ws.index.search.flush()
        result.problems += answer_again(ws, planner.update_topics(), run.engine, list(ws.state.questions.values()))
    result.usage = run.usage()
    result.model_calls = result.usage.calls if result.usage else 0
    result.outcome = "dry run" if options.dry_run else "failed"
    if _model_failed(result) or (options.dry_run and result.model_calls):
        return

    if not engine or (engine["model"], engine["instructions"]) != (options.model, instructions_digest(ws.root)):
        ws.ledger.add("engine", model=options.model, instructions=instructions_digest(ws.root))
    cleared = [event["id"] for event in rounds]
    about = {"raw": ws.state.raw_digest(), "seed": result.seed, "reasons": result.reasons, "fidelity": round(lowest, 4)}
    event = ws.ledger.add("rebuild", id=result.id, clears=cleared, verdicts={}, **about)
    plan = planner.plan(inspection.survey, everything=True)
    new = reader.of_plan(plan.pages.values())
    ws.progress("Checking old answers against new", 0, 1)
    with_rounds = {family for touched in rounds for family, _, _ in touched["pages"]}
    trip = Examiner(ws, old_index, old, new).run(inspection, fixed_questions, with_rounds, result.seed)
    ws.progress("Checking old answers against new", 1, 1)
    result.checks, result.objections = trip.checks, trip.objections
    if trip.lost and options.accept:
        _carry_over(ws, trip)
        plan = planner.plan(inspection.survey, everything=True)
        new = reader.of_plan(plan.pages.values())
    result.changes = diff_contents(old, new)
    if options.dry_run:
        return
    if trip.objections and not options.accept:
        result.outcome = "blocked"
        return

    event["verdicts"] = Counter(check.verdict for check in trip.checks)
    take_snapshot(ws, old_index, inspection.survey, "before a rebuild", result.id, cleared, engine)
    publisher = Publisher(ws, inspection.survey)
    place_plan(ws, publisher, plan, repair=True)
    publish(ws, publisher, plan)
    result.published, result.outcome, result.rounds_cleared = True, "published", len(cleared)


def _model_failed(result: RebuildResult) -> bool:
    return any(problem.kind == "model" for problem in result.problems)


def _carry_over(ws: Workspace, trip: RoundTrip) -> None:
    families = {record.path: record.family for record in ws.manifest}
    for path, facts in trip.lost:
        ws.ledger.add("choose", page=families[path], added=[{"spans": [span_of(ws.index, fact) for fact in facts]}])


def _keep_old_wiki(ws: Workspace, result: RebuildResult) -> None:
    inspection = inspect(ws)
    inspection.record_outside_edits()
    if result.outcome == "blocked":
        # The ledger is committed, so it gets no question that was asked on this machine only.
        shared = {filed.text for filed in ws.state.questions.values()}
        failed = [check for check in result.checks if check.verdict == "regressed" and check.origin != "checks.yaml"]
        public = [check.question for check in failed if check.origin == "probe" or check.question in shared]
        for check in failed:
            if check.question not in public and check.origin == "recent":
                remember_question(ws.root, BLOCKING, check.question, result.at)
        verdicts = Counter(check.verdict for check in result.checks)
        about = {"seed": result.seed, "inputs": inputs_digest(ws, inspection), "verdicts": verdicts}
        ws.ledger.add("blocked", id=result.id, questions=public, **about)
    publish(ws, Publisher(ws, inspection.survey), None)
