"""A wide retrieval: as many stretches of the sources as a model can read for one question."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from kbc.facts import Evidence, Fact
from kbc.query.evidence import as_evidence
from kbc.query.retrieve import Hit, retrieve
from kbc.store.spans import Suppressed
from kbc.text.size import estimate_tokens
from kbc.workspace import Workspace

_HITS = 40
_SENTENCES_BEFORE, _SENTENCES_AFTER = 1, 3
_HITS_WITH_NEIGHBOURS = 8
_LINE_TOKENS = 6
_SOURCE_TOKENS = 45


def wide_evidence(
    ws: Workspace, searches: Sequence[str], kept: Sequence[Evidence], tokens: int, within: Collection[str] | None
) -> list[Evidence]:
    """`kept`, then the hits of each search in turn, as far as they fit. They come in the order of their sources."""
    found = [retrieve(ws.index.search, text, _HITS, ws.local_models, within).hits for text in searches]
    hits = [hit for hit in chain(*zip_longest(*found)) if hit]
    stretches = (_stretch(ws, hit, place < _HITS_WITH_NEIGHBOURS) for place, hit in enumerate(hits))
    suppressed = Suppressed(ws.index, ws.state.suppressed)
    offered = (fact for fact in chain((one.fact for one in kept), *stretches) if fact not in suppressed)
    facts = list(_that_fit(offered, tokens))
    sources = [fact.source for fact in facts]
    facts.sort(key=lambda fact: (sources.index(fact.source), fact.sentences))
    needed = {one.fact.id for one in kept if one.needed}
    # A repeated sentence has one id. A rebuild finds it by that, and has to make the same prompt.
    return [as_evidence(ws, ws.index.fact(fact.id) or fact, fact.id in needed) for fact in facts]


def _stretch(ws: Workspace, hit: Hit, with_neighbours: bool) -> list[Fact]:
    """The hit comes first, so that it is the last to be left out."""
    source = ws.index.by_path[hit.source].id
    [own] = ws.index.passages_at(source, [hit.number])
    if not with_neighbours:
        return [own]
    near = ws.index.passages_at(
        source, range(own.sentences[0] - _SENTENCES_BEFORE, own.sentences[-1] + _SENTENCES_AFTER + 1)
    )
    return [own, *(fact for fact in near if fact.section == own.section)]


def _that_fit(facts: Iterable[Fact], tokens: int) -> Iterator[Fact]:
    seen: set[str] = set()
    for fact in facts:
        size = estimate_tokens(fact.standalone) + _LINE_TOKENS + (0 if fact.source in seen else _SOURCE_TOKENS)
        if fact.id not in seen and size <= tokens:
            seen |= {fact.id, fact.source}
            tokens -= size
            yield fact
