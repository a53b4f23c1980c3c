"""Each file of the site, made on demand from one state of the base."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kbc.browse.catalogue import Listed
from kbc.browse.dashboard import PastRebuild
from kbc.browse.sources import parts_of
from kbc.browse.views import Views
from kbc.errors import KbcError
from kbc.query.filters import NO_FILTERS, Filters
from kbc.results.knowledge import Answer, SearchResult
from kbc.text.size import counted, shorten
from kbc.web import addresses, data_files, wording
from kbc.web.addresses import GRAPH, GUARD, HOME, IMAGES, LINKS, PASSAGES, SEARCH, TITLES, Links
from kbc.web.article import render_article
from kbc.web.figures import lay_out_chart, lay_out_graph

_STYLES = ("style.css", "article.css", "guard.css", "graph.css")
_SCRIPTS = ("viewer.js", "quotes.js", "graph.js", "offline-search.js")
ASSETS = tuple(f"assets/{name}" for name in (*_STYLES, *_SCRIPTS, "icon.svg"))

_NEIGHBOURS = 16
_GROUPS_IN_THE_BAR = 7
_SOURCE_FILE = re.compile(r"raw/([^/-]+)(?:-([1-9]\d{0,8}))?\.html")

_templates = Environment(
    loader=PackageLoader("kbc.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.filters |= {
    "counted": counted,
    "shorten": shorten,
    "fitted": wording.fitted,
    "thousands": "{:,}".format,
    "with_code": wording.with_code,
    "with_matches": wording.with_matches,
    "compared": wording.compared,
    "in_margin": wording.in_margin,
    "percent": wording.percent,
    "kind": wording.kind_of,
    "tone": wording.tone_of,
    "moment": wording.moment,
}
_templates.globals["STANDINGS"] = wording.STANDINGS


@cache
def asset(file: str) -> bytes:
    return resources.files("kbc.web").joinpath(file).read_bytes()


def failure_page(file: str, heading: str, message: str, fix: str) -> bytes:
    """Needs no base, which may be what failed."""
    frame = {"top": "/", "file": file, "name": "kbc", "sections": (), "static": False, "query": ""}
    return _render("failure.html", **frame, heading=heading, message=message, fix=fix)


class Site:
    """A `static` site searches in the browser, and leaves out what was never meant to leave this machine."""

    def __init__(self, views: Views, static: bool) -> None:
        self._views, self._static = views, static

    def files(self) -> Iterator[str]:
        views = self._views
        yield from (HOME, SEARCH, GUARD, GRAPH, TITLES, PASSAGES, LINKS, *ASSETS)
        yield from (IMAGES + path for path in views.pictures.paths() if not addresses.is_inlined(path))
        yield from (addresses.page_file(views, page) for page in views.wiki.pages.values())
        for info in views.sources.values():
            yield from (addresses.source_file(info, part) for part in range(1, parts_of(info) + 1))
        yield from self._rebuilds

    def render(self, file: str) -> bytes | None:
        """A name is only ever looked up, never opened as a path."""
        views = self._views
        if file in ASSETS:
            return asset(file)
        if file.startswith(IMAGES):
            return None if addresses.is_inlined(file) else views.pictures.read(file.removeprefix(IMAGES))
        if listed := addresses.page_at(views, file):
            return self._page(file, listed)
        if (named := _SOURCE_FILE.fullmatch(file)) and (info := views.sources.get(named[1])):
            part, parts = int(named[2] or 1), parts_of(info)
            about: dict[str, Any] = {"part": part, "parts": parts, "page": views.wiki.by_id.get(info.id)}
            return self._html("source.html", file, source=views.source(info, part), **about) if part <= parts else None
        if file.startswith("rebuilds/") and file in self._rebuilds:
            return self._html("rebuild.html", file, rebuild=self._rebuilds[file])
        data = {TITLES: data_files.titles, LINKS: data_files.links, PASSAGES: data_files.passages}
        if file in data and (self._static or file != PASSAGES):
            return data[file](views)
        make = {HOME: self._home, SEARCH: self.search, GUARD: self._guard, GRAPH: self._graph}.get(file)
        return make() if make else None

    def search(
        self,
        query: str = "",
        found: SearchResult | None = None,
        answer: Answer | KbcError | None = None,
        filters: Filters = NO_FILTERS,
    ) -> bytes:
        failure, answer = (answer, None) if isinstance(answer, KbcError) else (None, answer)
        return self._html("search.html", SEARCH, query, found=found, answer=answer, failure=failure, filters=filters)

    @cached_property
    def _rebuilds(self) -> dict[str, PastRebuild]:
        return {addresses.rebuild_file(rebuild.id): rebuild for rebuild in self._views.rebuilds(self._static)}

    def _home(self) -> bytes:
        facts = sum(info.facts for info in self._views.sources.values())
        return self._html("home.html", HOME, facts=facts, filters=NO_FILTERS)

    def _graph(self) -> bytes:
        return self._html("graph.html", GRAPH, most=data_files.GRAPHED_PAGES)

    def _page(self, file: str, listed: Listed) -> bytes:
        page, wiki = self._views.page(listed), self._views.wiki
        article = render_article(page, self._views, Links(self._views, file))
        graph = lay_out_graph(wiki.neighbours(listed, _NEIGHBOURS))
        about: dict[str, Any] = {"backlinks": wiki.backlinks(listed), "cited": self._views.sources_named_by(page)}
        return self._html("page.html", file, page=page, article=article, graph=graph, **about)

    def _guard(self) -> bytes:
        status, readings = self._views.guard()
        with_rounds = [
            p for p in status.pages if p.rounds or p.pending_edit or p.fidelity < 1 or p.unsupported_additions
        ]
        with_rounds.sort(key=lambda page: (page.fidelity, -page.rounds - page.pending_edit, page.path))
        chart, rebuilds = lay_out_chart(readings, status.guard.min_fidelity), list(self._rebuilds.values())
        return self._html("guard.html", GUARD, status=status, with_rounds=with_rounds, chart=chart, rebuilds=rebuilds)

    def _html(self, template: str, file: str, query: str = "", **values: Any) -> bytes:
        views, links = self._views, Links(self._views, file)
        groups = [name for name in views.groups if name][:_GROUPS_IN_THE_BAR]
        sections = [(name, links.group(name)) for name in groups] + [("log", links.path(f"{views.wiki.folder}/log.md"))]
        frame = {"top": links.top, "file": file, "name": views.name, "sections": sections, "static": self._static}
        return _render(template, **frame, query=query, views=views, links=links, **values)


def _render(template: str, /, **values: Any) -> bytes:
    return _templates.get_template(template).render(values).encode("utf-8", "replace")
