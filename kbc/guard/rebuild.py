"""Rebuilding every page from raw, and publishing the result only if it passes the round-trip check."""

import os
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from kbc.compiler.build import place_plan, publish
from kbc.compiler.choice import EngineRun, judge_use
from kbc.compiler.plan import Plan, Planner
from kbc.compiler.sources import update_sources
from kbc.facts import short_id
from kbc.guard.limits import Inspection, inspect
from kbc.guard.questions import read_checks, recent_questions
from kbc.guard.reports import save_report
from kbc.guard.round_trip import Examiner, RoundTrip
from kbc.guard.snapshot import page_files, take_snapshot
from kbc.models.jobs import clear_jobs
from kbc.query.filing.again import answer_again
from kbc.raw.scan import scan_raw
from kbc.results import Problem
from kbc.results.guard import RebuildResult
from kbc.store.asked import BLOCKING, remember_question
from kbc.store.events import AnyEvent
from kbc.store.index import Index
from kbc.store.layout import CHECKS, INSTRUCTIONS, KINDS, TOPICS
from kbc.store.ledger import now
from kbc.store.spans import span_of
from kbc.wiki.contents import ContentReader, diff_contents
from kbc.wiki.publish import Publisher
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.adoption.repair import Repair


@dataclass(frozen=True)
class RebuildOptions:
    model: str
    fresh: bool = False
    dry_run: bool = False
    accept: bool = False
    seed: int | None = None
    style: str = ""
    """Empty keeps the wiki's."""
    asked: bool = False
    """Only a rebuild that somebody asked for touches the user's pages, or clears their rounds."""


def run_rebuild(ws: Workspace, inspection: Inspection, options: RebuildOptions) -> RebuildResult:
    """`inspection` has had its outside edits recorded. The workspace is left with nothing unpublished."""
    seed = int.from_bytes(os.urandom(4)) if options.seed is None else options.seed
    result = RebuildResult(seed=seed, reasons=inspection.reasons(), id=os.urandom(6).hex(), at=now())
    # A second connection goes on seeing the facts as they were.
    with closing((old_index := Index(ws.root)).db):
        old_index.begin_reading()
        _Rebuild(ws, inspection, old_index, options, result).run()
    if not result.published:
        ws.abandon()
    if not result.published and not options.dry_run:
        _keep_old_wiki(ws, result)
    if not options.dry_run:
        save_report(ws.root, result)
    return result


def inputs_digest(ws: Workspace, inspection: Inspection) -> str:
    """Everything that could make a blocked rebuild come out differently."""
    schema = [str(ws.stamps.sha256(path)) for path in (INSTRUCTIONS, CHECKS, TOPICS, KINDS)]
    edits = sorted(found.drift.signature for found in inspection.pages if found.drift)
    ledger = [event["id"] for event in ws.ledger.events if event["type"] not in ("blocked", "outside", "aside")]
    return short_id(repr(sorted(scan_raw(ws).files.items())), repr(ws.settings), *schema, *edits, *ledger)


