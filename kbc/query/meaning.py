"""What the local models add to retrieval: passages found by their vectors, and the reranker's judgement."""

from dataclasses import dataclass

from kbc.models.local import LocalModels
from kbc.query.ranking import Candidate, Scorer, best_first
from kbc.query.vectors import nearest_passages, passage_text

_SENTENCES_BY_WORDS = 32
_PASSAGES_BY_VECTOR = 4
_SENTENCES_A_PASSAGE = 4
_RERANKED_CHARACTERS = 600

# What one logit of the reranker is worth beside the score by words, and beside the margin over the relevance floor.
_WORTH_IN_RANKING = 0.55
_WORTH_AT_THE_FLOOR = 0.15
_USUAL_LOGIT = 4.0


@dataclass(slots=True)
class Judged:
    ranked: list[Candidate]
    logits: dict[Candidate, float]

    def margin(self, by_words: float) -> float:
        return by_words + _WORTH_AT_THE_FLOOR * (max(self.logits.values()) - _USUAL_LOGIT)


def judge(scorer: Scorer, ranked: list[Candidate], models: LocalModels) -> Judged | None:
    """Has the reranker read the likeliest sentences. None if no reranker can be used."""
    question = scorer.question.text
    nearest = nearest_passages(scorer.index, models, scorer.question, _PASSAGES_BY_VECTOR)
    ranked = best_first(ranked + scorer.score(set(nearest) - {found.passage.id for found in ranked}))
    # A short question may not show its language, but its best matches do.
    reranker = models.reranker_for([question, " ".join(found.passage.text for found in ranked[:5])])
    shortlist = ranked[:_SENTENCES_BY_WORDS]
    for passage in nearest:
        shortlist += [found for found in ranked if found.passage.id == passage][:_SENTENCES_A_PASSAGE]
    shortlist = list(dict.fromkeys(shortlist))
    logits = reranker and reranker.logits(question, [_in_context(found)[:_RERANKED_CHARACTERS] for found in shortlist])
    if not logits:
        return None
    judged = dict(zip(shortlist, logits, strict=True))
    # A sentence gains its lead over the worst, so one that was not read counts as that.
    for found, logit in judged.items():
        found.by_meaning = _WORTH_IN_RANKING * (logit - min(logits))
    return Judged(best_first(ranked), judged)


def _in_context(found: Candidate) -> str:
    needs_previous = found.at > 0 and (found.signals.leaning or found.signals.introduced)
    before = f"{found.passage.sentences[found.at - 1].text} " if needs_previous else ""
    return passage_text(found.passage, before + found.text)
