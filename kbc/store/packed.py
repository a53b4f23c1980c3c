"""A compiled source as the bytes and rows that are stored. Making them needs no database, so a worker can do it."""

from typing import NamedTuple

import orjson

from kbc.facts import CompiledSource
from kbc.store.facts_file import encode_source, fact_row
from kbc.store.files import sha256
from kbc.store.search_index import SearchRows, search_rows
from kbc.text.excerpts import all_excerpts
from kbc.text.passages import passages


class SourceInfo(NamedTuple):
    id: str
    path: str
    file_sha: str
    title: str
    author: str
    date: str
    url: str
    facts: int
    sentences: int
    complete: bool
    warnings: str
    reader: str = ""


class IndexRows(NamedTuple):
    facts: list[bytes]
    excerpts: dict[str, bytes]
    fact_ids: list[str]
    search: SearchRows


class PackedSource(NamedTuple):
    info: SourceInfo
    warnings: list[str]
    data: bytes
    """Its facts file."""
    rows: IndexRows | None
    """None if the index has this very file already."""


def pack_source(source: CompiledSource, indexed: SourceInfo | None = None, data: bytes = b"") -> PackedSource:
    """`indexed` is what the index has of it now, and `data` the file that it was decoded from, if any."""
    document, extraction = source.document, source.extraction
    data = data or encode_source(source)
    info = SourceInfo(
        source.id,
        source.path,
        sha256(data),
        source.title,
        document.author,
        document.date,
        document.url,
        len(extraction.facts),
        len(document.sentences),
        extraction.complete,
        " ".join(document.warnings),
        document.reader,
    )
    is_indexed = indexed is not None and indexed.file_sha == info.file_sha
    return PackedSource(info, document.warnings, data, None if is_indexed else _index_rows(source))


def _index_rows(source: CompiledSource) -> IndexRows:
    document, facts = source.document, source.extraction.facts
    excerpts = {fact.id: orjson.dumps(fact_row(fact)) for fact in all_excerpts(source)}
    every = source.extraction.passages or passages(source.path, source.title, document.sentences)
    # orjson gives each result a buffer of some kilobytes, which a copy lets go of.
    return IndexRows(
        [bytes(memoryview(orjson.dumps(fact_row(fact)))) for fact in facts],
        excerpts,
        [*(fact.id for fact in (*facts, *every)), *excerpts],
        search_rows(source.path, source.title, document.sentences, document.author, document.date),
    )
