"""What all commands share: the base, `--json`, errors and the exit code."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar

import orjson
import typer

from kbc.cli.terminal import ProgressBar, print_error, print_notices
from kbc.errors import KbcError
from kbc.knowledge_base import KnowledgeBase
from kbc.results import Result, as_json

R = TypeVar("R", bound=Result)
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, on failure too.")]


def global_options(
    context: typer.Context,
    base: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Use the base in DIR, not the one around here.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Compiles the sources in raw/ into a wiki that is checked against them, or guards the wiki that you have."""
    context.obj = base or Path()
    if version:
        from importlib import metadata

        print(f"kbc {metadata.version('kbc')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def run(context: typer.Context, json: bool, call: Callable[[KnowledgeBase], R], show: Callable[[R], None]) -> NoReturn:
    """Calls a method of the base."""
    report(json, lambda bar: call(KnowledgeBase(context.obj, progress=bar)), show)


def report(json: bool, call: Callable[[ProgressBar], R], show: Callable[[R], None]) -> NoReturn:
    outcome: R | KbcError
    try:
        with ProgressBar() as bar:
            outcome = call(bar)
    except KbcError as error:
        outcome = error
    print_outcome(json, outcome, show)
    raise typer.Exit(outcome.exit_code)


def open_base(context: typer.Context) -> KnowledgeBase:
    """For a command that runs until it is stopped."""
    try:
        return KnowledgeBase(context.obj)
    except KbcError as error:
        print_error(error.message, error.fix)
        raise typer.Exit(error.exit_code) from None


def print_outcome(json: bool, outcome: R | KbcError, show: Callable[[R], None]) -> None:
    if isinstance(outcome, KbcError):
        partial: Any = outcome.result
        if json:
            found = as_json(partial) if partial else {}
            print_json(found | {"error": outcome.message, "fix": outcome.fix, "exit_code": outcome.exit_code})
        else:
            if partial:
                show(partial)
            print_error(outcome.message, outcome.fix)
    elif json:
        print_json(as_json(outcome))
    else:
        show(outcome)
        print_notices(outcome)


def print_json(value: dict[str, Any]) -> None:
    try:
        text = orjson.dumps(value, option=orjson.OPT_INDENT_2 if sys.stdout.isatty() else 0).decode()
    except orjson.JSONEncodeError:  # an argument that is not valid UTF-8 came back in a message
        import dataclasses
        import json

        text = json.dumps(value, default=dataclasses.asdict)
    print(text, flush=True)
