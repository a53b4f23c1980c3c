"""The second step, by code alone: subjects merged across sources and ranked, each with its passages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kbc.compiler.articles.prompts import tokens_in_prompt
from kbc.compiler.model.labels import abbreviates
from kbc.compiler.topics.phrases import common_key
from kbc.compiler.topics.wishes import Wishes
from kbc.facts import Fact, Subject, short_id
from kbc.store.articles import Passage
from kbc.store.events import Span
from kbc.store.index import Index
from kbc.store.spans import Suppressed, span_of
from kbc.text.excerpts import excerpts
from kbc.text.terms import content_terms

_FEWEST_PASSAGES = 3
_MAIN_SUBJECTS = 2
"""Only so many subjects of a source get an article on that source's word alone."""
_SHARED_WORDS = 0.15
"""Below this share of common words, passages on one name in different senses are about different things."""
_SPELLING = re.compile(r"[ -](?:(?:an?|the)[ -])?")
"""What may differ within one name, as in "LLM-as-a-judge" and "LLM as judge"."""


@dataclass
class Mention:
    """What one source has to say about one subject."""

    source: str
    rank: int
    subject: Subject
    passages: list[Fact]
    spans: dict[str, Span]
    """By fact id. They are taken while the source is at hand."""

    @cached_property
    def key(self) -> str:
        return common_key(self.subject.name)

    @cached_property
    def words(self) -> set[str]:
        said = content_terms(" ".join(passage.text for passage in self.passages))
        return set(said).difference(content_terms(self.subject.name))


@dataclass
class Planned:
    key: str
    title: str
    kind: str
    aliases: list[str]
    sources: list[str]
    passages: list[Passage]
    other_keys: set[str] = field(default_factory=set)
    """Those of its other names, under one of which it may have had its page."""


def plan_subjects(index: Index, wishes: Wishes, suppressed: Suppressed, tokens: int) -> list[Planned]:
    """Each is a function of the sources that name it, so that a new source leaves all others as they were."""
    ignored = set(map(common_key, wishes.ignore))
    by_name: dict[str, list[Mention]] = defaultdict(list)
    for mention in _mentions(index, suppressed):
        if mention.key not in ignored:
            by_name[mention.key].append(mention)
    wanted = {common_key(name): name for name in wishes.topics}
    planned = []
    for keys in _same_subjects(by_name, wishes):
        mentions = [mention for key in keys for mention in by_name.get(key, ())]
        name = next((wanted[key] for key in keys if key in wanted), "")
        senses = [sense for sense in _senses(mentions) if _deserves_an_article(sense) or (sense and name)]
        planned += [_planned(sense, name, tokens, qualified=len(senses) > 1) for sense in senses]
    return list({subject.key: subject for subject in planned}.values())


def _mentions(index: Index, suppressed: Suppressed) -> Iterable[Mention]:
    for info in sorted(index.sources.values(), key=lambda info: info.path):
        source = index.source(info.id)
        for rank, subject in enumerate(source.extraction.reading.subjects if source.extraction.reading else ()):
            passages = [fact for fact in excerpts(source, subject.sentences) if not suppressed.touches(fact)]
            if passages:
                yield Mention(info.id, rank, subject, passages, {one.id: span_of(index, one) for one in passages})


def _same_subjects(by_name: Mapping[str, list[Mention]], wishes: Wishes) -> list[list[str]]:
    """The names in groups. Two that one source keeps apart are never joined on another's word."""
    groups = {key: [key] for key in by_name}

    def sources(key: str) -> set[str]:
        return {mention.source for member in groups[key] for mention in by_name.get(member, ())}

    def join(one: str, other: str) -> None:
        first, second = groups.setdefault(one, [one]), groups.setdefault(other, [other])
        if first is not second:
            first += second
            groups.update(dict.fromkeys(second, first))

    for name, aliases in wishes.topics.items():
        for alias in aliases:
            join(common_key(name), common_key(alias))
    spelled: dict[str, str] = {}
    for key in sorted(by_name):
        join(spelled.setdefault(_SPELLING.sub("", key), key), key)
    for mention in (mention for key in sorted(by_name) for mention in by_name[key]):
        for alias in mention.subject.aliases:
            key = common_key(alias)
            if (
                key in by_name
                and _is_another_name(mention, alias, by_name[key])
                and sources(key).isdisjoint(sources(mention.key))
            ):
                join(mention.key, key)
    return list({id(group): group for group in groups.values()}.values())


