"""The sources that the user's pages cite. Only those are loaded."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import orjson

from kbc.adoption.pages import UserPage
from kbc.audit.citations import Cited, Resolver
from kbc.audit.corpus import DIGEST_REVISION, Corpus, Digest, Source, digest_of
from kbc.audit.folders import Folders
from kbc.audit.pages import Reference, WikiPage, read_wiki_page
from kbc.audit.rules import PageRules
from kbc.document import Document
from kbc.errors import SourceError
from kbc.facts import short_id
from kbc.readers import is_readable
from kbc.store.events import UserPageRow
from kbc.store.files import write_atomically
from kbc.store.layout import CACHE, RAW
from kbc.store.packed import SourceInfo
from kbc.workspace import Workspace

_STATEMENTS_SEARCHED = 20
_LIKELY_SOURCES = 6


@lru_cache(maxsize=32)
def parse(path: str, text: str) -> WikiPage:
    """A file that is not text says nothing. The result is shared, and must not be changed."""
    with suppress(SourceError):
        return read_wiki_page(path, text.encode("utf-8", "replace"))
    return WikiPage(path)


def row_of(page: WikiPage) -> UserPageRow:
    row = UserPageRow(path=page.path, title=page.title)
    if page.aliases:
        row["aliases"] = page.aliases
    if page.about_a_source:
        row["kinds"] = page.kinds
    return row


class _OutlineResolver(Resolver):
    """Knows the other pages by their names, and reads one only when a citation leads through it."""

    def __init__(self, folders: Folders, catalogue: Corpus, pages: Sequence[UserPage]) -> None:
        self._on_disk = {page.path: page for page in pages if page.exists}
        self._outlines = {path: _outline(page) for path, page in self._on_disk.items()}
        super().__init__(folders, catalogue, self._outlines)

    def _targets_of(self, page: WikiPage) -> list[tuple[Reference, str | None]]:
        is_outline = self._outlines.get(page.path) is page
        return super()._targets_of(parse(page.path, self._on_disk[page.path].text) if is_outline else page)


def _outline(page: UserPage) -> WikiPage:
    row = page.row or row_of(parse(page.path, page.text))
    return WikiPage(page.path, row["title"], row.get("aliases", []), row.get("kinds", []))


def _digest(root: Path, info: SourceInfo, document: Document) -> Digest:
    """From the cache, which spares a check most of the time that a long source would take."""
    file, version = root / CACHE / "digests" / f"{short_id(info.id)}.json", f"{DIGEST_REVISION} {info.file_sha}"
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored: Digest = orjson.loads(file.read_bytes())[version]
        return stored
    digest = digest_of(info.path, document)
    with suppress(OSError):
        write_atomically(file, orjson.dumps({version: digest}))
    return digest


class Sources:
    def __init__(self, ws: Workspace, pages: Sequence[UserPage]) -> None:
        self._ws, self._pages = ws, pages
        self._corpus = Corpus()

    def cited_by(self, page: WikiPage) -> Cited:
        return self._resolver.cited_by(page)

    def rules(self, pages: Iterable[tuple[WikiPage, Cited]]) -> list[PageRules]:
        """Give all pages at once: the weight of a word depends on the sources that are loaded."""
        given = list(pages)
        wanted = {path for page, cited in given for path in cited.sources or self._likely_sources(page)}
        missing = sorted(wanted - self._corpus.sources.keys())
        for done, path in enumerate(missing, 1):
            self._load(path)
            self._ws.progress("Loading sources", done, len(missing))
        return [PageRules(page, cited, self._corpus) for page, cited in given]

    @cached_property
    def _resolver(self) -> Resolver:
        ws = self._ws
        wiki = ws.root / (ws.state.adoption["folder"] if ws.state.adoption else ws.settings.wiki)
        folders, catalogue = Folders(ws.root, wiki, wiki, ws.root / RAW), Corpus()
        folders.raw_files |= {path: ws.root / path for path in ws.index.by_path}
        for path in folders.raw_files:
            if info := ws.index.by_path.get(path):
                catalogue.sources[path] = Source(path, Document(info.title, [], "", url=info.url))
            elif is_readable(path) and path not in ws.state.retired:
                catalogue.sources[path] = Source(path, Document("", [], ""))
        return _OutlineResolver(folders, catalogue, self._pages)

    def _load(self, path: str) -> None:
        """The pinned text or, of a source that came with the edit, the file's."""
        if info := self._ws.index.by_path.get(path):
            document = self._ws.index.source(info.id).document
            self._corpus.add(path, document, _digest(self._ws.root, info, document))
        elif path in self._raw_files and (source := Corpus({path: self._ws.root / path}).sources.get(path)):
            self._corpus.add(path, source.document)

    @cached_property
    def _raw_files(self) -> set[str]:
        root = self._ws.root
        return Folders(root, root, root, root / RAW).raw_files.keys() - self._ws.state.retired.keys()

    def _likely_sources(self, page: WikiPage) -> list[str]:
        """For a page that cites none, the base's index puts some forward. The audit's rules choose among them."""
        from kbc.query.retrieve import retrieve

        spread = page.claims[:: len(page.claims) // _STATEMENTS_SEARCHED + 1]
        hits = (hit for claim in spread for hit in retrieve(self._ws.index.search, claim.text, 2).hits)
        return [path for path, _ in Counter(hit.source for hit in hits).most_common(_LIKELY_SOURCES)]
