"""What the guard's commands return."""

from dataclasses import dataclass, field

from kbc.results import FactChange, Finding, JudgeRecord, ModelUse, Result


@dataclass
class Check:
    question: str
    verdict: str
    """ "same", "repaired", "source_changed", "regressed" or "uncovered"."""
    old: str
    new: str
    origin: str
    """ "recent", "checks.yaml", "blocked before", "probe" or "edited page"."""
    page: str = ""
    reason: str = ""


@dataclass
class RebuildResult(Result):
    published: bool = False
    seed: int = 0
    model_calls: int = 0
    checks: list[Check] = field(default_factory=list)
    changes: list[FactChange] = field(default_factory=list)
    outcome: str = "not due"
    """ "published", "blocked", "failed", "dry run" or "not due"."""
    reasons: list[str] = field(default_factory=list)
    """Why the guard had tripped."""
    objections: list[str] = field(default_factory=list)
    """What the round-trip check holds against the new wiki."""
    rounds_cleared: int = 0
    id: str = ""
    at: str = ""
    usage: ModelUse | None = None

    def _exit_codes(self) -> tuple[int, ...]:
        unmet = any(check.origin == "checks.yaml" and check.verdict == "uncovered" for check in self.checks)
        return (3 if self.objections and not self.published else 0, int(unmet))


@dataclass(kw_only=True)
class WriteResult(Result):
    rebuild: RebuildResult | None = None
    """The rebuild that the guard started, if it did."""
    usage: ModelUse | None = None

    def _exit_codes(self) -> tuple[int, ...]:
        return (self.rebuild.exit_code if self.rebuild else 0,)


@dataclass
class PageStatus:
    path: str
    rounds: int
    fidelity: float
    title: str = ""
    kind: str = ""
    pending_edit: bool = False
    """An outside edit that the next writing command will count as a round."""
    deleted: int = 0
    corrupted: int = 0
    reworded: int = 0
    unsupported_additions: int = 0
    owner: str = "kbc"
    """ "kbc" or "user"."""
    inherited: int = 0
    """How many statements of a user's page had no plain support in raw when it was adopted."""


@dataclass
class GuardStatus:
    tripped: bool
    reasons: list[str]
    rebuilds: int
    total_rounds: int
    max_total_rounds: int
    max_page_rounds: int
    min_fidelity: float
    on_trip: str
    paused: bool
    last_rebuild: str | None


@dataclass
class Status(Result):
    sources: int
    facts: int
    guard: GuardStatus
    pages: list[PageStatus]
    model: str
    pending_sources: list[str]
    attachments: int
    review: int
    jobs: int
    next: list[str]
    style: str = "facts"
    judge: JudgeRecord | None = None
    unwatched: list[str] = field(default_factory=list)
    """Pages that are neither kbc's nor adopted. The guard knows nothing of them."""


@dataclass
class LintResult(Result):
    findings: list[Finding] = field(default_factory=list)

    def _exit_codes(self) -> tuple[int, ...]:
        return (int(bool(self.findings)),)
