"""The prompts that wait for an agent."""

from dataclasses import dataclass
from typing import Any

from kbc.results import Result


@dataclass
class Job:
    id: str
    job: str
    """ "facts" or "answer"."""
    prompt: str
    schema: dict[str, Any]
    """The JSON Schema of the reply."""


@dataclass
class Jobs(Result):
    jobs: list[Job]
    waiting: int
