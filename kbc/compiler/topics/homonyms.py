"""Telling apart the things that share a name, by how each source qualifies it and what else it speaks of."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from kbc.compiler.topics.definitions import definition_in
from kbc.compiler.topics.phrases import common_key
from kbc.compiler.topics.words import FUNCTION_WORDS, VAGUE
from kbc.facts import Name

_QUALIFIED = re.compile(r"([^()]{2,50}) \([a-z][a-z ]{2,30}\)")
_ORDINARY = FUNCTION_WORDS | VAGUE
_OPENING_SENTENCES = 3
_FEWEST_MENTIONS = 3
_CONTEXT_WORDS = 30


class Sense(NamedTuple):
    source: str
    label: str
    """Such as "Mercury (planet)"."""
    context: frozenset[str]
    """The source's most frequent words. Empty where its own title has the label."""


def senses(title: str, sentences: list[str]) -> list[Name]:
    """What the source is about, if its title qualifies that or its first sentences define it."""
    if _QUALIFIED.fullmatch(title):
        return [Name(title, "sense")]
    for sentence in sentences[:_OPENING_SENTENCES]:
        found = definition_in(sentence)
        if found and found.strength > 1 and sum(found.term in text for text in sentences) >= _FEWEST_MENTIONS:
            explanation = re.match(r"[a-z -]*", sentence[found.end :])
            words = list(takewhile(_is_in_noun_phrase, explanation[0].split() if explanation else ()))
            if words:
                return [Name(f"{found.term} ({words[-1]})", "sense", of=_context(sentences, found.term))]
    return []


def told_apart(used: list[Sense]) -> dict[str, str]:
    """Each source's label for its thing, or nothing if all mean the same."""
    groups: list[list[Sense]] = []
    for sense in used:
        alike = [group for group in groups if any(_are_alike(sense, other) for other in group)]
        groups = [group for group in groups if group not in alike]
        groups.append([*(other for group in alike for other in group), sense])
    return {sense.source: group[0].label for group in groups for sense in group} if len(groups) > 1 else {}


def _are_alike(one: Sense, other: Sense) -> bool:
    shared = len(one.context & other.context)
    return one.label == other.label or shared * 10 >= max(min(len(one.context), len(other.context)), 1)


def _is_in_noun_phrase(word: str) -> bool:
    return word not in FUNCTION_WORDS and not word.endswith(("ed", "est"))


def _context(sentences: list[str], term: str) -> str:
    words = Counter(common_key(" ".join(sentences[:100]).replace(term, "")).split())
    telling = (word for word, _ in words.most_common() if word not in _ORDINARY and word.isalpha())
    return " ".join(list(telling)[:_CONTEXT_WORDS])
