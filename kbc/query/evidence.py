"""From a question to the passages of raw that bear on it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from kbc.facts import Claim, Evidence, Fact
from kbc.query.disputes import disputes_on
from kbc.query.filing.records import question_id, recorded_claims
from kbc.query.hits import passage_of as passage_of
from kbc.query.kinds import what_is_wanted
from kbc.query.question import read_question
from kbc.query.retrieve import Hit, retrieve
from kbc.query.selection import ANSWER_CHARACTERS
from kbc.store.spans import Suppressed
from kbc.store.state import FiledQuestion
from kbc.text.terms import content_terms, terms
from kbc.workspace import Workspace

_PASSAGES = 8
_SAME_QUESTION = 0.7
_WEIGHTY = 0.25


@dataclass
class Gathered:
    evidence: list[Evidence] = field(default_factory=list)
    """Empty if nothing answers the question or, for words that are no question, if nothing is about them."""
    through: dict[str, str] = field(default_factory=dict)
    """For evidence that a filed answer supplied, the id of that answer's page, by fact id."""
    nearest: Hit | None = None
    """The best hit on the subject, whether or not it answers."""
    missing: str = ""
    certain: bool = False
    """Whether the evidence so plainly answers that a model which declines is not believed."""
    research: str = ""
    """Which prompt of a model's research this evidence was shown in: "first", "last" or none."""


def as_evidence(ws: Workspace, fact: Fact, needed: bool) -> Evidence:
    return Evidence(fact, ws.index.title_of(fact.source), needed)


def gather(ws: Workspace, question: str, raw_only: bool = False, within: Collection[str] | None = None) -> Gathered:
    """Pages are never read: a filed answer only points at spans of raw, so an edited page cannot be repeated."""
    retrieval = retrieve(ws.index.search, question, _PASSAGES, ws.local_models, within)
    suppressed, kind = Suppressed(ws.index, ws.state.suppressed), what_is_wanted(question).kind
    quoted = [passage_of(ws, hit) for hit in retrieval.answer if retrieval.answerable]
    quoted = [fact for fact in quoted if fact not in suppressed]
    found = {fact.id: as_evidence(ws, fact, True) for fact in (quoted if kind == "survey" else _that_fit(quoted))}
    hits = [(hit, fact) for hit in retrieval.hits if (fact := passage_of(ws, hit)) not in suppressed]
    if retrieval.answerable or (retrieval.relevant and kind == "words"):
        found |= {fact.id: as_evidence(ws, fact, False) for _, fact in hits if fact.id not in found}
    through = {}
    for filed in () if raw_only else _filed_like(ws, question):
        for fact in (fact for claim in recorded_claims(ws.index, filed.answer) for fact in claim.facts):
            is_allowed = fact not in suppressed and (within is None or fact.source in within)
            if is_allowed and not (fact.id in found and found[fact.id].needed):
                found[fact.id] = as_evidence(ws, fact, True)
                through[fact.id] = filed.id
    nearest = hits[0][0] if hits and retrieval.relevant else None
    return Gathered(list(found.values()), through, nearest, retrieval.missing, retrieval.certain)


def _that_fit(facts: list[Fact]) -> list[Fact]:
    """The first, and those of the others that there is room for, with each source's together."""
    kept: list[Fact] = []
    room = ANSWER_CHARACTERS
    for fact in {fact.id: fact for fact in facts}.values():
        size = len(fact.speaker) + len(fact.standalone) + 3
        if size <= room or not kept:
            kept.append(fact)
            room -= size
    sources = [fact.source for fact in kept]
    return sorted(kept, key=lambda fact: sources.index(fact.source))


def words_unmet(ws: Workspace, question: str, facts: list[Fact]) -> list[str]:
    """The question's weighty words that neither the facts nor their titles and headings have, in any form."""
    asked = read_question(ws.index.search, question)
    met = asked.matches(terms(" ".join(text_in_context(ws, fact) for fact in facts)))
    unmet = {term for term, weight in asked.weights.items() if weight >= _WEIGHTY and term not in met}
    return [word for word in re.findall(r"\w+", question) if terms(word) and set(terms(word)) <= unmet]


def text_in_context(ws: Workspace, fact: Fact) -> str:
    info = ws.index.by_path[fact.source]
    return " ".join((info.title, info.author, *fact.section, fact.speaker, fact.standalone))


def with_other_sides(claims: list[Claim], evidence: list[Evidence], question: str = "") -> list[Claim]:
    """Adds the retrieved passages that disagree with a cited one: an answer never settles a dispute by silence."""
    cited = {fact.id for claim in claims for fact in claim.facts}
    titles = {found.fact.source: found.title for found in evidence}
    others = {
        other.id: other
        for pair in disputes_on(question, [found.fact for found in evidence], titles.__getitem__)
        for one, other in (pair, pair[::-1])
        if one.id in cited and other.id not in cited
    }
    return claims + [Claim(fact.standalone, [fact]) for fact in others.values()]


def _filed_like(ws: Workspace, question: str) -> list[FiledQuestion]:
    """Filed questions that ask the same: they have all of this one's words, and few more."""
    asked, own = set(content_terms(question)), question_id(question)
    alike = []
    for filed in ws.state.questions.values():
        words = set(content_terms(filed.text))
        if filed.id == own or (asked and asked <= words and len(asked) >= _SAME_QUESTION * len(words)):
            alike.append(filed)
    return alike
