"""What the manifest keeps of a page that kbc writes. Parsing for it is most of a large publish, so workers do it."""

from collections.abc import Callable, Sequence
from functools import cache

from kbc.facts import short_id
from kbc.store.state import part_id
from kbc.wiki.drift import Baseline, baseline_of
from kbc.wiki.page import Page, PageFile, ReaderParts, own_keys
from kbc.wiki.statements import Statement
from kbc.wiki.survey import Survey
from kbc.wiki.values import page_statements
from kbc.workspace import Workspace

_PAGES_A_CALL = 32


class Baselines:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._gathered: list[Page] = []
        self._started: dict[str, tuple[Page, Callable[[], list[Baseline]], int]] = {}

    def expect(self, parts: Sequence[Page], survey: Survey) -> None:
        """Starts on those of a page's parts whose planned text is new."""
        standing = {
            record.text for record in self._ws.manifest.families.get(parts[0].family, ()) if record.id in survey
        }
        self._gathered += [page for page in parts if not standing or page_digest(page) not in standing]
        if len(self._gathered) >= _PAGES_A_CALL:
            pages, self._gathered = self._gathered, []
            wait = cache(self._ws.workers.start(sum(len(page.body) for page in pages), _baselines, pages))
            self._started |= {page.path: (page, wait, at) for at, page in enumerate(pages)}

    def of(self, page: Page) -> Baseline:
        if page.path in self._started:
            started, wait, at = self._started.pop(page.path)
            if started is page:
                return wait()[at]
        return baseline_of(generated_statements(page))


def page_digest(page: Page) -> str:
    return short_id(page.path, *_front_matter(page).values(), page.body, *page.checked.values())


def generated_statements(page: Page) -> list[Statement]:
    return page_statements(PageFile(_front_matter(page), page.body, 1, 0, ReaderParts()))


def _front_matter(page: Page) -> dict[str, str]:
    return own_keys(page, part_id(page.family, page.part), 0, [])


def _baselines(pages: Sequence[Page]) -> list[Baseline]:
    return [baseline_of(generated_statements(page)) for page in pages]
