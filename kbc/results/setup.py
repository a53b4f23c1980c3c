"""What `setup` returns."""

from dataclasses import dataclass, field

from kbc.results import Result


@dataclass
class SetupChange:
    path: str
    """Relative to the project's folder."""
    change: str
    """ "added", "updated" or "removed"."""
    part: str
    """ "MCP server", "hook" or "skill"."""
    entry: str = ""
    """The entry as JSON. Empty for the skill, which is the whole file."""


@dataclass
class SetupResult(Result):
    client: str
    project: str
    changes: list[SetupChange] = field(default_factory=list)
    undo: bool = False
    dry_run: bool = False
    next: str = ""
    """What the user has yet to do in the client."""
