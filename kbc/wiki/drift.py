"""How a page differs from what kbc wrote."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from kbc.facts import short_id
from kbc.markdown.addresses import relative_address, resolve_address
from kbc.markdown.inline import links_in
from kbc.store.manifest import PageRecord
from kbc.wiki.keys import FACT_ID, checksum, facts_of_key, is_cited, kind_of_key
from kbc.wiki.page import PageFile
from kbc.wiki.statements import Statement, form_of
from kbc.wiki.values import page_statements
from kbc.workspace import Workspace

_ALIKE = 0.5
_OF_A_PERSON = re.compile(r"(?i)\b(?:he|him|his|she|her)\b")


@dataclass
class Drift:
    changed: list[tuple[str, Statement]] = field(default_factory=list)
    """The key of a statement that kbc wrote, and the one that stands in its place."""
    deleted: list[str] = field(default_factory=list)
    added: list[Statement] = field(default_factory=list)
    retouched: list[Statement] = field(default_factory=list)
    """kbc's words, with another link, a comment or emphasis."""
    kept: list[Statement] = field(default_factory=list)
    misled: list[Statement] = field(default_factory=list)
    """Those of an article's kept sentences that have been parted from the one which they point back at."""
    page_deleted: bool = False
    signature: str = ""
    """Empty when the page is as kbc wrote it."""

    def __bool__(self) -> bool:
        return bool(self.signature)

    @property
    def typed(self) -> list[Statement]:
        """All that holds something of a person's."""
        return [*(statement for _, statement in self.changed), *self.added, *self.retouched]


class Baseline(NamedTuple):
    lines: str
    forms: str
    layout: str


def baseline_of(statements: list[Statement]) -> Baseline:
    lines = " ".join(statement.key for statement in statements)
    return Baseline(lines, " ".join(dict.fromkeys(statement.form for statement in statements)), _layout(statements))


def record_statements(record: PageRecord, statements: list[Statement]) -> None:
    """Makes `statements` the baseline of the record's page."""
    record.lines, record.forms, record.layout = baseline_of(statements)


def find_drift(
    ws: Workspace, record: PageRecord, page: PageFile | None, path: str = "", moved: Mapping[str, str] | None = None
) -> Drift:
    """`path` is where the page is now, and `moved` leads from each renamed file to its old path."""
    known, forms = record.known_keys(), set(record.forms.split())
    written = record.lines.split()
    unmet = Counter(written)
    drift, order = Drift(page_deleted=page is None), []
    statements = page_statements(page, known) if page else []
    for statement in statements:
        if statement.key not in known:
            # An alias of the reader's is theirs, like a note.
            drift.added += [] if (statement.kind, statement.name) == ("value", "aliases") else [statement]
            continue
        unmet[statement.key] -= 1
        order.append(statement)
        is_kbcs = statement.form in forms or _form_before_moves(ws, statement, record, path, moved or {}) & forms
        (drift.kept if is_kbcs else drift.retouched).append(statement)
    missing = [key for key in dict.fromkeys(written) for _ in range(unmet[key])]
    # Under another heading a statement may say something else.
    layout = _layout(order)
    relaid = record.counts_rounds and not record.merged and layout != record.layout and bool(record.layout)
    if missing or drift.typed or relaid:
        typed = (statement.form for statement in drift.typed)
        drift.signature = short_id(*missing, "", *typed, layout)
        _pair(ws, drift, missing, written if record.counts_rounds else [], order)
        drift.misled = _misled(written, statements) if record.counts_rounds and not record.merged else []
    return drift


def _misled(written: list[str], statements: list[Statement]) -> list[Statement]:
    from kbc.text.passages import leans_back

    then = {key: before for before, key in pairwise(filter(is_cited, written))}
    said = [statement for statement in statements if statement.facts]
    standing = {statement.key for statement in said}
    return [
        one
        for before, one in zip([None, *said], said, strict=False)
        if then.get(one.key) in standing and (before is None or before.key != then[one.key])
        if not one.citation_links() and (leans_back(one.text) or _OF_A_PERSON.search(one.text))
    ]


def _layout(statements: list[Statement]) -> str:
    """The order of the body's statements, and how they are gathered into paragraphs."""
    body = [statement for statement in statements if statement.block >= 0]
    breaks = [at == 0 or statement.block != body[at - 1].block for at, statement in enumerate(body)]
    return checksum("".join(f"{opens:d}{statement.key}" for statement, opens in zip(body, breaks, strict=True)))[:6]


