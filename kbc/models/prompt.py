"""One small job for a model, and what can come of it."""

import enum
import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

from kbc.errors import ModelError
from kbc.text.size import estimate_tokens

JobName = Literal["facts", "read", "article", "revise", "judge", "answer", "research", "edits", "check", "text"]
Reply = dict[str, Any]
"""A reply that fits its job's shape."""

TOKENIZER_MARGIN = 1.25
"""How far a real tokenizer may exceed kbc's estimate."""

_JOBS_OVER_RAW = ("facts", "read", "article", "revise", "judge", "answer", "research")


class NoReply(enum.Enum):
    TOO_LONG = "too long"
    """The prompt or its reply did not fit. Ask about less."""
    PENDING = "pending"
    """Nothing was called: this is a dry run, or an agent has yet to answer."""


class UnusableReplyError(ModelError):
    """The endpoint works, but the model refused, or wrote nothing that fits the job."""


@dataclass(frozen=True)
class Prompt:
    job: JobName
    text: str
    reply_limit: int
    """The most tokens that the reply may have."""
    likely_reply: int
    """The tokens that it is expected to have, for estimates."""
    numbered: int = 0
    """How many numbered lines there are to cite."""
    most_items: int = 1
    """How many claims, statements or edits it asks for at most."""
    divisible: bool = False
    """Whether the caller can ask about less. If not, running out of room is a failure."""
    shared: int = 0
    """How many characters open every prompt of its kind. An agent gets several such prompts as one job."""
    worth: float = 0
    """An agent is given the jobs of a kind that are worth most first."""
    payload: dict[str, Any] = field(default_factory=dict, compare=False)
    """What it takes to check the reply as soon as an agent gives it."""

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    @property
    def shareable(self) -> bool:
        """Whether it holds no page, so that its reply may be committed."""
        return self.job in _JOBS_OVER_RAW

    def key(self, model: str) -> str:
        return hashlib.sha256(f"{model}\0{self.job}\0{self.text}".encode("utf-8", "replace")).hexdigest()[:32]


def reply_room(prompt_text: str, context_tokens: int) -> int:
    return context_tokens - int(estimate_tokens(prompt_text) * TOKENIZER_MARGIN)
