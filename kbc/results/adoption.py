"""What the commands for the user's own pages return."""

from dataclasses import dataclass, field

from kbc.results import Finding, Result
from kbc.results.guard import WriteResult


@dataclass
class AdoptResult(Result):
    root: str
    folder: str
    sources: int = 0
    pages: int = 0
    """All that are watched."""
    adopted: list[str] = field(default_factory=list)
    standings: dict[str, int] = field(default_factory=dict)
    """How many statements of the `adopted` pages are "quoted", "matched" and "inherited"."""
    created: list[str] = field(default_factory=list)
    """The files that made the folder a base."""


@dataclass
class CheckResult(WriteResult):
    findings: list[Finding] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """The pages that were given a round."""
    adopted: list[str] = field(default_factory=list)
    compiled: list[str] = field(default_factory=list)
    """The sources that were taken in."""
    tripped: bool = False
    reasons: list[str] = field(default_factory=list)

    def _exit_codes(self) -> tuple[int, ...]:
        return (int(bool(self.findings)), 3 * self.tripped)


@dataclass
class UserStatement:
    text: str
    line: int
    start: int
    """With `end`, where its Markdown stands in the page's text, each line end counted as one character."""
    end: int
    standing: str
    """ "quoted" from raw; "matched" by a passage, with no fault seen; or "inherited", which is neither.

    Since an edit, also "corrupted", "shortened" or "unsupported"."""
    facts: list[str]
    """The ids of the passages that come nearest, best first."""
    note: str = ""
    """What speaks against it."""