def _form_before_moves(
    ws: Workspace, statement: Statement, record: PageRecord, path: str, moved: Mapping[str, str]
) -> set[str]:
    """Its form without what an editor does to links when a file is renamed, which is nobody's writing."""
    by_name = {posixpath.basename(new): old for new, old in moved.items()}
    markdown = statement.markdown
    for link in reversed(links_in(markdown)):
        address, mark, fragment = link[2].strip("<>").partition("#")
        target = resolve_address(path or record.path, address)
        if target is not None:
            old = moved.get(target) or by_name.get(unquote(address)) or _pinned_path(ws, target) or target
            markdown = (
                markdown[: link.start(2)]
                + relative_address(record.path, old)
                + mark
                + fragment
                + markdown[link.end(2) :]
            )
    return {form_of(markdown, statement.key)}


def _pinned_path(ws: Workspace, path: str) -> str | None:
    """Where a source stood that has moved to `path` since the last compile."""
    if not path.startswith("raw/") or path in ws.index.by_path or "\0" in path:
        return None
    sha = ws.stamps.sha256(path)
    return next((pin.path for pin in ws.state.pins.values() if pin.sha256 == sha), None)


def _pair(ws: Workspace, drift: Drift, missing: list[str], written: list[str], standing: list[Statement]) -> None:
    """Finds what each missing statement became."""
    rivals = _Rivals(ws, drift.added, written, standing)
    cited_now = {fact for statement in (*standing, *drift.added) for fact in statement.facts}
    for key in sorted(missing, key=lambda key: not is_cited(key)):
        if successor := rivals.take_successor(key):
            drift.changed.append((key, successor))
        elif not FACT_ID.fullmatch(kind_of_key(key)) or kind_of_key(key) in cited_now:
            drift.deleted.append(key)  # a footnote may go with the last sentence that cites it
    drift.added = list(rivals.left.values())


class _Rivals:
    """The statements that kbc did not write, as candidates for the place of one that it did."""

    def __init__(self, ws: Workspace, added: list[Statement], written: list[str], standing: list[Statement]) -> None:
        self._ws, self._written = ws, written
        self.left = dict(enumerate(added))
        self._places = {statement.key: (statement.line, statement.start) for statement in standing}
        self._words: dict[int, set[str]] = {}

    def take_successor(self, key: str) -> Statement | None:
        at = self._with_citation(key) if is_cited(key) else self._in_place(key)
        return None if at is None else self.left.pop(at)

    def _with_citation(self, key: str) -> int | None:
        """One with its citations or, failing that, with most of its words."""
        facts = facts_of_key(key)
        citing = [at for at, other in self.left.items() if facts[0] in other.facts]
        if citing:
            return max(citing, key=lambda at: (self.left[at].facts == facts, self.left[at].has_tail_of(key)))
        uncited = [
            at for at, other in self.left.items() if other.kind in ("sentence", "row", "code") and not other.facts
        ]
        fact = self._ws.index.fact(facts[0]) if uncited else None
        if fact is None:
            return None
        from kbc.text.terms import terms

        words = set(terms(fact.text))

        def likeness(at: int) -> float:
            if at not in self._words:
                self._words[at] = set(terms(self.left[at].text))
            return len(words & self._words[at]) / (len(words | self._words[at]) or 1)

        same_text = [at for at in uncited if self.left[at].key.split(":")[1] == key.split(".")[1][:8]]
        best = same_text[0] if same_text else max(uncited, key=likeness)
        return best if same_text or likeness(best) >= _ALIKE else None

    def _in_place(self, key: str) -> int | None:
        """One of its kind between the statements that stood on either side of it."""
        alike = [at for at, other in self.left.items() if kind_of_key(other.key) == kind_of_key(key)]
        # A value or a footnote has a name, and may stand anywhere. A listing's record keeps no order.
        if not alike or len(kind_of_key(key)) > 1 or not self._written:
            return next(iter(alike), None)
        place = self._written.index(key)
        before = next((self._places[k] for k in reversed(self._written[:place]) if k in self._places), (0, 0))
        after = next((self._places[k] for k in self._written[place + 1 :] if k in self._places), (10**9, 0))
        return next((at for at in alike if before < (self.left[at].line, self.left[at].start) < after), None)
