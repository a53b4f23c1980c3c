"""Which of the names that sources put forward are topics, and which mean the same."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kbc.compiler.topics.homonyms import Sense, told_apart
from kbc.compiler.topics.phrases import common_key, key_of, searchable
from kbc.compiler.topics.wishes import Wishes
from kbc.facts import Name

_DELIBERATE = {"title", "defined", "model", "alias", "theme"}
_OF_LONG_SOURCES = {"theme", "explained", "discussed", "abbreviation"}
_DISCUSSING_SOURCES = 5
_SMALL_COLLECTION = 20
_TEMPLATE_HEADING_SOURCES = 12


class Nomination(NamedTuple):
    key: str
    source: str
    text: str
    kind: str
    times: int
    of_key: str


class Topic(NamedTuple):
    name: str
    aliases: list[str]
    standing: str
    """ "wanted", "model", "defined", "titled", "name", or "word" for an ordinary word that some source singles out."""
    nominations: int
    """How many sources put it forward."""


@dataclass
class Vocabulary:
    phrases: dict[str, str] = field(default_factory=dict)
    """Topic key by phrase key."""
    local: dict[str, dict[str, str]] = field(default_factory=dict)
    """The same for phrases that mean a topic in one source only, by source."""
    topics: dict[str, Topic] = field(default_factory=dict)


def nominations(source: str, names: Iterable[Name]) -> list[Nomination]:
    rows = []
    for name in names:
        if name.kind == "sense":
            rows.append(Nomination(common_key(name.text.rpartition(" (")[0]), source, name.text, "sense", 1, name.of))
            continue
        of_key = key_of(name.of) if name.of else ""
        key = key_of(name.text, proper=name.kind in ("name", "short", *_OF_LONG_SOURCES))
        rows.append(Nomination(key, source, name.text, name.kind, name.count, of_key))
        if name.of:
            kind = {"short": "name", "abbreviation": "explained"}.get(name.kind, "defined")
            rows.append(Nomination(of_key, source, name.of, kind, name.count, ""))
    return rows


def decide(rows: Iterable[Nomination], wishes: Wishes) -> Vocabulary:
    by_key: dict[str, list[Nomination]] = defaultdict(list)
    for row in _with_homonyms_apart(list(rows)):
        by_key[row.key].append(row)
    ignored = {key for name in wishes.ignore for key in _both_keys(name)}
    ignored |= {key for key in by_key if key.startswith("=") and common_key(key[1:]) in ignored} if ignored else set()
    wanted = {key_of(name): name for name in wishes.topics if common_key(name)}
    same_as = _synonyms(by_key, wishes)
    for key in wanted:
        same_as.pop(key, None)

    members: dict[str, list[Nomination]] = defaultdict(list)
    for key, group in by_key.items():
        if key not in ignored:
            members[_canonical(key, same_as)] += [row for row in group if not row.of_key or key in same_as]
    vocabulary = Vocabulary()
    is_small = len({row.source for group in by_key.values() for row in group}) <= _SMALL_COLLECTION
    for key in members.keys() | wanted.keys():
        group = members.get(key, [])
        if key in wanted or (key not in ignored and _is_topic(group, is_small)):
            vocabulary.topics[key] = _describe(key, group, wanted.get(key), wishes)
    for key in (vocabulary.topics.keys() | same_as.keys()) - (ignored - wanted.keys()):
        if (topic := _canonical(key, same_as)) in vocabulary.topics:
            vocabulary.phrases[key] = topic
    settled = same_as.keys() | ignored | wanted.keys()
    _add_short_forms(vocabulary, [row for key in by_key.keys() - settled for row in by_key[key] if row.of_key])
    return vocabulary


def _add_short_forms(vocabulary: Vocabulary, rows: list[Nomination]) -> None:
    for row in sorted(rows):
        if row.of_key in vocabulary.phrases:
            vocabulary.local.setdefault(row.source, {})[row.key] = vocabulary.phrases[row.of_key]


def _with_homonyms_apart(rows: list[Nomination]) -> Iterator[Nomination]:
    """A name that sources use for different things means, in each of them, that source's thing and no other."""
    senses: dict[str, list[Sense]] = defaultdict(list)
    for row in sorted(row for row in rows if row.kind == "sense"):
        senses[row.key].append(Sense(row.source, row.text, frozenset(row.of_key.split())))
    apart = {key: labels for key, own in senses.items() if (labels := told_apart(own))}
    yield from (row for row in rows if row.kind != "sense" and searchable(row.key).strip() not in apart)
    for key, labels in apart.items():
        for source, label in labels.items():
            yield Nomination(key_of(label), source, label, "defined", 1, "")
            yield Nomination(key, source, label.rpartition(" (")[0], "short", 1, key_of(label))


