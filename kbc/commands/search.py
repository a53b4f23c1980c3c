"""The sentences of raw that best match some words."""

from typing import TYPE_CHECKING

from kbc.errors import UsageError
from kbc.query.evidence import passage_of
from kbc.query.presenting import checked_question
from kbc.query.retrieve import retrieve
from kbc.results.knowledge import Hit, SearchResult
from kbc.workspace import Workspace

if TYPE_CHECKING:
    pass


def search(ws: Workspace, text: str, limit: int) -> SearchResult:
    if limit < 1:
        raise UsageError(f"The limit cannot be {limit}.", "Make it 1 or more.")
    result = SearchResult()
    for hit in retrieve(ws.index.search, checked_question(ws, text), limit, ws.local_models).hits:
        sentence = ws.index.source(ws.index.by_path[hit.source].id).document.sentences[hit.number]
        place = hit.source.rpartition("/")[2] + sentence.place
        result.hits.append(Hit(sentence.text, hit.source, place, passage_of(ws, hit).id, round(hit.score, 4)))
    return result
