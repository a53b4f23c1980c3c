"""Questions that need two sources: following names and titles from the best passages, and judging passages in pairs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kbc.query.question import weight_beyond
from kbc.query.ranking import Candidate, Scorer, best_first
from kbc.query.titles import titles_in
from kbc.store.search_index import Passage
from kbc.text.terms import content_terms

_STARTS = 4
_SOURCES_FOLLOWED = 6
_RARE_NAME_PASSAGES = 30
_PROPER_NAME = re.compile(r"\b[A-Z][\w'’-]+(?: (?:[A-Z][\w'’-]*|\d+))*")

# What a tie between two passages is worth, as a share of the question.
_TITLE_LINK = 0.3
_BACK_LINK = 0.18
_NAME_LINK = 0.12
_NAMED_BONUS = 0.15


@dataclass(slots=True)
class Chain:
    """Two sentences of different sources that may answer together."""

    first: Candidate
    second: Candidate
    value: float
    linked: bool
    """Whether a name ties them, rather than the question's words alone."""
    by_title: bool
    """Whether that name is a title: one passage names the other's source, or the question names both."""


def follow(scorer: Scorer, ranked: list[Candidate]) -> list[Chain]:
    """The chains that start at the best passages or at a source that the question names, best first."""
    pool, question = _Pool(scorer, ranked), scorer.question
    pool.add_sources(question.sources)
    bonus = {source: min(_NAMED_BONUS, weight) for source, weight in question.sources.items()}
    leaders = [sentences[0] for sentences in pool.sentences.values()]
    starts = sorted(best_first(leaders), key=lambda c: -c.score - 15 * bonus.get(c.passage.source_id, 0))[:_STARTS]
    chains = [chain for start in starts for chain in _chains_from(pool, start, bonus)]
    return sorted(chains, key=lambda chain: -round(chain.value, 9))


class _Pool:
    """The scored sentences of each passage seen so far, best first."""

    def __init__(self, scorer: Scorer, ranked: list[Candidate]) -> None:
        self._scorer, self.index, self.question = scorer, scorer.index, scorer.question
        self.sentences: dict[int, list[Candidate]] = {}
        self._searched: set[int] = set()
        self._keep(ranked)

    def add(self, ids: Iterable[int]) -> None:
        if new := set(ids) - self.sentences.keys():
            self._keep(best_first(self._scorer.score(new)))

    def add_sources(self, source_ids: Iterable[int]) -> None:
        """Each source's opening, which says what it is, and its best passages for the question."""
        new = set(source_ids) - self._searched
        self._searched |= new
        self.add([*new, *(found for source in new for found in self._scorer.sources.best_passages(source, 2))])

    def _keep(self, ranked: list[Candidate]) -> None:
        for candidate in ranked:
            self.sentences.setdefault(candidate.passage.id, []).append(candidate)


def _leads(pool: _Pool, start: Candidate) -> tuple[dict[int, Candidate], dict[str, Candidate]]:
    """The other sources and the rare names that a passage mentions, each with the sentence that does."""
    index, question = pool.index, pool.question
    titles: dict[int, Candidate] = {}
    names: dict[str, Candidate] = {}
    for sentence in pool.sentences[start.passage.id][:5]:
        for source in titles_in(index, sentence.text):
            if source != start.passage.source_id:
                titles.setdefault(source, sentence)
        for name in _PROPER_NAME.findall(sentence.text[:2000]):
            name_terms = content_terms(name)
            if not question.weights.keys() >= set(name_terms):
                names.setdefault(" ".join(name_terms), sentence)
    frequencies = index.frequencies({term for name in names for term in name.split()})
    rare = [name for name in names if 1 < min(frequencies.get(t, 0) for t in name.split()) <= _RARE_NAME_PASSAGES][:12]
    return titles, {name: names[name] for name in rare}


def _chains_from(pool: _Pool, start: Candidate, bonus: dict[int, float]) -> list[Chain]:
    index = pool.index
    titles, names = _leads(pool, start)
    pool.add_sources(list(titles)[:_SOURCES_FOLLOWED])
    pool.add(index.matching([name.split() for name in names], 6, 12 * _RARE_NAME_PASSAGES))

    own_name = titles_in(index, start.passage.title.partition(" (")[0]).get(start.passage.source_id)
    chains = []
    for sentences in pool.sentences.values():
        passage = sentences[0].passage
        if passage.source_id == start.passage.source_id:
            continue
        first, link = start, 0.0
        if passage.source_id in titles:
            first, link = titles[passage.source_id], _TITLE_LINK
        elif own_name and _mentions(passage, own_name):
            link = _BACK_LINK
        elif shared := [name for name in names if _mentions(passage, name)]:
            first, link = names[shared[0]], _NAME_LINK
        both_named = passage.source_id in bonus and start.passage.source_id in bonus
        cover = sum(start.around.values()) + weight_beyond(sentences[0].around, start.around)
        second = max(sentences, key=lambda c: round(weight_beyond(c.said, start.said), 9))
        value = cover + link + bonus.get(passage.source_id, 0) + bonus.get(start.passage.source_id, 0)
        value += 0.15 * (sum(start.said.values()) + sum(second.said.values()))
        chains.append(Chain(first, second, value, link > 0 or both_named, link > _NAME_LINK or both_named))
    return chains


def _mentions(passage: Passage, name: str) -> bool:
    return any(f" {name} " in f" {joined} " for joined in (passage.heading_terms, *passage.sentence_terms))
