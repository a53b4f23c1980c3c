"""What an audit returns. Paths are relative to `AuditResult.root`."""

from collections import Counter
from dataclasses import dataclass, field

from kbc.results import FactChange, Finding, Result
from kbc.text.size import counted

RULES = {
    "changed-number": "The source gives another number, date or unit in that place.",
    "absent-number": "The page's sources do not give the number.",
    "unknown-name": "The page's sources do not have the name.",
    "changed-name": "The source names someone or something else in that place.",
    "altered-quotation": "The source has other words, or has them in separate places.",
    "absent-quotation": "No source has the quotation, or anything like it.",
    "reversed": "The source says the opposite.",
    "contradicted": "The judge finds that the nearest passages say otherwise.",
    "unsupported": "The judge finds that it goes beyond the nearest passages.",
    "uncited-source": "Only a source that the page does not cite says this.",
    "missing-source": "The page cites a file that is not there.",
    "broken-link": "The link leads to no page or file.",
    "unreadable-page": "The page cannot be read, so nothing on it was checked.",
}

OUTCOMES = {
    "flagged": "have a finding",
    "verbatim": "repeat a source word for word",
    "paraphrased": "resemble a source, with no fault seen",
    "unmatched": "resemble no source, with no fault seen",
    "no_local_evidence": "have no source in raw",
    "other_language": "are in another language than their sources",
}
"""What became of a claim. Only the first speaks against it."""

ERROR_SCORE = 0.6
LISTED_SCORE = 0.35
SLIGHT = 0.2
"""The score of a doubt that is only counted."""


@dataclass
class RawPassage:
    source: str
    place: str
    """Follows the file's name, such as ":12" or " p. 3"."""
    text: str


@dataclass
class AuditFinding(Finding):
    score: float = 0
    """From 0 to 1: how likely the fault is, and how serious. It ranks, and is not a probability."""
    words: str = ""
    """The part of `text` that is in question."""
    evidence: RawPassage | None = None
    """The nearest passage of raw."""


@dataclass
class Loss:
    """A supported fact that one commit deleted or corrupted."""

    commit: str
    date: str
    kind: str
    """ "deletion" or "corruption"."""
    old: str
    new: str
    message: str
    evidence: RawPassage | None
    repaired_in: str = ""
    """The commit that put it back."""


@dataclass
class PageHistory:
    page: str
    """Its last path."""
    rewrites: int = 0
    """The commits that changed it after its first."""
    exists: bool = True
    losses: list[Loss] = field(default_factory=list)

    @property
    def unrepaired(self) -> int:
        return sum(not loss.repaired_in for loss in self.losses)


@dataclass
class CommitFidelity:
    commit: str
    date: str
    facts: int
    """The supported statements that the wiki has after it."""
    losses: int
    fidelity: float
    """The share of all supported facts written so far that are still intact."""


@dataclass
class WikiHistory:
    commits: list[CommitFidelity]
    """Oldest first."""
    pages: list[PageHistory]
    """Those that lost most come first, and deleted pages after the others that lost any."""

    @property
    def summary(self) -> str:
        kinds = Counter(loss.kind for page in self.pages for loss in page.losses)
        repaired = kinds.total() - sum(page.unrepaired for page in self.pages)
        rewrites = counted(sum(page.rewrites for page in self.pages), "rewrite")
        return (
            f"{counted(len(self.commits), 'commit')} made {rewrites}. They deleted "
            f"{counted(kinds['deletion'], 'supported fact')} and corrupted {kinds['corruption']:,}; {repaired:,} came "
            f"back later. Fidelity is now {self.commits[-1].fidelity if self.commits else 1:.1%}."
        )


@dataclass
class JudgedClaims:
    """What became of the claims that were put to the judge."""

    model: str
    upheld: int = 0
    refused: int = 0
    waiting: int = 0
    """For an agent, or for a model that could not be reached."""
    void: int = 0
    """In batches where the judge failed on the planted items."""

    @property
    def summary(self) -> str:
        counts = {"upheld": self.upheld, "refused": self.refused, "waiting": self.waiting, "void": self.void}
        told = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        return f"Claims put to the judge ({self.model}): {told or 'none'}."


@dataclass
class AuditResult(Result):
    root: str
    wiki: str
    raw: str
    pages: int = 0
    sources: int = 0
    claims: dict[str, int] = field(default_factory=dict)
    """How many had each of OUTCOMES."""
    findings: list[AuditFinding] = field(default_factory=list)
    minor: dict[str, int] = field(default_factory=dict)
    """By rule, the doubts that were too slight to list."""
    errors: int = 0
    max_errors: int = 0
    since: str | None = None
    changes: list[FactChange] = field(default_factory=list)
    """What the edits since then deleted or altered."""
    history: WikiHistory | None = None
    judged: JudgedClaims | None = None

    def _exit_codes(self) -> tuple[int, ...]:
        return (int(self.errors > self.max_errors),)


@dataclass(slots=True)
class Doubt:
    """What one rule holds against a claim."""

    rule: str
    score: float
    words: str
    message: str
    evidence: RawPassage | None = None
    by_absence: bool = False
    """Whether it rests on not finding something, so that a source which is not at hand could settle it."""
