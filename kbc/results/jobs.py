"""The prompts that wait for an agent."""

from dataclasses import dataclass, field
from typing import Any

from kbc.results import RejectedClaim, Result


@dataclass
class Job:
    id: str
    job: str
    """One of "read", "article", "revise", "judge", "facts" and "answer"."""
    prompt: str
    schema: dict[str, Any]
    """The JSON Schema of the reply."""


@dataclass
class Jobs(Result):
    jobs: list[Job]
    waiting: int
    refused: list[RejectedClaim] = field(default_factory=list)
    """The sentences of the reply just given whose numbers, names or quotations are not in their passages."""
