"""The passages for a page on any subject that somebody asks for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from kbc.compiler.articles.commissions import facts_of
from kbc.compiler.topics.phrases import common_key
from kbc.facts import Fact
from kbc.query.evidence import passage_of
from kbc.query.retrieve import retrieve
from kbc.store.spans import Suppressed
from kbc.text.size import estimate_tokens
from kbc.text.terms import content_terms
from kbc.workspace import Workspace

_HITS = 60
_SOURCE_LINE_TOKENS = 25
_FAIR_SHARE = 4
"""No source gives more passages than this until every other has had its turn."""


def choose_passages(ws: Workspace, title: str, brief: str, tokens: int, chosen: Sequence[Fact] = ()) -> list[Fact]:
    """From the articles that the title or the brief names, and from a search for each, in turns."""
    suppressed = Suppressed(ws.index, ws.state.suppressed)
    lists = [*_of_named_articles(ws, f"{title}. {brief}"), *(_found(ws, text) for text in (title, brief) if text)]
    candidates = [fact for row in zip_longest(*lists) for fact in row if fact and not suppressed.touches(fact)]
    heard: Counter[str] = Counter()
    turns = []
    for fact in candidates:
        heard[fact.source] += 1
        turns.append(heard[fact.source] // _FAIR_SHARE)
    kept: list[Fact] = []
    for fact in (*chosen, *(fact for _, fact in sorted(zip(turns, candidates, strict=True), key=lambda pair: pair[0]))):
        size = estimate_tokens(fact.standalone) + _SOURCE_LINE_TOKENS
        if (size <= tokens or fact in chosen) and not any(_overlap(fact, other) for other in kept):
            kept.append(fact)
            tokens -= size
    order = list(dict.fromkeys(fact.source for fact in kept))
    return sorted(kept, key=lambda fact: (order.index(fact.source), fact.sentences))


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
