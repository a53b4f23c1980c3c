"""Answers as the ledger holds them: spans of raw, and any wording that was verified against them."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from kbc.facts import VERBATIM, Claim, Fact, short_id
from kbc.store.events import Answered
from kbc.store.index import Index
from kbc.store.spans import resolve_spans, span_of


def question_id(question: str) -> str:
    """Case, spacing and the closing mark do not make another question."""
    plain = " ".join(unicodedata.normalize("NFKC", question).casefold().split())
    return short_id("question", plain.rstrip("?!.。 "))


def is_verbatim(claim: Claim) -> bool:
    return len(claim.facts) == 1 and claim.text == claim.facts[0].standalone


def claim_rows(index: Index, claims: Sequence[Claim]) -> list[dict[str, Any]]:
    rows = []
    for claim in claims:
        row: dict[str, Any] = {"spans": [span_of(index, fact) for fact in claim.facts]}
        if not is_verbatim(claim):
            row |= {"text": claim.text, "verifier": claim.verifier, "synthesis": claim.synthesis}
        rows.append(row)
    return rows


def recorded_claims(index: Index, answer: Answered) -> list[Claim]:
    """The claims whose evidence is still in raw."""
    claims = []
    for row in answer["claims"]:
        facts = resolve_spans(index, row["spans"]) or []
        if "text" not in row:
            claims += [Claim(fact.standalone, [fact]) for fact in facts]
        elif facts:
            verdict = "unverified" if row["synthesis"] else "supported"
            claims.append(Claim(row["text"], facts, verdict, "", row.get("verifier", VERBATIM), row["synthesis"]))
    return claims


def chosen_facts(index: Index, answer: Answered) -> list[Fact]:
    """Each passage of an answer that is still in raw, even if the claim that cited it has lost another."""
    spans = (span for row in answer["claims"] for span in row["spans"])
    return list({fact.id: fact for span in spans for fact in resolve_spans(index, [span]) or ()}.values())


def finding_of(claims: Sequence[Claim]) -> Claim | None:
    return next((claim for claim in claims if claim.verdict == "supported" and not claim.synthesis), None)
