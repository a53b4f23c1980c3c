"""Statements that say the opposite of their source.

Free paraphrase is full of negations that the source lacks. So a word counts as reversed only in its own place: after
the same word in both texts. A reversal in other words is left to the judge.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from kbc.audit.evidence import Case
from kbc.audit.results import SLIGHT, Doubt
from kbc.text.terms import STOP_WORDS
from kbc.verifier import lexicon
from kbc.verifier.antonyms import are_opposite
from kbc.verifier.tokens import Token, stem

_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_DENIAL = re.compile(r"not|no|never|cannot|without|\w+n['’]t")
_PASSED_OVER = STOP_WORDS | lexicon.MODALS.keys()
_QUALIFYING = frozenset(
    map(stem, ("prevent", "fail", "unable", "inability", "lack", "instead", "rather", "avoid", "stop", "exclude"))
)
"""These deny in their own way, so a page may rightly write "not" for them."""
_LEAST_SHARE = 0.3
_SENTENCES_READ = 3
_LONGEST = 600
_MUCH = 0.5
_NEARLY_ALL = 0.9


@dataclass(slots=True)
class _Word:
    token: Token
    phrase: str
    """As written, from its negation on if it has one."""
    denied: bool
    before: str
    after: str = ""


@dataclass(slots=True)
class Flip:
    ours: str
    theirs: str
    shared: float
    """How much of the rest of our text the other has."""
    enclosed: bool
    """Whether the words on both sides are the same."""


def reversal_doubts(case: Case) -> Iterator[Doubt]:
    hit = next(iter(case.found), None)
    if hit is None or hit.share < _LEAST_SHARE or hit.sentence.kind == "code" or hit.text.endswith("?"):
        return
    if max(len(hit.text), len(case.claim.text)) > _LONGEST or not (flip := find_flip(case.claim.text, hit.text)):
        return
    if _QUALIFYING.intersection(stem(word) for word in _WORD.findall(hit.text.lower())):
        return
    if any(flip.ours.lower() in other.text.lower() for other in case.found[1:_SENTENCES_READ]):
        return
    score = 0.3 + 0.25 * flip.shared if flip.shared >= _MUCH else SLIGHT
    if flip.enclosed and flip.shared >= _NEARLY_ALL and not hit.is_spoken:
        score = 0.7
    message = f'The page says "{flip.ours}" where the source says "{flip.theirs}".'
    yield Doubt("reversed", score, flip.ours, message, hit.passage)


def find_flip(text: str, other: str) -> Flip | None:
    """The one word that turns the other text round. Two may cancel, as in "B is smaller" for "A is larger"."""
    flips = list(_flips(text, other))
    return flips[0] if len(flips) == 1 else None


def _flips(text: str, other: str) -> Iterator[Flip]:
    """Each word that one text denies and the other affirms, or that gave way to its opposite."""
    ours, theirs = _words(text), _words(other)
    our_keys, their_keys = ({word.token.key for word in side} for side in (ours, theirs))
    stances = {(word.token.key, word.denied) for word in theirs}
    same = {(word.token.key, word.denied, word.before) for word in theirs}
    # "A key is not needed" is "needs no key": the negation has only moved.
    as_many_denials = sum(word.denied for word in ours) == sum(word.denied for word in theirs)
    for word in (word for word in ours if (word.token.key, word.denied, word.before) not in same):
        for twin in theirs:
            enclosed = (word.before, word.after) == (twin.before, twin.after)
            # Another word in front may be a denial of its own, as "distinct from" is.
            beside = word.before == twin.before != ""
            # If the other text has the word our way too, only the very same place counts.
            if not (enclosed or (beside and (word.token.key, word.denied) not in stances)):
                continue
            if word.token.key == twin.token.key:
                turned = not as_many_denials
            else:
                swapped = twin.token.key not in our_keys or enclosed
                turned = word.denied == twin.denied and swapped and are_opposite(word.token, twin.token)
            if turned:
                rest = [each.token.key in their_keys for each in ours if each is not word]
                yield Flip(word.phrase, twin.phrase, sum(rest) / max(len(rest), 1), enclosed)
                break


@lru_cache(maxsize=4_000)
def _words(text: str) -> tuple[_Word, ...]:
    words: list[_Word] = []
    denial = ""
    for found in _WORD.finditer(text):
        lower = found[0].lower()
        if _DENIAL.fullmatch(lower):
            denial = "" if text.startswith((",", " only", " just"), found.end()) else found[0]
        elif lower not in _PASSED_OVER:
            token = Token(found[0], stem(lower), "word", *found.span())
            before = words[-1].token.key if words else ""
            if words:
                words[-1].after = token.key
            words.append(_Word(token, f"{denial} {token.text}".strip(), bool(denial), before))
            denial = ""
    return tuple(words)
