"""Where a page's references lead: to raw, to other pages, outside, or nowhere."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote

from kbc.audit.corpus import Corpus
from kbc.audit.folders import Folders
from kbc.audit.pages import Reference, WikiPage
from kbc.audit.results import Doubt
from kbc.markdown.addresses import resolve_address
from kbc.readers import extension, is_attachment, is_readable

_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:\S|//")
_TRACKING = re.compile(r"(?:utm_\w+|si|ref|t|s|feature)=")


@dataclass
class Cited:
    sources: set[str] = field(default_factory=set)
    """Readable files of raw."""
    elsewhere: bool = False
    """Whether it also cites something whose text is not at hand."""
    lines_linking_out: set[int] = field(default_factory=set)
    """Where its text links to a web page that raw does not hold."""


class Resolver:
    def __init__(self, folders: Folders, corpus: Corpus, pages: dict[str, WikiPage]) -> None:
        self._folders, self._corpus, self._pages = folders, corpus, pages
        self._files = set(folders.all_files)
        self._by_url = {_plain_url(source.url): path for path, source in corpus.sources.items() if source.url}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in folders.all_files:
            for name in {_key(posixpath.basename(path)), _key(_stem(path))}:
                self._by_name[name].append(path)
        self._by_title: dict[str, list[str]] = defaultdict(list)
        # A book is often a folder of chapters, and is cited as a whole.
        self._in_folder: dict[str, list[str]] = defaultdict(list)
        for path in corpus.sources:
            for folder in (folders.root / path).parents:
                if folder != folders.raw and folder.is_relative_to(folders.raw):
                    self._in_folder[folders.name(folder)].append(path)
        self._folders_by_name = {_key(posixpath.basename(folder)): folder for folder in self._in_folder}
        titled = [(source.title, path) for path, source in corpus.sources.items()]
        for title, path in titled + [(name, p.path) for p in pages.values() for name in (p.title, *p.aliases)]:
            self._by_title[_key(title)].append(path)
        self._targets = {path: self._resolved(page) for path, page in pages.items()}

    def cited_by(self, page: WikiPage) -> Cited:
        """Follows source pages on to raw. `page` may be an earlier version, or one that is gone."""
        cited, waiting, seen = Cited(), [page], {page.path}
        while waiting:
            for target in self._cited_targets(waiting.pop()):
                if target in self._corpus.sources:
                    cited.sources.add(target)
                elif target in self._in_folder:
                    cited.sources.update(self._in_folder[target])
                elif target not in self._pages:
                    cited.elsewhere = True
                elif target not in seen:
                    seen.add(target)
                    waiting.append(self._pages[target])
        outside = (reference for reference, target in self._targets_of(page) if target is None)
        cited.lines_linking_out = {reference.line for reference in outside if _SCHEME.match(reference.target)}
        return cited

    def dead_ends(self, page: str) -> Iterator[tuple[int, Doubt]]:
        """Each reference that should lead to a file and does not, with its line. A repeated one counts once."""
        told = set()
        for reference, target in self._targets[page]:
            name = reference.target
            if target is None and name not in told and not _SCHEME.match(name.strip("<>")):
                told.add(name)
                if doubt := _dead_end(reference):
                    yield reference.line, doubt

    def _targets_of(self, page: WikiPage) -> list[tuple[Reference, str | None]]:
        return self._targets[page.path] if self._pages.get(page.path) is page else self._resolved(page)

    def _resolved(self, page: WikiPage) -> list[tuple[Reference, str | None]]:
        return [(reference, self._resolve(page.path, reference)) for reference in page.references]

    def _cited_targets(self, page: WikiPage) -> list[str]:
        """An empty text stands for something outside the folders."""
        targets = []
        for reference, target in self._targets_of(page):
            # A source page that links to another does not thereby draw on it.
            onward = target in self._pages and self._pages[target].about_a_source and not page.about_a_source
            if reference.cites or onward or (target in self._folders.raw_files and not is_attachment(target)):
                targets.append(target or "")
        if page.about_a_source and not any(t in self._corpus.sources or t in self._in_folder for t in targets):
            namesakes = [path for path in self._by_name[_key(_stem(page.path))] if path in self._corpus.sources]
            return namesakes or targets or [""]
        return targets

    def _resolve(self, page: str, reference: Reference) -> str | None:
        address = reference.target.strip().strip("<>")
        if _SCHEME.match(address):
            return self._by_url.get(_plain_url(address))
        name = re.sub(r"(?<=\w)(?::\d+(?:-\d+)?|\?.*)$", "", unquote(address.partition("#")[0])).replace("\\", "/")
        if not name:
            return page
        if reference.form == "link":
            if found := self._by_path(page, name):
                return found
            if "/" in name:
                return None
        found_by = self._by_name.get(_key(posixpath.basename(name)), []) or self._by_title.get(_key(address), [])
        if reference.form != "link" and not found_by:
            # A converted source keeps its name: paper.pdf is now paper.md.
            found_by = self._by_name.get(_key(_stem(name)), []) if reference.cites else []
            found_by = [path for path in found_by if path in self._folders.raw_files]
        ending = "/" + re.sub(r"^(?:\.*/)+", "", name).casefold()

        def fitness(path: str) -> tuple[bool, ...]:
            whole = f"/{path}".casefold()
            named = "/" in name and (whole.endswith(ending) or whole.rpartition(".")[0].endswith(ending))
            return named, (path in self._folders.raw_files) == reference.cites, path in self._corpus.sources

        wants_raw = re.search(r"(?i)(?:^|/)[._]?raw/", name)
        others = [path for path in found_by if path != page or not reference.cites]
        others = [path for path in others if not wants_raw or path not in self._pages]
        folder = self._folders_by_name.get(_key(posixpath.basename(name.rstrip("/")))) if reference.cites else None
        return max(others, key=fitness, default=None) or folder or self._by_path(page, name)

    def _by_path(self, page: str, name: str) -> str | None:
        """From the page, from there with one ../ more, and from the top of the wiki or of everything."""
        folders = self._folders
        starts = (page, posixpath.dirname(page), f"{folders.name(folders.wiki)}/.", ".")
        for start in starts:
            path = resolve_address(start, "./" + name.lstrip("/").replace("%", "%25")) or ""
            for spelled in (path, f"{path}.md"):
                if spelled in self._files or os.path.exists(folders.root / spelled):  # noqa: PTH110 (never raises)
                    return spelled
        return None


def _dead_end(reference: Reference) -> Doubt | None:
    name = reference.target
    is_file = bool(extension(name)) and (is_readable(name) or is_attachment(name))
    if reference.cites or re.search(r"(?i)(?:^|/)[._]?raw/", name):
        if is_file or reference.form != "name" or "raw/" in name:
            return Doubt("missing-source", 0.7, name, f"The page cites {name}, and there is no such file.")
        is_slug = re.fullmatch(r"\w+(?:-\w+)+", name)
        return Doubt("missing-source", 0.45, name, f"No source or page is called {name}.") if is_slug else None
    # A wikilink to a page that is still to be written is a common habit.
    score = 0.45 if reference.form == "wikilink" else 0.55
    return Doubt("broken-link", score, name, f"There is no page or file {name}.")


def _stem(path: str) -> str:
    name = posixpath.basename(path)
    return name.rpartition(".")[0] or name


@lru_cache(maxsize=20_000)
def _key(name: str) -> str:
    """The same for "Main Mirror" and "main-mirror"."""
    return "-".join(re.findall(r"[^\W_]+|[+#]", re.sub("['’]", "", unicodedata.normalize("NFKC", name).casefold())))


def _plain_url(url: str) -> str:
    url = re.sub(r"//youtu\.be/([\w-]+)\??", r"//youtube.com/watch?v=\1&", url)  # transcripts are common sources
    place, _, query = unquote(url.partition("#")[0]).partition("?")
    kept = sorted(part for part in query.split("&") if part and not _TRACKING.match(part))
    return "?".join([re.sub(r"^\w*:?//(?:www\.|m\.)?", "", place).rstrip("/").casefold(), *kept])
