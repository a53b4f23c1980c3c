"""Which sources a question is about, and which of its words are then left to find the place in each.

In "Why did Acme drop the old parser?" the name picks a source, where it is on every page and so tells nothing more.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from heapq import nsmallest

from kbc.query.question import Match, Question, rarity
from kbc.store.search_index import SearchIndex

_POSTINGS_READ = 30_000
_LEAST_FOCUS = 0.3


@dataclass(slots=True)
class SourceMatch:
    has: Match
    """The terms that occur anywhere in the source."""
    about: Match
    """Each of them, by how much of the source it runs through."""
    focus: dict[str, float]
    """What a term's weight is multiplied by inside this source: more for those that are rare in it."""
    has_weight: float
    about_weight: float
    names_about: float
    """How far it is about the question's names, from 0 to 1."""


class SourceMatches:
    """Reads where the question's terms occur. The commonest terms of a large base are taken to be everywhere."""

    def __init__(self, index: SearchIndex, question: Question) -> None:
        self._index, self._question = index, question
        self._extents = index.extents()
        self._ids = list(self._extents)
        self._postings: dict[str, list[int]] = {}
        self._counts: dict[str, Counter[int]] = {}
        self._matches: dict[int, SourceMatch] = {}
        self._shares: dict[str, float] = {}
        forms = {term: found for term in question.weights if (found := question.forms_of(term))}
        sizes = {term: sum(question.frequencies[form] for form in found) for term, found in forms.items()}
        room, passages = _POSTINGS_READ, index.totals().passages
        for term in sorted(sizes, key=lambda term: (sizes[term], term)):
            room -= sizes[term]
            if room >= 0:
                self._postings[term] = index.holding(forms[term])
                self._counts[term] = Counter(map(partial(bisect_right, self._ids), self._postings[term]))
            else:
                self._shares[term] = min(sizes[term] / passages, 1)

    def __getitem__(self, source_id: int) -> SourceMatch:
        if source_id not in self._matches:
            self._matches[source_id] = self._match(source_id)
        return self._matches[source_id]

    def best_sources(self, limit: int) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for term, counts in self._counts.items():
            # Being rare among sources counts here, beside being rare among passages.
            weight = self._question.weights[term] * rarity(len(counts), len(self._ids))
            for place, count in counts.items():
                source = self._ids[place - 1]
                scores[source] += weight * _pervasiveness(count, self._extents[source])
        allowed = filter(self._question.allows, scores)
        return nsmallest(limit, allowed, key=lambda source: (-round(scores[source], 9), source))

    def best_passages(self, source_id: int, limit: int) -> list[int]:
        """Those of one source that hold most of the terms in focus. A term next door counts for a little."""
        focus, last = self[source_id].focus, source_id + self._extents[source_id] - 1
        scores: dict[int, float] = {}
        for term, weight in self._question.weights.items():
            holders = self._holders(term, source_id, last)
            beside = {other for passage in holders for other in (passage - 1, passage + 1)}.difference(holders)
            for passages, credit in ((holders, 1), (beside, 0.3)):
                for passage in passages:
                    scores[passage] = scores.get(passage, 0) + credit * weight * (focus[term] + 0.3)
        inside = (passage for passage in scores if source_id <= passage <= last)
        return nsmallest(limit, inside, key=lambda passage: (-round(scores[passage], 9), passage))

    def mentions(self, source_id: int, name: tuple[str, ...]) -> bool:
        """Whether the source has the name's terms side by side, or in some form as one word."""
        if len(name) == 1 or not name[0].isascii():
            return all(term in self[source_id].has for term in name if term in self._question.weights)
        last = source_id + self._extents[source_id] - 1
        return bool(self._index.holding([" ".join(name), "".join(name)], source_id, last))

    def _holders(self, term: str, first: int, last: int) -> list[int]:
        if term in self._shares:
            return self._index.holding(self._question.forms_of(term), first, last)
        postings = self._postings.get(term, [])
        return postings[bisect_right(postings, first - 1) : bisect_right(postings, last)]

    def _match(self, source_id: int) -> SourceMatch:
        weights, size, place = self._question.weights, self._extents[source_id], bisect_right(self._ids, source_id)
        counts: dict[str, float] = {term: found[place] for term, found in self._counts.items() if place in found}
        counts |= {term: share * size for term, share in self._shares.items()}
        has = {term: weights[term] for term in counts}
        about = {term: weights[term] * _pervasiveness(count, size) for term, count in counts.items()}
        rare = {term: rarity(counts.get(term, 1), size) / rarity(1, size) for term in weights}
        total = max(sum(weights[term] * rare[term] ** 2 for term in weights), _LEAST_FOCUS)
        focus = {term: rare[term] ** 2 / total for term in weights}
        names = sorted(self._question.name_terms)
        names_about = sum(about.get(term, 0) for term in names) / sum(map(weights.__getitem__, names)) if names else 0
        return SourceMatch(has, about, focus, sum(has.values()), sum(about.values()), names_about)


def _pervasiveness(holders: float, passages: int) -> float:
    """From 0 to 1. A term of the title or the author is in every passage."""
    return holders * (1.04 + 1 / passages) / (holders + 1 + 0.04 * passages)
