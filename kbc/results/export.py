"""What an export returns."""

from dataclasses import dataclass

from kbc.results import Result


@dataclass
class ExportResult(Result):
    format: str
    folder: str
    """An absolute path."""
    files: int
    removed: int = 0
    """Files of the last export that this one no longer has."""
