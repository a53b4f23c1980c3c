"""One command's view of a base, with the changes that it has yet to publish."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kbc.config import Settings
from kbc.models.naming import asked_model, judging_model
from kbc.progress import Progress
from kbc.store import journal
from kbc.store.articles import Article, Articles, article_path
from kbc.store.facts_file import decode_source
from kbc.store.files import read_if_present
from kbc.store.index import Index
from kbc.store.layout import CACHE, MANIFEST, facts_path
from kbc.store.ledger import Ledger
from kbc.store.manifest import Manifest, PageRecord
from kbc.store.packed import PackedSource, pack_source
from kbc.store.stamps import Stamps
from kbc.store.state import RoundCounts, State

if TYPE_CHECKING:
    from kbc.models.local import LocalModels
    from kbc.verifier import Verifier
    from kbc.verifier.judging import Checker
    from kbc.workers import Workers


class Workspace:
    def __init__(self, root: Path, settings: Settings, ledger: Ledger, index: Index, progress: Progress) -> None:
        self.root = root
        self.settings = settings
        self.ledger = ledger
        self.index = index
        index.reworded = lambda: self.state.reworded
        self.progress = progress
        self.stamps = Stamps(root)
        self.journal = journal.Journal(root)
        self.notices: list[str] = []
        """What the user must be told beside the result."""
        self.may_call_the_judge = False
        """A command that only looks at the base makes do with stored verdicts."""
        self._counted: tuple[int, RoundCounts] | None = None

    @property
    def state(self) -> State:
        return self.ledger.state

    @property
    def compiles_a_wiki(self) -> bool:
        """False beside an adopted wiki, where kbc writes only the pages that are asked for."""
        return self.state.compiles_into(self.settings.wiki)

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest(read_if_present(self.root / MANIFEST) or b"")

    @cached_property
    def local_models(self) -> "LocalModels | None":
        from kbc.models.local import load_local_models

        return load_local_models(self.settings.local_models, self.root / CACHE)

    @cached_property
    def verifier(self) -> "Verifier":
        from kbc.verifier import Verifier

        return Verifier(self.local_models)

    @cached_property
    def checker(self) -> "Checker":
        """For text that somebody hands in or has typed."""
        from kbc.models.llm import Llm
        from kbc.verifier.judging import Checker

        model = judging_model(self.settings, asked_model(self))
        judge = Llm(model, self.settings.llm, self.root, progress=self.progress) if model else None
        return Checker(self.verifier, judge, self.root, asks=self.may_call_the_judge)

    @cached_property
    def workers(self) -> "Workers":
        from kbc.workers import Workers

        return Workers()

    @cached_property
    def articles(self) -> Articles:
        return Articles(self.root)

    def close(self) -> None:
        if "workers" in vars(self):
            self.workers.close()
        self.index.db.close()

    def store_article(self, article: Article) -> None:
        if (data := self.articles.put(article)) is not None:
            self.journal.write(article_path(article.id), data)

    def drop_article(self, article_id: str) -> None:
        self.articles.remove(article_id)
        self.journal.delete(article_path(article_id))

    @property
    def rounds(self) -> RoundCounts:
        if self._counted is None or self._counted[0] != len(self.ledger.events):
            self._counted = len(self.ledger.events), RoundCounts(self.state)
        return self._counted[1]

    def rounds_of(self, record: PageRecord) -> set[str]:
        rounds = self.rounds
        return rounds.ids(*self.touch(record)) if record.family in rounds else set()

    def touch(self, record: PageRecord) -> tuple[str, int, int]:
        """How a round names a page: its id, the part, and how many parts there were."""
        return record.family, record.part, len(self.manifest.families[record.family])

    def notify(self, message: str) -> None:
        if message not in self.notices:
            self.notices.append(message)

    def store_source(self, source: PackedSource) -> None:
        if self.stamps.sha256(path := facts_path(source.info.id)) != source.info.file_sha:
            self.journal.write(path, source.data)
        self.index.put(source)

    def drop_source(self, source_id: str) -> None:
        self.index.remove(source_id)
        self.journal.delete(facts_path(source_id))

    def stale_sources(self) -> list[str]:
        """Sources whose entry in the index is not their committed facts file."""
        stale = [source for source in self.index.sources if source not in self.state.pins]
        for source, pin in self.state.pins.items():
            info = self.index.sources.get(source)
            if (info and (info.file_sha, info.path)) != (
                (sha := self.stamps.sha256(facts_path(source))) and (sha, pin.path)
            ):
                stale.append(source)
        return stale

    def load_sources(self, stale: list[str]) -> None:
        """A source whose facts file is damaged or is not of its pin stays out, until a compile reads it again."""
        for done, source_id in enumerate(stale, 1):
            self.index.remove(source_id)
            pin = self.state.pins.get(source_id)
            data = read_if_present(self.root / facts_path(source_id)) if pin else None
            source = decode_source(data) if data else None
            if pin and data and source and (source.id, source.path, source.sha256) == (source_id, pin.path, pin.sha256):
                self.index.put(pack_source(source, data=data))
            self.progress("Indexing", done, len(stale))

    def abandon(self) -> None:
        """Forgets everything since the last publish."""
        self.index.begin_writing()
        self.ledger = Ledger(self.root)
        self.journal = journal.Journal(self.root)
        journal.discard(self.root)
        self._counted = None
        self.__dict__.pop("manifest", None)
        self.__dict__.pop("articles", None)
