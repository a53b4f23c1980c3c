"""The command that makes a knowledge base, in an empty folder or beside a wiki."""

from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, report
from kbc.cli.terminal import advice, say, say_more
from kbc.knowledge_base import create
from kbc.results import shell_word
from kbc.results.sources import InitResult
from kbc.text.size import counted

_LISTED = 20


def init(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where; by default here.")] = None,
    wiki: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write pages to this folder instead of wiki/.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be made, and which names collide.")
    ] = False,
    json: Json = False,
) -> None:
    """Make a folder a knowledge base. A wiki that is there already is left as it is."""
    report(json, lambda _: create(context.obj / (folder or ""), wiki, dry_run), _show_init)


def _show_init(result: InitResult) -> None:
    if result.created:
        say((f"{'Would set' if result.dry_run else 'Set'} up a knowledge base in {result.root}", "green"))
        say((", ".join(sorted(result.created)), "dim"), indent=2)
    else:
        say(f"{result.root} is a knowledge base already.")
    if result.topics:
        gets = "would get" if result.dry_run else "has"
        say(f"schema/topics.yaml {gets} {counted(len(result.topics), 'topic')} from the titles of your pages.")
    if result.collisions:
        say(("kbc is likely to need these names. A compile that does moves your file to NAME.yours.md:", "yellow"))
        for path in result.collisions[:_LISTED]:
            say(path, indent=2)
        say_more(len(result.collisions), _LISTED)
        say(advice("To keep them in place, give kbc a folder of its own first: `kbc init --wiki NAME`."))
    if result.topics or result.collisions:
        say(advice("To guard the wiki that you have instead of compiling a second one, run `kbc adopt`."))
    if result.created and not result.dry_run:
        enter = "" if Path(result.root).samefile(".") else f"`cd {shell_word(result.root)}`, "
        say(advice(f"Next: {enter}{'' if result.has_sources else '`kbc add PATH`, then '}`kbc compile`."))
