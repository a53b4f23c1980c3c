"""What a base knows about a file beyond its name and bytes."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = ""
    """For text that is not Unicode."""
    root: Path | None = None
    """The folder that the file's name is relative to. A Slack export keeps its people's names in another file."""
