"""Which fact mentions which topic, kept in the index so that a new source costs only its own share."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import orjson

from kbc.compiler.fluency import is_spoken
from kbc.compiler.topics.definitions import definition_in, is_opinion, without_citations
from kbc.compiler.topics.names import heading_subject, title_parts
from kbc.compiler.topics.phrases import Match, Matcher, common_key, searchable
from kbc.compiler.topics.vocabulary import Nomination, Topic, Vocabulary, decide, nominations
from kbc.compiler.topics.wishes import Wishes
from kbc.facts import CompiledSource, Fact
from kbc.markdown.maths import MATHS
from kbc.progress import Progress
from kbc.store.index import Index

DEFINES = 4.0
"""The score from which a fact says what its topic is."""

_DEFINING_SCORES = {1: DEFINES - 0.25, 2: DEFINES + 0.5, 3: DEFINES + 1}
_FACTS_ABOUT_A_HEADING = 3
_MOST_PHRASES_TO_SEARCH = 200
_COPULA = re.compile(r"`?(?: \([^()]*\)|（[^（）]*）)?(?:(?:, [^,]+,)? (?:is|are|was|were) (?:an?|the|one) |とは|は、)")
_TABLES = (
    "table if not exists topic_names(key, source, text, kind, times, of_key)",
    "index if not exists topic_names_by_source on topic_names(source)",
    "table if not exists topic_texts(source text primary key, stems text)",
    "table if not exists topic_mentions(topic, source, position, score, links, primary key (topic, source, position))"
    " without rowid",
    "index if not exists topic_mentions_by_source on topic_mentions(source, position)",
)


class Mention(NamedTuple):
    topic: str
    source: str
    position: int
    score: float
    links: bytes
    """Every topic that the fact's text names, as JSON matches."""

    @property
    def matches(self) -> list[Match]:
        return [(start, end, topic) for start, end, topic in orjson.loads(self.links)]


@dataclass
class Touched:
    """What has changed since the table was opened."""

    sources: set[str] = field(default_factory=set)
    topics: set[str] = field(default_factory=set)
    renamed: set[str] = field(default_factory=set)


