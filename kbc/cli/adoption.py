"""The commands for a wiki that somebody else writes."""

from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.guard import show_findings
from kbc.cli.running import Json, report, run
from kbc.cli.terminal import advice, print_usage, say
from kbc.knowledge_base import adopt_folder
from kbc.results.adoption import AdoptResult, CheckResult
from kbc.results.knowledge import Brief
from kbc.text.size import counted

_FINDINGS_A_RULE = 10
_STANDINGS = {"quoted": "quote raw", "matched": "match a passage", "inherited": "are inherited unproved"}


def adopt(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The wiki, or the folder that holds it and raw/.")
    ] = None,
    json: Json = False,
) -> None:
    """Put a wiki that you have under the guard. No page is changed."""
    report(json, lambda bar: adopt_folder(context.obj, folder, bar), _show_adopt)


def check(
    context: typer.Context,
    pages: Annotated[list[str] | None, typer.Argument(metavar="[PAGE]...", help="Report on these only.")] = None,
    json: Json = False,
) -> None:
    """Count a round for each edited page, and hold the changed statements against raw."""
    run(context, json, lambda base: base.check(*pages or ()), _show_check)


def hand_over(
    context: typer.Context,
    page: Annotated[str, typer.Argument(metavar="PAGE", help="The path or title of a page of yours.")],
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="One of schema/pages.yaml.")] = None,
    brief: Annotated[str, typer.Option(metavar="TEXT", help="What the page should cover.")] = "",
    json: Json = False,
) -> None:
    """Have kbc write one of your pages from raw from now on. The old text goes to review."""
    run(context, json, lambda base: base.hand_over(page, kind=kind, brief=brief), _show_hand_over)


def _show_hand_over(result: Brief) -> None:
    print_usage(result.usage)
    say((f"kbc now keeps {result.page}, from {counted(result.facts, 'passage')}.", "green"))
    if result.jobs:
        say(advice(f"Run `kbc jobs`: {counted(result.jobs, 'job')} for your agent."))


def _show_adopt(result: AdoptResult) -> None:
    if result.created:
        say(f"Set up a knowledge base in {result.root}")
        say((", ".join(sorted(result.created)), "dim"), indent=2)
    watched = f"{counted(result.pages, 'page')} in {result.folder}/ and {counted(result.sources, 'source')}"
    say((f"Guarding {watched}. No page was changed.", "green"))
    if result.standings:
        parts = (f"{result.standings.get(standing, 0):,} {meaning}" for standing, meaning in _STANDINGS.items())
        say(f"Of {counted(sum(result.standings.values()), 'statement')}, {', '.join(parts)}.")
    say(advice("Next: `kbc check` after each edit, or `kbc setup CLIENT` to have your agent run it."))


def _show_check(result: CheckResult) -> None:
    show_findings(result.findings, _FINDINGS_A_RULE)
    print_usage(result.usage)
    done = {"edited page": result.changed, "new page": result.adopted, "new source": result.compiled}
    seen = ", ".join(counted(len(paths), what) for what, paths in done.items() if paths) or "No new edit"
    found = (f"{counted(len(result.findings), 'finding')}.", "bold") if result.findings else ("no findings.", "green")
    say(f"{seen}; ", found)
    if result.tripped:
        say(("The guard has tripped: ", "bold red"), advice(f"{'; '.join(result.reasons)}. Run `kbc rebuild`."))
