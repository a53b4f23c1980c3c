"""Holding statements that somebody wrote against raw."""

from collections.abc import Sequence

from kbc.facts import Claim, Fact
from kbc.query.citing import cited
from kbc.query.evidence import passage_of
from kbc.query.retrieve import retrieve
from kbc.text.terms import content_terms
from kbc.verifier import Verification
from kbc.verifier.judging import PENDING, Case, Checker, Cited
from kbc.workspace import Workspace

_CANDIDATES = 5
_WORTH_JUDGING = 0.4
"""The share of a statement's words that a passage must have, for a judge to be paid to compare the two."""

Asked = tuple[str, Sequence[Fact], bool]
"""A text, the facts that it cites, and whether it is a conclusion from them."""


def check_all_against(ws: Workspace, asked: Sequence[Asked], checker: Checker | None = None) -> list[Claim]:
    """By all three steps, in one batch."""
    settled = [_without_checking(*one) for one in asked]
    cases = [_case(ws, *one) for one, claim in zip(asked, settled, strict=True) if claim is None]
    found = iter((checker or ws.checker).check_all(cases) if cases else ())
    return [claim or _claim(*one, next(found)) for one, claim in zip(asked, settled, strict=True)]


def check_against(ws: Workspace, text: str, facts: Sequence[Fact]) -> Claim:
    return check_all_against(ws, [(text, facts, False)])[0]


def ground(ws: Workspace, text: str, cited: Sequence[str] = ()) -> Claim:
    return ground_all(ws, [(text, cited)])[0]


def ground_all(ws: Workspace, asked: Sequence[tuple[str, Sequence[str]]]) -> list[Claim]:
    """Checks each text against the fact ids that it cites and then, if need be, against the nearest passages of raw."""
    by_code = Checker(ws.checker.verifier)
    tried = [_tried(ws, by_code, text, ids) for text, ids in asked]
    claims = [claims[-1] if claims[-1].verdict == "supported" else claims[0] for claims in tried]
    if ws.checker.judge is None:
        return claims
    hopes = {at: hope for at, some in enumerate(tried) if (hope := _worth_judging(some, bool(asked[at][1])))}
    judged = check_all_against(ws, [(hope.text, hope.facts, False) for hope in hopes.values()])
    outcomes = dict(zip(hopes, judged, strict=True))
    return [outcomes.get(at, claim) for at, claim in enumerate(claims)]


def _tried(ws: Workspace, checker: Checker, text: str, ids: Sequence[str]) -> list[Claim]:
    facts = [fact for fact in map(ws.index.fact, ids) if fact]
    tried = check_all_against(ws, [(text, facts, False)], checker) if facts else []
    if not tried or tried[0].verdict != "supported":
        hits = retrieve(ws.index.search, text, _CANDIDATES).hits
        for fact in {fact.id: fact for fact in (passage_of(ws, hit) for hit in hits)}.values():
            tried += check_all_against(ws, [(text, [fact], False)], checker)
            if tried[-1].verdict == "supported":
                break
    return tried or [Claim(text, [], "unverified", "nothing in raw is like it")]


def _worth_judging(tried: list[Claim], is_cited: bool) -> Claim | None:
    if tried[-1].verdict == "supported":
        return None
    if is_cited and tried[0].facts and not tried[0].final:
        return tried[0]
    said = set(content_terms(tried[0].text))

    def share(claim: Claim) -> float:
        return len(said.intersection(content_terms(claim.facts[0].standalone))) / (len(said) or 1)

    best = max((claim for claim in tried if claim.facts and not claim.final), key=share, default=None)
    return best if best and share(best) >= _WORTH_JUDGING else None


def _without_checking(text: str, facts: Sequence[Fact], is_conclusion: bool) -> Claim | None:
    if not facts:
        return Claim(text, [], "unverified", "its evidence is no longer in raw")
    same = next((fact for fact in facts if text in (fact.text, fact.standalone)), None)
    return Claim(text, list(facts), verifier=same.verifier) if same and not is_conclusion else None


def _case(ws: Workspace, text: str, facts: Sequence[Fact], is_conclusion: bool) -> Case:
    first = facts[0]
    # What kbc put in front of a statement is no part of what its writer claims.
    bare = text.removeprefix(f"{first.speaker}: ") if first.speaker else text
    sentence = bare.removeprefix(f"{first.lead}: ") if first.lead else bare
    passages = [cited(ws.index, [fact]) for fact in facts]
    if sentence != bare:
        passages[0] = Cited(first.evidence, passages[0].context)
    return Case(sentence, tuple(dict.fromkeys(passages)), "conclusion" if is_conclusion else "statement")


def _claim(text: str, facts: Sequence[Fact], is_conclusion: bool, found: Verification) -> Claim:
    if is_conclusion and found.verdict == "supported":
        return Claim(text, list(facts), "unverified", "it follows from the cited facts", found.verifier, synthesis=True)
    claim = Claim(text, list(facts), found.verdict, found.reason, found.verifier)
    claim.final, claim.pending = found.vetoes_judge, found.rule == PENDING
    return claim


def check_statements(ws: Workspace, asked: Sequence[tuple[str, Sequence[Fact]]], checker: Checker) -> list[Claim]:
    """For an answer: one fact that proves a statement is its citation, and one that several imply is a conclusion."""
    by_code = Checker(checker.verifier)
    proved = []
    for text, facts in asked:
        singly = (check_all_against(ws, [(text, [fact], False)], by_code)[0] for fact in facts)
        proved.append(next((claim for claim in singly if claim.verdict == "supported"), None))
    rest = [(text, facts) for (text, facts), claim in zip(asked, proved, strict=True) if claim is None]
    several = [(text, facts) for text, facts in rest if len(facts) > 1]
    both_ways = [(*one, False) for one in rest] + [(*one, True) for one in several]
    found = check_all_against(ws, both_ways, checker)
    stated, drawn = iter(found), iter(found[len(rest) :])
    claims = []
    for (_, facts), claim in zip(asked, proved, strict=True):
        if claim is None:
            claim, conclusion = next(stated), next(drawn) if len(facts) > 1 else None
            claim = conclusion if conclusion and conclusion.synthesis and claim.verdict != "supported" else claim
        claims.append(claim)
    return claims