def _is_another_name(mention: Mention, alias: str, named: list[Mention]) -> bool:
    """A source that says "agent" for short does not make a coding agent the same as an agent."""
    ours, theirs = set(mention.key.split()), set(common_key(alias).split())
    if named[0].subject.kind != mention.subject.kind:
        return False
    if abbreviates(alias, mention.subject.name) or abbreviates(mention.subject.name, alias):
        return True
    return bool(ours & theirs) and (not theirs < ours or alias[0].isupper())


def _senses(mentions: list[Mention]) -> list[list[Mention]]:
    """Homonyms apart. Readers word a sense differently, so the passages must differ too."""
    senses: list[list[Mention]] = []
    for mention in sorted(mentions, key=lambda one: (not one.subject.sense, one.rank, one.source)):
        fitting = [sense for sense in senses if not _differs(mention, sense)]
        if not fitting:
            senses.append(fitting_sense := [])
        else:
            fitting_sense = max(fitting, key=lambda sense: _shared_words(mention, sense)) if fitting[1:] else fitting[0]
        fitting_sense.append(mention)
    return senses


def _differs(mention: Mention, sense: list[Mention]) -> bool:
    ours, theirs = mention.subject, sense[0].subject
    other_sense = ours.sense and theirs.sense and common_key(ours.sense) != common_key(theirs.sense)
    other_kind = ours.kind != theirs.kind and "person" in (ours.kind, theirs.kind)
    return bool(other_sense or other_kind) and _shared_words(mention, sense) < _SHARED_WORDS


def _shared_words(mention: Mention, sense: list[Mention]) -> float:
    theirs = set().union(*(other.words for other in sense))
    return len(mention.words & theirs) / (min(len(mention.words), len(theirs)) or 1)


def _deserves_an_article(mentions: list[Mention]) -> bool:
    passages = sum(len(mention.passages) for mention in mentions)
    if len({mention.source for mention in mentions}) > 1 and passages >= _FEWEST_PASSAGES:
        return True
    is_main = any(mention.rank < _MAIN_SUBJECTS or _is_full_name(mention.subject) for mention in mentions)
    sentences = sum(len(passage.sentences) for mention in mentions for passage in mention.passages)
    return is_main and sentences > _FEWEST_PASSAGES


def _is_full_name(subject: Subject) -> bool:
    """A lone "Pete" in one talk is a guest whom nobody could look up, and is often misheard."""
    return subject.kind == "person" and not (subject.name.isascii() and subject.name.isalpha())


def _planned(mentions: list[Mention], wanted: str, tokens: int, qualified: bool) -> Planned:
    mentions = sorted(mentions, key=lambda one: (one.rank, -len(one.passages), short_id(one.source)))
    subjects = [mention.subject for mention in mentions]
    key = common_key(wanted) or _commonest(mention.key for mention in mentions)
    name = wanted or _commonest(mention.subject.name for mention in mentions if mention.key == key)
    kind = _commonest(subject.kind for subject in subjects)
    names = {mention.key: mention.subject.name for mention in reversed(mentions)}
    for mention in mentions:
        short = (alias for alias in mention.subject.aliases if abbreviates(alias, name))
        names |= {common_key(alias): alias for alias in short}
    aliases = sorted(alias for other, alias in names.items() if other != key)
    # "iOS" and "llama.cpp" keep their spelling.
    title = (
        name[0].upper() + name[1:] if name.split()[0].replace("-", "").isalpha() and name.split()[0].islower() else name
    )
    if qualified:
        sense = subjects[0].sense.casefold() or kind
        key, title, aliases = f"{key} ({sense})", f"{title} ({sense})", []
    sources = list(dict.fromkeys(mention.source for mention in mentions))
    return Planned(key, title, kind, aliases, sources, _varied(mentions, tokens), set() if qualified else set(names))


def _commonest(values: Iterable[str]) -> str:
    return Counter(values).most_common(1)[0][0]


def _varied(mentions: list[Mention], tokens: int) -> list[Passage]:
    """From each source in turn, and more from those that have much on it or whose main subject it is."""
    ranked = sorted(
        ((place + 0.5) * (1 + mention.rank / 4) / len(mention.passages) ** 0.5, order, place)
        for order, mention in enumerate(mentions)
        for place in range(len(mention.passages))
    )
    chosen: dict[str, tuple[int, Fact]] = {}
    for _, order, place in ranked:
        fact = mentions[order].passages[place]
        size = tokens_in_prompt(fact)
        if size <= tokens and fact.text not in chosen:
            chosen[fact.text] = order, fact
            tokens -= size
    in_order = sorted(chosen.values(), key=lambda pair: (pair[0], pair[1].sentences))
    return [Passage(fact.id, mentions[order].spans[fact.id]) for order, fact in in_order]
