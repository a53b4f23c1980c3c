"""What a long English source discusses at length, told from how often and where its phrases stand."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from kbc.compiler.topics.phrases import common_key
from kbc.compiler.topics.words import GENERIC, NAME_PARTS, SPOKEN, UNFIT, VAGUE

Stems = tuple[str, ...]

_TOKEN = re.compile(r"\w+(?:[-.'’]\w+)*(?:\+\+|#)?|\S")
_BREAK = "¶"
_LONGEST = 4
_BEFORE_A_VERB = frozenset(("to", "i", "we", "you", "they", "can", "will", "would", "should", "not", "just", "don't"))
_ARTICLES = frozenset(("a", "an", "the"))
_AFTER_A_VERB = _ARTICLES | {"that", "to"}
_UNFIT = UNFIT | SPOKEN
_GENERIC = GENERIC | NAME_PARTS


class Term(NamedTuple):
    text: str
    """Its usual spelling."""
    times: int
    as_subject: int
    """How many sentences open with it."""
    is_name: bool


@lru_cache(maxsize=1 << 16)
def _stem(token: str) -> str:
    """Empty for what cannot be part of a term."""
    stem = common_key(token.replace("’", "'"))
    return "" if stem in _UNFIT or not token[0].isalpha() or len(stem) < 2 or "_" in stem else stem


def stems_of(phrase: str) -> Stems:
    return tuple(map(_stem, _TOKEN.findall(phrase)))


def parts_of(phrase: str) -> Iterator[Stems]:
    """Every run of its words that could be a term."""
    stems = stems_of(phrase)
    runs = (stems[at : at + size] for size in range(1, _LONGEST + 1) for at in range(len(stems) - size + 1))
    return filter(all, runs)


class Discussion:
    def __init__(self, sentences: list[str]) -> None:
        self._tokens = _TOKEN.findall(
            f"{_BREAK} {_BREAK} {f' {_BREAK} '.join(sentences)}{f' {_BREAK}' * (_LONGEST + 1)}"
        )
        self._stems = list(map(_stem, self._tokens))
        self._places: dict[str, list[int]] = defaultdict(list)
        for at in compress(count(), self._stems):
            self._places[self._stems[at]].append(at)
        self.sustained = max(3, round(math.sqrt(len(sentences)) / 3.5))
        """From how many mentions a source of this length dwells on something."""

    def _is_capitalised(self, stem: str) -> bool:
        places = self._places.get(stem, [])[:20]
        return sum(not self._tokens[at].islower() for at in places) * 2 > len(places)

    def recurring(self) -> Iterator[Stems]:
        """The phrases that come back often enough, the shortest first."""
        frequent: dict[Stems, list[int]] = {(stem,): places for stem, places in self._places.items()}
        for size in range(1, _LONGEST + 1):
            frequent = {stems: places for stems, places in frequent.items() if len(places) >= self.sustained}
            # An ordinary word does not become a term by being frequent.
            yield from (stems for stems in frequent if size > 1 or "-" in stems[0] or self._is_capitalised(stems[0]))
            longer: dict[Stems, list[int]] = defaultdict(list)
            for stems, places in frequent.items():
                for at in places:
                    if following := self._stems[at + size]:
                        longer[*stems, following].append(at)
            frequent = longer

    def term(self, stems: Stems) -> Term | None:
        """None unless the words stand in the text as a whole noun phrase."""
        size = len(stems)
        if not size or size > _LONGEST or not all(stems) or all(stem in _GENERIC for stem in stems):
            return None
        places = self._places.get(stems[0], [])
        for offset, stem in enumerate(stems[1:], 1):
            places = [at for at in places if self._stems[at + offset] == stem]
        if not places or self._is_part(at - 1 for at in places) or self._is_part(at + size for at in places):
            return None
        inside = [at for at in places if self._tokens[at - 1] not in (_BREAK, ":", '"', "“")] or places
        spellings = Counter(" ".join(self._tokens[at : at + size]) for at in inside)
        text = re.sub(r"['’]s$", "", spellings.most_common(1)[0][0])
        is_name = not any(word.islower() for word in text.split())
        if is_name and size == 1 and text.istitle() and spellings[text] < len(inside) * 0.6:
            return None  # an ordinary word that is now and then part of a name
        if not (self._is_whole_name(places, size) if is_name else self._is_noun_phrase(stems, text, places)):
            return None
        as_subject = sum(self._opens_sentence(at) and self._tokens[at + size].isalpha() for at in places)
        return Term(text, len(places), as_subject, is_name)

    def is_only_a_name(self, word: str) -> bool:
        stem = _stem(word)
        is_ordinary = any(self._tokens[at].islower() for at in self._places.get(stem, ()))
        return bool(stem) and stem not in _GENERIC and not is_ordinary

    def _is_part(self, neighbours: Iterable[int]) -> bool:
        """Whether one and the same word nearly always stands beside it."""
        beside = Counter(self._stems[at] for at in neighbours)
        total = beside.total()
        del beside[""]
        return total > 2 and max(beside.values(), default=0) > total * 0.6

    def _is_whole_name(self, places: list[int], size: int) -> bool:
        tokens = self._tokens
        numbered = sum(tokens[at + size][0].isdigit() for at in places)
        in_longer = sum(
            any(self._stems[near] and tokens[near][0].isupper() for near in (at - 1, at + size)) for at in places
        )
        before_of = sum(tokens[at + size] == "of" and tokens[at + size + 1][0].isupper() for at in places)
        return numbered + in_longer + before_of < len(places) * 0.6

    def _is_noun_phrase(self, stems: Stems, text: str, places: list[int]) -> bool:
        if stems[0] in VAGUE or stems[0] == "new" or text.endswith(("ed", "ly", "ic", "ive", "ous", "ful")):
            return False
        before = [self._tokens[at - 1].lower() for at in places]
        as_verb = sum(word in _BEFORE_A_VERB for word in before)
        if stems[0].endswith("ing") and len(stems) > 1 and sum(word in _ARTICLES for word in before) * 8 < len(places):
            return False
        # What an object follows ends in a verb: "the court held that".
        after = [at + len(stems) for at in places]
        closed = sum(not self._stems[at] and self._tokens[at] not in _AFTER_A_VERB for at in after)
        return as_verb * 3 < len(places) and closed * 3 >= len(places)

    def _opens_sentence(self, at: int) -> bool:
        before = self._tokens[at - 1]
        return before == _BREAK or (before in ("The", "A", "An", "So", "And") and self._tokens[at - 2] == _BREAK)
