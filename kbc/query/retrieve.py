"""Finding the sentences that answer a question."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import accumulate
from math import exp
from typing import TYPE_CHECKING

from kbc.query.candidates import find_passages
from kbc.query.fitness import can_answer, what_is_missing
from kbc.query.question import read_question
from kbc.query.ranking import Candidate, Scorer, best_first
from kbc.query.relevance import NEAR, Margins, margins_by_words
from kbc.query.second_hop import Chain, follow
from kbc.query.selection import arrange, completed, needed_sentences
from kbc.store.search_index import SearchIndex

if TYPE_CHECKING:
    from kbc.models.local import LocalModels
    from kbc.query.meaning import Judged

_SENTENCES_CONSIDERED = 150
_CLEAR_LEAD = 3.0


@dataclass(slots=True)
class Hit:
    source: str
    number: int
    """The sentence's position in its source."""
    text: str
    score: float
    """From 0 to 1, and comparable only within one retrieval."""
    needed: bool = False
    """Whether an extractive answer should quote it."""
    passage: range = range(0)
    """The positions of the sentences of its passage."""


@dataclass(slots=True)
class Retrieval:
    hits: list[Hit]
    """Best first."""
    answerable: bool
    """Whether they answer what was asked."""
    relevant: bool = False
    """Whether they are at least on its subject."""
    missing: str = ""
    """What keeps relevant hits from answering, such as "a reason"."""
    answer: list[Hit] = field(default_factory=list)
    """All the needed sentences, whatever the limit on hits, the most needed first."""
    certain: bool = False
    """Whether the answer's first sentence has every word that matters in the question."""


@dataclass(slots=True)
class Ranking:
    scorer: Scorer
    ranked: list[Candidate]
    chains: list[Chain]
    judged: "Judged | None" = None

    def refine(self, models: "LocalModels") -> None:
        from kbc.query.meaning import judge

        self.judged = judge(self.scorer, self.ranked, models)
        if self.judged:
            self.ranked = self.judged.ranked

    def is_settled(self) -> bool:
        """Whether one sentence has all the words and no rival, so that a model would only agree."""
        if not self.ranked or sum(self.ranked[0].said.values()) < 0.95:
            return False
        return all(self.ranked[0].score - rival.score >= _CLEAR_LEAD for rival in self.ranked[1:2])

    def able_to_answer(self) -> list[Candidate]:
        return [found for found in self.ranked[:_SENTENCES_CONSIDERED] if can_answer(self.scorer.question, found)]

    def margins(self, best: Candidate) -> Margins:
        return margins_by_words(self.scorer, best, self.ranked, self.chains[0] if self.chains else None)

    def margin(self, able: list[Candidate]) -> float:
        """Over the relevance floor, for the sentences that can answer."""
        by_words = min(self.margins(able[0]))
        # The reranker was trained on questions, and scores keywords low even where a sentence has them all.
        has_all_keywords = (
            self.scorer.question.wanted.kind in ("words", "survey") and sum(able[0].said.values()) > 0.999
        )
        if self.judged is None or has_all_keywords:
            return by_words
        # The reranker's choice may share few words with the question, which is no reason to decline.
        most_alike = max(able, key=lambda found: found.by_words)
        return self.judged.margin(max(by_words, min(self.margins(most_alike))))


def rank(index: SearchIndex, question: str, limit: int = 10, within: Collection[str] | None = None) -> Ranking:
    """By words alone."""
    scorer = Scorer(index, read_question(index, question, None if within is None else index.source_ids(within)))
    ranked = best_first(scorer.score(find_passages(index, scorer.question, scorer.sources, limit)))
    return Ranking(scorer, ranked, follow(scorer, ranked) if ranked else [])


def retrieve(
    index: SearchIndex,
    question: str,
    limit: int = 10,
    models: "LocalModels | None" = None,
    within: Collection[str] | None = None,
    one_a_passage: bool = False,
) -> Retrieval:
    """`within` has the paths of the only sources to search. `one_a_passage` keeps only each passage's best hit."""
    ranking = rank(index, question, limit, within)
    if models and ranking.scorer.question.weights and not ranking.is_settled():
        ranking.refine(models)
    asked, ranked = ranking.scorer.question, ranking.ranked
    if not ranked:
        return Retrieval([], False)
    able = ranking.able_to_answer()
    needed = needed_sentences(asked, able, ranking.chains) if able else []
    quoted = completed(asked, needed, able, ranked) if able else []
    passes = able and ranking.margin(able) >= 0
    missing = what_is_missing(asked, quoted, ranked[0]) if passes else asked.wanted.description
    relevant = not missing or ranking.margins(ranked[0]).subject > NEAR

    def hit(found: Candidate, score: float) -> Hit:
        passage = range(found.passage.first, found.passage.first + len(found.passage.sentences))
        share = exp(min(score - ranked[0].score, 0) / 4)
        return Hit(found.passage.source, found.number, found.text, share, found in quoted, passage)

    order = arrange(ranked, needed, ranking.chains, max(limit, 0), one_a_passage)
    # A sentence that was moved up counts as much as the best one below it.
    scores = reversed(list(accumulate((found.score for found in reversed(order)), max)))
    answer = [hit(found, found.score) for found in quoted]
    certain = not missing and able[0].said.keys() >= asked.weights.keys() - asked.frame
    return Retrieval(list(map(hit, order, scores)), not missing, relevant, missing, answer, certain)


def prepare(index: SearchIndex, models: "LocalModels | None", progress: Callable[[int, int], None]) -> None:
    """Embeds the passages that are new. Retrieval also works without this, on fewer candidates."""
    if models:
        from kbc.query.vectors import embed_new_passages

        embed_new_passages(index, models, progress)
