"""What is put to the check."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from kbc.facts import short_id

PENDING = "pending"
"""The rule of a verification whose judge has yet to answer."""
NO_JUDGE = "no judge"
"""The rule of one that only a judge could decide, where there is none that passes its test."""


class Cited(NamedTuple):
    text: str
    context: str
    """The source's title, author, speaker, date and headings, one a line."""


@dataclass(frozen=True)
class Case:
    sentence: str
    passages: tuple[Cited, ...]
    kind: Literal["statement", "conclusion", "heading"] = "statement"
    after: str = ""
    """The sentence before it, where a pronoun may point there."""
    group: str = ""
    """Cases of one group share passages, which a judge is then shown once."""
    searched: bool = False
    """Whether it is somebody's free prose, whose passages were found by search. One batch holds only one sort."""

    @property
    def evidence(self) -> str:
        return " ".join(passage.text for passage in self.passages)

    @property
    def context(self) -> str:
        return "\n".join(dict.fromkeys(line for passage in self.passages for line in passage.context.split("\n")))

    def key(self, judge: str) -> str:
        parts = (judge, self.kind, self.sentence, self.after, *(part for passage in self.passages for part in passage))
        parts += ("searched",) if self.searched else ()
        # Two ids, because nobody must be able to find a false sentence with a true one's key.
        return short_id(*parts) + short_id("", *parts)
