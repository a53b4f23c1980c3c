"""Where things are in the site. Every link is relative, so that it also works from a folder."""

from base64 import b64encode
from urllib.parse import quote

from kbc.browse.catalogue import Listed
from kbc.browse.views import Views
from kbc.store.packed import SourceInfo

HOME, SEARCH, GUARD, GRAPH = "index.html", "search.html", "guard.html", "graph.html"
TITLES, PASSAGES, LINKS = "data/titles.js", "data/passages.js", "data/links.js"
IMAGES = "images/"


def page_file(views: Views, page: Listed) -> str:
    name, folder = page.path.removesuffix(".md"), f"{views.wiki.folder}/"
    return f"wiki/{name.removeprefix(folder)}.html" if name.startswith(folder) else f"pages/{name}.html"


def page_at(views: Views, file: str) -> Listed | None:
    top, _, name = file.removesuffix(".html").partition("/")
    page = views.wiki.pages.get(f"{views.wiki.folder}/{name}.md" if top == "wiki" else f"{name}.md")
    return page if page and page_file(views, page) == file else None


def is_inlined(picture: str) -> bool:
    """An SVG file could run scripts as part of the site if it were opened alone, so it never gets an address."""
    return picture.lower().endswith(".svg")


def source_file(info: SourceInfo, part: int = 1) -> str:
    return f"raw/{info.id}.html" if part == 1 else f"raw/{info.id}-{part}.html"


def rebuild_file(rebuild_id: str) -> str:
    return f"rebuilds/{rebuild_id}.html"


class Links:
    """Addresses as one file of the site writes them."""

    def __init__(self, views: Views, file: str) -> None:
        self._views = views
        self.top = "../" * file.count("/")

    def page(self, page: Listed) -> str:
        return self.top + quote(page_file(self._views, page))

    def source(self, info: SourceInfo, part: int = 1) -> str:
        return self.top + quote(source_file(info, part))

    def rebuild(self, rebuild_id: str) -> str:
        return self.top + rebuild_file(rebuild_id)

    def fact(self, fact_id: str) -> str | None:
        found = self._views.locate(fact_id)
        return f"{self.source(*found)}#{fact_id}" if found else None

    def source_title(self, fact_id: str) -> str:
        found = self._views.locate(fact_id)
        return found[0].title if found else ""

    def path(self, path: str) -> str | None:
        """Of a page or a source, by its path in the base."""
        if page := self._views.wiki.pages.get(path):
            return self.page(page)
        return self.named_source(path)

    def named_source(self, path: str) -> str | None:
        info = self._views.sources_by_path.get(path)
        return self.source(info) if info else None

    def picture(self, path: str) -> str | None:
        if path not in self._views.pictures:
            return None
        if is_inlined(path):
            return f"data:image/svg+xml;base64,{b64encode(self._views.pictures.read(path) or b'').decode()}"
        return self.top + IMAGES + quote(path)

    def group(self, name: str) -> str:
        """Its index or, if it has none, its place on the front page."""
        index = self.path(f"{self._views.wiki.folder}/{name}/index.md")
        return index or f"{self.top}{HOME}#in-{quote(name)}"
