"""Finding the sentences of raw that hold most of a claim.

A wiki has tens of thousands of claims, each sought in a few sources of its own. So the postings are lists in memory,
in which a source is a slice. The base's index, which is made for one question at a time, takes ten times as long.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nlargest
from itertools import chain
from math import fsum, log

from kbc.audit.results import RawPassage
from kbc.document import Document, Sentence
from kbc.english import CARDINALS
from kbc.text.passages import leans_back
from kbc.text.size import shorten
from kbc.text.terms import content_terms, terms
from kbc.verifier import lexicon

_POSTINGS_READ = 1500
_SENTENCES_SCORED = 8
_RAREST_KEYS = 6
_CHARACTERS_A_TERM = 25
_BEST_WITH_NEIGHBOURS = 2
_REACH = 2
_KEY_LENGTH = 6
"""Longer stems are cut, which joins "mechanisation" and "mechanized", or "Europe" and "European"."""
_UNSEEN_WEIGHT = 0.8
_SHOWN_CHARACTERS = 700
_DENIALS = frozenset(terms("no not never cannot can't don't doesn't didn't isn't aren't wasn't weren't won't"))
"""Left out of a claim's keys, so that its opposite is as good a match."""

Query = dict[str, float]
"""The weight of each key of a claim: higher when rare, and 1 in all."""


@dataclass(slots=True, eq=False)
class Entry:
    source: str
    sentence: Sentence
    keys: frozenset[str]
    heading_keys: frozenset[str]
    """Of the title and the section."""


@dataclass(slots=True, eq=False)
class Hit:
    source: str
    sentence: Sentence
    number: int
    """Its position in the index."""
    said: set[str]
    """The claim's keys in the sentence, its headings, and the sentence that it leans on."""
    share: float
    """How much of the claim it holds. What only its neighbours hold counts for less."""
    rank: float

    @property
    def text(self) -> str:
        return self.sentence.text

    @property
    def is_spoken(self) -> bool:
        """A transcript spells by ear and stumbles, so a small difference from it proves little."""
        return re.fullmatch(r" [\d:]+", self.sentence.place) is not None

    @property
    def passage(self) -> RawPassage:
        return RawPassage(self.source, self.sentence.place, shorten(self.text, _SHOWN_CHARACTERS))


def keys(text: str) -> list[str]:
    return [_key(term) for term in content_terms(text) if term not in _DENIALS]


@lru_cache(maxsize=300_000)
def _key(term: str) -> str:
    term = _same_meaning().get(term, term)
    return term[:_KEY_LENGTH] if term.isalpha() else term


@cache
def _same_meaning() -> dict[str, str]:
    same = lexicon.IRREGULAR | lexicon.SYNONYMS | {word: str(value) for word, value in CARDINALS.items()}
    return {" ".join(terms(word)): " ".join(terms(usual)) for word, usual in same.items()}


