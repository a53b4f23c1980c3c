"""What the commands that give knowledge out return."""

from dataclasses import dataclass, field

from kbc.results import ModelUse, Result
from kbc.results.guard import WriteResult


@dataclass
class Citation:
    source: str
    quote: str
    place: str
    """As a page shows it, such as "handbook.md:12"."""
    fact: str


@dataclass
class Statement:
    text: str
    verdict: str
    citations: list[Citation]
    reason: str = ""
    synthesis: bool = False
    disputed: bool = False
    """Whether another statement of the answer, from another source, says otherwise."""
    checked_by: str = ""
    """What found it supported: "quote", "rules" or "judge". Empty unless it is supported."""


@dataclass
class Answer(WriteResult):
    question: str = ""
    answered: bool = False
    answer: str = ""
    statements: list[Statement] = field(default_factory=list)
    filed: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    """Ids of what waits in review."""

    def _exit_codes(self) -> tuple[int, ...]:
        return (*super()._exit_codes(), int(not self.answered), 3 if self.held and not self.filed else 0)


@dataclass
class Hit:
    text: str
    source: str
    place: str
    fact: str
    score: float


@dataclass
class SearchResult(Result):
    hits: list[Hit] = field(default_factory=list)

    def _exit_codes(self) -> tuple[int, ...]:
        return (int(not self.hits),)


@dataclass
class PageView(Result):
    path: str
    id: str
    title: str
    text: str
    hash: str
    """Give it to `edit` to refuse a change made from a stale read."""
    rounds: int
    fidelity: float


@dataclass
class FactView(Result):
    id: str
    text: str
    quote: str
    source: str
    place: str
    title: str
    section: list[str]
    verifier: str
    before: str
    evidence: str
    after: str
    pages: list[str]


@dataclass
class Brief(Result):
    topic: str
    text: str
    """Markdown with footnotes; empty if the sources say nothing on the topic."""
    facts: int = 0
    output: str | None = None
    usage: ModelUse | None = None
    page: str = ""
    """The path of the page, if it was kept."""
    held: list[str] = field(default_factory=list)
    """Ids of what waits in review."""
    jobs: int = 0
    """How many prompts wait for an agent."""

    def _exit_codes(self) -> tuple[int, ...]:
        return (int(not self.facts),)
