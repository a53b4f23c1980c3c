"""Everything that a viewer shows, from one state of the base."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from kbc.adoption.wiki import UserWiki
from kbc.browse import dashboard, pages, sources
from kbc.browse.catalogue import Catalogue, Listed, Wiki, name_key
from kbc.browse.pictures import Pictures
from kbc.browse.user_pages import open_user_page
from kbc.commands.status import status
from kbc.facts import Fact
from kbc.guard import opening
from kbc.models.naming import EMBEDDED, asked_model
from kbc.progress import no_progress
from kbc.results.guard import Status
from kbc.store.packed import SourceInfo
from kbc.wiki.keys import FACT_ID
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace

T = TypeVar("T")

_LAST = {"answers": 1, "sources": 2}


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

    @cached_property
    def pictures(self) -> Pictures:
        return Pictures(self._ws.root, self.wiki)

    @cached_property
    def groups(self) -> dict[str, list[Listed]]:
        """The watched pages by folder: subjects first, the largest folder leading, then answers and sources."""
        groups: dict[str, list[Listed]] = {}
        for page in self.wiki.whole_pages:
            if page.is_watched:
                groups.setdefault(page.group, []).append(page)
        return dict(sorted(groups.items(), key=lambda group: (_LAST.get(group[0], 0), -len(group[1]), group[0])))

    @property
    def wiki_is_missing(self) -> bool:
        return bool(self._ws.manifest.pages()) and not self.wiki.by_id

    @property
    def answering_model(self) -> str:
        """Empty if a question costs no tokens."""
        model = asked_model(self._ws)
        return "" if model in (EMBEDDED, "agent") else model

    def page(self, listed: Listed) -> pages.OpenPage:
        if listed.adopted and (page := next((one for one in self._user_wiki.pages if one.path == listed.path), None)):
            return open_user_page(self._user_wiki, page, listed)
        return pages.open_page(self._ws, listed)

    def sources_named_by(self, page: pages.OpenPage) -> list[SourceInfo]:
        """Those in the front matter of a user's page, which the text does not show."""
        listed = page.file.value("sources") if page.listed.adopted else None
        names = [str(name).strip("[]") for name in listed] if isinstance(listed, list) else []
        paths = (self._sources_by_name.get(name_key(name.lstrip("./"))) for name in names)
        return [self.sources_by_path[path] for path in dict.fromkeys(paths) if path]

    def with_plain_links(self, page: Listed, markdown: str) -> str:
        """A wikilink may name a page, an image or a source."""
        return self.wiki.with_plain_links(
            page, markdown, lambda name: self.pictures.named(name) or self._sources_by_name.get(name_key(name))
        )

    @cached_property
    def _sources_by_name(self) -> dict[str, str]:
        return {name_key(name): path for path in self.sources_by_path for name in (path, path.rpartition("/")[2])}

    @cached_property
    def _user_wiki(self) -> UserWiki:
        return UserWiki(self._ws, survey_wiki(self._ws))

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
        self._root, self._catalogue = root, Catalogue(with_adopted=True)

    def read(self, job: Callable[[Views], T]) -> T:
        return opening.read(self._root, no_progress, lambda ws: job(Views(ws, self._catalogue)))