class SentenceIndex:
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._spans: dict[str, range] = {}
        self._last_within: tuple[str, ...] = ()
        self._last_holders: dict[str, list[int]] = {}

    def add(self, source: str, document: Document, known_keys: Sequence[str] = ()) -> None:
        """`known_keys` has those of each sentence, between spaces, if they were worked out before."""
        start = len(self._entries)
        headings = cache(lambda section: frozenset(keys(" ".join((document.title, *section)))))
        for number, sentence in enumerate(document.sentences, start):
            found = known_keys[number - start].split() if known_keys else keys(sentence.text)
            entry = Entry(source, sentence, frozenset(found), headings(sentence.section))
            self._entries.append(entry)
            for key in entry.keys:
                self._postings[key].append(number)
        self._spans[source] = range(start, len(self._entries))

    def query(self, text: str) -> Query:
        size = len(self._entries) + 10
        counts = {key: len(self._postings.get(key, ())) for key in keys(text)}
        # A word that raw lacks is mostly the writer's synonym, and says less than a rare word that it has.
        weights = {key: log(1 + size / (n + 1)) if n else _UNSEEN_WEIGHT * log(size / 2) for key, n in counts.items()}
        total = sum(weights.values())
        return {key: weight / total for key, weight in weights.items()}

    def search(self, query: Query, within: Sequence[str], needing: str = "") -> list[Hit]:
        """Sentences of the sources `within`, best first. With `needing`, those that have that key."""
        paths = tuple(within)
        if paths != self._last_within:
            # The claims of a page share their sources and many of their words.
            self._last_within, self._last_holders = paths, {}
        if needing:
            holders = self._holders(needing)[:_POSTINGS_READ]
            totals = {n: fsum(map(query.__getitem__, self._entries[n].keys.intersection(query))) for n in holders}
        else:
            totals = _totals(query, self._holders)
        return self._best(query, totals, _SENTENCES_SCORED)

    def search_everywhere(self, query: Query) -> list[Hit]:
        """The few sentences of any source that hold most of a claim's rarest words."""
        rarest = dict(nlargest(_RAREST_KEYS, query.items(), key=lambda item: item[1]))
        return self._best(query, _totals(rarest, lambda key: self._postings.get(key, [])), 3)

    def _best(self, query: Query, totals: dict[int, float], count: int) -> list[Hit]:
        best = nlargest(count, totals, key=totals.__getitem__)
        return _best_first(self._hit(query, number) for number in best)

    def with_neighbours(self, query: Query, hits: list[Hit]) -> list[Hit]:
        """Adds the sentences beside the best, which may give the figure and repeat no word."""
        beside = {number for hit in hits[:_BEST_WITH_NEIGHBOURS] for number in self._around(hit.number, 1)}
        added = [self._hit(query, number) for number in beside - {hit.number for hit in hits}]
        return _best_first([*hits, *added])

    def position(self, hit: Hit) -> int:
        """Among the sentences of its source."""
        return hit.number - self._spans[hit.source].start

    def text_around(self, hit: Hit, length: int) -> str:
        """With enough on either side to hold a quotation of so many terms."""
        texts = [hit.text]
        span = self._spans[hit.source]
        for step in (-1, 1):
            number, room = hit.number + step, _CHARACTERS_A_TERM * length
            while room > 0 and number in span:
                text = self._entries[number].sentence.text
                texts.insert(len(texts) if step > 0 else 0, text[:room] if step > 0 else text[-room:])
                number, room = number + step, room - len(text)
        return " ".join(texts)

    def _holders(self, key: str) -> list[int]:
        if key not in self._last_holders:
            numbers = self._postings.get(key, [])
            spans = (self._spans[source] for source in self._last_within)
            slices = (numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)] for span in spans)
            self._last_holders[key] = list(chain.from_iterable(slices))
        return self._last_holders[key]

    def _around(self, number: int, reach: int) -> range:
        span = self._spans[self._entries[number].source]
        return range(max(number - reach, span.start), min(number + reach + 1, span.stop))

    def _hit(self, query: Query, number: int) -> Hit:
        entry, wanted = self._entries[number], set(query)
        own = wanted & entry.keys
        said = own | (wanted & entry.heading_keys)
        around = set(said)
        for at in self._around(number, _REACH):
            other = self._entries[at]
            # Captions, bullets and rows are blocks of their own, and still belong with the next.
            if other.sentence.block == entry.sentence.block or abs(at - number) == 1:
                around.update(shared := wanted & other.keys)
                if at == number - 1 and shared - said and leans_back(entry.sentence.text):
                    said |= shared
        # Rounded, since the order in which a set is summed differs from run to run.
        share = round(0.7 * sum(map(query.__getitem__, said)) + 0.3 * sum(map(query.__getitem__, around)), 9)
        rank = share + 0.3 * sum(map(query.__getitem__, own)) - 0.02 * log(len(entry.keys) + 5)
        is_aside = entry.sentence.kind == "code" or not entry.sentence.is_content
        return Hit(entry.source, entry.sentence, number, said, share, rank - 0.1 * is_aside)


def _totals(query: Query, holders: Callable[[str], list[int]]) -> dict[int, float]:
    """The weight that each sentence holds, of as many of the rarest keys as the budget allows."""
    totals: dict[int, float] = defaultdict(float)
    budget = _POSTINGS_READ
    for key in sorted(query, key=lambda key: -query[key]):
        numbers, weight = holders(key), query[key]
        if len(numbers) > budget and totals:
            break
        budget -= len(numbers)
        for number in numbers[:_POSTINGS_READ]:
            totals[number] += weight
    return totals


def _best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-round(hit.rank, 6), hit.number))
