"""A question as it was typed, and its claims as the answer that a person reads."""

from kbc.errors import UsageError
from kbc.facts import Claim, Fact, checked_by
from kbc.query.answering import is_fileable
from kbc.query.disputes import disputes_on
from kbc.query.evidence import Gathered, words_unmet
from kbc.query.filing.records import is_verbatim
from kbc.query.hits import present_hit, warn_of_changed_sources
from kbc.query.kinds import what_is_wanted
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
    return [Citation(fact.source, quote, fact.label, fact.id, speaker=fact.speaker) for quote in fact.quotes]


def present_answer(ws: Workspace, question: str, claims: list[Claim], gathered: Gathered | None = None) -> Answer:
    told = list(filter(is_fileable, claims))
    cited = {fact.id: fact for claim in told for fact in claim.facts}
    disputed = {fact.id for pair in disputes_on(question, list(cited.values()), ws.index.title_of) for fact in pair}
    answer = Answer(question, answered=bool(told), statements=[_statement(ws, claim, disputed) for claim in claims])
    answer.by_source = what_is_wanted(question).kind == "survey" and bool(told) and all(map(is_verbatim, told))
    text = _source_by_source(ws, told) if answer.by_source else " ".join(map(_as_told, told))
    answer.answer = f"The sources disagree. {text}" if disputed else text or NO_ANSWER
    if gathered and gathered.nearest and not told:
        answer.nearest, answer.missing = [present_hit(ws, gathered.nearest)], gathered.missing or "an answer"
    if cited and all(map(is_verbatim, claims)) and (unmet := words_unmet(ws, question, list(cited.values()))):
        ws.notify(f"Nothing cited mentions {' or '.join(map(repr, unmet))}; this is the nearest that the sources come.")
    shown = [fact.source for fact in cited.values()] + [hit.source for hit in answer.nearest]
    warn_of_changed_sources(ws, shown, "this answer is")
    return answer


def _statement(ws: Workspace, claim: Claim, disputed: set[str]) -> Statement:
    citations = [citation for fact in claim.facts for citation in citations_of(fact)]
    for citation in citations:
        info = ws.index.by_path[citation.source]
        citation.title, citation.author, citation.date = info.title, info.author, info.date
    contested = claim.verdict == "supported" and any(fact.id in disputed for fact in claim.facts)
    reason = "" if claim.verdict == "supported" else claim.reason
    return Statement(
        claim.text,
        claim.verdict,
        citations,
        reason,
        claim.synthesis,
        contested,
        checked_by(claim.verifier) if is_fileable(claim) else "",
    )


def _as_told(claim: Claim) -> str:
    if claim.synthesis:
        return f"{claim.text} (synthesis)"
    speaker = claim.facts[0].speaker if is_verbatim(claim) else ""
    return f"{speaker}: {claim.text}" if speaker and not claim.text.startswith(speaker) else claim.text


def _source_by_source(ws: Workspace, claims: list[Claim]) -> str:
    by_source: dict[str, list[str]] = {}
    for claim in claims:
        by_source.setdefault(claim.facts[0].source, []).append(_as_told(claim))
    return "\n".join(f"{ws.index.title_of(source)}: {' '.join(said)}" for source, said in by_source.items())
