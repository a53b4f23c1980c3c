"""The command by which an agent serves as the model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, run
from kbc.cli.terminal import advice, plain, say
from kbc.errors import UsageError
from kbc.results.jobs import Jobs
from kbc.text.size import counted


def jobs(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="One job.")] = None,
    reply: Annotated[
        str | None, typer.Option(metavar="FILE", help="The job's reply as JSON; - reads standard input.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most jobs to print.")] = 1,
    json: Json = False,
) -> None:
    """With model = "agent": print the next prompt, or take a reply."""
    run(context, json, lambda base: base.jobs(id, reply and _read_reply(reply), limit=limit), _show_jobs)


def _read_reply(name: str) -> str:
    try:
        return (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(
            f"The reply cannot be read: {error}.", "Name a UTF-8 file, or - for standard input."
        ) from error


def _show_jobs(result: Jobs) -> None:
    for refused in result.refused:
        say(("Refused: ", "bold yellow"), refused.claim)
        say((refused.reason, "yellow"), indent=2)
    for job in result.jobs:
        say((f"Job {job.id} ({job.job})", "bold cyan"))
        sys.stdout.write(f"\n{plain(job.prompt)}\n\n")
        say(advice(f"Answer with `kbc jobs {job.id} --reply FILE`."))
    say(f"{counted(result.waiting, 'job')} waiting." if result.waiting else "No job is waiting.")
