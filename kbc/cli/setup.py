"""The commands that connect a coding agent."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, print_json, run
from kbc.cli.terminal import advice, say
from kbc.clients.hook import hook_message, session_of
from kbc.clients.known import CLIENTS, find_client
from kbc.errors import KbcError
from kbc.knowledge_base import KnowledgeBase
from kbc.results.setup import SetupResult

ClientName = Annotated[str, typer.Argument(help=f"One of {', '.join(client.name for client in CLIENTS)}.")]


def setup(
    context: typer.Context,
    client: ClientName,
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder that the agent works in, if the base is below it.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take kbc's entries out again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    json: Json = False,
) -> None:
    """Connect a coding agent: its MCP server, a hook that checks its edits, and a skill."""
    run(context, json, lambda base: base.setup(client, project=project, undo=undo, dry_run=dry_run), _show_setup)


def hook(context: typer.Context, client: ClientName) -> None:
    """Run `kbc check`, and print the outcome as that agent reads it. `kbc setup` has the agent call this."""
    try:
        reader = find_client(client)
    except KbcError as error:
        raise typer.BadParameter(str(error)) from None
    session = "" if sys.stdin.isatty() else session_of(sys.stdin.buffer.read())
    root = None
    try:
        # The agent's shell may have left the project. Several clients say where it is, under this one name.
        base = KnowledgeBase(Path(os.environ.get("CLAUDE_PROJECT_DIR", "")) / context.obj)
        root = base.root
        message = hook_message(root, session, base.check())
    except KbcError as error:
        message = hook_message(root, session, error)
    print_json(reader.hook_reply(message))


def _show_setup(result: SetupResult) -> None:
    for change in result.changes:
        done = f"would be {change.change}" if result.dry_run else change.change
        say((f"{change.path}: ", "bold"), f"{change.part} {done}")
        if change.entry:
            say((change.entry, "dim"), indent=2)
    if not result.changes:
        say(f"Nothing to {'undo' if result.undo else 'change'} for {result.client}.")
    elif result.next and not result.dry_run:
        say(advice(f"Next: {result.next}"))
