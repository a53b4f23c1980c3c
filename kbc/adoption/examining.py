"""What stands against the pages that changed.

A page is held against its baseline: the text that was last checked, with its open faults undone. So a fault is
found again for as long as it lasts, however often its statement is reworded, and closes once it is put right.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from kbc.adoption.pages import UserPage
from kbc.adoption.sources import Sources, parse
from kbc.audit.changes import Change, classify
from kbc.audit.citations import Cited
from kbc.audit.corpus import letters
from kbc.audit.pages import Claim, WikiPage
from kbc.audit.results import ERROR_SCORE
from kbc.audit.rules import PageRules
from kbc.facts import short_id
from kbc.store.events import Fault
from kbc.workspace import Workspace

_ANCHOR_CHARACTERS = 60

Faults = dict[str, Fault]
"""By id."""


@dataclass(eq=False)
class Examined:
    page: UserPage
    text: str
    known: Faults
    """What stood against the text that was last checked."""
    faults: Faults = field(default_factory=dict)
    rules: PageRules | None = None

    @cached_property
    def now(self) -> WikiPage:
        return parse(self.page.path, self.text)

    @cached_property
    def checked(self) -> WikiPage:
        return parse(self.page.path, self.page.checked_text or "")

    @property
    def statements(self) -> int:
        return len(self.now.claims) + sum(not fault["new"] for fault in self.faults.values())

    def add(self, fault: Fault) -> None:
        name = fault_id(fault)
        if not fault["new"] and (at := (text := self.page.checked_text or "").find(fault["typed"])) > 0:
            fault["after"] = text[max(at - _ANCHOR_CHARACTERS, 0) : at]
        self.faults[name] = self.known.get(name, fault)

    def typed(self, statement: str) -> str:
        """The Markdown of a statement of the baseline."""
        undone = (fault["typed"] for fault in self.known.values() if fault["old"] == statement)
        text = self.page.checked_text or ""
        standing = (text[slice(*claim.span)] for claim in self.checked.claims if claim.text == statement)
        return next(undone, None) or next(standing, "")

    def baseline(self) -> WikiPage:
        undone = {fault["new"]: fault["old"] for fault in self.known.values() if fault["new"]}
        claims = [replace(claim, text=undone.get(claim.text, claim.text)) for claim in self.checked.claims]
        for fault in (fault for fault in self.known.values() if not fault["new"]):
            claims.insert(sum(claim.line < fault["line"] for claim in claims), Claim(fault["old"], fault["line"]))
        return replace(self.checked, claims=[claim for claim in claims if claim.text])


def fault_id(fault: Fault) -> str:
    return short_id(fault["kind"], fault["old"], fault["new"])


def examine(
    ws: Workspace, sources: Sources, pages: Sequence[UserPage], texts: Mapping[UserPage, str], has_judge: bool
) -> dict[str, Examined]:
    """`texts` has the text of each changed page. Another page is in the result if a statement it lost has turned up."""
    changed = [Examined(page, text, ws.state.faults.get(page.id, {})) for page, text in texts.items()]
    others = [page for page in pages if page not in texts]
    _classify(ws, sources, changed, others, has_judge)
    arrived = {claim.text for one in changed for claim in one.now.claims}
    for page in others:
        known = ws.state.faults.get(page.id, {})
        left = {name: fault for name, fault in known.items() if fault["new"] or fault["old"] not in arrived}
        if left != known:
            changed.append(Examined(page, page.text, known, left))
    return {one.page.id: one for one in changed}


def _classify(
    ws: Workspace, sources: Sources, changed: list[Examined], others: list[UserPage], has_judge: bool
) -> None:
    baselines = {one: one.baseline() for one in changed}
    reworded = [one for one in changed if _statements(baselines[one]) != _statements(one.now)]
    if not reworded:
        return
    before = [(baselines[one], _cited_before(sources, one)) for one in reworded]
    rules = sources.rules([*before, *((one.now, sources.cited_by(one.now)) for one in reworded)])
    for one, now in zip(reworded, rules[len(before) :], strict=True):
        one.rules = now
    by_path, elsewhere = {one.page.path: one for one in reworded}, _Elsewhere(others)
    cut = {fault["old"] for page in others for fault in ws.state.faults.get(page.id, {}).values()}
    undecided = []
    for change in classify(rules[: len(before)], rules[len(before) :], elsewhere):
        one, source = by_path[change.page], by_path[change.old_page or change.page]
        if earlier := _earlier_fault(source, change, has_judge):
            one.add(earlier)
        elif change.kind in ("corruption", "deletion"):
            one.add(fault_of(change.kind, source, change, change.message))
        elif _says_something_new(change) and (change.old or not (change.new in cut or change.new in elsewhere)):
            undecided.append((one, source, change))
    _decide(ws, undecided, has_judge)


def _decide(ws: Workspace, undecided: list[tuple[Examined, Examined, Change]], has_judge: bool) -> None:
    """The judge's word where it gives one, and otherwise the rules' doubts. A new page answers only for errors."""
    asked = [(one, source, change) for one, source, change in undecided if one.page.checked_text is not None]
    upheld: list[Change] = []
    if has_judge and asked:
        from kbc.adoption.judging import judge_changes

        upheld = judge_changes(ws, asked)
    for one, source, change in undecided:
        is_error = bool(change.doubts) and change.doubts[0].score >= ERROR_SCORE
        is_decided = any(fault["new"] == change.new and fault.get("judged") for fault in one.faults.values())
        if is_decided or (not is_error and (change in upheld or one.page.checked_text is None)):
            continue
        if message := change.doubts[0].message if change.doubts else change.message * (change.kind == "added"):
            one.add(fault_of("unsupported", source, change, message) | {"severity": "error" if is_error else "warning"})


def fault_of(
    kind: Literal["corruption", "deletion", "unsupported", "pending"], source: Examined, change: Change, message: str
) -> Fault:
    found = (change.doubts[0].evidence if change.doubts and kind == "unsupported" else None) or change.evidence
    return Fault(
        kind=kind,
        old=change.old,
        new=change.new,
        typed=source.typed(change.old) if change.old else "",
        line=change.line,
        message=message,
        evidence={"source": found.source, "place": found.place, "text": found.text} if found else None,
        severity="error",
    )


def _earlier_fault(source: Examined, change: Change, has_judge: bool) -> Fault | None:
    """A corruption lasts while its words do, and no verdict is lost on a machine without a judge."""
    same = (fault for fault in source.known.values() if (fault["old"], fault["new"]) == (change.old, change.new))
    return next((one for one in same if one["kind"] == "corruption" or (one.get("judged") and not has_judge)), None)


def _says_something_new(change: Change) -> bool:
    return bool(change.new) and change.kind != "correction" and letters(change.new) != letters(change.old)


def _statements(page: WikiPage) -> list[str]:
    return sorted(claim.text for claim in page.claims)


def _cited_before(sources: Sources, one: Examined) -> Cited:
    """Dropping a source from the page's list closes no fault."""
    cited = sources.cited_by(one.checked)
    cited.sources |= {found["source"] for fault in one.known.values() if fault["old"] and (found := fault["evidence"])}
    return cited


class _Elsewhere:
    """The statements of the unchanged pages. A page is parsed only if it has a statement's longer words."""

    def __init__(self, pages: list[UserPage]) -> None:
        self._pages = pages
        self._said: dict[UserPage, set[str]] = {}

    @cached_property
    def _texts(self) -> list[str]:
        return [page.checked_text or "" for page in self._pages]

    def __contains__(self, statement: object) -> bool:
        # A row's statement also names its columns, and a link's is its label: all are somewhere in the text.
        words = sorted(set(re.findall(r"[^\W_]{4,}", str(statement))), key=len, reverse=True)
        for page, text in zip(self._pages, self._texts, strict=True):
            if all(word in text for word in words):
                if page not in self._said:
                    self._said[page] = {claim.text for claim in parse(page.path, text).claims}
                if statement in self._said[page]:
                    return True
        return False
