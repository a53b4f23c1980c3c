"""What the commands that change pages, or show and undo changes, return."""

from dataclasses import dataclass, field

from kbc.results import FactChange, Result
from kbc.results.guard import WriteResult
from kbc.results.knowledge import Citation


@dataclass
class EditResult(WriteResult):
    page: str = ""
    applied: bool = False
    rounds: int = 0
    hash: str = ""
    reasons: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)

    def _exit_codes(self) -> tuple[int, ...]:
        return (*super()._exit_codes(), 3 if self.held or self.reasons else 0)


@dataclass
class ReviewItem:
    id: str
    page: str
    reason: str
    """ "altered", "added", "deleted", "reworded", "unsupported", "held", or "note" for one that an edit replaced."""
    text: str
    original: str
    note: str
    evidence: list[Citation]
    actions: list[str]
    at: str
    typed: str
    """The text exactly as it was written, with its Markdown."""
    owner: str = "kbc"
    """Of the page. On one of the "user", to keep an item puts it back, and a whole page may be "handed over"."""


@dataclass
class Review(WriteResult):
    items: list[ReviewItem] = field(default_factory=list)
    """Those that still wait."""
    settled: list[str] = field(default_factory=list)


@dataclass
class HistoryEvent:
    id: str
    at: str
    type: str
    summary: str
    pages: list[str]
    fidelity: float | None
    """The lowest fidelity that the event saw, where it measured any."""


@dataclass
class SnapshotInfo:
    id: str
    at: str
    reason: str


@dataclass
class History(Result):
    events: list[HistoryEvent]
    snapshots: list[SnapshotInfo]


@dataclass
class Diff(Result):
    old: str
    new: str
    changes: list[FactChange]


@dataclass
class RollbackResult(Result):
    snapshot: str
    written: list[str]
    rounds: int
