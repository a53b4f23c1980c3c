"""Writes cli.md and settings.md from the code. `make docs` runs it, and a test holds the pages to it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from kbc.cli import build_app
from kbc.commands.lint import RULES
from kbc.config import all_settings

_GENERATED = "<!-- Written by `make docs` from the code. -->"
_COMMANDS = """\
Run kbc anywhere inside a base, or name one with `kbc -C DIR COMMAND`. With `--json`, stdout holds a single object,
which has `error` and `fix` after a failure; progress stays on stderr. Only `serve`, `mcp` and `hook` lack the flag.

## Exit codes

| Code | Meaning |
|---|---|
| 0 | all went well |
| 1 | a check found something, or a question had no answer |
| 2 | a wrong call or setting, or the base cannot be read or written |
| 3 | the guard refused: it has tripped, a rebuild regressed, or an edit was held |
| 4 | a file in `raw/` needs your attention |
| 5 | the model could not be asked, or not within the token budget |

2 takes precedence, then 5, 3, 4 and 1."""
_SETTINGS = """\
Settings go in `schema/kbc.toml`, where `guard.sample` is `sample` under `[guard]`. An unknown key is an error.
The defaults hold where a key is absent; `kbc init` writes `compile.style = "articles"`."""
_ENVIRONMENT = """\
## Environment

| Variable | Meaning |
|---|---|
| `KBC_MODEL` | Overrides `model`. With neither, a compiled wiki keeps the model that compiled it. |
| `OPENAI_BASE_URL`, `OPENAI_API_KEY` | The endpoint and its key. No file can set them, since a clone could bring one. |
| `KBC_MODEL_COMMAND` | [A command as the model](models.md#a-command-as-the-model). No file can set it either. |
| `KBC_WORKERS` | How many processes share a large compile; by default one for each core, up to 8. |
| `KBC_LOCAL_MODELS=off` | Does without the local models even if they are installed. |

## Local models

The `models` extra downloads the models under `[local_models]` from the Hugging Face Hub on first use; a setting may
also name a folder. If one cannot be loaded, kbc compares words alone. Vectors and verdicts are cached by content.
[answers.md](answers.md#with-the-models-extra) says what each model does for a question."""


def table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (header, *rows)]
    return "\n".join([f"| {lines[0]} |", "|" + "---|" * len(header), *(f"| {line} |" for line in lines[1:])])


def commands(group: Any, prefix: str = "kbc") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def parameter_row(parameter: Any) -> tuple[str, str]:
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper()
    else:
        name = ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {parameter.metavar or 'N'}")
    default = f" Default: {parameter.default}." if parameter.default else ""
    return f"`{name}`", (parameter.help or "") + default


def cli_page() -> str:
    blocks = ["# Commands", _GENERATED, _COMMANDS]
    for name, command in commands(typer.main.get_command(build_app())):
        rows = [parameter_row(parameter) for parameter in command.params if parameter.name != "json"]
        blocks += [f"## {name}", command.help, table(("Argument", "Meaning"), rows) if rows else ""]
    blocks += ["## Lint rules", table(("Rule", "Finding"), [(f"`{rule}`", text) for rule, text in RULES.items()])]
    return "\n\n".join(filter(None, blocks)) + "\n"


def settings_page() -> str:
    rows = [
        (f"`{f'{group}.{setting.name}'.lstrip('.')}`", f"`{json.dumps(setting.default)}`", setting.metadata["help"])
        for group, setting in all_settings()
    ]
    blocks = ["# Settings", _GENERATED, _SETTINGS, table(("Setting", "Default", "Meaning"), rows), _ENVIRONMENT]
    return "\n\n".join(blocks) + "\n"


PAGES = {"cli.md": cli_page, "settings.md": settings_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8", newline="\n")
