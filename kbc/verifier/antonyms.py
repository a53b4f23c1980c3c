"""Pairs of opposite words."""

from functools import cache

from kbc.english import COUNTERPARTS, DIRECTIONS
from kbc.verifier.tokens import Token, stem

_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis", "de", "mis", "anti", "a", "ab")


@cache
def _opposites() -> frozenset[frozenset[str]]:
    sides = (*DIRECTIONS, *COUNTERPARTS)
    return frozenset(frozenset((stem(a), stem(b))) for one, other in sides for a in one for b in other)


def are_opposite(one: Token, other: Token) -> bool:
    if one.key == other.key:
        return False
    if frozenset((one.key, other.key)) in _opposites():
        return True
    for short, long in ((one, other), (other, one)):
        negated = (long.lower[len(prefix) :] for prefix in _NEGATIVE_PREFIXES if long.lower.startswith(prefix))
        if any(len(rest) > 3 and stem(rest) == short.key for rest in negated):
            return True
        if long.lower.endswith("less") and stem(long.lower[:-4]) == short.key:
            return True
    return False
