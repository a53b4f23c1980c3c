"""How much of what kbc wrote on a page still stands."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from kbc.facts import Claim
from kbc.markdown.inline import LINK, links_in
from kbc.wiki.drift import Drift
from kbc.wiki.keys import facts_of_key, is_cited, kind_of_key, numbers_digest, numbers_of_key
from kbc.wiki.statements import Statement
from kbc.wiki.survey import FoundPage
from kbc.workspace import Workspace

_BOOKKEEPING = ("type", "id", "u")
"""Kinds of key that tell a reader nothing. Lint sees to a page's `type` and `id`."""

_MOST_ADDITIONS_CHECKED = 100
"""Each costs a search. So much pasted text belongs in raw/ or under Notes."""

NOT_A_LABEL = "a heading must be a short phrase that the page has, or neutral such as 'Details'"
OTHER_ANTECEDENT = "it points back at the sentence before it, which is now another one"
OTHER_NUMBER = "its numbers are not those that kbc wrote here"


@dataclass
class Fidelity:
    statements: int = 0
    deleted: list[str] = field(default_factory=list)
    corrupted: list[tuple[str, Statement, str]] = field(default_factory=list)
    """The key that kbc wrote, the statement now in its place, and why raw does not support it."""
    reworded: int = 0
    pending: int = 0
    """How many of the corrupted are rewordings that an agent has yet to judge."""
    unsupported: list[tuple[Statement, str]] = field(default_factory=list)
    supported: list[tuple[Statement, Claim]] = field(default_factory=list)
    """Additions that raw supports."""

    @property
    def score(self) -> float:
        return 1 - (len(self.deleted) + len(self.corrupted)) / self.statements if self.statements else 1.0

    @property
    def best_score(self) -> float:
        """If the judge passes all that is pending."""
        damaged = len(self.deleted) + len(self.corrupted) - self.pending
        return 1 - damaged / self.statements if self.statements else 1.0


def measure_fidelity(ws: Workspace, found: FoundPage) -> Fidelity:
    """The share is of the cited statements, and of any heading, byline or the like that is damaged."""
    drift = found.drift
    if not drift:
        return Fidelity()
    fidelity = Fidelity(deleted=[key for key in drift.deleted if is_cited(key) or _had_a_number(key, drift)])
    _weigh_cited(ws, drift, fidelity)
    _weigh_uncited(ws, drift, fidelity)
    _weigh_additions(ws, drift, fidelity)
    fidelity.unsupported += [(statement, OTHER_ANTECEDENT) for statement in drift.misled]
    damaged = [*fidelity.deleted, *(key for key, _, _ in fidelity.corrupted)]
    fidelity.statements = len(found.record.statement_keys()) + sum(not is_cited(key) for key in damaged)
    return fidelity


def citation_fault(ws: Workspace, statement: Statement) -> str:
    places = [(link[3], link) for link in statement.citation_links()]
    if statement.kind == "footnote":
        places = [(statement.name, link) for link in links_in(statement.markdown)[-1:]]
    for fact_id, link in places:
        fact = ws.index.fact(fact_id)
        if fact and re.findall(r"\d+", link[1]) != re.findall(r"\d+", fact.label):
            return f"its citation names another place than {fact.label}"
        target = unquote(link[2].strip("<>").partition("#")[0]).lstrip("./")
        if fact and target != fact.source and target in ws.index.by_path:
            return f"its citation leads to {target}, and not to {fact.source}"
    return ""


def _had_a_number(key: str, drift: Drift) -> bool:
    kind = kind_of_key(key)
    return (
        bool(numbers_of_key(key))
        and kind not in (*_BOOKKEEPING, "sources", "source_authors", "source_dates")
        and not drift.page_deleted
    )


def _weigh_cited(ws: Workspace, drift: Drift, fidelity: Fidelity) -> None:
    from kbc.query.grounding import check_all_against

    changed = [(key, statement) for key, statement in drift.changed if is_cited(key)]
    evidence = [[fact for fact in map(ws.index.fact, facts_of_key(key)) if fact] for key, _ in changed]
    asked = [(one.claim_in_full, facts, one.is_conclusion) for (_, one), facts in zip(changed, evidence, strict=True)]
    for (key, statement), claim in zip(changed, check_all_against(ws, asked), strict=True):
        fault = citation_fault(ws, statement) if claim.verdict == "supported" or claim.synthesis else claim.reason
        if not fault and statement.tail and not statement.has_tail_of(key):
            fault = f"the text after its citation, {statement.tail!r}, is not what kbc wrote"
        if fault:
            fidelity.corrupted.append((key, statement, fault))
            fidelity.pending += claim.pending
        else:
            fidelity.reworded += 1
    fidelity.corrupted += [(one.key, one, fault) for one in drift.retouched if (fault := citation_fault(ws, one))]


def _weigh_uncited(ws: Workspace, drift: Drift, fidelity: Fidelity) -> None:
    from kbc.guard.labels import is_harmless_label
    from kbc.query.grounding import ground

    for key, statement in drift.changed:
        if is_cited(key) or kind_of_key(key) in _BOOKKEEPING:
            continue
        if numbers_of_key(key) != numbers_digest(statement.text):
            fidelity.corrupted.append((key, statement, OTHER_NUMBER))
        elif statement.kind == "columns":
            fidelity.corrupted.append((key, statement, "the rows were checked under other names of their columns"))
        elif statement.is_label or LINK.fullmatch(statement.markdown.lstrip("-*+ ")):
            if not is_harmless_label(statement, drift.kept, ws.verifier):
                fidelity.unsupported.append((statement, NOT_A_LABEL))
        elif statement.name != "description":
            fidelity.corrupted.append((key, statement, "it is not what kbc took from the sources"))
        elif (claim := ground(ws, statement.claim)).verdict != "supported":
            fidelity.corrupted.append((key, statement, claim.reason))


def _weigh_additions(ws: Workspace, drift: Drift, fidelity: Fidelity) -> None:
    from kbc.guard.labels import is_harmless_label
    from kbc.query.grounding import ground_all

    saying = [statement for statement in drift.added if any(map(str.isalnum, statement.claim))]
    labels = (statement for statement in saying if statement.is_label)
    fidelity.unsupported += [
        (one, NOT_A_LABEL) for one in labels if not is_harmless_label(one, drift.kept, ws.verifier)
    ]
    claims = [statement for statement in saying if not statement.is_label]
    claims, unchecked = claims[:_MOST_ADDITIONS_CHECKED], claims[_MOST_ADDITIONS_CHECKED:]
    too_many = f"only the first {_MOST_ADDITIONS_CHECKED} sentences added to a page are checked against raw"
    fidelity.unsupported += [(statement, too_many) for statement in unchecked]
    for statement, claim in zip(claims, ground_all(ws, [(one.claim, one.facts) for one in claims]), strict=True):
        if claim.verdict != "supported":
            fidelity.unsupported.append((statement, claim.reason))
        elif statement.block >= 0:
            fidelity.supported.append((statement, claim))
