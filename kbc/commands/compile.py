"""Bringing the wiki up to date with raw/."""

import os
from collections.abc import Callable, Set

from kbc.adoption.findings import finding_of
from kbc.compiler.choice import EngineRun
from kbc.compiler.settled import is_settled
from kbc.guard.writer import Writer
from kbc.models.jobs import clear_jobs, pending_jobs
from kbc.models.naming import asked_style, named_model, recorded_model, recorded_style
from kbc.query.filing.again import answer_again, due_for_an_answer
from kbc.raw.scan import RawChanges, scan_raw
from kbc.raw.selection import all_paths, only
from kbc.results.sources import CompileResult
from kbc.text.size import shorten
from kbc.workspace import Workspace


def compile(
    ws: Workspace, dry_run: bool = False, typing: Set[str] = frozenset(), unsettled: Callable[[], Set[str]] = frozenset
) -> CompileResult:
    """For a watcher, `typing` has the ids of pages in use, and `unsettled` gives the paths that are still changing."""
    if dry_run:
        return _estimate(ws)
    writer, hindrance, pins = Writer(ws, typing), "", dict(ws.state.pins)
    for page, fault in writer.inspection.user_wiki.news:
        if fault["kind"] != "pending":
            found = finding_of(page, fault)
            ws.notify(f"{found.page}:{found.line} {found.rule}: “{shorten(found.text, 200)}” {found.message}")
    if not typing and not unsettled():
        if ws.settings.guard.on_trip == "block":
            writer.admit()
        # The rebuild goes first, so that no page is rewritten before its drift has been checked.
        hindrance = writer.rebuild_if_tripped()
    # A rebuild takes in what is new in raw/ as well.
    taken_in = [pin.path for source, pin in ws.state.pins.items() if pins.get(source) != pin]
    retired = [pin.path for source, pin in pins.items() if source not in ws.state.pins]
    changes = scan_raw(ws)
    if waiting := unsettled():
        changes = only(changes, all_paths(ws, changes) - waiting)
    result = apply_changes(writer, changes)
    result.compiled = list(dict.fromkeys(taken_in + result.compiled))
    result.retired, result.rebuild = retired + result.retired, writer.rebuilt
    if hindrance and (reasons := writer.inspection.reasons()):
        ws.notify(f"The guard has tripped: {'; '.join(reasons)}. {hindrance}")
    return result


def apply_changes(writer: Writer, changes: RawChanges) -> CompileResult:
    ws = writer.ws
    model, first = recorded_model(ws), not ws.state.pins
    if named_model(ws.settings) not in ("", model):
        ws.notify(f"This wiki is compiled with {model}, not {named_model(ws.settings)}. `kbc rebuild` switches it.")
    elif asked_style(ws.settings, model) != recorded_style(ws):
        ws.notify(
            f"This wiki is written as {recorded_style(ws)}. `kbc rebuild` switches it to {ws.settings.compile.style}."
        )
    survey = writer.inspection.survey
    result, run = CompileResult(problems=changes.problems, attachments=changes.attachments), EngineRun(ws, model)
    unfinished = any(
        source not in ws.index.sources or not ws.index.sources[source].complete for source in ws.state.pins
    )
    if changes.pending or changes.retired_gone or unfinished:
        from kbc.compiler.sources import update_sources

        if first:
            run.record()
        report = update_sources(ws, run.source_engine, changes)
        clear_jobs(ws.root, "facts", "read", but=run.llm.awaited if run.llm else ())
        ws.index.search.flush()
        result.compiled, result.retired, result.problems = report.compiled, report.retired, report.problems
    result.problems += run.update_articles()
    if questions := due_for_an_answer(ws, bool(result.compiled)):
        result.problems += answer_again(ws, writer.planner.update_topics(), run.engine, questions)
    if not is_settled(ws, survey):
        publisher = writer.publish(writer.plan())
        result.written, result.removed = publisher.written, publisher.removed
    result.usage = run.usage()
    if first and not survey and result.compiled and ws.compiles_a_wiki:
        from kbc.guard.snapshot import take_snapshot

        snapshot = os.urandom(6).hex()
        take_snapshot(ws, ws.index, writer.inspection.survey, "first compile", snapshot, [], ws.state.engine)
    if result.compiled:
        prepare_search(ws)
    return _with_totals(ws, result)


def apply_and_conclude(ws: Workspace, changes: RawChanges) -> CompileResult:
    writer = Writer(ws)
    result = apply_changes(writer, changes)
    result.rebuild = writer.conclude()
    return result


def _estimate(ws: Workspace) -> CompileResult:
    from kbc.compiler.sources import update_sources

    changes, run = scan_raw(ws), EngineRun(ws, recorded_model(ws), dry_run=True)
    report = update_sources(ws, run.source_engine, changes)
    ws.index.search.flush()
    report.problems += run.update_articles()
    result = CompileResult(compiled=report.compiled, retired=report.retired, problems=report.problems, dry_run=True)
    result.usage, result.attachments = run.usage(), changes.attachments
    return _with_totals(ws, result)


def prepare_search(ws: Workspace) -> None:
    if ws.local_models:
        from kbc.query.retrieve import prepare

        prepare(ws.index.search, ws.local_models, lambda done, total: ws.progress("Embedding passages", done, total))


def _with_totals(ws: Workspace, result: CompileResult) -> CompileResult:
    result.sources, result.pages = len(ws.index.sources), sum(record.counts_rounds for record in ws.manifest)
    result.pages += len(ws.state.user_pages)
    result.facts, result.jobs = sum(info.facts for info in ws.index.sources.values()), len(pending_jobs(ws.root))
    return result
