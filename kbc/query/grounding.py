"""Holding a statement that somebody wrote against raw."""

from collections.abc import Sequence

from kbc.facts import Claim, Fact
from kbc.query.evidence import passage_of
from kbc.query.retrieve import retrieve
from kbc.workspace import Workspace

_CANDIDATES = 5


def check_against(ws: Workspace, text: str, facts: Sequence[Fact]) -> Claim:
    """Verifies `text` against the facts that it cites."""
    if any(text in (fact.text, fact.standalone) for fact in facts):
        return Claim(text, list(facts), verifier=facts[0].verifier)
    lead = facts[0].lead
    claim = text.removeprefix(f"{lead}: ") if lead else text
    # A list's introduction belongs to what its items say; a heading only names the subject.
    if lead and facts[0].kind == "item" and claim == text:
        evidence = f"{lead}: " + " ".join(fact.evidence for fact in facts)
    else:
        evidence = " ".join(fact.evidence for fact in facts)
    context = dict.fromkeys(label for fact in facts for label in (ws.index.title_of(fact.source), *fact.section))
    found = ws.verifier.check(claim, evidence, ". ".join(context))
    return Claim(text, list(facts), found.verdict, found.reason, found.verifier)


def ground(ws: Workspace, text: str, cited: Sequence[str] = ()) -> Claim:
    """Verifies `text` against the fact ids that it cites and then, if need be, against the nearest passages of raw."""
    facts = [fact for fact in map(ws.index.fact, cited) if fact]
    tried = [check_against(ws, text, facts)] if facts else []
    if not tried or tried[0].verdict != "supported":
        hits = retrieve(ws.index.search, text, _CANDIDATES).hits
        for fact in {fact.id: fact for fact in (passage_of(ws, hit) for hit in hits)}.values():
            tried.append(check_against(ws, text, [fact]))
            if tried[-1].verdict == "supported":
                break
    if not tried:
        return Claim(text, [], "unverified", "nothing in raw is like it")
    return tried[-1] if tried[-1].verdict == "supported" else tried[0]


def check_all_against(ws: Workspace, asked: Sequence[tuple[str, Sequence[Fact], bool]]) -> list[Claim]:
    """Each is a text, the facts that it cites, and whether it is marked as a conclusion from them."""
    return [
        Claim(text, list(facts), "unverified", "a synthesis cannot be verified once it is reworded")
        if is_conclusion
        else check_against(ws, text, facts)
        if facts
        else Claim(text, [], "unverified", "its evidence is no longer in raw")
        for text, facts, is_conclusion in asked
    ]


def ground_all(ws: Workspace, asked: Sequence[tuple[str, Sequence[str]]]) -> list[Claim]:
    return [ground(ws, text, cited) for text, cited in asked]
