"""Checking a model's statements against the passages that they cite."""

from collections.abc import Callable, Hashable, Sequence

from kbc.compiler.model.judge import Check, Tally, judge
from kbc.facts import Claim, Evidence, Fact, checked_by
from kbc.models.prompt import Reply
from kbc.text.terms import content_terms
from kbc.verifier import Verification, Verifier
from kbc.verifier.result import JUDGE, SUPPORTED


def quoted(found: Evidence) -> Claim:
    return Claim(found.fact.standalone, [found.fact])


CheckStatements = Callable[[Sequence[tuple[str, Sequence[Fact]]]], list[Claim]]


def checked_statements(
    reply: Reply,
    shown: Sequence[Evidence],
    verifier: Verifier,
    earlier: Sequence[Claim] | None,
    tally: Tally,
    *,
    settled: bool,
    check: CheckStatements | None = None,
) -> list[Claim]:
    """Each statement with its verdict. One that does not hold is followed by the passages that it cites."""
    by_a_judge = {claim.text for claim in earlier or () if checked_by(claim.verifier) == JUDGE}
    held: dict[Hashable, str] = {
        (claim.text, fact.evidence): claim.verifier
        for claim in earlier or ()
        for fact in claim.facts
        if claim.verdict == SUPPORTED and claim.text not in by_a_judge
    }
    verdicts = []
    statements = [(" ".join(item["statement"].split()), frozenset(item["passages"])) for item in reply["statements"]]
    for text, lines in dict.fromkeys(statements):
        if not text or not lines or not all(1 <= line <= len(shown) for line in lines):
            tally.reject("", text, "it must say something, and cite passages that the model was shown")
            continue
        cited = [shown[line - 1] for line in sorted(lines)]
        checks = [((text, found.fact.evidence), _check(text, found)) for found in cited]
        verdicts.append(_verdict(text, cited, judge(verifier, checks, held, settled=settled or bool(check))))
    # What a settled answer lacks was refused then, and is not paid for again.
    doubtful = [one for one in verdicts if one.verdict != SUPPORTED and (not settled or one.text in by_a_judge)]
    if check and doubtful:
        judged = dict(zip(map(id, doubtful), check([(one.text, one.facts) for one in doubtful]), strict=True))
        verdicts = [judged.get(id(claim), claim) for claim in verdicts]
    claims = []
    for claim in verdicts:
        if claim.verdict == SUPPORTED or claim.synthesis:
            tally.accept()
            claims.append(claim)
        else:
            tally.reject(claim.facts[0].source, claim.text, claim.reason)
            claims += [claim, *(Claim(fact.standalone, [fact]) for fact in claim.facts)]
    return claims


def topped_up(question: str, claims: Sequence[Claim], evidence: Sequence[Evidence]) -> list[Claim]:
    """Adds each passage of the embedded engine's answer whose bearing on the question the statements leave out."""
    asked = set(content_terms(question))
    complete = list(claims)
    for found in (found for found in evidence if found.needed):
        restating = [claim for claim in claims if claim.verdict == SUPPORTED and found.fact in claim.facts]
        said = {term for claim in restating for term in content_terms(claim.text)}
        if not said - asked or asked & set(content_terms(found.fact.text)) - said:
            complete.append(quoted(found))
    first_of_each: dict[tuple[str, ...], Claim] = {}
    for claim in complete:
        first_of_each.setdefault((claim.text, claim.verdict, *(fact.id for fact in claim.facts)), claim)
    return list(first_of_each.values())


def _check(text: str, found: Evidence) -> Check:
    # The lead is evidence, not context: under "Never do these", an item alone says the opposite.
    fact = found.fact
    evidence = fact.standalone if fact.kind == "item" else fact.text
    return text, evidence, "\n".join((found.title, *fact.section))


def _verdict(text: str, cited: Sequence[Evidence], verdicts: Sequence[Verification]) -> Claim:
    supporting = [
        (found, verdict) for found, verdict in zip(cited, verdicts, strict=True) if verdict.verdict == SUPPORTED
    ]
    if supporting:
        found, verdict = supporting[0]
        if text == found.fact.text:
            return quoted(found)
        return Claim(text, [found.fact], verifier=verdict.verifier)
    said = set(content_terms(text))
    shared = [len(said.intersection(content_terms(found.fact.standalone))) for found in cited]
    nearest = verdicts[shared.index(max(shared))]
    return Claim(text, [found.fact for found in cited], nearest.verdict, nearest.reason, nearest.verifier)
