"""What the languages of a claim and its passages let code conclude."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kbc.english import words
from kbc.text.language import looks_english

_ENGLISH = words("the and that with this from are were has have had by its which who his they their it be not to of")
_GERMAN = words(
    "der die das und ist nicht ein eine einen einem einer mit von zu zum zur wird wurde werden auf für dem den im sind "
    "sich dass auch nach bei aus als hat oder über laut"
)


@dataclass(frozen=True)
class Languages:
    english_claim: bool
    english_source: bool
    same: bool
    german: bool
    """Whether the claim is in German, where every noun has a capital."""


def compare_languages(claim: str, evidence: str) -> Languages:
    ours, theirs = _small_words(claim), _small_words(evidence)
    shared = 2 * len(ours & theirs) >= len(ours)
    english_source = _is_english(evidence)
    # A short sentence may have no telling word. Then it is in the language whose words it uses.
    english_claim = _is_english(claim) and bool(
        ours & _ENGLISH or (shared and english_source) or _english_endings(ours)
    )
    same = english_claim == english_source and (english_claim or shared)
    german = not english_claim and bool(_GERMAN & (ours | theirs if same else ours))
    return Languages(english_claim, english_source, same, german)


def _english_endings(small_words: frozenset[str]) -> bool:
    return any(word.endswith(("ed", "ing", "ly")) for word in small_words)


@lru_cache(maxsize=512)
def _is_english(text: str) -> bool:
    small = _small_words(text)
    return looks_english(re.sub(r"\b[A-Z][a-z]{1,3}(?= [A-Z])", "", text)) and len(small & _GERMAN) <= max(
        len(small & _ENGLISH), 1
    )


@lru_cache(maxsize=512)
def _small_words(text: str) -> frozenset[str]:
    """The words that are no names: those without a capital, and an opening article."""
    found = re.findall(r"[^\W\d_]+", text)
    opening = [word.lower() for word in found[:1] if word.lower() in _ENGLISH | _GERMAN]
    return frozenset([*opening, *(word for word in found if word == word.lower())])
