"""A wiki's git log, replayed: how often each page was rewritten, and which supported facts that cost."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kbc.audit.changes import Change, classify, is_supported
from kbc.audit.citations import Resolver
from kbc.audit.corpus import Corpus
from kbc.audit.git import Commit, Repository
from kbc.audit.pages import read_wiki_page
from kbc.audit.results import CommitFidelity, Loss, PageHistory, RawPassage, WikiHistory
from kbc.audit.rules import PageRules
from kbc.errors import SourceError
from kbc.progress import Progress


class Replay:
    """The wiki's pages at one commit after another, each held against today's raw."""

    def __init__(self, repository: Repository, corpus: Corpus, resolver: Resolver) -> None:
        self._repository, self._corpus, self._resolver = repository, corpus, resolver
        self.pages: dict[str, PageRules] = {}
        self.standing: Counter[str] = Counter()
        """How often the wiki has each statement."""

    def advance(self, commit: Commit) -> tuple[list[PageRules], list[PageRules]]:
        """Returns the pages that it touched, before and after."""
        for old, new in commit.renamed.items():
            if moved := self.pages.pop(old, None):
                moved.page = replace(moved.page, path=new)
                self.pages[new] = moved
        before = [self.pages.pop(path) for path in (*commit.removed, *commit.written) if path in self.pages]
        after = list(self._written(commit))
        self.pages |= {rules.page.path: rules for rules in after}
        self.standing -= Counter(claim.text for rules in before for claim in rules.page.claims)
        self.standing.update(claim.text for rules in after for claim in rules.page.claims)
        return before, after

    def _written(self, commit: Commit) -> Iterator[PageRules]:
        for path, data in self._repository.read(commit.written):
            with suppress(SourceError):  # a page that cannot be read says nothing
                page = read_wiki_page(path, data)
                yield PageRules(page, self._resolver.cited_by(page), self._corpus)


def replay_history(repository: Repository, corpus: Corpus, resolver: Resolver, progress: Progress) -> WikiHistory:
    replay, tally, commits = Replay(repository, corpus, resolver), _Tally(), repository.commits()
    for done, commit in enumerate(commits, 1):
        changes = classify(*replay.advance(commit), replay.standing, check_added=False)
        tally.count_rewrites(commit)
        tally.count_facts(commit, changes, replay)
        progress("Replaying commits", done, len(commits))
    pages = sorted(
        tally.pages.values(), key=lambda page: (not page.unrepaired, not page.exists, -page.unrepaired, -page.rewrites)
    )
    return WikiHistory(tally.commits, pages)


class _Tally:
    def __init__(self) -> None:
        self.commits: list[CommitFidelity] = []
        self.pages: dict[str, PageHistory] = {}
        self._supported: set[str] = set()
        self._seen: set[str] = set()
        self._open: list[Loss] = []

    def count_rewrites(self, commit: Commit) -> None:
        for old, new in commit.renamed.items():
            if earlier := self.pages.pop(old, None):
                self.pages[new] = replace(earlier, page=new, losses=[*earlier.losses, *self._losses_of(new)])
        for path in commit.written:
            is_rewrite = path in self.pages and path not in commit.same_text
            page = self.pages.setdefault(path, PageHistory(path))
            page.rewrites, page.exists = page.rewrites + is_rewrite, True
        for path in self.pages.keys() & set(commit.removed) - commit.written.keys():
            self.pages[path].exists = False

    def count_facts(self, commit: Commit, changes: list[Change], replay: Replay) -> None:
        for rules in (replay.pages[path] for path in commit.written if path in replay.pages):
            for at, claim in enumerate(rules.page.claims):
                if claim.text not in self._seen and is_supported(rules.case(at)):
                    self._supported.add(claim.text)
                self._seen.add(claim.text)
        corrected = {change.old for change in changes if change.kind == "correction"}
        for loss in self._open:
            if loss.old in replay.standing or loss.new in corrected:
                loss.repaired_in = commit.id
        losses = [self._loss(commit, change) for change in changes if change.kind in ("corruption", "deletion")]
        self._open = [loss for loss in (*self._open, *losses) if not loss.repaired_in]
        intact = len((self._supported & replay.standing.keys()) - {loss.new for loss in self._open})
        missing = len({loss.old for loss in self._open})
        fidelity = intact / (intact + missing) if missing else 1
        self.commits.append(CommitFidelity(commit.id, commit.date, intact, len(losses), round(fidelity, 4)))

    def _losses_of(self, path: str) -> list[Loss]:
        return self.pages[path].losses if path in self.pages else []

    def _loss(self, commit: Commit, change: Change) -> Loss:
        found = change.evidence
        passage = RawPassage(found.source, found.place, found.text) if found else None
        loss = Loss(commit.id, commit.date, change.kind, change.old, change.new, change.message, passage)
        self.pages[change.old_page].losses.append(loss)
        return loss
