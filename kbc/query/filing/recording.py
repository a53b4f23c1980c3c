"""What the ledger records of an answer, and the pages that take its finding."""

from typing import Any, Protocol

from kbc.facts import Claim, Evidence, topic_id
from kbc.query.answering import Answerer
from kbc.query.filing.records import claim_rows, finding_of
from kbc.workspace import Workspace

_TOPIC_PAGES_A_FINDING = 2


class Topics(Protocol):
    def named_in(self, text: str, source: str) -> list[str]:
        """The keys of the topics with a page that a text from this source names, in order."""


def answer_fields(
    ws: Workspace,
    topics: Topics,
    question: str,
    claims: list[Claim],
    evidence: list[Evidence],
    engine: Answerer | None,
    research: str = "",
) -> dict[str, Any]:
    """What the ledger records of an answer. Without an engine, the caller wrote it."""
    sources = {ws.index.by_path[fact.source].id for claim in claims for fact in claim.facts}
    return {
        "claims": claim_rows(ws.index, claims),
        "on": _pages_for_finding(ws, topics, question, claims),
        "model": engine.name if engine else "agent",
        "waiting": bool(engine and engine.awaits_reply(question)),
        "evidence": [[found.fact.id, found.needed] for found in evidence],
        "raw": ws.state.raw_digest(),
        "pins": {source: ws.state.pins[source].sha256 for source in sorted(sources)},
    } | ({"research": research} if research else {})


def _pages_for_finding(ws: Workspace, topics: Topics, question: str, claims: list[Claim]) -> list[str]:
    """The page of the best evidence's source, and the finding's topics: those that were asked about, if any."""
    finding = finding_of(claims)
    if finding is None:
        return []
    source = ws.index.by_path[finding.facts[0].source].id
    asked, named = topics.named_in(question, source), topics.named_in(finding.text, source)
    best = [topic for topic in named if topic in asked] or named
    return [source, *map(topic_id, best[:_TOPIC_PAGES_A_FINDING])]
