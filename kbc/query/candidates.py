"""Finding the passages that are worth reading sentence by sentence."""

from kbc.query.question import Question
from kbc.query.sources import SourceMatches
from kbc.store.search_index import SearchIndex

# FTS5 takes some forty times as long to score a passage as to step over it.
_POSTINGS_SCORED = 4000
_POSTINGS_SKIMMED = 60_000
_TERMS_SCORED = 2000
_PASSAGES_BY_SOURCE = (12, 6, 4, 2)
_PASSAGES_SURVEYED = (3,) * 10
_DEFINITIONS = 12


def find_passages(index: SearchIndex, question: Question, sources: SourceMatches, least: int) -> list[int]:
    """The best of the whole base, the best of each likely source, and any that may define what is asked about."""
    found = _anywhere(index, question, least)
    quotas = _PASSAGES_SURVEYED if question.wanted.kind == "survey" else _PASSAGES_BY_SOURCE
    for source, quota in zip(sources.best_sources(len(quotas)), quotas, strict=False):
        found += [source, *sources.best_passages(source, quota)]
    if term := question.wanted.term:
        helping = question.rarest(_POSTINGS_SCORED)
        found += index.matching(zip(term.phrases()), _DEFINITIONS, _POSTINGS_SCORED, helping, question.within)
    return [*found, *question.sources]


def _anywhere(index: SearchIndex, question: Question, least: int) -> list[int]:
    """Searches for rare terms singly and for common ones only together, so that time grows little with the base."""
    # Short passages, such as rows, cost little to score.
    limit = max(least, min(max(round(_TERMS_SCORED / index.totals().usual_length), 20), 80))
    rare = question.rarest(_POSTINGS_SCORED)
    common = question.rarest(_POSTINGS_SKIMMED)[len(rare) :] if rare else question.rarest(_POSTINGS_SKIMMED, least=2)
    found = index.matching(zip(rare), limit, _POSTINGS_SCORED, common, question.within)
    if common and (len(found) < limit or sum(question.matches(common).values()) > sum(question.matches(rare).values())):
        # Two forms of one word would hardly stand in the same passage.
        required = [form for form in common if form in question.weights][:4] or common[:1]
        together: list[int] = []
        while required and len(together) < limit // 2:
            together += index.matching([required], limit, _POSTINGS_SCORED, within=question.within)
            required.pop()
        found += together
    return found
