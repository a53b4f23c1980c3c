"""What the ledger's events add up to. docs/format.md specifies each event."""

from dataclasses import dataclass, field
from functools import cache
from typing import cast

from kbc.facts import short_id
from kbc.store import events


@dataclass(frozen=True, slots=True)
class Pin:
    source: str
    path: str
    sha256: str


@dataclass(slots=True)
class FiledQuestion:
    id: str
    text: str
    filed: events.Filed
    """The latest file-back, whose spans are the intent that a rebuild keeps."""
    answer: events.Answered
    """The latest answer: that file-back, or a later answering."""


@dataclass
class State:
    pins: dict[str, Pin] = field(default_factory=dict)
    retired: dict[str, events.Retired] = field(default_factory=dict)
    """Files that stay in raw/ although their facts were removed, by path."""
    fetched: dict[str, events.Fetched] = field(default_factory=dict)
    """Where and when a download came from, by its hash."""
    engine: events.Engine | None = None
    rounds: dict[str, events.Round] = field(default_factory=dict)
    """Every write that ever counted as a round."""
    cleared: set[str] = field(default_factory=set)
    questions: dict[str, FiledQuestion] = field(default_factory=dict)
    kept: dict[str, events.Kept] = field(default_factory=dict)
    """The intent of each kept page, by its id."""
    edits: list[events.Edited] = field(default_factory=list)
    chosen: list[events.Chosen] = field(default_factory=list)
    suppressed: list[events.Span] = field(default_factory=list)
    reworded: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By source: sentences that a later reader shows differently, and the sentences that they became."""
    renamed: dict[str, str] = field(default_factory=dict)
    set_aside: dict[str, events.SetAside] = field(default_factory=dict)
    rebuilds: list[events.Rebuilt] = field(default_factory=list)
    blocked: events.Blocked | None = None
    """The last rebuild that failed its check, unless one was published since."""
    blocking_questions: dict[str, None] = field(default_factory=dict)
    paused: bool = False
    built_at: str = ""
    adoption: events.Adopted | None = None
    user_pages: dict[str, events.UserPageRow] = field(default_factory=dict)
    faults: dict[str, dict[str, events.Fault]] = field(default_factory=dict)
    """What stands against each of the user's pages, by its id and then by the fault's."""
    statements: dict[str, int] = field(default_factory=dict)
    """How many each page with faults has, the deleted ones included."""

    def compiles_into(self, wiki: str) -> bool:
        """False where the user's own wiki stands in place of kbc's."""
        return self.adoption is None or self.adoption["instead_of"] != wiki

    def live_rounds(self) -> list[events.Round]:
        return [event for event in self.rounds.values() if event["id"] not in self.cleared]

    def raw_digest(self) -> str:
        return short_id(*sorted(f"{pin.path} {pin.sha256}" for pin in self.pins.values()))

    def apply(self, event: events.AnyEvent) -> None:
        if "pages" in event:
            self.rounds[event["id"]] = cast(events.Round, event)
        if handler := getattr(self, f"_on_{event['type']}", None):
            handler(event)

    def _on_pin(self, event: events.Pinned) -> None:
        self.pins[event["source"]] = Pin(event["source"], event["path"], event["sha256"])
        self.retired.pop(event["path"], None)

    def _on_retire(self, event: events.Retired) -> None:
        self.pins.pop(event["source"], None)
        self.retired.pop(event.get("from") or event["path"], None)
        if event["sha256"]:
            self.retired[event["path"]] = event

    def _on_reread(self, event: events.Reread) -> None:
        self.reworded.setdefault(event["source"], {}).update(event["reworded"])

    def _on_fetch(self, event: events.Fetched) -> None:
        self.fetched.setdefault(event["sha256"], event)

    def _on_engine(self, event: events.Engine) -> None:
        self.engine = event
        self.built_at = self.built_at or event["at"]

    def _on_file(self, event: events.Filed) -> None:
        self.questions[event["page"]] = FiledQuestion(event["page"], event["question"], event, event)

    def _on_answer(self, event: events.Answered) -> None:
        if event["page"] in self.questions:
            self.questions[event["page"]].answer = event

    def _on_unfile(self, event: events.Withdrawn) -> None:
        self.questions.pop(event["page"], None)
        self.kept.pop(event["page"], None)

    def _on_keep(self, event: events.Kept) -> None:
        self.kept[event["page"]] = event

    def _on_edit(self, event: events.Edited) -> None:
        self.edits.append(event)

    def _on_choose(self, event: events.Chosen) -> None:
        self.chosen.append(event)

    def _on_suppress(self, event: events.Banned) -> None:
        self.suppressed += event["spans"]

    def _on_rename(self, event: events.Renamed) -> None:
        if row := self.user_pages.get(event["page"]):
            self.user_pages[event["page"]] = row | {"path": event["path"]}
        else:
            self.renamed[event["page"]] = event["path"]

    def _on_adopt(self, event: events.Adopted) -> None:
        self.adoption = event
        self.user_pages |= event["records"]

    def _on_faults(self, event: events.FaultsChanged) -> None:
        standing = self.faults.get(event["page"], {}) | event["opened"]
        self.faults[event["page"]] = {name: fault for name, fault in standing.items() if name not in event["closed"]}
        self.statements[event["page"]] = event["statements"]

    def _on_release(self, event: events.Released) -> None:
        self.user_pages.pop(event["page"], None)
        self.faults.pop(event["page"], None)

    def _on_aside(self, event: events.SetAside) -> None:
        self.set_aside[event["id"]] = event

    def _on_resolve(self, event: events.Resolved) -> None:
        self.set_aside.pop(event["item"], None)

    def _on_rebuild(self, event: events.Rebuilt) -> None:
        self.rebuilds.append(event)
        self.cleared.update(event["clears"])
        self.blocked, self.paused, self.built_at = None, False, event["at"]

    def _on_blocked(self, event: events.Blocked) -> None:
        self.blocked = event
        self.blocking_questions.update(dict.fromkeys(event["questions"]))

    def _on_rollback(self, event: events.RolledBack) -> None:
        self.cleared = (self.cleared | set(event["clears"])) - set(event["restores"])
        self.paused = True


@cache
def part_id(family: str, part: int) -> str:
    """The id of one file of a page. The first part keeps the page's own."""
    return family if part == 1 else short_id(family, str(part))


class RoundCounts:
    """Live rounds by page. A part that was split off later inherits the rounds of the page it came from."""

    def __init__(self, state: State) -> None:
        live = state.live_rounds()
        live_ids = {event["id"] for event in live}
        self.total = len(live)
        self._touches: dict[str, list[tuple[str, int, int]]] = {}
        for event in live:
            for family, part, parts in event["pages"]:
                self._touches.setdefault(family, []).append((event["id"], part, parts))
            if event["type"] == "file":
                filed = cast(events.Filed, event)
                for inherited in live_ids.intersection(filed.get("inherits", ())):
                    self._touches.setdefault(filed["page"], []).append((inherited, 1, 1))

    def __contains__(self, family: str) -> bool:
        return family in self._touches

    def ids(self, family: str, part: int, parts: int) -> set[str]:
        touches = self._touches.get(family, ())
        return {event for event, touched, of in touches if min(touched, parts) == part or part > of}
