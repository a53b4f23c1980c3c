"""Whether a rewritten statement moved towards its sources or away from them.

An edit is better evidence than a lone sentence: where one literal took another's place, it is enough that the sources
bear out the old one better than the new.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from kbc.audit.corpus import letters, spaced
from kbc.audit.evidence import Case
from kbc.audit.figures import Figure, agree, figures
from kbc.audit.names import Name, name_support, names, proper_words
from kbc.audit.numbers import is_idiom, number_support
from kbc.audit.quotations import closest_match, is_verbatim, quoted
from kbc.audit.reversals import find_flip
from kbc.audit.search import Hit
from kbc.text.size import shorten
from kbc.text.terms import terms

_LEAD = 0.03
_LEAD_IF_REWORDED = 0.25
_LEAST_WORDS_AROUND_A_COUNT = 3
_BORNE_OUT = 0.3
_SAME_WORDING = 0.75
_SAME_QUOTATION = 0.5
_TIDIED = 0.9
_LEAST_QUOTED_TERMS = 4


@dataclass(slots=True)
class Swap:
    """One part of a statement gave way to another. Each has its support in the sources, and the passage for it."""

    old: str
    new: str
    old_support: tuple[float, Hit | None]
    new_support: tuple[float, Hit | None]

    def direction(self, old: Case, new: Case) -> int:
        """1 towards raw, -1 away from it, and 0 if the sources do not tell."""
        was, now = self.old_support[0], self.new_support[0]
        rest_before, rest_after = (
            Counter(terms(case.claim.text)) - Counter(terms(part)) for case, part in ((old, self.old), (new, self.new))
        )
        # Where other words changed too, the two are measured by different sentences.
        least = _LEAD if rest_before == rest_after or not (was and now) else _LEAD_IF_REWORDED
        return (now - was > least) - (was - now > least)


def swaps(old: Case, new: Case, english: bool) -> Iterator[Swap]:
    yield from _swapped_figures(old, new)
    yield from _swapped_quotations(old, new)
    if english:
        yield from _swapped_names(old, new)
        yield from _turned(old, new)


def lost_literals(old: Case, remaining: str, english: bool) -> Iterator[str]:
    """The quotations, figures and full names of a statement that its sources bear out and `remaining` lacks."""
    left = letters(remaining)
    for quotation in quoted(old):
        words = terms(quotation)
        gone = letters(quotation) not in left and not set(terms(remaining)).issuperset(words)
        if gone and len(words) >= _LEAST_QUOTED_TERMS and is_verbatim(old, quotation):
            yield f'"{shorten(quotation, 80)}"'
    for figure in figures(old.claim.text):
        if figure.is_specific and letters(figure.token.text) not in left:
            kept = any(agree(other, figure) for line in remaining.split("\n") for other in figures(line))
            if not kept and number_support(old, figure)[0] >= _BORNE_OUT:
                yield figure.token.text
    for name in names(old.claim.text) if english else ():
        proper = proper_words(old, name)
        gone = len(name.words) > 1 and bool(proper) and not any(letters(word) in left for word in proper)
        if gone and name_support(old, proper)[0] >= _BORNE_OUT:
            yield name.text


def _swapped_figures(old: Case, new: Case) -> Iterator[Swap]:
    before, after = figures(old.claim.text), figures(new.claim.text)
    lost, gained = _unmatched(before, after), _unmatched(after, before)
    for ours in gained:
        alike = [theirs for theirs in lost if _stand_alike(ours, theirs)]
        if theirs := max(alike, key=lambda theirs: len(ours.neighbours & theirs.neighbours), default=None):
            lost.remove(theirs)
            was, now = number_support(old, theirs), number_support(new, ours)
            rounded = now[1] is not None and agree(ours, theirs) and not _is_finer(ours, theirs)
            # A small count is mostly of the page's own list, and any source has one like it by chance.
            telling = theirs.is_specific or any(
                hit and len(hit.said) >= _LEAST_WORDS_AROUND_A_COUNT for _, hit in (was, now)
            )
            if telling and not (rounded and now[0] <= was[0]):
                yield Swap(theirs.token.text, ours.token.text, was, now)


def _is_finer(ours: Figure, theirs: Figure) -> bool:
    """ "Up to 103" is true of 100, and yet no rounding of it."""
    one, other = ours.token, theirs.token
    return one.unit == other.unit and len(one.key.strip("0.")) > len(other.key.strip("0."))


def _unmatched(ours: tuple[Figure, ...], theirs: tuple[Figure, ...]) -> list[Figure]:
    left = Counter((figure.token.key, figure.token.unit) for figure in theirs)
    unmatched = []
    for figure in ours:
        left[figure.token.key, figure.token.unit] -= 1
        if left[figure.token.key, figure.token.unit] < 0:
            unmatched.append(figure)
    return unmatched


def _stand_alike(ours: Figure, theirs: Figure) -> bool:
    if is_idiom(ours) or is_idiom(theirs):  # "one reason" may come and go
        return ours.neighbours == theirs.neighbours
    same_unit = ours.token.unit == theirs.token.unit != ""
    return ours.neighbours == theirs.neighbours or len(ours.neighbours & theirs.neighbours) + same_unit > 1


def _swapped_names(old: Case, new: Case) -> Iterator[Swap]:
    gained = _names_only_in(new, old)
    for theirs, lost_words in _names_only_in(old, new):
        for ours, new_words in gained:
            in_its_place = ours.slot & theirs.slot or (ours.before, ours.after) == (theirs.before, theirs.after)
            # One phrase in Title Case for another is a rewording.
            is_name = proper_words(old, theirs) or proper_words(new, ours)
            if in_its_place and is_name and not _are_one_name(old, theirs, ours):
                yield Swap(theirs.text, ours.text, name_support(old, lost_words), name_support(new, new_words))


def _are_one_name(case: Case, one: Name, other: Name) -> bool:
    """A forename for a surname, or the other way round."""
    orders = (f"{one.text} {other.text}", f"{other.text} {one.text}")
    return len(one.words) == len(other.words) == 1 and any(case.has(spaced(terms(name))) for name in orders)


def _names_only_in(case: Case, other: Case) -> list[tuple[Name, list[str]]]:
    """Each with the words of it that the other statement has less often."""
    surplus = Counter(terms(case.claim.text)) - Counter(terms(other.claim.text))
    likely = (name for name in names(case.claim.text) if len(name.words) > name.opens or proper_words(case, name))
    found = [(name, [word for word in name.words if surplus.keys() & terms(word)]) for name in likely]
    return [(name, words) for name, words in found if words]


def _swapped_quotations(old: Case, new: Case) -> Iterator[Swap]:
    before, after = quoted(old), quoted(new)
    for ours in (quotation for quotation in after if quotation not in before):
        words = set(terms(ours))
        theirs = max((q for q in before if q not in after), key=lambda q: len(words & set(terms(q))), default="")
        in_its_place = bool(theirs) and old.claim.text.replace(theirs, ours) == new.claim.text
        if in_its_place or (theirs and len(words & set(terms(theirs))) >= _SAME_QUOTATION * len(words)):
            shown = (f'"{shorten(quotation, 120)}"' for quotation in (theirs, ours))
            yield Swap(next(shown), next(shown), _quotation_support(old, theirs), _quotation_support(new, ours))


def _quotation_support(case: Case, quotation: str) -> tuple[float, Hit | None]:
    match = closest_match(case, quotation)
    if is_verbatim(case, quotation):
        return 1, match.hit
    if match.likeness < _SAME_QUOTATION:
        return 0, None
    return _TIDIED / (1 + len(match.added) + match.turned), match.hit


def _turned(old: Case, new: Case) -> Iterator[Swap]:
    flip = find_flip(new.claim.text, old.claim.text)
    if not flip or flip.shared < _SAME_WORDING or not old.found:
        return
    hit = old.found[0]
    support, none = (old.share if old.share >= _BORNE_OUT else 0, hit), (0, None)
    was_wrong = find_flip(old.claim.text, hit.text) and not find_flip(new.claim.text, hit.text)
    yield Swap(flip.theirs, flip.ours, none, support) if was_wrong else Swap(flip.theirs, flip.ours, support, none)
