"""The relevance floor: whether the best sentence is about what was asked, or only about the same subject."""

from math import exp, log
from typing import NamedTuple

from kbc.query.question import Match, Question, merged, weight_beyond
from kbc.query.ranking import Candidate, Scorer
from kbc.query.second_hop import Chain
from kbc.query.wording import head_terms, noun_terms
from kbc.text.terms import content_terms

NEAR = -1.5
"""The subject margin down to which a passage is still worth showing as the nearest."""

_LARGEST_BASE_FITTED = 3000
_TELLING_NAME = 0.3
_SECOND_SOURCE_SHARE = 0.15


class Doubts(NamedTuple):
    """What tells an answer from a chance match. Most are shares of the question's weight."""

    said: float
    nearby: float
    """In focus, in the sentence and its neighbours."""
    passage: float
    source: float
    about: float
    close: float
    heading: float
    names_not_in_source: float
    names_not_in_passage: float
    """Less what the whole source is about, as in the next."""
    nouns_not_in_passage: float
    nouns_not_in_source: float
    asked_said: float
    """Of the weight that is left without names, frame and what the source is about: the share that is said."""
    asked_in_passage: float
    name_absent: float
    """Whether the source lacks one of the names altogether. 0 or 1."""
    head_absent: float
    """For the sort of thing asked for, which the passage lacks."""
    unspaced: float
    """Pairs of characters match by chance more than words do."""
    unknown: float
    """Terms that no source has."""
    lead: float
    """The sentence's share of the probability of all."""
    defines: float
    wants_value: float
    log_terms: float
    log_passages: float
    """The more passages there are, the better one of them matches by chance."""
    constant: float


class Margins(NamedTuple):
    """In logits above the floor, so a negative one declines."""

    subject: float
    """That the sources treat the question's subject at all."""
    answer: float
    """That the sentence tells what was asked about it."""


# `python -m benchmarks.fitting` prints these.
_WEIGHTS = {
    "said": Margins(2.58, 2.37),
    "nearby": Margins(0.00, 1.10),
    "passage": Margins(3.42, 0.34),
    "source": Margins(1.23, 0.00),
    "about": Margins(3.75, 1.17),
    "close": Margins(1.03, 0.00),
    "heading": Margins(4.52, 0.48),
    "names_not_in_source": Margins(-1.97, -1.91),
    "names_not_in_passage": Margins(-0.26, -1.51),
    "nouns_not_in_passage": Margins(-1.33, -1.16),
    "nouns_not_in_source": Margins(-0.46, -0.84),
    "asked_said": Margins(0.00, 1.05),
    "asked_in_passage": Margins(1.03, 0.00),
    "name_absent": Margins(-1.65, -1.44),
    "head_absent": Margins(-0.03, -0.78),
    "unspaced": Margins(-0.63, 1.21),
    "unknown": Margins(-1.15, 0.00),
    "lead": Margins(0.41, 1.99),
    "defines": Margins(1.15, 2.22),
    "wants_value": Margins(0.72, -1.68),
    "log_terms": Margins(0.47, 2.72),
    "log_passages": Margins(-0.06, -0.76),
    "constant": Margins(-5.28, -0.68),
}


def margins_by_words(scorer: Scorer, best: Candidate, ranked: list[Candidate], chain: Chain | None) -> Margins:
    if not content_terms(scorer.question.text):
        # Stop words say nothing unless they stand together, as in "The Who".
        margin = 1 if scorer.question.wording in f" {best.passage.sentence_terms[best.at]} " else 2 * NEAR
        return Margins(margin, margin)
    found = doubts(scorer, best, ranked, chain)
    subject = sum(value * _WEIGHTS[name].subject for name, value in found._asdict().items())
    # Keywords ask nothing more than their subject, and nothing is left untold by a sentence that has every word.
    question = scorer.question
    if question.wanted.kind in ("words", "survey") or best.said.keys() >= question.weights.keys() - question.frame:
        return Margins(subject, subject)
    if chain and best is chain.first and _leads_on(best, chain) and _completes(chain, best):
        return Margins(subject, subject)
    # A year beside her name need not be when she was born, and another product's licence is not this one's.
    only_names_match = question.wanted.kind == "date" and not found.asked_in_passage
    if only_names_match or (found.names_not_in_source >= _TELLING_NAME and not found.unspaced):
        return Margins(subject, NEAR)
    return Margins(subject, sum(value * _WEIGHTS[name].answer for name, value in found._asdict().items()))


