"""Commands for reading the wiki outside the terminal."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, open_base, report
from kbc.cli.terminal import print_error, say
from kbc.errors import KbcError
from kbc.knowledge_base import KnowledgeBase
from kbc.progress import Progress
from kbc.results.export import ExportResult
from kbc.text.size import counted


class Format(StrEnum):
    site = "site"
    okf = "okf"
    jsonl = "jsonl"
    markdown = "markdown"
    sqlite = "sqlite"


def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8522,
) -> None:
    """Read the wiki, its sources and the guard in a browser."""
    base = open_base(context)
    from kbc.web import server

    def announce(address: str) -> None:
        print(address, flush=True)
        say((f"Serving {base.root}, read-only. Ctrl+C stops it.", "dim"), stderr=True)

    try:
        server.serve(base, port, announce)
    except KbcError as error:
        print_error(error.message, error.fix)
        raise typer.Exit(error.exit_code) from None


def export(
    context: typer.Context,
    format: Annotated[
        Format,
        typer.Argument(
            metavar="FORMAT",
            help="`site` (the viewer as static files), `okf` (an Open Knowledge Format bundle), "
            "`jsonl` (a line for each fact), `markdown` (a file for each fact) or `sqlite` (a database).",
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Files that kbc did not put there stay untouched.")],
    json: Json = False,
) -> None:
    """Write the wiki or its facts to a folder."""

    def call(progress: Progress) -> ExportResult:
        base = KnowledgeBase(context.obj, progress=progress)
        if format is not Format.site:
            return base.export(format.value, folder)
        from kbc.web.static_site import export_site

        return export_site(base.root, folder, progress)

    report(json, call, _show_export)


def _show_export(result: ExportResult) -> None:
    removed = f", and removed {result.removed:,} of the last export" if result.removed else ""
    say(("Exported ", "green"), f"{counted(result.files, 'file')} to {result.folder}{removed}.")
    if result.format in (Format.site, Format.okf):
        say(("It holds the full text of the sources, and your notes.", "dim"))
    if result.format == Format.site:
        say("Open ", (Path(result.folder, "index.html").as_uri(), "cyan"))
