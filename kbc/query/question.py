"""A question as search sees it: weighted terms, their order, and the kind of answer it asks for."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from math import log

from kbc.query.kinds import Wanted, what_is_wanted
from kbc.query.titles import titles_in
from kbc.query.word_forms import WordForms
from kbc.query.wording import names_in, subject_terms
from kbc.store.search_index import SearchIndex
from kbc.text.language import language_of
from kbc.text.terms import terms

_LONGEST_QUESTION = 2000
_MOST_TERMS = 96
_MOST_SOURCES = 6
_OTHER_FORM_CREDIT = 0.7

Match = dict[str, float]
"""The weight that each of a question's terms earns in some text."""


@dataclass(slots=True)
class Question:
    text: str
    language: str
    wording: str
    """All its terms in order, between spaces."""
    weights: dict[str, float]
    """Of each term: higher when rare, and 1 in all."""
    frame: set[str]
    """The terms that only shape it, such as "tall" in "How tall…"."""
    names: list[tuple[str, ...]]
    """The terms of each word that is written as a name."""
    name_terms: set[str]
    sources: dict[int, float]
    """The sources that it names by title, with the weight of that name."""
    forms: dict[str, Match]
    """For each index term that matches, what it earns. A compound may match several of the question's terms."""
    frequencies: dict[str, int]
    """How many passages hold each of `forms`."""
    pairs: dict[tuple[str, str], float]
    """Its terms that stand side by side, as in "PEP 8" or "plan mode", with the weight of the two."""
    wanted: Wanted
    within: frozenset[int] | None = None
    """The ids of the only sources to search."""

    def matches(self, found: Iterable[str]) -> Match:
        return merged(*map(self.forms.__getitem__, sorted(self.forms.keys() & found)))

    def forms_of(self, term: str) -> list[str]:
        return [form for form, earned in self.forms.items() if term in earned]

    def rarest(self, postings: int, least: int = 0) -> list[str]:
        """The rarest of `forms`, as many as occur `postings` times in all, but at least `least`."""
        ordered = sorted(self.frequencies, key=lambda form: (self.frequencies[form], form))
        within = sum(total <= postings for total in accumulate(self.frequencies[form] for form in ordered))
        return ordered[: max(within, least)]

    def allows(self, source_id: int) -> bool:
        return self.within is None or source_id in self.within


def merged(*matches: Match) -> Match:
    earned: Match = {}
    for match in matches:
        for term, weight in match.items():
            if weight > earned.get(term, 0):
                earned[term] = weight
    return earned


def weight_beyond(match: Match, covered: Match) -> float:
    return sum(weight for term, weight in match.items() if term not in covered)


def rarity(frequency: float, passages: int) -> float:
    """Inverse document frequency that stays positive, and nearly even in a base too small to tell rare from common."""
    return log(1 + (passages + 10) / (frequency + 1))


def read_question(index: SearchIndex, text: str, within: frozenset[int] | None = None) -> Question:
    text = text[:_LONGEST_QUESTION]
    language = language_of(text)
    word_forms = WordForms(index, language)
    shares = word_forms.with_compounds_split(dict(list(subject_terms(text, language).items())[:_MOST_TERMS]))
    frequencies = index.frequencies(shares)
    others = {term: word_forms.of(term, term in frequencies) for term in shares}
    passages = index.totals().passages
    # That a small base lacks a word says little, so there it weighs no more than a word found once.
    unseen = 100 / (100 + passages)
    weights = {
        term: share * rarity(frequencies.get(term) or sum(others[term].values()) or unseen, passages)
        for term, share in shares.items()
    }
    total = sum(weights.values())
    weights = {term: weight / total for term, weight in weights.items()}

    ordered = terms(text)
    pairs = {(a, b): weights[a] + weights[b] for a, b in pairwise(ordered) if a in weights and b in weights}
    for (first, second), joined in word_forms.written_as_one(pairs).items():
        others[first] |= joined
        others[second] |= joined
    forms = {term: {term: weights[term]} for term in frequencies}
    for term, found in others.items():
        for form in found.keys() - weights.keys():
            forms.setdefault(form, {})[term] = _OTHER_FORM_CREDIT * weights[term]
            frequencies[form] = found[form]

    titles = [(source, name) for source, name in titles_in(index, text).items() if within is None or source in within]
    sources = {source: sum(weights.get(term, 0) for term in name.split()) for source, name in titles[:_MOST_SOURCES]}
    names = names_in(text, language)
    return Question(
        text=text,
        language=language,
        wording=f" {' '.join(ordered)} ",
        weights=weights,
        frame={term for term, share in shares.items() if share < 0.5},
        names=names,
        name_terms=weights.keys() & chain(*names),
        sources=sources,
        forms=forms,
        frequencies=frequencies,
        pairs=pairs,
        wanted=what_is_wanted(text),
        within=within,
    )
