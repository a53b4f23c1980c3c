"""Other terms that a source may use for a word of the question, beyond what stemming joins."""

from collections.abc import Iterable
from functools import cache

from kbc.english import CARDINALS
from kbc.store.search_index import SearchIndex
from kbc.text.language import FUNCTION_WORDS
from kbc.text.terms import stemmer, terms

# Irregular forms, and the adjectives that ask for a measure.
_FAMILIES = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, come came, die died death dead, draw drew drawn, drive drove driven, eat ate eaten,
    fall fell fallen, fight fought, find found, fly flew flown, get got, give gave given, go went gone, grow grew grown,
    hold held, keep kept, know knew known, lead led, leave left, lose lost loss, make made, mean meant, meet met,
    pay paid, rise rose risen, run ran, say said, see saw seen, seek sought, sell sold, send sent, show shown,
    sing sang sung, speak spoke spoken, spend spent, stand stood, take took taken, teach taught, tell told,
    think thought, win won winner, write wrote written writer author, born birth, child children, man men, woman women,
    person people, heavy heavier heaviest weigh weight mass, tall taller tallest high higher highest height,
    wide wider widest width diameter, long longer longest length, deep deeper deepest depth, old older oldest age,
    big bigger biggest large larger largest size, fast faster fastest speed, far distance,
    hot hotter cold colder warm warmer temperature, expensive cheap cheaper cheapest cost price
"""
_COMPOUNDING = ("german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian")
_LINKING_LETTERS = ("", "s", "n", "en", "e", "es")
_SHORTEST_PART = 4
_COMMON_SHARE = 0.1


class WordForms:
    """The index stems all Latin script as English. Another language's stemmer joins its terms here, at search time."""

    def __init__(self, index: SearchIndex, language: str) -> None:
        self._index = index
        self._language = language or _language_of_sources(index)

    def of(self, term: str, known: bool) -> dict[str, int]:
        """Such terms as the index holds, with their frequencies. Only a term that is not `known` may be a typo."""
        forms = self._index.frequencies(family_of(term))
        if term.isalpha() and term < "\u0530":
            forms |= self._near_spellings(term, known) | self._inflections(term) | self._compounds(term)
        forms.pop(term, None)
        return forms

    def written_as_one(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], dict[str, int]]:
        """As "speed-up" and "speedup"."""
        joined = {pair: "".join(pair) for pair in pairs if "".join(pair).isascii() and pair[0].isalpha()}
        found = self._index.frequencies(joined.values())
        return {pair: {term: found[term]} for pair, term in joined.items() if term in found}

    def with_compounds_split(self, shares: dict[str, float]) -> dict[str, float]:
        """A compound that no source uses gives way to its parts, if the sources have both."""
        if self._language not in _COMPOUNDING:
            return shares
        known = self._index.frequencies(shares)
        return {
            part: share for term, share in shares.items() for part in ((term,) if term in known else self._parts(term))
        }

    def _parts(self, term: str) -> tuple[str, ...]:
        splits = [
            (term[:at].removesuffix(link), term[at:])
            for at in range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1)
            for link in _LINKING_LETTERS
        ]
        known = self._index.frequencies({part for split in splits for part in split if len(part) >= _SHORTEST_PART})
        possible = (split for split in splits if known.keys() >= set(split))
        return max(possible, key=lambda split: known[split[0]] * known[split[1]], default=(term,))

    def _near_spellings(self, term: str, known: bool) -> dict[str, int]:
        nearby = self._index.terms_starting(term[:5] if known else term[:2]) if len(term) >= 5 else {}
        return {
            other: frequency
            for other, frequency in nearby.items()
            if other.isalpha() and (_same_root(term, other) or (not known and _one_slip_apart(term, other)))
        }

    def _inflections(self, term: str) -> dict[str, int]:
        if self._language not in FUNCTION_WORDS or self._language == "russian":
            return {}
        stem = stemmer(self._language)
        root = stem(term)
        nearby = self._index.terms_starting(root[: max(len(root) - 1, 3)])
        if self._language in ("german", "dutch"):
            nearby |= self._index.terms_starting(f"ge{root}")
        return {other: frequency for other, frequency in nearby.items() if root in (stem(other), stem(other[2:]))}

    def _compounds(self, term: str) -> dict[str, int]:
        if self._language not in _COMPOUNDING or len(term) < _SHORTEST_PART:
            return {}
        root = max(stemmer(self._language)(term.removesuffix("ung")), term[:_SHORTEST_PART], key=len)
        holding = self._index.terms_starting(root) | self._index.terms_ending(term)
        return {other: frequency for other, frequency in holding.items() if len(other) >= len(root) + _SHORTEST_PART}


def _language_of_sources(index: SearchIndex) -> str:
    """For keywords, which show no language: any whose commonest words are all common in the sources."""
    markers = {language: terms(" ".join(words[:3])) for language, words in FUNCTION_WORDS.items()}
    found = index.frequencies({term for words in markers.values() for term in words})
    least = {language: min(found.get(term, 0) for term in words) for language, words in markers.items()}
    likeliest = max(least, key=least.__getitem__)
    return likeliest if least[likeliest] > _COMMON_SHARE * index.totals().passages else "english"


def family_of(term: str) -> list[str]:
    return _families().get(term, [])


@cache
def _families() -> dict[str, list[str]]:
    numbers = [f"{word} {value}" for word, value in CARDINALS.items() if value > 1]
    return {term: family for family in map(terms, _FAMILIES.split(",") + numbers) for term in family}


def _same_root(first: str, second: str) -> bool:
    """As "europ" and "european", or "inventor" and "invent"."""
    shorter, longer = sorted((first, second), key=len)
    return len(shorter) >= 5 and len(longer) - len(shorter) <= 3 and longer.startswith(shorter)


def _one_slip_apart(first: str, second: str) -> bool:
    """A letter added, dropped or changed, or two swapped. Among short words, that is usually another word."""
    if abs(len(first) - len(second)) > 1 or max(len(first), len(second)) < 6:
        return False
    at = next((at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other), len(first))
    first, second = first[at:], second[at:]
    return first[1:] in (second, second[1:]) or first == second[1:] or first == second[1::-1] + second[2:]
