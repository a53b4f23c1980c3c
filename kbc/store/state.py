"""What the ledger's events add up to. docs/format.md specifies each event."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from kbc.facts import short_id

Event = dict[str, Any]
Span = dict[str, Any]
"""Evidence that outlives a recompile: {"source": id, "sentences": [text], "near": position}."""


@dataclass(frozen=True, slots=True)
class Pin:
    source: str
    path: str
    sha256: str


@dataclass(slots=True)
class FiledQuestion:
    id: str
    text: str
    filed: Event
    """The latest file-back, whose spans are the intent that a rebuild keeps."""
    answer: Event
    """The latest answer: that file-back, or a later answering."""


@dataclass
class State:
    pins: dict[str, Pin] = field(default_factory=dict)
    retired: dict[str, Event] = field(default_factory=dict)
    """Files that stay in raw/ although their facts were removed, by path."""
    fetched: dict[str, Event] = field(default_factory=dict)
    """Where and when a download came from, by its hash."""
    engine: Event | None = None
    rounds: dict[str, Event] = field(default_factory=dict)
    """Every write that ever counted as a round."""
    cleared: set[str] = field(default_factory=set)
    questions: dict[str, FiledQuestion] = field(default_factory=dict)
    edits: list[Event] = field(default_factory=list)
    chosen: list[Event] = field(default_factory=list)
    suppressed: list[Span] = field(default_factory=list)
    reworded: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By source: sentences that a later reader shows differently, and the sentences that they became."""
    renamed: dict[str, str] = field(default_factory=dict)
    set_aside: dict[str, Event] = field(default_factory=dict)
    rebuilds: list[Event] = field(default_factory=list)
    blocked: Event | None = None
    """The last rebuild that failed its check, unless one was published since."""
    blocking_questions: dict[str, None] = field(default_factory=dict)
    paused: bool = False
    built_at: str = ""

    def live_rounds(self) -> list[Event]:
        return [event for event in self.rounds.values() if event["id"] not in self.cleared]

    def raw_digest(self) -> str:
        return short_id(*sorted(f"{pin.path} {pin.sha256}" for pin in self.pins.values()))

    def apply(self, event: Event) -> None:
        if "pages" in event:
            self.rounds[event["id"]] = event
        match event["type"]:
            case "pin":
                self.pins[event["source"]] = Pin(event["source"], event["path"], event["sha256"])
                self.retired.pop(event["path"], None)
            case "retire":
                self.pins.pop(event["source"], None)
                self.retired.pop(event.get("from") or event["path"], None)
                if event["sha256"]:
                    self.retired[event["path"]] = event
            case "fetch":
                self.fetched.setdefault(event["sha256"], event)
            case "reread":
                self.reworded.setdefault(event["source"], {}).update(event["reworded"])
            case "engine":
                self.engine = event
                self.built_at = self.built_at or event["at"]
            case "file":
                self.questions[event["page"]] = FiledQuestion(event["page"], event["question"], event, event)
            case "answer" if event["page"] in self.questions:
                self.questions[event["page"]].answer = event
            case "unfile":
                self.questions.pop(event["page"], None)
            case "edit":
                self.edits.append(event)
            case "choose":
                self.chosen.append(event)
            case "suppress":
                self.suppressed += event["spans"]
            case "rename":
                self.renamed[event["page"]] = event["path"]
            case "aside":
                self.set_aside[event["id"]] = event
            case "resolve":
                self.set_aside.pop(event["item"], None)
            case "rebuild":
                self.rebuilds.append(event)
                self.cleared.update(event["clears"])
                self.blocked, self.paused, self.built_at = None, False, event["at"]
            case "blocked":
                self.blocked = event
                self.blocking_questions.update(dict.fromkeys(event["questions"]))
            case "rollback":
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
            for inherited in live_ids.intersection(event.get("inherits", ())):
                self._touches.setdefault(event["page"], []).append((inherited, 1, 1))

    def __contains__(self, family: str) -> bool:
        return family in self._touches

    def ids(self, family: str, part: int, parts: int) -> set[str]:
        touches = self._touches.get(family, ())
        return {event for event, touched, of in touches if min(touched, parts) == part or part > of}
