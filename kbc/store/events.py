"""The ledger's events. docs/format.md says what each key means. Readers ignore unknown keys and types."""

from typing import Any, Literal, NotRequired, TypedDict

Touch = tuple[str, int, int]
"""How a round names a page: its id, the part, and how many parts there were."""


class Span(TypedDict):
    """Evidence that outlives a recompile."""

    source: str
    sentences: list[str]
    near: int


class ClaimRow(TypedDict):
    spans: list[Span]
    text: NotRequired[str]
    verifier: NotRequired[str]
    synthesis: NotRequired[bool]


class Choice(TypedDict):
    spans: list[Span]
    beside: NotRequired[str | None]
    """The fact after which it stands."""


class Addition(Choice):
    text: str
    facts: list[str]
    replaces: str | None
    was_on_page: bool
    verbatim: bool
    verifier: NotRequired[str]
    synthesis: NotRequired[bool]


class Event(TypedDict):
    v: int
    id: str
    seq: int
    at: str
    type: str


class Round(Event):
    pages: list[Touch]


class Engine(Event):
    model: str
    instructions: str
    style: NotRequired[str]


class Pinned(Event):
    source: str
    path: str
    sha256: str
    why: Literal["added", "accepted", "moved"]


# "from" is a keyword.
_MovedFrom = TypedDict("_MovedFrom", {"from": NotRequired[str]})


class Retired(Event, _MovedFrom):
    source: str
    path: str
    sha256: str | None
    again: NotRequired[bool]


class Reread(Event):
    source: str
    path: str
    reworded: dict[str, list[str]]
    lost: list[str]


class Fetched(Event):
    path: str
    sha256: str
    url: str


class Answered(Event):
    page: str
    claims: list[ClaimRow]
    on: list[str]
    model: str
    waiting: bool
    evidence: list[tuple[str, bool]]
    research: NotRequired[str]
    raw: str
    pins: dict[str, str]


class Filed(Answered, Round):
    question: str
    inherits: NotRequired[list[str]]


class Kept(Round):
    page: str
    title: str
    kind: str
    brief: str
    outline: list[str]
    facts: list[str]
    spans: list[Span]
    """One for each of `facts`."""
    sections: NotRequired[list[dict[str, Any]]]
    """The sentences that an agent handed in."""


class Withdrawn(Event):
    page: str


class Edited(Round):
    page: str
    path: str
    title: str
    replacements: list[list[str]]
    added: list[Addition]
    removed: list[str]


class EditedOutside(Round):
    path: str
    fidelity: float | None


class Chosen(Event):
    page: str
    added: list[Choice]


class Renamed(Event):
    page: str
    path: str


class SetAside(Event):
    page: str
    path: str
    title: str
    reason: str
    text: str
    original: NotRequired[str]
    note: NotRequired[str]
    spans: NotRequired[list[Span]]
    fact: NotRequired[str | None]
    statements: NotRequired[list[dict[str, Any]]]
    replacements: NotRequired[list[list[str]]]
    question: NotRequired[bool]
    own_tail: NotRequired[bool]
    owner: NotRequired[Literal["user"]]
    in_its_place: NotRequired[str]
    """On a user's page, the statement that stands where the item's text did."""
    typed: NotRequired[str]
    after: NotRequired[str]
    """These two are as in a `Fault`."""


class Resolved(Event):
    item: str
    action: str


class Banned(Event):
    spans: list[Span]


class Rebuilt(Event):
    clears: list[str]
    seed: int
    reasons: list[str]
    fidelity: float
    raw: str
    verdicts: dict[str, int]


class Blocked(Event):
    questions: list[str]
    inputs: str
    seed: int
    verdicts: dict[str, int]


class RolledBack(Event):
    snapshot: str
    restores: list[str]
    clears: list[str]


class UserPageRow(TypedDict):
    """What a link needs to find one of the user's pages, and how its statements stood at adoption."""

    path: str
    title: str
    aliases: NotRequired[list[str]]
    kinds: NotRequired[list[str]]
    standings: NotRequired[dict[str, int]]


class Adopted(Event):
    folder: str
    instead_of: str
    """kbc compiles no wiki while the `wiki` setting is this."""
    records: dict[str, UserPageRow]


class Released(Event):
    page: str
    path: str
    why: Literal["deleted", "handed over"]


class RawQuote(TypedDict):
    source: str
    place: str
    text: str


class Fault(TypedDict):
    """What an edit did to one statement of a user's page."""

    kind: Literal["corruption", "deletion", "unsupported", "pending"]
    old: str
    new: str
    typed: str
    """The Markdown of `old`."""
    line: int
    message: str
    evidence: RawQuote | None
    severity: Literal["error", "warning"]
    judged: NotRequired[bool]
    after: NotRequired[str]
    """The text that stood before a deleted statement."""


class FaultsChanged(Event):
    page: str
    opened: dict[str, Fault]
    closed: list[str]
    statements: int


SHAPES: dict[str, Any] = {
    "init": Event,
    "upgrade": Event,
    "engine": Engine,
    "pin": Pinned,
    "retire": Retired,
    "reread": Reread,
    "fetch": Fetched,
    "file": Filed,
    "answer": Answered,
    "keep": Kept,
    "unfile": Withdrawn,
    "edit": Edited,
    "outside": EditedOutside,
    "choose": Chosen,
    "rename": Renamed,
    "aside": SetAside,
    "resolve": Resolved,
    "suppress": Banned,
    "rebuild": Rebuilt,
    "blocked": Blocked,
    "rollback": RolledBack,
    "adopt": Adopted,
    "faults": FaultsChanged,
    "release": Released,
}
"""By `type`."""

AnyEvent = dict[str, Any]
"""An event whose type is not known yet."""
