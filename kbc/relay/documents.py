"""Choosing the pages that a relay runs on, and cutting them to size."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kbc.config import SETTINGS_FILE
from kbc.errors import UsageError
from kbc.relay.prompts import context_needed, largest_document, page_tokens
from kbc.wiki.finding import find_page
from kbc.wiki.page import read_page
from kbc.wiki.statements import Statement, parse_statements
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace

_CANDIDATES = 50
_ENOUGH_STATEMENTS = 10


@dataclass(frozen=True)
class Excerpt:
    """The top of a page's generated text, or all of it."""

    path: str
    text: str
    rest: str

    @cached_property
    def statements(self) -> list[Statement]:
        return [line for line in parse_statements(self.text) if line.facts]

    def read_again(self, root: Path) -> str:
        """The same part of the page as it now stands under `root`."""
        body = _body(root, self.path)
        # A rebuild may have added to the rest, or linked it differently.
        for mark in filter(None, (self.rest, *(line.markdown for line in parse_statements(self.rest) if line.facts))):
            if mark in body:
                return body.rpartition(mark)[0].strip()
        return body


@dataclass
class Document:
    excerpts: list[Excerpt]
    distractors: list[Excerpt] = field(default_factory=list)

    @property
    def text(self) -> str:
        return joined([excerpt.text for excerpt in self.excerpts])


def joined(parts: Sequence[str]) -> str:
    return "\n\n".join(parts)


def choose_documents(
    ws: Workspace, named: Sequence[str | Path], count: int, size: int | None, distractors: int, seed: int
) -> list[Document]:
    """Each opens with a page of its own. With a `size`, further pages fill it up."""
    limit = _limit(ws, size, distractors)
    survey, rng = survey_wiki(ws), random.Random(seed)
    pages = sorted((f.path, len(f.record.statement_keys())) for f in survey.values() if f.path)
    rng.shuffle(pages)
    pages.sort(key=lambda page: -min(page[1], 2 * _ENOUGH_STATEMENTS))
    paths = [path for path, statements in pages if statements]
    if not paths:
        raise UsageError("The wiki has no page with statements to relay.", "Add sources, and run `kbc compile`.")
    pool = [_cut(ws.root, path, limit) for path in paths[: _CANDIDATES + count + distractors]]
    pool.sort(key=lambda excerpt: -min(len(excerpt.statements), _ENOUGH_STATEMENTS))
    wanted = dict.fromkeys(str(find_page(ws, survey, name).path) for name in named)
    firsts = [_cut(ws.root, path, limit) for path in wanted] or [e for e in pool if e.statements][:count] or pool[:1]
    if bare := next((first for first in firsts if not first.statements), None):
        raise UsageError(
            f"{bare.path} has no statement in its first {limit:,} tokens.",
            f"Name another page, or allow a larger one with --size and llm.context_tokens in {SETTINGS_FILE}.",
        )
    documents = [Document([first]) for first in firsts]
    for document in documents:
        others = [other for other in pool if other.path != document.excerpts[0].path and other.statements]
        if size:
            _fill(ws.root, document, others, size)
        _distract(document, others, distractors)
    if size and (smallest := min(page_tokens(document.text) for document in documents)) < 0.75 * size:
        ws.notify(f"The pages at hand fill only {smallest:,} of the {size:,} tokens asked for.")
    if (fewest := min(len(document.distractors) for document in documents)) < distractors:
        ws.notify(f"The wiki has pages for only {fewest} of the {distractors} distractors asked for.")
    return documents


def _limit(ws: Workspace, size: int | None, distractors: int) -> int:
    context = ws.settings.llm.context_tokens
    largest, least = largest_document(context, distractors), size or 200
    if least > largest:
        beside = f" beside {distractors} more" if distractors else ""
        raise UsageError(
            f"A document of {least:,} tokens{beside}, and its reply, do not fit in a context of {context:,}.",
            f"Set llm.context_tokens in {SETTINGS_FILE} to {context_needed(least, distractors):,} or more if the model "
            "has that, or ask for less.",
        )
    return size or largest


def _fill(root: Path, document: Document, others: list[Excerpt], size: int) -> None:
    for other in others:
        excerpt = _cut(root, other.path, size - page_tokens(document.text))
        # A fact that stands twice would survive the loss of either.
        if excerpt.statements and not _shared_facts(document, excerpt):
            document.excerpts.append(excerpt)


def _distract(document: Document, others: list[Excerpt], count: int) -> None:
    """A page that repeats the document's facts would help and not distract, so those come last."""
    used = {excerpt.path for excerpt in document.excerpts}
    free = [other for other in others if other.path not in used]
    document.distractors = sorted(free, key=lambda other: _shared_facts(document, other))[:count]


def _shared_facts(document: Document, other: Excerpt) -> int:
    facts = {fact for excerpt in document.excerpts for line in excerpt.statements for fact in line.facts}
    return sum(not facts.isdisjoint(line.facts) for line in other.statements)


def _cut(root: Path, path: str, limit: int) -> Excerpt:
    body = _body(root, path)
    if page_tokens(body) <= limit:
        return Excerpt(path, body, "")
    rows, end = body.split("\n"), 0
    for line in parse_statements(body):
        if page_tokens("\n".join(rows[: line.last_line])) > limit:
            break
        end = line.last_line if line.facts else end
    return Excerpt(path, "\n".join(rows[:end]), "\n".join(rows[end:]).strip())


def _body(root: Path, path: str) -> str:
    file = root / path
    return read_page(file.read_bytes()).body.strip() if file.is_file() else ""
