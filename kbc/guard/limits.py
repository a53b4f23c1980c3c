"""The guard: counting outside edits as rounds, and saying whether a limit is reached."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from kbc.adoption.wiki import UserWiki
from kbc.config import GuardSettings
from kbc.guard.fidelity import Fidelity, measure_fidelity
from kbc.store.layout import INSTRUCTIONS
from kbc.store.schema_files import instructions_digest
from kbc.store.spans import span_of
from kbc.text.size import counted
from kbc.wiki.survey import FoundPage, Survey, survey_wiki
from kbc.workspace import Workspace

AWAITS_THE_JUDGE = "A rewording waits for the judge. Run `kbc jobs`, or `kbc rebuild` to undo it."

_PAGES_NAMED = 3


class _Wear(NamedTuple):
    path: str
    rounds: int
    has_new_edit: bool
    fidelity: float


@dataclass
class Inspection:
    """The wiki as it stands on disk."""

    ws: Workspace
    survey: Survey

    @cached_property
    def user_wiki(self) -> UserWiki:
        return UserWiki(self.ws, self.survey)

    @cached_property
    def fidelity(self) -> dict[str, Fidelity]:
        """Of each page that was edited, by id."""
        return {page: measure_fidelity(self.ws, found) for page, found in self.survey.items() if _is_weighed(found)}

    @property
    def altered_listings(self) -> list[FoundPage]:
        """They have no rounds and trip nothing, since any write puts them right."""
        listings = (found for found in self.survey.values() if not found.record.counts_rounds and _is_weighed(found))
        return [found for found in listings if self.score(found) < 1]

    def score(self, found: FoundPage, trusting: bool = False) -> float:
        if not found.drift:
            return 1.0
        fidelity = self.fidelity[found.record.id]
        return fidelity.best_score if trusting else fidelity.score

    @cached_property
    def pages(self) -> list[FoundPage]:
        return sorted(
            (found for found in self.survey.values() if found.record.counts_rounds), key=lambda found: found.record.path
        )

    def waits_for_the_judge(self) -> bool:
        """Whether the guard would be clear if every rewording that an agent has yet to judge were passed."""
        return not self.reasons(trusting=True) and bool(self.reasons())

    def reasons(self, trusting: bool = False) -> list[str]:
        """Why the guard is tripped. An outside edit counts even before it is recorded."""
        ws, limits = self.ws, self.ws.settings.guard
        wear = [
            _Wear(found.record.path, len(ws.rounds_of(found.record)), found.has_new_edit, self.score(found, trusting))
            for found in self.pages
        ]
        reasons = _limits_reached(limits, wear + self._users_wear(), ws.rounds.total)
        if limits.max_age_days and ws.state.built_at:
            days = (datetime.now(UTC) - datetime.fromisoformat(ws.state.built_at)).total_seconds() / 86400
            if days > limits.max_age_days:
                reasons.append(f"the wiki was built {days:.1f} days ago (max_age_days is {limits.max_age_days})")
        engine = ws.state.engine if ws.state.pins and ws.compiles_a_wiki else None
        if engine and engine["instructions"] != instructions_digest(ws.root):
            reasons.append(f"{INSTRUCTIONS} has changed since the wiki was built")
        return reasons

    def is_tripped_by_the_user(self) -> bool:
        """Whether the user's own pages reach a limit, which no automatic rebuild may clear."""
        return bool(_limits_reached(self.ws.settings.guard, self._users_wear(), len(self.user_wiki.round_ids())))

    def _users_wear(self) -> list[_Wear]:
        wiki = self.user_wiki
        return [_Wear(page.path, wiki.rounds(page), page.has_new_edit, wiki.fidelity(page)) for page in wiki.pages]

    def record_outside_edits(self, but: Container[str] = ()) -> None:
        """One round for each page that changed, and none for a page that was only renamed."""
        ws = self.ws
        for found in (found for found in self.pages if found.record.family not in but):
            record = found.record
            if found.path and found.path != record.path:
                ws.ledger.add("rename", page=record.id, path=found.path)
                record.path = found.path
            if found.has_new_edit:
                fidelity = self.fidelity[record.id]
                ws.ledger.add("outside", path=record.path, pages=[ws.touch(record)], fidelity=round(fidelity.score, 4))
                # An added line that raw supports is a chosen span: it comes back in the source's words.
                spans = ([span_of(ws.index, fact) for fact in claim.facts] for _, claim in fidelity.supported)
                if added := [{"spans": found_spans} for found_spans in spans]:
                    ws.ledger.add("choose", page=record.family, added=added)
            record.counted = found.drift.signature if found.drift else ""
        self.user_wiki.record(but)


def _limits_reached(limits: GuardSettings, pages: list[_Wear], recorded: int) -> list[str]:
    reasons = _some(
        f"{page.path} has {counted(rounds, 'round')} (max_page_rounds is {limits.max_page_rounds})"
        for page in pages
        if (rounds := page.rounds + page.has_new_edit) >= limits.max_page_rounds
    )
    total = recorded + sum(page.has_new_edit for page in pages)
    if total >= limits.max_total_rounds:
        reasons.append(
            f"{counted(total, 'write')} since the last rebuild (max_total_rounds is {limits.max_total_rounds})"
        )
    return reasons + _some(
        f"{page.path} has fidelity {page.fidelity:.3f} (min_fidelity is {limits.min_fidelity})"
        for page in pages
        if page.fidelity < limits.min_fidelity
    )


def _is_weighed(found: FoundPage) -> bool:
    """Git's union of two listings has lines of both sides, which are nobody's edit."""
    return bool(found.drift and (found.record.counts_rounds or (found.path and not found.record.merged)))


def inspect(ws: Workspace) -> Inspection:
    return Inspection(ws, survey_wiki(ws))


def _some(reasons: Iterable[str]) -> list[str]:
    found = list(reasons)
    more = len(found) - _PAGES_NAMED
    return found[:_PAGES_NAMED] + ([f"and so for {counted(more, 'more page')}"] if more > 0 else [])
