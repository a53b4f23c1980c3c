"""Everything that a viewer shows, from one state of the base."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from kbc.browse import dashboard, pages, sources
from kbc.browse.catalogue import Catalogue, Listed, Wiki
from kbc.commands.status import status
from kbc.facts import Fact
from kbc.guard import opening
from kbc.models.naming import EMBEDDED, asked_model
from kbc.progress import no_progress
from kbc.results.guard import Status
from kbc.store.index import SourceInfo
from kbc.wiki.keys import FACT_ID
from kbc.workspace import Workspace

T = TypeVar("T")


class Views:
    def __init__(self, ws: Workspace, catalogue: Catalogue) -> None:
        self._ws, self._catalogue = ws, catalogue
        self.name = ws.root.name or "kbc"
        self.limits = ws.settings.guard
        self.sources = ws.index.sources
        self.sources_by_path = ws.index.by_path

    @cached_property
    def wiki(self) -> Wiki:
        return self._catalogue.look(self._ws)

    @property
    def answering_model(self) -> str:
        """Empty if a question costs no tokens."""
        model = asked_model(self._ws)
        return "" if model in (EMBEDDED, "agent") else model

    def page(self, listed: Listed) -> pages.OpenPage:
        return pages.open_page(self._ws, listed)

    def source(self, info: SourceInfo, part: int) -> sources.OpenSource:
        return sources.open_source(self._ws, info, part)

    def locate(self, fact_id: str) -> tuple[SourceInfo, int] | None:
        return sources.locate(self._ws, fact_id) if FACT_ID.fullmatch(fact_id) else None

    def passages(self) -> Iterator[tuple[SourceInfo, list[Fact]]]:
        """All of raw, by source."""
        for _, info in sorted(self.sources_by_path.items()):
            yield info, sources.distinct_passages(self._ws, info)

    def answers(self) -> list[Listed]:
        """The pages of filed questions, newest first."""
        filed = sorted(self._ws.state.questions.values(), key=lambda question: -question.filed["seq"])
        return [self.wiki.by_id[question.id] for question in filed if question.id in self.wiki.by_id]

    def guard(self) -> tuple[Status, list[dashboard.Reading]]:
        current = status(self._ws)
        return current, dashboard.fidelity_readings(self._ws, current)

    def rebuilds(self, shareable: bool) -> list[dashboard.PastRebuild]:
        return dashboard.past_rebuilds(self._ws, shareable)


class Browser:
    """Opens a base afresh for each job, and remembers the wiki's links between them."""

    def __init__(self, root: Path) -> None:
        self._root, self._catalogue = root, Catalogue()

    def read(self, job: Callable[[Views], T]) -> T:
        return opening.read(self._root, no_progress, lambda ws: job(Views(ws, self._catalogue)))
