"""The guard's commands."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, run
from kbc.cli.terminal import Piece, advice, print_notices, print_usage, say, say_more, styled, table
from kbc.results import Finding
from kbc.results.guard import GuardStatus, LintResult, PageStatus, RebuildResult, Status, WriteResult
from kbc.text.size import counted, shorten

_PAGES_SHOWN = 8
_CHECKS_SHOWN = 10
_FINDINGS_A_RULE = 15
_VERDICT_STYLES = {"regressed": "bold red", "repaired": "green", "source_changed": "cyan", "uncovered": "yellow"}


def status(context: typer.Context, json: Json = False) -> None:
    """Show the pages nearest their limits, and what to do next."""
    run(context, json, lambda base: base.status(), _show_status)


def lint(
    context: typer.Context,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE", help="Leave out a rule; may be repeated.")] = None,
    json: Json = False,
) -> None:
    """Check every page against raw and against the others."""
    run(context, json, lambda base: base.lint(ignore=ignore or ()), _show_lint)


def rebuild(
    context: typer.Context,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="Only if the guard has tripped. Pins are checked anyway.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Read sources and ask the model anew, ignoring what is stored.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check, or estimate model use, and publish nothing.")
    ] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Publish despite regressions, carrying lost spans over.")
    ] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Draw the same sample of questions again.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report: .md, .json or .xml (JUnit).")
    ] = None,
    json: Json = False,
) -> None:
    """Make every page again from raw and the stored replies, and check old answers against new."""
    run(
        context,
        json,
        lambda base: base.rebuild(if_due=if_due, fresh=fresh, dry_run=dry_run, accept=accept, seed=seed, report=report),
        _show_rebuild,
    )


def show_automatic_rebuild(result: WriteResult) -> None:
    if result.rebuild:
        _show_rebuild(result.rebuild)
        print_notices(result.rebuild)


def show_findings(findings: Sequence[Finding], most_a_rule: int) -> None:
    shown: Counter[str] = Counter()
    for finding in findings:
        shown[finding.rule] += 1
        if shown[finding.rule] <= most_a_rule:
            style = "red" if finding.severity == "error" else "yellow"
            say((f"{finding.page}:{finding.line}", "cyan"), " ", (finding.rule, style))
            if finding.text:
                say(shorten(finding.text, 240), indent=2)
            say((finding.message, "dim"), indent=2)
    say_more(len(findings), sum(min(count, most_a_rule) for count in shown.values()))


def _show_lint(result: LintResult) -> None:
    show_findings(result.findings, _FINDINGS_A_RULE)
    counts = ", ".join(
        f"{count} {rule}" for rule, count in Counter(finding.rule for finding in result.findings).items()
    )
    say((f"{counted(len(result.findings), 'finding')}: {counts}", "bold") if counts else ("No findings.", "green"))


def _show_status(result: Status) -> None:
    guard = result.guard
    totals = [counted(result.sources, "source"), counted(result.facts, "fact"), counted(len(result.pages), "page")]
    say((" · ".join(totals), "bold"), (f" · {result.model}" + (" engine" if result.model == "embedded" else ""), "dim"))
    if result.judge and result.judge.batches:
        say("Judge: ", (str(result.judge), "dim" if result.judge.trusted else "yellow"))
    last = f", the last on {guard.last_rebuild[:10]}" if guard.last_rebuild else ""
    state = ("tripped", "bold red") if guard.tripped else ("clear", "green")
    if result.unwatched and not guard.tripped:
        state = (f"not watching {counted(len(result.unwatched), 'page')}", "yellow")
    say(
        "Guard: ",
        state,
        f" · {guard.total_rounds} of {guard.max_total_rounds} writes · {counted(guard.rebuilds, 'rebuild')}{last}",
    )
    for reason in guard.reasons:
        say((reason, "red"), indent=2)
    with_rounds = [page for page in result.pages if page.rounds or page.pending_edit or page.fidelity < 1]
    with_rounds.sort(key=lambda page: (page.fidelity, -page.rounds - page.pending_edit, page.path))
    if with_rounds:
        say()
        table(("Page", "Rounds", "Fidelity", ""), (_page_row(page, guard) for page in with_rounds[:_PAGES_SHOWN]))
        say_more(len(with_rounds), _PAGES_SHOWN)
    elif result.pages:
        say(f"{_untouched(result)}: no rounds, fidelity 100%.")
    if inherited := sum(page.inherited for page in result.pages):
        say((f"{counted(inherited, 'statement')} came with your pages unproved. `kbc audit` looks into them.", "dim"))
    if result.next:
        say()
    for step in result.next:
        say(("Next: ", "cyan"), advice(step))


def _untouched(result: Status) -> str:
    if any(page.owner == "user" for page in result.pages):
        return "No watched page has been edited since it was adopted or rebuilt"
    return "Every page of kbc's is as compiled" if result.unwatched else "Every page is as compiled"


def _page_row(page: PageStatus, guard: GuardStatus) -> list[Piece]:
    limit = guard.max_page_rounds
    filled = min(page.rounds, limit) if limit <= 10 else min(round(10 * page.rounds / limit), 10)
    style = "red" if page.rounds >= limit else "yellow" if page.rounds == limit - 1 else "green"
    meter = styled(("●" * filled, style), ("○" * (min(limit, 10) - filled), "dim"), f" {page.rounds}/{limit}")
    losses = {"corrupted": page.corrupted, "deleted": page.deleted, "reworded": page.reworded}
    remarks = [f"{count} {what}" for what, count in losses.items() if count]
    remarks += [counted(page.unsupported_additions, "unsupported line")] if page.unsupported_additions else []
    remarks += ["edit not counted yet"] if page.pending_edit else []
    fidelity = (f"{page.fidelity:.1%}".replace(".0%", "%"), "red" if page.fidelity < guard.min_fidelity else "")
    return [page.path, meter, fidelity, (", ".join(remarks), "yellow")]


def _show_rebuild(result: RebuildResult) -> None:
    from kbc.guard.reports import tally, worst_first

    if result.outcome == "not due":
        say(("No rebuild is due.", "green"))
        return
    if result.reasons:
        say(("The guard tripped: ", "yellow"), "; ".join(result.reasons) + ".")
    notable = [check for check in worst_first(result.checks) if check.verdict != "same"]
    for check in notable[:_CHECKS_SHOWN]:
        origin = f" ({check.page if check.origin == 'edited page' else check.origin})"
        say((check.verdict, _VERDICT_STYLES[check.verdict]), " ", shorten(check.question, 100), (origin, "dim"))
        if check.verdict != "uncovered" or check.old or check.new:
            say(("old: ", "dim"), shorten(check.old, 300) or "(nothing)", indent=2)
            say(("new: ", "dim"), shorten(check.new, 300) or "(nothing)", indent=2)
        say((check.reason, "dim"), indent=2)
    say_more(len(notable), _CHECKS_SHOWN)
    if result.checks:
        changes = ", ".join(f"{count} {change}" for change, count in Counter(c.change for c in result.changes).items())
        say(f"Checks: {tally(result)}", (f" (seed {result.seed})", "dim"), f". Facts: {changes or 'no change'}.")
    print_usage(result.usage)
    if result.published:
        say((f"Rebuilt from raw and published; {counted(result.rounds_cleared, 'round')} cleared.", "green"))
    elif result.outcome == "dry run":
        say(f"Dry run: nothing was written. {'It would be blocked.' if result.objections else ''}")
    elif result.outcome == "failed":
        say(("The rebuild could not finish. The old wiki and its counters stand.", "red"))
    else:
        say(
            (
                f"Not published: {shorten(result.objections[0], 160).rstrip('.')}. The old wiki stands.",
                "red",
            )
        )
        if result.id:
            say(advice("`kbc rebuild --accept` publishes all the same, and quotes the lost passages on their pages."))
