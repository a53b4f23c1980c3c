"""A claim together with what its sources have on it: what every rule looks at."""

from dataclasses import dataclass, replace
from functools import cached_property

from kbc.audit.corpus import Corpus, Source
from kbc.audit.pages import Claim
from kbc.audit.results import RawPassage
from kbc.audit.search import Hit, Query

ANYWHERE = 0.1
"""The support that a number or name has from standing anywhere in the sources."""


@dataclass(slots=True)
class Evidence:
    """The passage that a statement rests on. All fields are plain values, so it can be stored as JSON."""

    source: str
    sentence: int
    """Its position among the source's sentences."""
    place: str
    text: str
    share: float
    """How much of the statement it holds, from 0 to 1."""


@dataclass
class Case:
    claim: Claim
    preceding: list[Claim]
    """The few claims above it on the page."""
    corpus: Corpus
    own: list[Source]
    """The page's sources."""
    query: Query

    @cached_property
    def found(self) -> list[Hit]:
        """Sentences of those sources, best first."""
        index = self.corpus.index
        return index.with_neighbours(self.query, index.search(self.query, self._paths))

    @cached_property
    def share(self) -> float:
        return max((hit.share for hit in self.found[:3]), default=0)

    @property
    def nearest(self) -> RawPassage | None:
        return self.found[0].passage if self.found else None

    @property
    def evidence(self) -> Evidence | None:
        """The best passage, however little of the claim it holds."""
        return replace(self.evidence_at(self.found[0]), share=round(self.share, 3)) if self.found else None

    def evidence_at(self, hit: Hit) -> Evidence:
        passage = hit.passage
        return Evidence(hit.source, self.corpus.index.position(hit), passage.place, passage.text, round(hit.share, 3))

    def search(self, text: str) -> list[Hit]:
        """Sentences of the same sources that are like a part of the claim."""
        return self.corpus.index.search(self.corpus.index.query(text), self._paths)

    def having(self, key: str) -> list[Hit]:
        """Sentences of the same sources that have this key, those most like the claim first."""
        return self.corpus.index.search(self.query, self._paths, needing=key)

    def without(self, left_out: set[str]) -> "Case":
        """The case of what the claim says beside these keys."""
        kept = {key: weight for key, weight in self.query.items() if key not in left_out}
        total = sum(kept.values())
        return replace(self, query={key: weight / total for key, weight in kept.items()})

    def has(self, wording: str) -> bool:
        """Whether the sources have these terms in a row."""
        words = set(wording.split())
        return any(words <= source.vocabulary and (len(words) == 1 or wording in source.wording) for source in self.own)

    @property
    def _paths(self) -> tuple[str, ...]:
        return tuple(source.path for source in self.own)


def open_case(claim: Claim, preceding: list[Claim], corpus: Corpus, own: list[Source]) -> Case:
    return Case(claim, preceding, corpus, own, corpus.index.query(claim.text))
