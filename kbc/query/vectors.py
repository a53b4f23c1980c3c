"""A vector for every passage, by the model for its language, and the passages nearest to a question."""

import struct
from itertools import groupby
from typing import Any, NamedTuple

from kbc.models.local import Embedder, LocalModels, Progress
from kbc.query.question import Question
from kbc.store.search_index import Passage, SearchIndex
from kbc.text.size import shorten

_EMBEDDED_CHARACTERS = 1000
_LEAST_COSINE = 0.2
_LANGUAGE_SAMPLE = 20
_HEADER = struct.Struct("<qqq")
"""Of a saved table: the index's revision, how many passages have a row, and how many lack one."""


class _Table(NamedTuple):
    ids: Any
    source_ids: Any
    matrix: Any
    lacking: int


def passage_text(passage: Passage, text: str = "") -> str:
    """The passage, or some of it, as a model reads it: after its title and headings."""
    heading = shorten(" / ".join(filter(None, (passage.title, passage.section))), 140)
    return f"{heading}: {text or passage.text}" if heading else text or passage.text


def embed_new_passages(index: SearchIndex, models: LocalModels, progress: Progress) -> None:
    """Vectors are kept by their text, so only new text costs time, and an interrupted run keeps what it finished."""
    tables = {embedder: _saved_table(index, embedder) for embedder in models.embedders}
    due = [embedder for embedder, table in tables.items() if table is None or table.lacking]
    for embedder, texts in _texts_by_model(index, models, due).items():
        embedder.store_vectors(list(texts.values()), progress)
        _new_table(index, embedder, texts)


def nearest_passages(index: SearchIndex, models: LocalModels, question: Question, limit: int) -> list[int]:
    """Among the passages that have a vector, which may be none. Each model gives its own nearest."""
    import numpy

    embedders = [embedder for embedder in models.embedders if embedder.reads(question.text)]
    tables = {embedder: _saved_table(index, embedder) for embedder in embedders}
    stale = [embedder for embedder in embedders if tables[embedder] is None]
    for embedder, texts in _texts_by_model(index, models, stale).items():
        tables[embedder] = _new_table(index, embedder, texts)
    found = []
    for embedder, table in tables.items():
        asked = embedder.embed([question.text]) if table and len(table.ids) else None
        if table is None or asked is None:
            continue
        cosines = (table.matrix @ asked[0]).round(4)
        if question.within is not None:
            cosines[~numpy.isin(table.source_ids, list(question.within))] = -1
        rows = (-cosines).argsort(kind="stable")[:limit]
        found += [int(table.ids[row]) for row in rows if cosines[row] >= _LEAST_COSINE]
    return found


def _texts_by_model(
    index: SearchIndex, models: LocalModels, embedders: list[Embedder]
) -> dict[Embedder, dict[tuple[int, int], str]]:
    """For each of those models, the texts that are its own, by the ids of passage and source."""
    texts: dict[Embedder, dict[tuple[int, int], str]] = {embedder: {} for embedder in embedders}
    for _, own in groupby(index.all_passages() if embedders else (), key=lambda passage: passage.source_id):
        passages = [passage for passage in own if any(sentence.is_content for sentence in passage.sentences)]
        # A source has one language, so that a stray table or name brings in no second model.
        sample = " ".join(passage.text for passage in passages[:: len(passages) // _LANGUAGE_SAMPLE + 1])
        suited = next((embedder for embedder in models.embedders if embedder.reads(sample)), None)
        if suited in texts:
            texts[suited] |= {(p.id, p.source_id): passage_text(p)[:_EMBEDDED_CHARACTERS] for p in passages}
    return texts


def _new_table(index: SearchIndex, embedder: Embedder, texts: dict[tuple[int, int], str]) -> _Table:
    """Makes and saves the table of the texts that have a vector already. Runs no model."""
    import numpy

    rows, matrix = embedder.stored_vectors(list(texts.values()))
    keys = numpy.array(list(texts), "<i8").reshape(-1, 2)[rows]
    table = _Table(keys[:, 0], keys[:, 1], matrix if rows else numpy.zeros(0, "<f4"), len(texts) - len(rows))
    header = _HEADER.pack(index.totals().revision, len(rows), table.lacking)
    embedder.save_table(header + table.ids.tobytes() + table.source_ids.tobytes() + table.matrix.tobytes())
    return table


def _saved_table(index: SearchIndex, embedder: Embedder) -> _Table | None:
    import numpy

    saved = embedder.saved_table()
    revision, rows, lacking = _HEADER.unpack_from(saved) if saved else (None, 0, 0)
    if revision != index.totals().revision:
        return None
    ids = numpy.frombuffer(saved, "<i8", 2 * rows, _HEADER.size)
    matrix = numpy.frombuffer(saved, "<f4", offset=_HEADER.size + ids.nbytes)
    return _Table(ids[:rows], ids[rows:], matrix.reshape(rows, -1) if rows else matrix, lacking)
