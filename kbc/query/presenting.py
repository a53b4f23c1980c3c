"""A question as it was typed, and its claims as the answer that a person reads."""

from kbc.errors import UsageError
from kbc.facts import VERBATIM, Claim, Fact
from kbc.query.answering import is_fileable
from kbc.query.disputes import disputed_facts
from kbc.query.evidence import words_unmet
from kbc.query.filing.records import is_verbatim
from kbc.results.knowledge import Answer, Citation, Statement
from kbc.workspace import Workspace

NO_ANSWER = "The sources do not say."


def checked_question(ws: Workspace, text: str) -> str:
    question = " ".join(text.encode("utf-8", "replace").decode().replace("\0", " ").split())
    if not question:
        raise UsageError("The question is empty.", 'Give some words, as in `kbc query "How wide is the mirror?"`.')
    if not ws.index.sources:
        ws.notify("Nothing is compiled yet. Put files in raw/ and run `kbc compile`.")
    elif len(ws.index.sources) < len(ws.state.pins):
        ws.notify("The facts of some sources are missing or damaged. Run `kbc compile`.")
    return question


def citations_of(fact: Fact) -> list[Citation]:
    return [Citation(fact.source, quote, fact.label, fact.id) for quote in fact.quotes]


def checked_by(claim: Claim) -> str:
    if claim.verdict != "supported":
        return ""
    if claim.verifier == VERBATIM:
        return "quote"
    return "judge" if claim.verifier.startswith("judge") else "rules"


def present_answer(ws: Workspace, question: str, claims: list[Claim]) -> Answer:
    cited = {fact.id: fact for claim in filter(is_fileable, claims) for fact in claim.facts}
    disputed = disputed_facts(list(cited.values()), ws.index.title_of)
    answer = Answer(question, answered=any(map(is_fileable, claims)))
    for claim in claims:
        citations = [citation for fact in claim.facts for citation in citations_of(fact)]
        contested = claim.verdict == "supported" and any(fact.id in disputed for fact in claim.facts)
        reason = "" if claim.verdict == "supported" else claim.reason
        answer.statements.append(
            Statement(claim.text, claim.verdict, citations, reason, claim.synthesis, contested, checked_by(claim))
        )
    told = [f"{claim.text} (synthesis)" if claim.synthesis else claim.text for claim in claims if is_fileable(claim)]
    answer.answer = " ".join(["The sources disagree."] * bool(disputed) + told) or NO_ANSWER
    if cited and all(map(is_verbatim, claims)) and (unmet := words_unmet(ws, question, list(cited.values()))):
        ws.notify(f"Nothing cited mentions {' or '.join(map(repr, unmet))}; this is the nearest that the sources come.")
    for path in sorted({fact.source for fact in cited.values()}):
        if not _matches_pin(ws, path):
            ws.notify(f"{path} is no longer as pinned, and this answer is from the pinned text. See `kbc status`.")
    return answer


def _matches_pin(ws: Workspace, path: str) -> bool:
    pin = ws.state.pins.get(ws.index.by_path[path].id)
    try:
        return pin is None or ws.stamps.sha256(path) == pin.sha256
    except OSError:
        return True
