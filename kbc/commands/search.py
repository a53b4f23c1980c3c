"""The sentences of raw that best match some words."""

from kbc.errors import UsageError
from kbc.query.filters import NO_FILTERS, Filters, sources_within
from kbc.query.hits import present_hit, warn_of_changed_sources
from kbc.query.presenting import checked_question
from kbc.query.retrieve import retrieve
from kbc.results.knowledge import SearchResult
from kbc.workspace import Workspace


def search(ws: Workspace, text: str, limit: int, filters: Filters = NO_FILTERS, passages: bool = False) -> SearchResult:
    if limit < 1:
        raise UsageError(f"The limit cannot be {limit}.", "Make it 1 or more.")
    question, within = checked_question(ws, text), sources_within(ws, filters)
    hits = retrieve(ws.index.search, question, limit, ws.local_models, within, one_a_passage=passages).hits
    warn_of_changed_sources(ws, (hit.source for hit in hits), "its hits are")
    return SearchResult([present_hit(ws, hit, passages) for hit in hits])
