"""Cutting sources into what one call can take, and asking about every piece."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from kbc.compiler.model.prompts import Prompts, section_line
from kbc.document import Document
from kbc.models.llm import Llm, Outcome
from kbc.models.prompt import NoReply, Prompt
from kbc.text.passages import sentence_runs
from kbc.text.size import PAGE_TOKENS, estimate_tokens, statement_tokens

_MOST_SPLITS = 3
_NUMBER_TOKENS = 2


@dataclass(frozen=True)
class Chunk:
    runs: tuple[range, ...]
    """A sentence stays with those that lean on it."""
    opening: bool
    splits: int = 0

    @property
    def numbers(self) -> list[int]:
        return list(chain.from_iterable(self.runs))

    @property
    def divisible(self) -> bool:
        return len(self.runs) > 1 and self.splits < _MOST_SPLITS

    def halves(self) -> list["Chunk"]:
        middle = len(self.runs) // 2
        first = replace(self, runs=self.runs[:middle], splits=self.splits + 1)
        return [first, replace(first, runs=self.runs[middle:], opening=False)]


def fits_on_a_page(document: Document) -> bool:
    """By the embedded engine's measure, in which a repeated passage counts once."""
    sentences = document.sentences
    texts = {" ".join(sentences[number].text for number in run) for run in sentence_runs(sentences)}
    return sum(map(statement_tokens, texts)) <= PAGE_TOKENS


def cut_into_chunks(document: Document, most_tokens: int) -> list[Chunk]:
    """Rows and code are never reworded, so no model is paid to read them. Nor is a sentence larger than a chunk."""
    sentences = document.sentences
    groups: list[list[range]] = []
    size = 0.0
    section: tuple[str, ...] = ()
    for run in sentence_runs(sentences):
        first = sentences[run.start]
        tokens = sum(estimate_tokens(sentences[number].text) + _NUMBER_TOKENS for number in run)
        heading = estimate_tokens(section_line(first.section)) if first.section else 0
        if first.kind in ("row", "code") or tokens + heading > most_tokens:
            continue
        new_section = first.section != section
        new_block = bool(groups) and first.block != sentences[groups[-1][-1].start].block
        # Cutting at the author's own breaks lets the chunks after an edit fall as before, and keep their replies.
        full_enough = 0.6 if new_section else 0.85 if new_block and first.kind == "prose" else math.inf
        if not groups or size + tokens + heading * new_section > most_tokens or size >= full_enough * most_tokens:
            groups.append([])
            size, new_section = 0, True
        groups[-1].append(run)
        size += tokens + heading * new_section
        section = first.section
    return [Chunk(tuple(runs), opening=position == 0) for position, runs in enumerate(groups)]


def ask_about(documents: Mapping[str, Document], llm: Llm, prompts: Prompts) -> dict[str, list[tuple[Chunk, Outcome]]]:
    whole = {path: fits_on_a_page(document) for path, document in documents.items()}

    def prompt(path: str, chunk: Chunk) -> Prompt:
        return prompts.facts(
            documents[path], chunk.numbers, whole=whole[path], opening=chunk.opening, divisible=chunk.divisible
        )

    chunks = {path: cut_into_chunks(document, prompts.chunk_tokens) for path, document in documents.items()}
    return ask_in_halves(chunks, llm, prompt)


def ask_in_halves(
    chunks: Mapping[str, list[Chunk]], llm: Llm, prompt: Callable[[str, Chunk], Prompt]
) -> dict[str, list[tuple[Chunk, Outcome]]]:
    """Each source's chunks in order, with their outcomes. A chunk that is too long is halved and asked again."""
    asked: dict[str, list[tuple[Chunk, Outcome]]] = {path: [] for path in chunks}
    waiting = [(path, chunk) for path in chunks for chunk in chunks[path]]
    while waiting:
        batch, waiting = waiting, []
        outcomes = llm.ask_all([prompt(path, chunk) for path, chunk in batch])
        for (path, chunk), outcome in zip(batch, outcomes, strict=True):
            if outcome is NoReply.TOO_LONG:
                waiting += [(path, half) for half in chunk.halves()]
            else:
                asked[path].append((chunk, outcome))
    return {path: sorted(found, key=lambda pair: pair[0].runs[0].start) for path, found in asked.items()}
