"""A whole wiki as statements, read from page text alone, and the difference between two of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from kbc.results import FactChange
from kbc.store.manifest import PageRecord
from kbc.text.terms import terms
from kbc.wiki.format_1 import upgrade_record
from kbc.wiki.page import Page, read_page
from kbc.wiki.statements import Statement, parse_statements

_ALIKE = 0.5


@dataclass(slots=True)
class Said:
    """A statement that cites a fact, or that kbc did not write."""

    statement: Statement
    page: str
    section: str
    by_kbc: bool


@dataclass
class PageContents:
    title: str
    kind: str
    said: list[Said]


Contents = dict[str, PageContents]
"""By page id, with the parts of a page together."""


class ContentReader:
    """Parses a text once, however many wikis have it."""

    def __init__(self) -> None:
        self._parsed: dict[tuple[str, int], list[Statement]] = {}

    def of_files(self, files: Iterable[tuple[PageRecord, bytes]]) -> Contents:
        contents: Contents = {}
        for record, data in files:
            if record.counts_rounds:
                file = read_page(data)
                if record.format == 1:
                    upgrade_record(record := replace(record), file)
                page = contents.setdefault(record.family, PageContents(record.title, record.kind, []))
                page.said += self._said(record.path, file.body, record.known_keys())
        return contents

    def of_plan(self, planned: Iterable[list[Page]]) -> Contents:
        return {
            parts[0].family: PageContents(
                parts[0].title,
                parts[0].kind,
                [said for page in parts for said in self._said(page.path, page.body, None)],
            )
            for parts in planned
        }

    def _said(self, path: str, body: str, known: set[str] | None) -> list[Said]:
        body = body.strip()
        statements = self._parsed.get((path, hash(body))) or parse_statements(body, known=known or ())
        self._parsed[path, hash(body)] = statements
        said = []
        for statement in statements:
            by_kbc = known is None or statement.key in known
            if statement.facts or (statement.claim and not by_kbc and statement.kind != "footnote"):
                said.append(Said(statement, path, "".join(statement.section[-1:]), by_kbc))
        return said


def diff_contents(old: Contents, new: Contents) -> list[FactChange]:
    """By facts. Moving within a page or between its parts is no change, nor is a new citation for the same words."""
    changes = []
    for family in old.keys() | new.keys():
        before, after = (
            {said.statement.text: said for said in side[family].said} if family in side else {} for side in (old, new)
        )
        gone = [said for text, said in before.items() if text not in after]
        come = [said for text, said in after.items() if text not in before]
        words = {said.statement.text: set(terms(said.statement.text)) for said in gone + come} if gone and come else {}
        for said in gone:
            likeness = [(_likeness(said.statement, other.statement, words), at) for at, other in enumerate(come)]
            if likeness and max(likeness)[0] >= _ALIKE:
                other = come.pop(max(likeness)[1])
                changes.append(FactChange(other.page, "altered", said.statement.text, other.statement.text))
            elif said.statement.facts and (
                twin := next((s for s in after.values() if s.statement.facts == said.statement.facts), None)
            ):
                # The page had the fact twice, as a statement and as a finding, and only one of them was altered.
                changes.append(FactChange(twin.page, "altered", said.statement.text, twin.statement.text))
            else:
                changes.append(FactChange(said.page, "deleted", said.statement.text, ""))
        changes += [FactChange(said.page, "added", "", said.statement.text) for said in come]
    return sorted(changes, key=lambda change: change.page)


def _likeness(one: Statement, other: Statement, words: dict[str, set[str]]) -> float:
    ours, theirs = words[one.text], words[other.text]
    return bool(set(one.facts) & set(other.facts)) + len(ours & theirs) / (len(ours | theirs) or 1)
