"""The exports that need no renderer."""

from collections.abc import Callable
from pathlib import Path

from kbc.browse.bundle import bundle_files
from kbc.browse.database import database_file
from kbc.browse.destination import Files, write_export
from kbc.browse.fact_files import json_lines, markdown_files
from kbc.errors import UsageError
from kbc.results.export import ExportResult
from kbc.workspace import Workspace

_FORMATS: dict[str, Callable[[Workspace], Files]] = {
    "okf": bundle_files,
    "jsonl": json_lines,
    "markdown": markdown_files,
    "sqlite": database_file,
}


def export(ws: Workspace, format: str, folder: str | Path) -> ExportResult:
    if format not in _FORMATS:
        raise UsageError(
            f"The library has no export format {format!r}.",
            f"Choose one of {', '.join(_FORMATS)}. The command `kbc export site FOLDER` makes the static site.",
        )
    return write_export(ws, format, folder, _FORMATS[format](ws))
