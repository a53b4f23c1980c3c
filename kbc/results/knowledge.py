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
    title: str = ""
    """Of the source, like the author and the date."""
    author: str = ""
    date: str = ""
    speaker: str = ""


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
class Part:
    """The smallest piece of a passage that can be cited."""

    text: str
    fact: str
    speaker: str = ""


@dataclass
class Hit:
    text: str
    source: str
    place: str
    fact: str
    score: float
    title: str = ""
    """Of the source, like the author and the date."""
    author: str = ""
    date: str = ""
    section: list[str] = field(default_factory=list)
    speaker: str = ""
    parts: list[Part] = field(default_factory=list)
    """Where whole passages were asked for, all of this one. `fact` and `place` are then those of its best part."""


@dataclass
class Answer(WriteResult):
    question: str = ""
    answered: bool = False
    answer: str = ""
    statements: list[Statement] = field(default_factory=list)
    filed: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    """Ids of what waits in review."""
    by_source: bool = False
    """Whether the question asked what each source says. The statements are then grouped by source."""
    nearest: list[Hit] = field(default_factory=list)
    """Where nothing answers, the passage that comes nearest, if any is on the subject. It is never filed."""
    missing: str = ""
    """What that passage does not give, such as "a reason"."""

    def _exit_codes(self) -> tuple[int, ...]:
        return (*super()._exit_codes(), int(not self.answered), 3 if self.held and not self.filed else 0)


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
    owner: str = "kbc"
    """ "kbc" or "user"."""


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
