"""A rebuild that the user or a nightly job asks for."""

from kbc.commands.compile import prepare_search
from kbc.guard.writer import Writer
from kbc.models.jobs import pending_jobs
from kbc.models.naming import asked_model, asked_style, recorded_model
from kbc.raw.scan import scan_raw
from kbc.results.guard import RebuildResult
from kbc.store.stamps import Stamps
from kbc.text.size import counted
from kbc.workspace import Workspace


def rebuild(ws: Workspace, if_due: bool, fresh: bool, dry_run: bool, accept: bool, seed: int | None) -> RebuildResult:
    from kbc.guard.rebuild import RebuildOptions, run_rebuild

    ws.stamps = Stamps(ws.root, trust=False)
    writer = Writer(ws)
    reasons = writer.inspection.reasons()
    if if_due and (not reasons or ws.state.paused):
        changes = scan_raw(ws)
        result = RebuildResult(problems=changes.problems, reasons=reasons)
        if reasons:
            result.outcome = "blocked"
            result.objections = ["automatic rebuilds are paused since the rollback; run `kbc rebuild` without --if-due"]
        if changes.pending:
            ws.notify("raw/ has sources that are not compiled yet. Run `kbc compile`.")
        if not dry_run:
            writer.settle()
        return result
    model = recorded_model(ws) if if_due else asked_model(ws)
    style = "" if if_due else asked_style(ws.settings, model)
    result = run_rebuild(ws, writer.inspection, RebuildOptions(model, fresh, dry_run, accept, seed, style, asked=True))
    if result.published:
        prepare_search(ws)
        if jobs := len(pending_jobs(ws.root)):
            ws.notify(f"The sources' own sentences stand in for {counted(jobs, 'job')}. Run `kbc jobs`.")
    return result
