"""Everything that a program may be written against, one item a line. `python tests/surface.py` prints it."""

import asyncio
import dataclasses
import importlib
import inspect
import pkgutil
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import typer

import kbc
from kbc.cli import build_app
from kbc.config import all_settings
from kbc.mcp.server import create_server

RESULT_PACKAGES = ("kbc.results", "kbc.audit", "kbc.relay", "kbc.verifier")


def surface():
    with tempfile.TemporaryDirectory() as folder:
        base = kbc.KnowledgeBase(shutil.copytree(Path(__file__).parent / "formats/1", Path(folder, "base")))
        parts = (
            _library(),
            _results(),
            _flags(typer.main.get_command(build_app()), "kbc"),
            _tools(base),
            _routes(base),
        )
        lines = {line for part in parts for line in part}
    return sorted(lines | {f"setting {table} {setting.name}" for table, setting in all_settings()})


def _library():
    for name in kbc.__all__:
        value = getattr(kbc, name)
        yield f"name {name}" + (f" exits {value.exit_code}" if hasattr(value, "exit_code") else "")
    methods = inspect.getmembers(kbc.KnowledgeBase, inspect.isroutine)
    for name, function in [("verify", kbc.verify), *methods]:
        if name == "__init__" or not name.startswith("_"):
            parameters = inspect.signature(function).parameters.values()
            required = [one.name for one in parameters if one.default is one.empty and one.kind != one.VAR_POSITIONAL]
            yield f"function {name} requires ({', '.join(required)})"
            for place, one in enumerate(parameters):
                default = "" if one.default is one.empty else f" = {one.default!r}"
                yield f"argument {name} {'keyword' if one.kind == one.KEYWORD_ONLY else place} {one.name}{default}"


def _results():
    """Their fields are the keys of --json."""
    for package in map(importlib.import_module, RESULT_PACKAGES):
        names = [found.name for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")]
        for name in [package.__name__, *names]:
            if ".result" in name:
                for kind in vars(importlib.import_module(name)).values():
                    if dataclasses.is_dataclass(kind) and kind.__module__ == name and kind.__name__ != "Objection":
                        yield from (f"key {kind.__name__} {field.name}" for field in dataclasses.fields(kind))


def _flags(command, path):
    yield f"command {path}"
    for parameter in command.params:
        yield from (f"flag {path} {option}" for option in parameter.opts)
    for name, below in getattr(command, "commands", {}).items():
        yield from _flags(below, f"{path} {name}")


def _tools(base):
    for tool in asyncio.run(create_server(base).list_tools()):
        yield f"tool {tool.name} requires ({', '.join(tool.input_schema.get('required', ()))})"
        yield from (f"tool {tool.name} takes {name}" for name in tool.input_schema["properties"])


def _routes(base):
    """The viewer serves the addresses that its export writes."""
    site = base.root.parent / "site"
    subprocess.run(
        [sys.executable, "-m", "kbc", "export", "site", site], cwd=base.root, capture_output=True, check=True
    )
    files = (file.relative_to(site).as_posix() for file in site.rglob("*") if file.is_file())
    return (f"route {file}" for file in files if not file.startswith("."))


if __name__ == "__main__":
    print("\n".join(surface()))
