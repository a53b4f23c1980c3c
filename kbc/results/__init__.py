"""What the library returns. Each field is also a key of `--json` output; paths are relative to the base."""

import re
from dataclasses import dataclass, field
from typing import Any

from kbc.errors import worst_exit_code


def shell_word(text: str) -> str:
    """`text` as one argument of a command that a message suggests."""
    return text if re.fullmatch(r"[\w./+-]+", text) else "'" + text.replace("'", "'\\''") + "'"


@dataclass
class Problem:
    path: str
    kind: str
    """ "changed", "missing" or "unreadable" for a source; "model" if the endpoint failed on it."""
    message: str
    fix: str


@dataclass(kw_only=True)
class Result:
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        """What the command exits with: 0 only if all went well."""
        problems = (5 if problem.kind == "model" else 4 for problem in self.problems)
        return worst_exit_code((*problems, *self._exit_codes()))

    def _exit_codes(self) -> tuple[int, ...]:
        return ()


def as_json(result: Result) -> dict[str, Any]:
    """Ready for orjson, which writes the nested dataclasses itself."""
    return vars(result) | {"exit_code": result.exit_code}


@dataclass
class RejectedClaim:
    source: str
    """Empty for a statement of an answer that cites no passage."""
    claim: str
    reason: str


@dataclass
class ModelUse:
    model: str
    calls: int
    reused: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    estimated: bool
    claims_proposed: int
    claims_accepted: int
    claims_rejected: list[RejectedClaim] = field(default_factory=list)
    """The first hundred. On a page, the source's own sentence stands in for each."""


@dataclass
class JudgeRecord:
    """How a judge has done on the items that were planted in its batches."""

    model: str
    batches: int
    batches_passed: int
    faults_planted: int
    faults_caught: int
    truths_planted: int
    truths_upheld: int
    trusted: bool
    """False if it has failed most of its recent batches. Its verdicts then count for nothing."""

    def __str__(self) -> str:
        return (
            f"{self.model} passed {self.batches_passed} of {self.batches} batches, caught {self.faults_caught} of "
            f"{self.faults_planted} planted faults and upheld {self.truths_upheld} of {self.truths_planted} truths"
        )


@dataclass
class FactChange:
    page: str
    change: str
    """ "added", "deleted" or "altered"."""
    old: str
    new: str


@dataclass
class Finding:
    page: str
    line: int
    rule: str
    text: str
    message: str
    severity: str = "error"
    """ "error" or "warning"."""
