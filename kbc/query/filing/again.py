"""Answering the filed questions again from raw."""

from kbc.errors import ModelError
from kbc.facts import Claim, Evidence, checked_by, short_id
from kbc.query.answering import Answerer, answer_from, answer_with, is_fileable
from kbc.query.evidence import Gathered, as_evidence, gather, text_in_context
from kbc.query.filing.recording import Topics, answer_fields
from kbc.query.filing.records import chosen_facts, recorded_claims
from kbc.results import Problem
from kbc.store.spans import resolve_spans
from kbc.store.state import FiledQuestion
from kbc.text.terms import content_terms
from kbc.workspace import Workspace

_AS_WELL = 0.75


def answer_again(ws: Workspace, topics: Topics, engine: Answerer, questions: list[FiledQuestion]) -> list[Problem]:
    """Records a new answer for each question whose answer comes out differently."""
    problems = []
    for done, filed in enumerate(questions, 1):
        try:
            read, claims = _answered(ws, engine, filed)
        except ModelError as error:
            problems.append(Problem("", "model", f"Answering {filed.text!r} again: {error.message}", error.fix))
            continue
        claims = _with_chosen_spans(ws, filed, [claim for claim in claims if is_fileable(claim)])
        claims += _standing_conclusions(ws, filed, claims)
        fields = answer_fields(ws, topics, filed.text, claims, read.evidence, engine, read.research)
        if any(fields[key] != filed.answer[key] for key in ("claims", "on", "model", "waiting", "evidence")):
            ws.ledger.add("answer", page=filed.id, **fields)
        ws.progress("Answering filed questions", done, len(questions))
    return problems


def _answered(ws: Workspace, engine: Answerer, filed: FiledQuestion) -> tuple[Gathered, list[Claim]]:
    """Recorded evidence goes into the prompt that it was filed with, so that the stored reply serves."""
    recorded = _recorded_evidence(ws, filed)
    if recorded is None:
        found = Gathered(_new_evidence(ws, filed))
        return answer_with(ws, engine, filed.text, found) if found.evidence else (found, [])
    stands = filed.answer["model"] == engine.name and not filed.answer["waiting"]
    earlier = recorded_claims(ws.index, filed.answer) if stands else None
    read = Gathered(recorded, research=filed.answer.get("research", ""))
    if read.research:
        return answer_with(ws, engine, filed.text, read, earlier=earlier)
    return read, answer_from(engine, filed.text, recorded, earlier)


def _standing_conclusions(ws: Workspace, filed: FiledQuestion, claims: list[Claim]) -> list[Claim]:
    """A conclusion that a judge passed stands while its premises do. Any other that is displaced goes to review."""
    told = {claim.text for claim in claims}
    earlier = [claim for claim in recorded_claims(ws.index, filed.answer) if claim.synthesis and claim.text not in told]
    standing = [claim for claim in earlier if checked_by(claim.verifier) == "judge"]
    told |= {claim.text for claim in standing}
    for row in filed.answer["claims"]:
        if row.get("synthesis") and row["text"] not in told:
            about = {"page": filed.id, "path": "", "title": filed.text, "text": row["text"], "spans": row["spans"]}
            note = "a conclusion that the new answer does not have"
            ws.ledger.add("aside", id=short_id(filed.answer["id"], row["text"]), **about, reason="reworded", note=note)
    return standing


def due_for_an_answer(ws: Workspace, raw_grew: bool) -> list[FiledQuestion]:
    """Filed questions that wait for an agent or cite what raw no longer has, and unanswered ones if raw has more."""

    def is_due(filed: FiledQuestion) -> bool:
        pins = ws.state.pins
        if filed.answer["waiting"]:
            return True
        if not filed.answer["claims"]:
            return raw_grew
        if all(source in pins and pins[source].sha256 == sha for source, sha in filed.answer["pins"].items()):
            return False
        return any(resolve_spans(ws.index, row["spans"]) is None for row in filed.answer["claims"])

    return list(filter(is_due, ws.state.questions.values()))


def _new_evidence(ws: Workspace, filed: FiledQuestion) -> list[Evidence]:
    """Nobody sees a later answering, so it quotes only what meets the question as well as the filed answer did.

    Otherwise a removed source would give way to the nearest sentence on the same subject, where a stub is right.
    """
    asked = set(content_terms(filed.text))
    spans = (span for row in filed.filed["claims"] for span in row["spans"])
    standards = [asked.intersection(content_terms(" ".join(span["sentences"]))) for span in spans]
    evidence = gather(ws, filed.text, raw_only=True).evidence
    for found in evidence:
        words = set(content_terms(text_in_context(ws, found.fact)))
        found.needed &= any(len(standard & words) >= _AS_WELL * len(standard) for standard in standards)
    return evidence


def _recorded_evidence(ws: Workspace, filed: FiledQuestion) -> list[Evidence] | None:
    """While raw is unchanged the recorded retrieval stands, so a clone without the local models answers alike."""
    unchanged = [
        filed.answer["raw"],
        *(event["raw"] for event in ws.state.rebuilds[-1:] if event["seq"] > filed.answer["seq"]),
    ]
    facts = [(ws.index.fact(fact_id), needed) for fact_id, needed in filed.answer["evidence"]]
    evidence = [as_evidence(ws, fact, needed) for fact, needed in facts if fact]
    return evidence if evidence and len(evidence) == len(facts) and ws.state.raw_digest() in unchanged else None


def _with_chosen_spans(ws: Workspace, filed: FiledQuestion, claims: list[Claim]) -> list[Claim]:
    """The spans that were filed are the intent: those that the new answer leaves out follow it verbatim."""
    cited = {fact.id for claim in claims for fact in claim.facts}
    return claims + [
        Claim(fact.standalone, [fact]) for fact in chosen_facts(ws.index, filed.filed) if fact.id not in cited
    ]
