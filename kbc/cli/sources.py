"""Commands that take sources in."""

import signal
import threading
from typing import Annotated

import typer

from kbc.cli.guard import show_automatic_rebuild
from kbc.cli.running import Json, open_base, print_outcome, run
from kbc.cli.terminal import advice, print_usage, say, say_more
from kbc.errors import KbcError
from kbc.results.sources import AddResult, CompileResult, RestoreResult
from kbc.text.size import counted

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Sources, or folders of them.")]
_LISTED = 10

raw = typer.Typer(help="Settle a source that has changed or gone since it was pinned, or read it again.")


def add(
    context: typer.Context,
    sources: Annotated[list[str], typer.Argument(metavar="PATH|URL...", help="Files, folders or http(s) addresses.")],
    json: Json = False,
) -> None:
    """Copy files, folders or web pages into raw/."""
    run(context, json, lambda base: base.add(*sources), _show_added)


def compile(
    context: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Write nothing, and estimate model calls and tokens.")
    ] = False,
    json: Json = False,
) -> None:
    """Bring the wiki up to date with raw/."""
    run(context, json, lambda base: base.compile(dry_run=dry_run), show_compiled)


def watch(
    context: typer.Context,
    poll: Annotated[
        bool, typer.Option("--poll", help="Look for changes twice a second, as on a network drive.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line, for each compile.")] = False,
) -> None:
    """Compile whenever files change, until Ctrl-C."""
    base, stop = open_base(context), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    say((f"Watching {base.root}. Ctrl-C stops.", "dim"), stderr=True)
    try:
        for outcome in base.watch(poll=poll, stop=stop):
            print_outcome(json, outcome, show_compiled)
    except KeyboardInterrupt:
        return
    except KbcError as error:
        print_outcome(json, error, show_compiled)
        raise typer.Exit(error.exit_code) from None


@raw.command()
def accept(context: typer.Context, paths: Paths, json: Json = False) -> None:
    """Pin sources as they now are, and replace their facts."""
    run(context, json, lambda base: base.raw_accept(*paths), show_compiled)


@raw.command()
def restore(context: typer.Context, paths: Paths, json: Json = False) -> None:
    """Put the pinned text back, from the local copy or from git."""
    run(context, json, lambda base: base.raw_restore(*paths), _show_restored)


@raw.command()
def reread(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Sources, folders of them, or pictures to read by OCR."),
    ] = None,
    json: Json = False,
) -> None:
    """Read sources again with today's readers; by default, all that would gain by it."""
    run(context, json, lambda base: base.raw_reread(*paths or ()), show_compiled)


@raw.command()
def remove(context: typer.Context, paths: Paths, json: Json = False) -> None:
    """Retire the facts of sources. No file is deleted."""
    run(context, json, lambda base: base.raw_remove(*paths), show_compiled)


def show_compiled(result: CompileResult) -> None:
    show_automatic_rebuild(result)
    compiled, retired = ("Would compile", "Would retire") if result.dry_run else ("Compiled", "Retired")
    done = [
        f"{verb} {paths[0] if len(paths) == 1 else counted(len(paths), 'source')}."
        for verb, paths in ((compiled, result.compiled), (retired, result.retired))
        if paths
    ]
    done += [
        f"{verb} {counted(len(paths), 'file')}."
        for verb, paths in (("Wrote", result.written), ("Removed", result.removed))
        if paths
    ]
    if done or not (result.problems or result.rebuild):
        say((" ".join(done) or "The wiki is up to date.", "" if result.problems else "green"))
    totals = [counted(result.sources, "source"), counted(result.facts, "fact")]
    totals += [counted(result.pages, "page")] if not result.dry_run else []
    say((" · ".join(totals + ([counted(result.attachments, "attachment")] if result.attachments else [])), "dim"))
    print_usage(result.usage)
    if result.jobs:
        say(advice(f"{counted(result.jobs, 'job')} for your agent: run `kbc jobs`."))
    elif not result.sources and not result.problems:
        say(advice("raw/ has no sources. Add some with `kbc add PATH`."))


def _show_added(result: AddResult) -> None:
    for path in result.added[:_LISTED]:
        say(("Added ", "green"), path)
    say_more(len(result.added), _LISTED)
    for origin, path in list(result.duplicates.items())[:_LISTED]:
        say(f"{origin} is in the base already, as {path}.")
    say_more(len(result.duplicates), _LISTED)
    if result.added:
        say(advice("Next: `kbc compile`."))
    elif not result.duplicates and not result.problems:
        say("There were no files to add.")


def _show_restored(result: RestoreResult) -> None:
    for path in result.restored:
        say(("Restored ", "green"), path)
