"""The user's pages as one command sees them: their rounds, faults and fidelity, and recording what changed."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from kbc.adoption.pages import UserPage, survey_user_pages
from kbc.audit.folders import is_content
from kbc.facts import short_id
from kbc.models.naming import asked_model, judging_model
from kbc.results.adoption import UserStatement
from kbc.store.events import Fault, UserPageRow
from kbc.store.files import sha256
from kbc.store.layout import RAW, copy_path
from kbc.wiki.survey import Survey
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.adoption.edits import Examined
    from kbc.adoption.sources import Sources

DAMAGE = ("corruption", "deletion")
"""The kinds of fault that lower a page's fidelity."""


class UserWiki:
    """Empty in a base that has adopted nothing. An edit counts even before it is recorded."""

    def __init__(self, ws: Workspace, survey: Survey) -> None:
        self.ws = ws
        self.kbcs = {path for found in survey.values() for path in (found.path, found.record.path) if path}
        self.pages = survey_user_pages(ws, self.kbcs)
        self.news: list[tuple[UserPage, Fault]] = []
        """The faults that `record` opened."""

    @property
    def has_judge(self) -> bool:
        return judging_model(self.ws.settings, asked_model(self.ws)) is not None

    @cached_property
    def sources(self) -> "Sources":
        from kbc.adoption.sources import Sources

        return Sources(self.ws, self.pages)

    @cached_property
    def examined(self) -> dict[str, "Examined"]:
        """By id, the pages whose faults may be other than the ledger says."""
        return self.examine({page: page.text for page in self.pages if page.differs or self._awaits_the_judge(page)})

    def examine(self, texts: dict[UserPage, str]) -> dict[str, "Examined"]:
        if not texts:
            return {}
        from kbc.adoption.examining import examine

        return examine(self.ws, self.sources, self.pages, texts, self.has_judge)

    def faults(self, page: UserPage) -> dict[str, Fault]:
        examined = self.examined.get(page.id)
        return examined.faults if examined else self.ws.state.faults.get(page.id, {})

    def fidelity(self, page: UserPage) -> float:
        examined = self.examined.get(page.id)
        return _fidelity(self.faults(page), examined.statements if examined else self.ws.state.statements.get(page.id))

    def rounds(self, page: UserPage) -> int:
        """Those that are recorded."""
        return len(self.ws.rounds.ids(page.id, 1, 1))

    def round_ids(self) -> set[str]:
        return {name for page in self.pages for name in self.ws.rounds.ids(page.id, 1, 1)}

    def statements(self, pages: Sequence[UserPage]) -> Iterator[list[UserStatement]]:
        """For each page, its statements with their offsets, standing and evidence."""
        from kbc.adoption.standing import rules_of, statements_of

        for page, rules in zip(pages, rules_of(self.sources, pages), strict=True):
            yield list(statements_of(self.ws, rules, self.faults(page)))

    def record(self, but: Container[str] = ()) -> None:
        """Adopts the new pages, follows renames, and counts a round for each edited page. The caller publishes."""
        ws, due = self.ws, [page for page in self.pages if page.id not in but]
        for page in due:
            if page.row and page.row["path"] != page.path and page.exists:
                ws.ledger.add("rename", page=page.id, path=page.path)
                page.row = ws.state.user_pages[page.id]
        examined = [self.examined.pop(page.id) for page in due if page.id in self.examined]
        self._describe(examined)
        for one in examined:
            if one.page.has_new_edit:
                self.count_round(one)
            self.news += [(one.page, fault) for name, fault in one.faults.items() if name not in one.known]
            self.set_faults(one.page, one.faults, one.statements)
            if one.page.differs:
                self.keep_copy(one.page)

    def adopt(self, rows: dict[UserPage, UserPageRow]) -> None:
        if rows and (adoption := self.ws.state.adoption):
            where = {"folder": adoption["folder"], "instead_of": adoption["instead_of"]}
            self.ws.ledger.add("adopt", **where, records={page.id: row for page, row in rows.items()})
        for page, row in rows.items():
            page.row = row

    def count_round(self, examined: "Examined") -> None:
        page, fidelity = examined.page, _fidelity(examined.faults, examined.statements)
        # Two clones that both see one commit's edit give its round the same id, and count it once.
        earlier = sum(event["pages"][0][0] == page.id for event in self.ws.state.rounds.values() if event["pages"])
        name = short_id(page.id, page.checked_text or "", examined.text, str(earlier))
        self.ws.ledger.add("outside", id=name, path=page.path, pages=[(page.id, 1, 1)], fidelity=round(fidelity, 4))

    def set_faults(self, page: UserPage, faults: dict[str, Fault], statements: int) -> None:
        state = self.ws.state
        known = state.faults.get(page.id, {})
        if faults.keys() != known.keys() or (faults and statements != state.statements[page.id]):
            opened = {name: fault for name, fault in faults.items() if name not in known}
            closed = [name for name in known if name not in faults]
            self.ws.ledger.add("faults", page=page.id, opened=opened, closed=closed, statements=statements)

    def keep_copy(self, page: UserPage) -> None:
        """Makes the page's present text the one that was last checked."""
        if page.exists:
            self.ws.journal.write(copy_path(page.id), page.text.encode("utf-8", "replace"))
        else:
            self.ws.journal.delete(copy_path(page.id))
        page.checked_text, page.differs = page.text if page.exists else None, False

    def rewrite(self, page: UserPage, data: bytes) -> None:
        """Only for what the user asked for. A save that comes before the publish wins."""
        if data != page.data:
            about = {"owner": "user", "touch": (page.id, 1, 1), "title": page.title}
            self.ws.journal.write(page.path, data, before=sha256(page.data), **about)
            page.data, page.exists = data, True
            self.keep_copy(page)

    def may_create(self, page: UserPage) -> bool:
        """A clone can bring any ledger, so the path of a page that is gone is not taken on trust."""
        assert self.ws.state.adoption
        file, root = (self.ws.root / page.path).resolve(), self.ws.root
        is_inside = file.is_relative_to(root / self.ws.state.adoption["folder"]) and not file.is_relative_to(root / RAW)
        return is_inside and is_content(page.path) and not file.exists()

    def _describe(self, examined: Iterable["Examined"]) -> None:
        """Brings the names by which other pages link to these up to date."""
        rows: dict[UserPage, UserPageRow] = {}
        for one in (one for one in examined if one.page.exists):
            from kbc.adoption.sources import row_of

            row = row_of(one.now)
            if one.page.row is None and one.rules:
                from kbc.adoption.standing import count_standings

                row["standings"] = count_standings(one.rules)
            elif one.page.row and "standings" in one.page.row:
                row["standings"] = one.page.row["standings"]
            rows |= {one.page: row} if row != one.page.row else {}
        self.adopt(rows)

    def _awaits_the_judge(self, page: UserPage) -> bool:
        waiting = any(fault["kind"] == "pending" for fault in self.ws.state.faults.get(page.id, {}).values())
        return waiting and self.has_judge


def _fidelity(faults: dict[str, Fault], statements: int | None) -> float:
    damaged = sum(fault["kind"] in DAMAGE for fault in faults.values())
    return 1 - damaged / max(statements or 0, damaged) if damaged else 1.0