def doubts(scorer: Scorer, best: Candidate, ranked: list[Candidate], chain: Chain | None) -> Doubts:
    question, signals, source = scorer.question, best.signals, scorer.sources[best.passage.source_id]
    in_passage, in_source = merged(best.around, best.said), source.has
    if chain and _leads_on(best, chain):
        in_passage = merged(in_passage, chain.first.around, chain.second.around)
        in_source = merged(in_source, in_passage)
    lacking = {
        term: max(weight - source.about.get(term, 0), 0)
        for term, weight in question.weights.items()
        if term not in in_passage
    }
    nouns = question.weights.keys() & noun_terms(question.text)
    asked = {
        term: weight * max(1 - source.about.get(term, 0) / weight, 0.1)
        for term, weight in question.weights.items()
        if term not in question.name_terms and term not in question.frame
    }
    head = asked.keys() & head_terms(question.text)
    names_absent = (
        name
        for name in question.names
        if in_source is source.has and not scorer.sources.mentions(best.passage.source_id, name)
    )
    rivals = sum(exp(min(other.by_words - best.by_words, 30)) for other in ranked[:50] if other is not best)
    return Doubts(
        said=sum(best.said.values()),
        nearby=signals.sentence_focus + signals.before_focus + signals.after_focus,
        passage=sum(in_passage.values()),
        source=sum(in_source.values()),
        about=signals.source_about,
        close=signals.close,
        heading=sum(question.matches(best.passage.heading_terms.split()).values()),
        names_not_in_source=_weight(question, question.name_terms - in_source.keys()),
        names_not_in_passage=sum(lacking.get(term, 0) for term in question.name_terms),
        nouns_not_in_passage=sum(lacking.get(term, 0) for term in nouns),
        nouns_not_in_source=_weight(question, nouns - in_source.keys()),
        asked_said=_share(asked, best.said),
        asked_in_passage=_share(asked, in_passage),
        name_absent=any(names_absent),
        head_absent=1 - _share(dict.fromkeys(head, 1), in_passage),
        unspaced=question.language in ("chinese", "japanese", "korean"),
        unknown=1 - _weight(question, set(merged(*question.forms.values()))),
        lead=1 / (1 + rivals),
        defines=signals.defines,
        wants_value=question.wanted.is_measure or question.wanted.kind in ("date", "person", "place"),
        log_terms=log(len(question.weights)),
        log_passages=log(min(scorer.index.totals().passages, _LARGEST_BASE_FITTED)),
        constant=1,
    )


def _leads_on(best: Candidate, chain: Chain) -> bool:
    """Whether a second source takes over: by a title, or by a name in the best sentence itself."""
    if chain.by_title:
        return best.passage.id in (chain.first.passage.id, chain.second.passage.id)
    return chain.linked and best is chain.first and weight_beyond(chain.second.own, best.around) >= _SECOND_SOURCE_SHARE


def _completes(chain: Chain, best: Candidate) -> bool:
    """Whether the second source has both the rest of the question and a value of the kind asked for."""
    signals = chain.second.signals
    has_value = bool(signals.measure or signals.date or signals.name)
    return has_value and weight_beyond(chain.second.own, best.around) >= _SECOND_SOURCE_SHARE


def _share(weights: dict[str, float], found: Match) -> float:
    return sum(weight for term, weight in weights.items() if term in found) / sum(weights.values()) if weights else 1


def _weight(question: Question, terms: set[str]) -> float:
    return sum(question.weights[term] for term in terms)
