"""One changed page and one changed statement, with the faults that are found in them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from kbc.adoption.pages import UserPage
from kbc.adoption.sources import parse
from kbc.audit.changes import Change
from kbc.audit.pages import Claim, WikiPage
from kbc.audit.rules import PageRules
from kbc.facts import short_id
from kbc.store.events import Fault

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
    earlier_rules: PageRules | None = None

    @cached_property
    def now(self) -> WikiPage:
        return parse(self.page.path, self.text)

    @cached_property
    def checked(self) -> WikiPage:
        return parse(self.page.path, self.page.checked_text or "")

    @property
    def is_new(self) -> bool:
        return self.page.checked_text is None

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


@dataclass(eq=False)
class Edit:
    change: Change
    page: Examined
    origin: Examined
    """Where the old statement stood."""
    ruling: Literal["", "upheld", "refused", "pending"] = ""
    """The judge's, on the new wording."""

    def add_fault(
        self,
        kind: Literal["corruption", "deletion", "unsupported", "pending"],
        message: str,
        severity: Literal["error", "warning"] = "error",
        judged: bool = False,
    ) -> None:
        change = self.change
        found = (change.doubts[0].evidence if change.doubts and kind == "unsupported" else None) or change.evidence
        fault = Fault(
            kind=kind,
            old=change.old,
            new=change.new,
            typed=self.origin.typed(change.old) if change.old else "",
            line=change.line,
            message=message,
            evidence={"source": found.source, "place": found.place, "text": found.text} if found else None,
            severity=severity,
        )
        self.page.add(fault | {"judged": True} if judged else fault)
