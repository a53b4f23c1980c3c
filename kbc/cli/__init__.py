"""The `kbc` command: it parses, calls the library, and prints."""

import atexit
import gc
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module

import typer

from kbc.cli.running import global_options, print_json
from kbc.cli.terminal import WarningPrinter, print_error

_PANELS = {
    "Sources in": ["init.init", "sources.add", "sources.compile", "sources.watch", "sources.raw"],
    "Knowledge out": ["asking.query", "asking.search", "knowledge.show", "knowledge.write"],
    "The guard": ["adoption.adopt", "adoption.check", "guard.status", "guard.lint", "guard.rebuild"],
    "Changes": [
        "changes.edit",
        "changes.review",
        "changes.history",
        "changes.diff",
        "changes.rollback",
        "adoption.hand_over",
    ],
    "Measuring": ["audit.audit", "relay.relay"],
    "Other ways in": [
        "viewing.serve",
        "setup.setup",
        "setup.hook",
        "mcp.mcp",
        "jobs.jobs",
        "viewing.export",
        "doctor.doctor",
    ],
}


def build_app(wanted: str = "") -> typer.Typer:
    """With only the command `wanted`, if that is one: loading all of them would slow every start."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")
    app.callback(invoke_without_command=True)(global_options)
    commands = [(panel, *command.split(".")) for panel, commands in _PANELS.items() for command in commands]
    for panel, module, name in [command for command in commands if command[2] == wanted.replace("-", "_")] or commands:
        command = getattr(import_module(f"kbc.cli.{module}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(rich_help_panel=panel)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None and sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # A base's file names are UTF-8 on every machine, whatever this one's locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if arguments is None:
        arguments = sys.argv[1:]
        # Collecting garbage while importing, and again on the way out, is a tenth of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    logging.getLogger("kbc").handlers = [WarningPrinter()]
    app = build_app("".join(arguments[2:3] if arguments[:1] == ["-C"] else arguments[:1]))
    try:
        code = app(arguments, prog_name="kbc", standalone_mode=False)
    except typer.Abort:
        code = 130
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        fix = f"See `{context.command_path if context else 'kbc'} --help`."
        if "--json" in arguments:
            print_json({"error": message, "fix": fix, "exit_code": 2})
        else:
            print_error(message, fix)
        code = 2
    sys.exit(code or 0)
