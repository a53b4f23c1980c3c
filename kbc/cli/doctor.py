"""The command that tests the set-up."""

import typer

from kbc.cli.running import Json, run
from kbc.cli.terminal import advice, say
from kbc.results.doctor import DoctorResult


def doctor(context: typer.Context, json: Json = False) -> None:
    """Test the set-up: the settings, and what the model's server can do."""
    run(context, json, lambda base: base.doctor(), _show_diagnoses)


def _show_diagnoses(result: DoctorResult) -> None:
    for check in result.checks:
        say(
            ("ok   ", "green") if check.ok else ("FAIL ", "bold red"), (f"{check.name}: ", "bold"), advice(check.detail)
        )
        if check.fix:
            say(advice(check.fix), indent=5)