class TopicTable:
    def __init__(self, index: Index) -> None:
        self._index, self._db = index, index.db
        for table in _TABLES:
            self._db.execute(f"create {table}")
        stored = index.get("topics") or {"phrases": {}, "local": {}, "topics": {}, "paged": [], "sources": {}}
        topics = {key: Topic(*topic) for key, topic in stored["topics"].items()}
        self.vocabulary = Vocabulary(stored["phrases"], stored["local"], topics)
        self.paged: set[str] = set(stored["paged"])
        """The topics that have enough to say for a page."""
        self._sources: dict[str, str] = stored["sources"]
        self._wishes: str = stored.get("wishes", "")
        self.touched = Touched()

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.vocabulary.phrases)

    def update(self, wishes: Wishes, progress: Progress) -> None:
        """Catches up with the index."""
        current = {source: info.file_sha for source, info in self._index.sources.items()}
        changed = {source for source, _ in current.items() ^ self._sources.items()}
        if not changed and repr(wishes) == self._wishes:
            return
        for source in changed:
            self._db.execute("delete from topic_names where source = ?", (source,))
            self._db.execute("delete from topic_texts where source = ?", (source,))
            if source in current:
                self._add_names(self._index.source(source))
        old = self.vocabulary
        self.vocabulary = decide(map(Nomination._make, self._db.execute("select * from topic_names")), wishes)
        self.__dict__.pop("matcher", None)
        again = changed | self._affected_by(old, every=changed >= current.keys())
        touched = self.touched
        touched.sources |= changed
        for done, source in enumerate(sorted(again), 1):
            self._rematch(source, source in changed, touched)
            progress("Finding topics", done, len(again))

        topics = self.vocabulary.topics
        touched.topics |= {key for key in old.topics.keys() | topics.keys() if old.topics.get(key) != topics.get(key)}
        touched.renamed |= {
            key for key in old.topics.keys() & topics.keys() if old.topics[key].name != topics[key].name
        }
        self.paged = (self.paged - touched.topics) | {key for key in touched.topics if self._deserves_page(key)}
        self._sources, self._wishes = current, repr(wishes)
        kept = {"phrases": self.vocabulary.phrases, "local": self.vocabulary.local, "paged": sorted(self.paged)}
        described = {key: tuple(topic) for key, topic in topics.items()}
        self._index.set("topics", {**kept, "topics": described, "sources": current, "wishes": self._wishes})

    def of_topic(self, topic: str) -> list[Mention]:
        return list(map(Mention._make, self._db.execute("select * from topic_mentions where topic = ?", (topic,))))

    def of_source(self, source: str) -> list[Mention]:
        rows = self._db.execute("select * from topic_mentions where source = ? order by position, topic", (source,))
        return list(map(Mention._make, rows))

    def beside(self, mention: Mention) -> list[str]:
        """All topics of the same fact."""
        query = "select topic from topic_mentions where source = ? and position = ?"
        return [topic for (topic,) in self._db.execute(query, (mention.source, mention.position))]

    def named_in(self, text: str, source: str) -> list[str]:
        """The topics with a page that a text from this source names, in order."""
        matches = self.matcher.find(text, self.vocabulary.local.get(source, {}))
        return list(dict.fromkeys(topic for _, _, topic in matches if topic in self.paged))

    def _add_names(self, source: CompiledSource) -> None:
        self._db.executemany("insert into topic_names values (?,?,?,?,?,?)", nominations(source.id, source.names))
        facts = source.extraction.facts
        labels = {*title_parts(source.title), *(heading_subject(label) for fact in facts for label in fact.section)}
        texts = [*labels, *(topic for fact in facts for topic in fact.topics), *(fact.text for fact in facts)]
        self._db.execute("insert into topic_texts values (?, ?)", (source.id, f" {common_key(' '.join(texts))} "))

    def _affected_by(self, old: Vocabulary, every: bool) -> set[str]:
        """The sources in which the new vocabulary may match differently."""
        new = self.vocabulary
        keys = {key for key, _ in old.phrases.items() ^ new.phrases.items()}
        if every or len(keys) > _MOST_PHRASES_TO_SEARCH:
            return set(self._index.sources)
        found = {
            source for source in old.local.keys() | new.local.keys() if old.local.get(source) != new.local.get(source)
        }
        needles = [searchable(key) for key in keys]
        for source, stems in self._db.execute("select * from topic_texts") if needles else ():
            if any(needle in stems for needle in needles):
                found.add(source)
        return found

    def _rematch(self, source: str, changed: bool, touched: Touched) -> None:
        before = set(self.of_source(source))
        after = set(self._mentions(source)) if source in self._index.sources else set()
        differing = before | after if changed else before ^ after
        if differing:
            touched.sources.add(source)
            touched.topics.update(mention.topic for mention in differing)
            self._db.execute("delete from topic_mentions where source = ?", (source,))
            self._db.executemany("insert into topic_mentions values (?,?,?,?,?)", after)

    def _mentions(self, source: str) -> list[Mention]:
        local = self.vocabulary.local.get(source, {})
        titled = {self.matcher.topic_of(part, local) for part in title_parts(self._index.sources[source].title)}
        headed: dict[tuple[str, ...], str | None] = {(): None}
        under: dict[tuple[str, ...], int] = defaultdict(int)
        mentions, seen = [], 0
        for position, fact in enumerate(self._index.page_facts(source)):
            if fact.kind == "code":
                continue
            if fact.section not in headed:
                headed[fact.section] = self.matcher.topic_of(heading_subject(fact.section[-1]), local)
            matches = self.matcher.find(without_citations(_without_maths(fact.text)), local)
            if fact.kind == "row":
                matches = [match for match in matches if fact.text[match[1] : match[1] + 1] != ":"]
            scores: dict[str | None, float] = {}
            if fact.kind == "prose" and not fact.text.endswith(":"):
                scores.update(dict.fromkeys(titled if seen < _FACTS_ABOUT_A_HEADING else (), 3.0))
                if under[fact.section] < _FACTS_ABOUT_A_HEADING:
                    scores.setdefault(headed[fact.section], 2.0)
                seen += 1
                under[fact.section] += 1
            for rank, name in enumerate(fact.topics):
                scores[self.matcher.topic_of(name, local)] = 1.5 if rank else 3.0
            for start, end, topic in matches:
                bonus = 0.5 * (topic in titled)
                scores[topic] = max(scores.get(topic, 0), _aboutness(fact, start, end) + bonus)
            links = orjson.dumps(matches)
            mentions += [Mention(topic, source, position, score, links) for topic, score in scores.items() if topic]
        return mentions

    def _deserves_page(self, key: str) -> bool:
        topic = self.vocabulary.topics.get(key)
        if topic is None:
            return False
        query = "select count(*), count(distinct source), max(score) from topic_mentions where topic = ?"
        facts, sources, best = self._db.execute(query, (key,)).fetchone()
        match topic.standing:
            case "wanted":
                return bool(facts)
            case "model":
                return bool(facts >= 2 or (facts and best >= DEFINES))
            case "word":
                # A word that many sources use and few single out is just a word.
                return bool(2 <= sources <= 4 * topic.nominations and facts >= 3)
            case "titled":
                return bool(sources >= 2)
            case "defined":
                return bool(sources >= 2 or facts >= 3)
        return bool(sources >= 2 or facts >= 5)


def _without_maths(text: str) -> str:
    return MATHS.sub(lambda formula: "·" * len(formula[0]), text) if "$" in text else text


def _aboutness(fact: Fact, start: int, end: int) -> float:
    """How far a fact is about the phrase that it mentions."""
    if fact.text.endswith(":"):
        return 0.25
    defined = None if fact.lead or fact.kind == "row" else definition_in(fact.text)
    if defined and common_key(defined.term) == common_key(fact.text[start:end]):
        return _DEFINING_SCORES[defined.strength] + min(len(fact.text), 150) / 400 - 0.4 * is_spoken(fact)
    if fact.text[:start].lower() in ("", "the ", "a ", "an ") and fact.kind != "row":
        copula = None if fact.lead else _COPULA.match(fact.text, end)
        return DEFINES if copula and not is_opinion(fact.text, copula.end()) else 2.5
    return (1.5 if start < len(fact.text) / 3 else 1.0) - 0.5 * bool(fact.lead)
