"""A source's pinned text in blocks, each sentence with the facts that quote it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from kbc.document import Kind, Sentence
from kbc.facts import Fact
from kbc.store.packed import SourceInfo
from kbc.workspace import Workspace

_SENTENCES_A_PART = 2000
"""A browser lays out this many without a pause."""


class Quotable(NamedTuple):
    sentence: Sentence
    facts: list[str]
    opens: list[str]
    """Those of `facts` whose quote begins here."""


class Block(NamedTuple):
    headings: list[tuple[int, str]]
    """The sections that begin here, each with its depth from 0."""
    kind: Kind
    place: str
    sentences: list[Quotable]


@dataclass
class OpenSource:
    info: SourceInfo
    blocks: list[Block]
    as_pinned: bool


def parts_of(info: SourceInfo) -> int:
    return _part_at(max(info.sentences - 1, 0))


def locate(ws: Workspace, fact_id: str) -> tuple[SourceInfo, int] | None:
    """The source of a fact, and the part in which its quote begins."""
    info = ws.index.sources.get(ws.index.source_of(fact_id) or "")
    if info is None:
        return None
    fact = ws.index.fact(fact_id) if parts_of(info) > 1 else None
    return info, part_of(fact) if fact else 1


def part_of(fact: Fact) -> int:
    return _part_at(fact.sentences[0])


def distinct_passages(ws: Workspace, info: SourceInfo) -> list[Fact]:
    facts = _facts_by_id(ws, info)
    return [facts[fact_id] for fact_id in dict.fromkeys(passage.id for passage in ws.index.passages(info.id))]


def open_source(ws: Workspace, info: SourceInfo, part: int | None = None) -> OpenSource:
    """One part, which runs on to the end of any quote that begins in it, or else the whole."""
    source = ws.index.source(info.id)
    quoted: dict[int, list[Fact]] = defaultdict(list)
    for fact in _facts_by_id(ws, info).values():
        if part in (None, part_of(fact)):
            for number in fact.sentences:
                quoted[number].append(fact)
    start, end = ((part - 1) * _SENTENCES_A_PART, part * _SENTENCES_A_PART) if part else (0, info.sentences)
    end = max(min(end, info.sentences), max(quoted, default=-1) + 1)
    sentences = [
        Quotable(
            source.document.sentences[number],
            [fact.id for fact in quoted[number]],
            [fact.id for fact in quoted[number] if fact.sentences[0] == number],
        )
        for number in range(start, end)
    ]
    as_pinned = True
    with suppress(OSError):
        as_pinned = ws.stamps.sha256(info.path) == source.sha256
    return OpenSource(info, list(_blocks(sentences)), as_pinned)


def _facts_by_id(ws: Workspace, info: SourceInfo) -> dict[str, Fact]:
    """A repeated sentence has one id, which stands for the place that `Index.fact` gives."""
    facts: dict[str, Fact] = {}
    index = ws.index
    for fact in (*index.source(info.id).extraction.facts, *index.passages(info.id), *index.excerpts(info.id)):
        facts.setdefault(fact.id, fact)
    return facts


def _part_at(sentence: int) -> int:
    return sentence // _SENTENCES_A_PART + 1


def _blocks(sentences: list[Quotable]) -> Iterator[Block]:
    above: tuple[str, ...] = ()
    for _, run in groupby(sentences, key=lambda quotable: quotable.sentence.block):
        block = list(run)
        first = block[0].sentence
        new = [(at, name) for at, name in enumerate(first.section) if first.section[: at + 1] != above[: at + 1]]
        above = first.section
        yield Block(new, first.kind, first.place.lstrip(": "), block)
