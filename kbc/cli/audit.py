"""The command that measures somebody else's wiki."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbc.cli.running import Json
from kbc.cli.running import report as run_and_report
from kbc.cli.terminal import say, say_more, styled, table
from kbc.knowledge_base import KnowledgeBase
from kbc.text.size import counted, shorten

if TYPE_CHECKING:
    from kbc.audit.results import AuditFinding, AuditResult, WikiHistory

_FINDINGS_SHOWN = 20
_CHANGES_SHOWN = 30
_PAGES_SHOWN = 10
_LOSSES_SHOWN = 2
_HINT = "`--report FILE` and `--json` list all"


def audit(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The wiki's folder, or the one above it; by default here.")
    ] = None,
    raw: Annotated[Path | None, typer.Option(metavar="PATH", help="The sources' folder, from DIR.")] = None,
    wiki: Annotated[Path | None, typer.Option(metavar="PATH", help="The pages' folder, from DIR.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="GIT_REF", help="Also show what edits since then deleted or altered.")
    ] = None,
    history: Annotated[
        bool, typer.Option("--history", help="Also replay the git log, and show the facts that edits lost.")
    ] = False,
    judge: Annotated[bool, typer.Option("--judge", help="Also put the most doubtful claims to a model.")] = False,
    budget: Annotated[int, typer.Option(metavar="N", help="How many claims --judge may put to it.")] = 200,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write one HTML page.")] = None,
    max_errors: Annotated[int, typer.Option(metavar="N", help="Exit with 1 only above this many errors.")] = 0,
    json: Json = False,
) -> None:
    """Find where any Markdown wiki strays from its sources. Needs no init, and changes nothing."""
    place = context.obj / (folder or "")
    run_and_report(
        json,
        lambda bar: KnowledgeBase.audit(
            place,
            raw=raw,
            wiki=wiki,
            since=since,
            history=history,
            judge=judge,
            budget=budget,
            report=report,
            max_errors=max_errors,
            progress=bar,
        ),
        _show_audit,
    )


def _show_audit(result: "AuditResult") -> None:
    from kbc.audit.results import OUTCOMES

    for finding in result.findings[:_FINDINGS_SHOWN]:
        _show_finding(finding)
    say_more(len(result.findings), _FINDINGS_SHOWN, _HINT)
    if result.since is not None:
        _show_changes(result)
    if result.history:
        _show_history(result.history)
    claims = counted(sum(result.claims.values()), "claim")
    say((f"{claims} on {counted(result.pages, 'page')}, against {counted(result.sources, 'source')}", "bold"))
    table((), ((f"{count:>6,}", OUTCOMES[outcome]) for outcome, count in result.claims.items() if count), indent=0)
    rules = ", ".join(f"{n:,} {rule}" for rule, n in Counter(f.rule for f in result.findings).most_common())
    verdict = f"{counted(result.errors, 'error')}, {counted(len(result.findings) - result.errors, 'warning')}"
    say(
        (verdict if rules else "No findings", "bold red" if result.exit_code else "green"),
        f": {rules}." if rules else ".",
    )
    if result.judged:
        say(result.judged.summary)
    if minor := sum(result.minor.values()):
        say((f"{counted(minor, 'slighter doubt')} not listed.", "dim"))


def _show_finding(finding: "AuditFinding") -> None:
    say(
        (f"{finding.page}:{finding.line}", "cyan"),
        " ",
        (finding.rule, "red" if finding.severity == "error" else "yellow"),
    )
    if finding.text and finding.text != finding.words:
        text = styled(shorten(finding.text, 300))
        text.highlight_words(filter(None, [finding.words]), "bold underline")
        say(text, indent=2)
    say(finding.message, indent=2)
    if passage := finding.evidence:
        say((f"{passage.source}{passage.place}  {shorten(passage.text, 300)}", "dim"), indent=2)
    say()


def _show_history(history: "WikiHistory") -> None:
    for page in history.pages[:_PAGES_SHOWN]:
        counts = f"{counted(page.rewrites, 'rewrite')}, {counted(page.unrepaired, 'fact')} lost or corrupted"
        say((page.page, "cyan"), f" {counts}{'' if page.exists else '; deleted'}")
        lasting = (loss for loss in page.losses if not loss.repaired_in)
        for loss in sorted(lasting, key=lambda loss: loss.kind != "corruption")[:_LOSSES_SHOWN]:
            colour = "red" if loss.kind == "corruption" else "yellow"
            say((f"{loss.commit[:7]} {loss.kind} ", colour), shorten(loss.old, 200), indent=2)
            if loss.new:
                say((loss.message, "dim"), indent=4)
    say_more(len(history.pages), _PAGES_SHOWN, _HINT)
    say((history.summary, "bold"))
    say()


def _show_changes(result: "AuditResult") -> None:
    say((f"{counted(len(result.changes), 'statement')} deleted or altered since {result.since}", "bold"))
    for page, changes in groupby(result.changes[:_CHANGES_SHOWN], key=lambda change: change.page):
        say((page, "cyan"))
        for change in changes:
            say(
                (f"{change.change:<8}", "red" if change.change == "deleted" else "yellow"),
                shorten(change.old, 300),
                indent=2,
            )
            if change.new:
                say(("to      ", "dim"), shorten(change.new, 300), indent=2)
    say_more(len(result.changes), _CHANGES_SHOWN, _HINT)
    say()
