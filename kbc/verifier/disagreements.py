"""Finds pairs of sentences from two sources that differ only in a number, a date or a negation.

Two sentences are about the same thing when one's words are among the other's, values and negations apart,
and two table rows when their first cells are the same.
Sets of words find such pairs cheaply, and only those few are read closely.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, combinations

from kbc import english
from kbc.text.passages import leans_back
from kbc.text.size import UNSPACED
from kbc.verifier import lexicon
from kbc.verifier.tokens import stem
from kbc.verifier.verbatim import RAISED, ROW, split_sentences

_VALUE, _DENIAL = "#", "¬"
_INNER_STOP = re.compile(r"[.!?][\"')]? [^a-z]|[。！？].")
_MOST_EXTRA_WORDS = 3
_LONGEST_SENTENCE = 300
_MOST_REPEATS = 3
"""A sentence that more sources than this fill in differently is a form, not a dispute."""
_MOST_COMPARED = 12
"""Of the wordings of the same words, and of the sources that repeat one."""
_IDLE = lexicon.FUNCTION_WORDS | lexicon.words("about around approximately roughly every each now currently s")
_VALUE_WORDS = frozenset([*english.CARDINALS, *english.SCALES, *map(str.lower, english.MONTHS), *english.WEEKDAYS])
_MEASURES = frozenset(unit.lower() for unit in english.UNITS)


@dataclass(frozen=True)
class Disagreement:
    first: int
    second: int
    """Positions among the statements, `first` being the earlier."""
    reason: str


@dataclass(frozen=True, slots=True)
class _Outline:
    sentence: str
    words: frozenset[str]
    anchor: str
    """Its longest word, which few statements are likely to share."""
    marked: bool
    """Whether it has a value or a negation. Of two statements that disagree, one does."""


def find_disagreements(statements: Sequence[tuple[str, str]]) -> list[Disagreement]:
    """Among (source, text) statements on one topic, the pairs from different sources that cannot both hold."""
    if len({source for source, _ in statements}) < 2:
        return []
    found: dict[tuple[int, int], Disagreement] = {}
    versions: dict[int, set[str]] = {}
    for (first, ours), (second, theirs) in chain(_alike_sentences(statements), _alike_rows(statements)):
        from kbc.verifier.conflicts import conflict

        if reason := conflict(ours, theirs):
            found.setdefault((first, second), Disagreement(first, second, reason))
            versions.setdefault(first, set()).add(theirs)
            versions.setdefault(second, set()).add(ours)
    return [found[pair] for pair in sorted(found) if all(len(versions[at]) < _MOST_REPEATS for at in pair)]


def _alike_sentences(statements: Sequence[tuple[str, str]]) -> Iterator[list[tuple[int, str]]]:
    outlines = _without_forms(statements)
    anchored: dict[str, list[tuple[int, _Outline]]] = {}
    for at, outline in outlines:
        anchored.setdefault(outline.anchor, []).append((at, outline))
    anchors = frozenset(anchored)
    for at, longer in outlines:
        for anchor in longer.words & anchors:
            for other, shorter in anchored[anchor]:
                if not shorter.words <= longer.words or other == at or not (shorter.marked or longer.marked):
                    continue
                extra = len(longer.words) - len(shorter.words)
                near = extra <= min(_MOST_EXTRA_WORDS, len(shorter.words)) and (extra or other < at)
                if near and statements[at][0] != statements[other][0] and longer.sentence != shorter.sentence:
                    yield sorted([(at, longer.sentence), (other, shorter.sentence)])


def _without_forms(statements: Sequence[tuple[str, str]]) -> list[tuple[int, _Outline]]:
    """Daily notes repeat a sentence, or fill one in, thousands of times. To compare all with all would never end."""
    by_words: dict[frozenset[str], dict[str, dict[str, tuple[int, _Outline]]]] = {}
    for at, (source, text) in enumerate(statements):
        for outline in _outlines(text):
            sources = by_words.setdefault(outline.words, {}).setdefault(outline.sentence, {})
            if len(sources) < _MOST_COMPARED:
                sources.setdefault(source, (at, outline))
    wordings = (group for group in by_words.values() if len(group) <= _MOST_COMPARED)
    places = (place for group in wordings for sources in group.values() for place in sources.values())
    return sorted(places, key=lambda place: place[0])


def _alike_rows(statements: Sequence[tuple[str, str]]) -> Iterator[tuple[tuple[int, str], ...]]:
    named: dict[str, list[int]] = {}
    for at, (_, text) in enumerate(statements):
        if row := ROW.match(text):
            named.setdefault(row["name"].casefold(), []).append(at)
    for places in named.values():
        # A first cell that one source repeats does not name a row.
        counts = Counter(statements[at][0] for at in places)
        rows = {at: statements[at][1] for at in places if counts[statements[at][0]] == 1}
        if 1 < len(set(rows.values())) <= _MOST_REPEATS:
            repeats: Counter[str] = Counter()
            few = [(at, row) for at, row in rows.items() if _count(repeats, row) <= _MOST_COMPARED]
            yield from combinations(few, 2)


def _count(seen: Counter[str], text: str) -> int:
    seen[text] += 1
    return seen[text]


@lru_cache(maxsize=100_000)
def _outlines(text: str) -> tuple[_Outline, ...]:
    if "\n" in text or ROW.match(text):
        return ()
    sentences = split_sentences(text) if _INNER_STOP.search(text) else [text]
    return tuple(filter(None, map(_outline, sentences)))


def _outline(sentence: str) -> _Outline | None:
    if len(sentence) > _LONGEST_SENTENCE or leans_back(sentence):
        return None
    keys = frozenset(chain.from_iterable(map(_keys, sentence.split())))
    words = keys - {_VALUE, _DENIAL}
    if len(words) < 2:
        return None
    return _Outline(sentence, words, max(sorted(words), key=len), len(keys) > len(words))


@lru_cache(maxsize=200_000)
def _keys(chunk: str) -> tuple[str, ...]:
    chunk = re.sub(r"(?:\bca|\bwo)?n['’]t\b|\bcannot\b", " not", chunk.lower())
    keys = []
    for word in re.findall(rf"\d+(?:st|nd|rd|th|[{RAISED}]+)?|[{UNSPACED}]|[^\W\d{UNSPACED}]+", chunk):
        if word[0].isdigit() or word in _VALUE_WORDS or word[:-1] in english.WEEKDAYS:
            keys.append(_VALUE)
        elif lexicon.NEGATIONS.get(word) == "not":
            keys.append(_DENIAL)
        elif word not in _IDLE and word not in _MEASURES and word not in ("can", "will"):
            keys.append(stem(word))
    return tuple(keys)
