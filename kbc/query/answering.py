"""Turning evidence into the claims of an answer."""

from collections.abc import Collection, Sequence
from typing import Protocol

from kbc.facts import Claim, Evidence
from kbc.query.evidence import Gathered, gather, with_other_sides
from kbc.workspace import Workspace


class Answerer(Protocol):
    @property
    def name(self) -> str: ...

    def answer(self, question: str, evidence: Sequence[Evidence], earlier: Sequence[Claim] | None) -> list[Claim]:
        """Checked statements, or none if the evidence does not tell. `earlier` has committed verdicts, if any."""

    def awaits_reply(self, question: str) -> bool:
        """Whether its answer only stands in for one that an agent has yet to give."""


def find_answer(
    ws: Workspace, engine: Answerer, question: str, within: Collection[str] | None = None
) -> tuple[Gathered, list[Claim]]:
    gathered = gather(ws, question, within=within)
    return gathered, answer_from(engine, question, gathered.evidence)


def answer_from(
    engine: Answerer, question: str, evidence: list[Evidence], earlier: list[Claim] | None = None
) -> list[Claim]:
    return with_other_sides(engine.answer(question, evidence, earlier), evidence, question) if evidence else []


def is_fileable(claim: Claim) -> bool:
    return claim.verdict == "supported" or claim.synthesis
