"""The passages for a page on any subject that somebody asks for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import zip_longest

from kbc.compiler.articles.commissions import facts_of
from kbc.compiler.articles.prompts import tokens_in_prompt
from kbc.compiler.topics.phrases import common_key
from kbc.facts import Fact
from kbc.query.evidence import passage_of
from kbc.query.retrieve import retrieve
from kbc.store.spans import Suppressed
from kbc.text.excerpts import excerpts
from kbc.text.terms import content_terms
from kbc.workspace import Workspace

_HITS = 60
_RANK_DAMPING = 10
_MAIN_SOURCES = 3


def choose_passages(ws: Workspace, title: str, brief: str, tokens: int, chosen: Sequence[Fact] = ()) -> list[Fact]:
    """From the articles that the title or the brief names, and from a search for each."""
    suppressed = Suppressed(ws.index, ws.state.suppressed)
    lists = [*_of_named_articles(ws, f"{title}. {brief}"), *(_found(ws, text) for text in (title, brief) if text)]
    candidates = [fact for fact in _by_weight_of_source(ws, lists) if not suppressed.touches(fact)]
    kept: list[Fact] = []
    for fact in (*chosen, *candidates):
        size = tokens_in_prompt(fact)
        if (size <= tokens or fact in chosen) and not any(_overlap(fact, other) for other in kept):
            kept.append(fact)
            tokens -= size
    order = list(dict.fromkeys(fact.source for fact in kept))
    return sorted(kept, key=lambda fact: (order.index(fact.source), fact.sentences))


def _by_weight_of_source(ws: Workspace, lists: Sequence[list[Fact]]) -> list[Fact]:
    """The sources take turns, and one that the lists keep coming back to takes more of them."""
    scores: dict[str, float] = defaultdict(float)
    for facts in lists:
        for rank, fact in enumerate(facts):
            scores[fact.id] += 1 / (_RANK_DAMPING + rank)
    by_source: dict[str, list[Fact]] = defaultdict(list)
    for fact in sorted({fact.id: fact for facts in lists for fact in facts}.values(), key=lambda one: -scores[one.id]):
        by_source[fact.source].append(fact)
    weights = {source: sum(scores[fact.id] for fact in facts) for source, facts in by_source.items()}
    # A question's words are in a paper's introduction, and its answer is in the results.
    for source in nlargest(_MAIN_SOURCES, weights, key=weights.__getitem__):
        pairs = zip_longest(by_source[source], _findings(ws, source))
        by_source[source] = [fact for pair in pairs for fact in pair if fact]
    turns = [((at + 0.5) / weights[source], fact) for source in weights for at, fact in enumerate(by_source[source])]
    return [fact for _, fact in sorted(turns, key=lambda turn: turn[0])]


def _findings(ws: Workspace, path: str) -> list[Fact]:
    """What a model's summary of the source rests on."""
    source = ws.index.source(ws.index.by_path[path].id)
    summary = source.extraction.reading.summary if source.extraction.reading else []
    return [fact for _, cited in summary for fact in excerpts(source, cited)]


def _of_named_articles(ws: Workspace, text: str) -> Iterator[list[Fact]]:
    stems, words = f" {common_key(text)} ", set(content_terms(text))
    for article in ws.articles:
        if article.role == "subject" and any(f" {common_key(n)} " in stems for n in (article.title, *article.aliases)):
            facts = [fact for passage in article.passages for fact in facts_of(ws.index, passage)]
            yield sorted(facts, key=lambda fact: -len(words.intersection(content_terms(fact.text))))


def _found(ws: Workspace, text: str) -> list[Fact]:
    """Where a model has marked a stretch around a hit, that makes the better passage."""
    retrieval = retrieve(ws.index.search, text, _HITS, ws.local_models)
    words, found = set(content_terms(text)), []
    for hit in retrieval.hits:
        around = (one for one in ws.index.excerpts(ws.index.by_path[hit.source].id) if hit.number in one.sentences)
        fact = next(around, None) or passage_of(ws, hit)
        told = content_terms(" ".join((fact.standalone, *fact.section, ws.index.title_of(fact.source))))
        if hit.needed or len(words.intersection(told)) >= min(len(words), 2):
            found.append(fact)
    return found


def _overlap(one: Fact, other: Fact) -> bool:
    return one.source == other.source and not set(one.sentences).isdisjoint(other.sentences)