class _Rebuild:
    def __init__(
        self, ws: Workspace, inspection: Inspection, old_index: Index, options: RebuildOptions, result: RebuildResult
    ) -> None:
        self._ws, self._inspection, self._old_index, self._options, self._result = (
            ws,
            inspection,
            old_index,
            options,
            result,
        )
        self._fixed_questions = read_checks(ws.root)
        self._reader, self._planner = ContentReader(), Planner(ws)
        self._old = self._reader.of_files(page_files(ws, inspection.survey))
        self._old_articles = {article.id: article.inputs for article in ws.articles}
        self._lowest_fidelity = min((fidelity.score for fidelity in inspection.fidelity.values()), default=1.0)
        self._rounds, self._old_engine = ws.state.live_rounds(), ws.state.engine
        self._repair: Repair | None = None
        if (wiki := inspection.user_wiki).pages and options.asked:
            from kbc.adoption import repair

            self._repair = repair.Repair(wiki)
            self._lowest_fidelity = min(self._lowest_fidelity, *map(wiki.fidelity, wiki.pages))
        self._live = [event["id"] for event in self._rounds]
        spared = set() if options.asked else wiki.round_ids()
        self._rounds = [event for event in self._rounds if event["id"] not in spared]
        self._run = EngineRun(ws, options.model, options.fresh, options.dry_run, style=options.style)

    def run(self) -> None:
        options, result = self._options, self._result
        result.outcome = "dry run" if options.dry_run else "failed"
        if not self._derive_from_raw():
            return
        event = self._clear_the_rounds()
        plan = self._plan()
        trip = self._check(plan)
        if trip.lost and options.accept:
            plan = self._carry_over(trip)
        result.changes = diff_contents(self._old, self._reader.of_plan(plan.pages.values()))
        result.changes += self._repair.changes() if self._repair else []
        if options.dry_run:
            return
        if trip.objections and not options.accept:
            result.outcome = "blocked"
            return
        if self._repair and not self._judge_user_pages(self._repair):
            return
        event["verdicts"] = Counter(check.verdict for check in trip.checks)
        self._publish(plan)

    def _derive_from_raw(self) -> bool:
        """Facts, articles and filed answers. Returns whether there is enough to plan a wiki from."""
        ws, run, result = self._ws, self._run, self._result
        everything = ws.compiles_a_wiki or run.fresh
        result.problems = update_sources(ws, run.source_engine, scan_raw(ws), everything, run.fresh).problems
        ws.index.search.flush()
        if not self._model_failed:
            result.problems += run.update_articles(again=True)
        if not self._model_failed:
            filed = list(ws.state.questions.values())
            result.problems += answer_again(ws, self._planner.update_topics(), run.engine, filed)
        if not run.dry_run:
            clear_jobs(ws.root, "facts", "read", "answer", "research", but=run.llm.awaited if run.llm else ())
        if not run.dry_run and not (run.llm and run.llm.posts_jobs):
            clear_jobs(ws.root)
        self._count_calls()
        return not self._model_failed and not (run.dry_run and result.model_calls)

    @property
    def _model_failed(self) -> bool:
        return any(problem.kind == "model" for problem in self._result.problems)

    def _count_calls(self) -> None:
        self._result.usage = usage = self._run.usage()
        self._result.model_calls = usage.calls if usage else 0

    def _clear_the_rounds(self) -> AnyEvent:
        ws, result = self._ws, self._result
        self._run.record()
        about = {"seed": result.seed, "reasons": result.reasons, "fidelity": round(self._lowest_fidelity, 4)}
        cleared = [event["id"] for event in self._rounds]
        return ws.ledger.add("rebuild", id=result.id, clears=cleared, verdicts={}, raw=ws.state.raw_digest(), **about)

    def _plan(self) -> Plan:
        return self._planner.plan(self._inspection.survey, everything=True)

    def _check(self, plan: Plan) -> RoundTrip:
        ws, result = self._ws, self._result
        ws.progress("Checking old answers against new", 0, 1)
        now = {article.id: article.inputs for article in ws.articles}
        rewritten = {page for page, inputs in self._old_articles.items() if now.get(page) != inputs}
        new = self._reader.of_plan(plan.pages.values())
        # Reading all of the user's pages pays only if there are questions to put to them.
        has_questions = self._fixed_questions or any(recent_questions(ws, Random(result.seed)))
        theirs, repaired = self._repair.contents() if self._repair and has_questions else ({}, {})
        examiner = Examiner(ws, self._old_index, self._old | theirs, new | repaired, self._run.checker, rewritten)
        examiner.take_as_verified(said.statement.text for page in repaired.values() for said in page.said)
        with_rounds = {family for touched in self._rounds for family, _, _ in touched["pages"]}
        trip = examiner.run(self._inspection, self._fixed_questions, with_rounds, result.seed)
        ws.progress("Checking old answers against new", 1, 1)
        read_back = self._repair.checks() if self._repair else []
        trip.checks += read_back
        trip.objections += [f"regressed: {check.question}" for check in read_back if check.verdict == "regressed"]
        result.checks, result.objections = trip.checks, trip.objections
        self._count_calls()
        return trip

    def _judge_user_pages(self, repair: "Repair") -> bool:
        """Returns whether the judge, if there is one, could be reached."""
        ws = self._ws
        repair.judge_in_full()
        if failure := ws.checker.failure if "checker" in vars(ws) else None:
            self._result.problems.append(Problem("", "model", failure.message, failure.fix))
        if usage := judge_use(ws):
            self._result.usage = self._result.usage if self._result.model_calls else usage
            self._result.model_calls += usage.calls
        return failure is None

    def _carry_over(self, trip: RoundTrip) -> Plan:
        ws = self._ws
        families = {record.path: record.family for record in ws.manifest}
        for path, facts in (lost for lost in trip.lost if lost[0] in families):
            ws.ledger.add("choose", page=families[path], added=[{"spans": [span_of(ws.index, fact) for fact in facts]}])
        return self._plan()

    def _publish(self, plan: Plan) -> None:
        ws, result, survey = self._ws, self._result, self._inspection.survey
        cleared = [event["id"] for event in self._rounds]
        take_snapshot(ws, self._old_index, survey, "before a rebuild", result.id, self._live, self._old_engine)
        if self._repair:
            self._repair.apply()
        publisher = Publisher(ws, survey)
        place_plan(ws, publisher, plan, repair=True)
        publish(ws, publisher, plan)
        result.published, result.outcome, result.rounds_cleared = True, "published", len(cleared)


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
