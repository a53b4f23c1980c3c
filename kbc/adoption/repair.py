"""The rebuild of the user's pages: corrupted statements go back as they were, and nothing else is rewritten."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from kbc.adoption.aside import set_aside
from kbc.adoption.contents import contents_of
from kbc.adoption.edits import Faults, fault_id
from kbc.adoption.pages import UserPage, text_of
from kbc.adoption.rewriting import markdown_of, replace_statement
from kbc.adoption.sources import parse
from kbc.adoption.wiki import UserWiki
from kbc.facts import short_id
from kbc.results import FactChange
from kbc.results.guard import Check
from kbc.store.events import Fault
from kbc.text.size import counted
from kbc.wiki.contents import Contents

_ORIGIN = "edited page"


@dataclass
class _Repaired:
    page: UserPage
    data: bytes
    faults: list[Fault]
    restored: list[Fault] = field(default_factory=list)


class Repair:
    """Works out the new pages. Nothing is staged before `apply`."""

    def __init__(self, wiki: UserWiki) -> None:
        self._wiki, self._ws = wiki, wiki.ws
        due = (page for page in wiki.pages if wiki.faults(page) or wiki.rounds(page) or not page.exists)
        self._with_rounds = {page for page in wiki.pages if page.exists and wiki.rounds(page)}
        self._pages = [_repaired(page, wiki.faults(page)) for page in due]

    def changes(self) -> list[FactChange]:
        return [FactChange(one.page.path, "altered", f["new"], f["old"]) for one in self._pages for f in one.restored]

    def checks(self) -> list[Check]:
        """Each new page is read back: it must have the restored statements, and all the others of the old."""
        return [check for one in self._pages for check in _read_back(one)]

    def contents(self) -> tuple[Contents, Contents]:
        """All the pages before and after, for questions to be put to."""
        old = {
            page.id: contents_of(page.path, page.data, {fault["new"] for fault in self._wiki.faults(page).values()})
            for page in self._wiki.pages
        }
        return old, old | {one.page.id: contents_of(one.page.path, one.data) for one in self._pages if one.restored}

    def judge_in_full(self) -> None:
        """Adds to the faults whatever the judge refuses on the pages with rounds, or has yet to see."""
        due = [one for one in self._pages if one.page in self._with_rounds]
        if not due or not self._wiki.has_judge:
            return
        from kbc.adoption.judging import judge_page

        sources = self._wiki.sources
        parsed = [parse(one.page.path, text_of(one.data)) for one in due]
        for one, rules in zip(due, sources.rules((page, sources.cited_by(page)) for page in parsed), strict=True):
            listed = {fault["new"] for fault in one.faults}
            one.faults += [fault for fault in judge_page(self._ws, rules) if fault["new"] not in listed]

    def apply(self) -> None:
        ws, wiki = self._ws, self._wiki
        waiting = set(ws.state.set_aside)
        for one in self._pages:
            pending = {fault_id(fault): fault for fault in one.faults if fault["kind"] == "pending"}
            for fault in (fault for fault in one.faults if fault["kind"] != "pending"):
                self._send_to_review(one, fault)
            if one.page.exists:
                wiki.rewrite(one.page, one.data)
                wiki.set_faults(one.page, pending, len(parse("", one.page.text).claims) if pending else 0)
            else:
                ws.ledger.add("release", page=one.page.id, path=one.page.path, why="deleted")
        if items := len(ws.state.set_aside.keys() - waiting):
            ws.notify(f"`kbc review` has {counted(items, 'item')} from your own pages.")
        if any(fault["kind"] == "pending" for one in self._pages for fault in one.faults):
            ws.notify("The judge has yet to see some statements of your pages. Run `kbc jobs`, then `kbc check`.")

    def _send_to_review(self, one: _Repaired, fault: Fault) -> None:
        page, kind = one.page, fault["kind"]
        fields: dict[str, Any] = {"original": fault["old"], "note": fault["message"]}
        if kind == "deletion":
            reason, text = "deleted", ""
            fields |= {"typed": fault["typed"], "after": fault.get("after", ""), "in_its_place": fault["new"]}
        elif fault in one.restored:
            reason, text = "altered", markdown_of(page.data, fault["new"], fault["line"])
            fields |= {"original": fault["typed"], "in_its_place": fault["old"]}
        else:
            reason, text = "unsupported", markdown_of(one.data, fault["new"], fault["line"])
            fields["original"] = fault["typed"]
            # What stays on the page is complained about once.
            fields |= {"note": f"{fault['message']} It is still on the page.", "id": short_id(page.id, fault["new"])}
        is_waiting = any(
            (item["page"], item["text"], item.get("original")) == (page.id, text, fields["original"])
            for item in self._ws.state.set_aside.values()
        )
        if (text or kind == "deletion") and not is_waiting:
            set_aside(self._ws, page, reason, text, fault["evidence"], **fields)


def _repaired(page: UserPage, faults: Faults) -> _Repaired:
    one = _Repaired(page, page.data, list(faults.values()))
    for fault in (fault for fault in one.faults if fault["kind"] == "corruption" and fault["typed"]):
        if data := replace_statement(one.data, fault["new"], fault["typed"], fault["line"]):
            one.data = data
            one.restored.append(fault)
    return one


def _read_back(one: _Repaired) -> list[Check]:
    path = one.page.path
    before, after = (Counter(c.text for c in parse(path, text_of(data)).claims) for data in (one.page.data, one.data))
    checks = []
    for fault in one.restored:
        question = fault["evidence"]["text"] if fault["evidence"] else fault["old"]
        verdict, new = ("repaired", fault["old"]) if fault["old"] in after else ("regressed", "")
        checks.append(Check(question, verdict, fault["new"], new, _ORIGIN, path, fault["message"]))
    for fault in (fault for fault in one.faults if fault["kind"] == "deletion"):
        reason = "it was deleted, and waits in review"
        checks.append(Check(fault["old"], "uncovered", "", "", _ORIGIN, path, reason))
    lost = before - after - Counter(fault["new"] for fault in one.restored)
    checks += [Check(text, "regressed", text, "", _ORIGIN, path, "the new page lost it") for text in lost]
    if before and not lost:
        checks.append(Check(f"Does {path} keep its other statements?", "same", "", "", _ORIGIN, path))
    return checks
