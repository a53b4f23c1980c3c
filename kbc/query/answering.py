"""Turning evidence into the claims of an answer."""

from collections.abc import Collection, Sequence
from typing import Protocol, runtime_checkable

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


@runtime_checkable
class Researcher(Protocol):
    """An engine that reads widely, and may search again."""

    def research(
        self,
        ws: Workspace,
        question: str,
        gathered: Gathered,
        within: Collection[str] | None = None,
        earlier: Sequence[Claim] | None = None,
    ) -> tuple[Gathered, list[Claim]]:
        """What it read last, and its checked statements. It goes on from a `gathered` that it made."""


def find_answer(
    ws: Workspace, engine: Answerer, question: str, within: Collection[str] | None = None
) -> tuple[Gathered, list[Claim]]:
    return answer_with(ws, engine, question, gather(ws, question, within=within), within)


def answer_with(
    ws: Workspace,
    engine: Answerer,
    question: str,
    gathered: Gathered,
    within: Collection[str] | None = None,
    earlier: list[Claim] | None = None,
) -> tuple[Gathered, list[Claim]]:
    if not isinstance(engine, Researcher):
        return gathered, answer_from(engine, question, gathered.evidence, earlier)
    read, claims = engine.research(ws, question, gathered, within, earlier)
    return read, with_other_sides(claims, read.evidence, question)


def answer_from(
    engine: Answerer, question: str, evidence: list[Evidence], earlier: list[Claim] | None = None
) -> list[Claim]:
    return with_other_sides(engine.answer(question, evidence, earlier), evidence, question) if evidence else []


def is_fileable(claim: Claim) -> bool:
    return claim.verdict == "supported" or claim.synthesis