def _is_plain_word(key: str) -> bool:
    return key.isalpha() and key != key.upper()


def _both_keys(name: str) -> set[str]:
    return {key_of(name), key_of(name, proper=True)} - {""}


def _synonyms(by_key: dict[str, list[Nomination]], wishes: Wishes) -> dict[str, str]:
    same_as: dict[str, str] = {}
    spellings: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for key, group in by_key.items():
        if key.startswith("=") and (len(key) > 5 or key[1:].istitle()):
            spellings[searchable(key).strip()].append((-sum(row.times for row in group), key))
    for stem, keys in spellings.items():
        # "SourceForge" and "Sourceforge" are one name, which takes the place of the plain word.
        usual = min(keys)[1]
        same_as.update((key, usual) for _, key in keys if key.casefold() == usual.casefold())
        plain = by_key.pop(stem, [])
        by_key[usual] += [row._replace(key=usual) for row in plain if row.kind in _DELIBERATE and not row.of_key]
    same_as.update(_hyphen_variants(by_key))
    for key, group in by_key.items():
        meanings = {row.of_key for row in group if row.kind in ("alias", "abbreviation")}
        # "PC" follows its expansion everywhere, unless sources expand it differently.
        if len(meanings) == 1:
            same_as[key] = meanings.pop()
    for name, aliases in wishes.topics.items():
        for alias in (name, *aliases):
            # The wish "Huguenots" also means the name "Huguenot".
            spelled = [key for _, key in spellings.get(common_key(alias), ()) if key[1:].istitle()]
            same_as.update(dict.fromkeys([*_both_keys(alias), *spelled], key_of(name)))
    return {key: other for key, other in same_as.items() if key != other}


def _hyphen_variants(keys: Collection[str]) -> Iterator[tuple[str, str]]:
    """ "C-API" is "C API", and "Heron2" is "Heron-2"."""
    for key in keys:
        if "-" in key and (spaced := searchable(key).strip().replace("-", " ")) in keys:
            yield key, spaced
        elif "-" in key and (closed := key.replace("-", "")) in keys:
            yield closed, key


def _canonical(key: str, same_as: dict[str, str]) -> str:
    seen: list[str] = []
    while key in same_as:
        if key in seen:
            return min(seen[seen.index(key) :])
        seen.append(key)
        key = same_as[key]
    return key


def _is_topic(group: list[Nomination], is_small: bool) -> bool:
    """Among many sources any name turns up twice, so a large collection asks for more than a small one."""
    kinds = {row.kind for row in group}
    if kinds & _DELIBERATE:
        return True
    if len({row.source for row in group if row.kind == "heading"}) >= _TEMPLATE_HEADING_SOURCES:
        return False
    sources, times = len({row.source for row in group}), sum(row.times for row in group)
    if kinds == {"phrase"}:
        return is_small and sources >= 2 and times >= 3
    is_singled_out = bool(kinds & {"explained", "heading", "marked"})
    if is_small:
        return is_singled_out or sources >= 2 or times >= (7 if "discussed" in kinds else 3)
    return sources >= (2 if is_singled_out else _DISCUSSING_SOURCES)


def _describe(key: str, group: list[Nomination], wanted: str | None, wishes: Wishes) -> Topic:
    times: dict[tuple[str, str], int] = defaultdict(int)
    for row in group:
        # One talk that says a name a hundred times does not settle its spelling.
        times[row.key, row.text] += min(row.times, 3)
    ranked = sorted([(-count, len(text), text, form) for (form, text), count in times.items()], reverse=True)
    usual = {form: text for _, _, text, form in ranked}
    name = wanted or usual.get(key) or min(usual.values())
    others = [text for text in usual.values() if text != name and common_key(text) != common_key(name)]
    aliases = {*wishes.topics.get(name, ()), *others}
    kinds = {row.kind for row in group}
    if wanted:
        standing = "wanted"
    elif "model" in kinds:
        standing = "model"
    elif _is_plain_word(key) and not kinds & {"title", "theme"}:
        standing = "word"
    else:
        standing = "defined" if kinds & {"defined", "alias", "theme"} else "titled" if "title" in kinds else "name"
    if not wanted and name.islower() and name.split()[0].replace("-", "").isalpha():
        name = name[0].upper() + name[1:]
    return Topic(name, sorted(aliases), standing, len({row.source for row in group}))
