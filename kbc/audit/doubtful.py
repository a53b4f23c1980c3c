"""Which claims a judge should see first, and the passages that it needs for each."""

import re
from dataclasses import dataclass

from kbc.audit.evidence import Case
from kbc.audit.figures import figures
from kbc.audit.names import names, proper_words
from kbc.audit.quotations import is_verbatim, quoted
from kbc.audit.rules import Verdict
from kbc.audit.search import Hit
from kbc.document import Sentence
from kbc.text.terms import terms

_SWEEPING = re.compile(
    r"(?i)\b(?:no|none|nobody|never|ever|always|only|all|every|entire\w*|full|most|[a-z]{3,}est|first|cannot|must)\b"
)
_PERSON = re.compile(r"(?i)\b(?:s?he|his|her)\b")
_CLAUSE_END = re.compile(r"[;:—–()]|, (?:and|but|so|while|which|because) ")
_ON_THE_MATTER = 0.2
_MOST_PASSAGES = 6
_BEFORE, _AFTER = 320, 220
"""Characters around a passage. Who speaks, and of what, is mostly said before."""
_LEAST_TERMS = 3


@dataclass(slots=True)
class Excerpt:
    """Sentences in a row of one source."""

    source: str
    first: int
    sentences: list[Sentence]
    hit: Hit


def suspicion(verdict: Verdict) -> float:
    """Drift is mostly a wrong attribution, an overstatement, or a detail added to what a source does say."""
    case = verdict.case
    if verdict.outcome == "verbatim" or not case.found:
        return 0
    text = case.claim.text
    signals = (
        (max((doubt.score for doubt in verdict.doubts), default=0), 1.0),
        (any(not is_verbatim(case, quotation) for quotation in quoted(case)), 0.3),
        (bool(_PERSON.search(text)) or any(proper_words(case, name) for name in names(text)), 0.25),
        (_SWEEPING.search(text) is not None, 0.15),
        (any(figure.is_specific for figure in figures(text)), 0.15),
        # What no passage is near is mostly the wiki's own thought, and what one holds in full is mostly right.
        (min(case.share / _ON_THE_MATTER, 1) * (1 - case.share), 0.4),
    )
    return sum(strength * weight for strength, weight in signals)


def excerpts(verdict: Verdict) -> list[Excerpt]:
    """The best passages for the whole claim, then one for each quotation, figure and clause that they leave out."""
    case = verdict.case
    found: list[Excerpt] = []
    for hit in (*case.found[:1], *_by_those_credited(case), *case.found[1:2], *_for_parts(case), *case.found[2:3]):
        at = case.corpus.index.position(hit)
        shown = any(e.source == hit.source and e.first <= at < e.first + len(e.sentences) for e in found)
        if not shown and len(found) < _MOST_PASSAGES:
            found.append(_around(case, hit, at))
    return found


def _by_those_credited(case: Case) -> list[Hit]:
    """From the sources whose title, author or speakers have a name of the claim, or else of the claim above."""
    for claim in (case.claim, *case.preceding[:-3:-1]):
        wanted = set(terms(" ".join(word for name in names(claim.text) for word in proper_words(case, name))))
        if theirs := [source.path for source in case.own if wanted.intersection(terms(source.credits))]:
            return case.corpus.index.search(case.query, theirs)[:2]
    return []


def _for_parts(case: Case) -> list[Hit]:
    text = case.claim.text
    hits = [hit for quotation in quoted(case) for hit in case.search(quotation)[:1]]
    for figure in (figure for figure in figures(text) if figure.is_specific):
        hits += case.having(next((term for term in terms(figure.token.text) if term[0].isdigit()), ""))[:1]
    clauses = [clause for clause in _CLAUSE_END.split(text) if len(terms(clause)) >= _LEAST_TERMS]
    for_clauses = [hit for clause in clauses for hit in case.search(clause)[:1]]
    # "He" or "this" leaves the subject to the claim above.
    for_subject = [case.search(f"{above.text} {text}")[:1] for above in case.preceding[-1:]]
    return [*hits, *sorted(for_clauses, key=lambda hit: -hit.share), *(hit for best in for_subject for hit in best)]


def _around(case: Case, hit: Hit, at: int) -> Excerpt:
    sentences = case.corpus.sources[hit.source].document.sentences
    first, room = at, _BEFORE
    while first > 0 and (room := room - len(sentences[first - 1].text)) > 0:
        first -= 1
    end, room = at + 1, _AFTER
    while end < len(sentences) and (room := room - len(sentences[end].text)) > 0:
        end += 1
    return Excerpt(hit.source, first, sentences[first:end], hit)
