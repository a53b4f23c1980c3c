"""What stands against the pages that changed.

A page is held against its baseline: the text that was last checked, with its open faults undone. So a fault is
found again for as long as it lasts, however often its statement is reworded, and closes once it is put right.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from kbc.adoption.edits import Edit, Examined, Faults
from kbc.adoption.pages import UserPage
from kbc.adoption.sources import Sources, parse
from kbc.audit.changes import Change, classify
from kbc.audit.citations import Cited
from kbc.audit.corpus import letters
from kbc.audit.pages import WikiPage
from kbc.audit.results import ERROR_SCORE
from kbc.workspace import Workspace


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
    for one, earlier, now in zip(reworded, rules, rules[len(before) :], strict=False):
        one.earlier_rules, one.rules = earlier, now
    by_path, elsewhere = {one.page.path: one for one in reworded}, _Elsewhere(others)
    cut = {fault["old"] for page in others for fault in ws.state.faults.get(page.id, {}).values()}
    undecided = []
    for change in classify(rules[: len(before)], rules[len(before) :], elsewhere):
        edit = Edit(change, by_path[change.page], by_path[change.old_page or change.page])
        if lasting := _lasting_faults(edit, has_judge):
            edit.page.faults |= lasting
        elif change.kind in ("corruption", "deletion"):
            edit.add_fault(change.kind, change.message)
        elif _is_open(change) and (change.old or not (change.new in cut or change.new in elsewhere)):
            undecided.append(edit)
    # A new page answers only for what the rules convict it of.
    if has_judge and (asked := [edit for edit in undecided if not edit.page.is_new]):
        from kbc.adoption.judging import judge_edits

        judge_edits(ws, asked)
    for edit in undecided:
        _raise_doubts(edit)


def _raise_doubts(edit: Edit) -> None:
    """What the rules hold against a new wording. No judge overrides their errors."""
    change = edit.change
    is_error = bool(change.doubts) and change.doubts[0].score >= ERROR_SCORE
    if edit.ruling == "refused" or (not is_error and (edit.ruling == "upheld" or edit.page.is_new)):
        return
    if change.doubts:
        edit.add_fault("unsupported", change.doubts[0].message, "error" if is_error else "warning")
    elif change.kind == "added" and change.message and edit.ruling != "pending":
        edit.add_fault("unsupported", change.message, "warning")


def _lasting_faults(edit: Edit, has_judge: bool) -> Faults:
    """A corruption lasts while its words do, and no verdict is lost on a machine without a judge."""
    words = edit.change.old, edit.change.new
    same = {name: fault for name, fault in edit.origin.known.items() if (fault["old"], fault["new"]) == words}
    lasts = any(fault["kind"] == "corruption" or (fault.get("judged") and not has_judge) for fault in same.values())
    return same if lasts and (edit.change.new or edit.change.evidence) else {}


def _is_open(change: Change) -> bool:
    """Whether its words changed in a way that code has found neither right nor wrong. A move has no evidence."""
    if not change.new:
        return change.evidence is not None
    return change.kind != "correction" and letters(change.new) != letters(change.old)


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
