"""A paper's own words, as the dictionary for mending it."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_OR_ADDRESS = re.compile(r"(?<!\S)(?:\S+-(?!\S)|[^\s@]++@\S+|https?:\S+)")
_SPACED_CAPITAL = re.compile(r"\b([A-Z]) ([A-Z]+)\b")
_PREFIXES = ("non", "self", "well", "multi", "cross")
_MINOR_WORDS = frozenset(
    ("a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with")
)


class Spelling:
    def __init__(self, text: str) -> None:
        self._words = _WORD.findall(_BROKEN_OR_ADDRESS.sub(" ", text))
        self._written = Counter(self._words)
        self._folded = Counter(map(str.lower, self._words))
        for compound in [word for word in self._folded if word.count("-") > 1]:
            self._folded.update(map("-".join, pairwise(compound.split("-"))))

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(map(str.lower, self._words)))

    def is_common(self, word: str) -> bool:
        """Whether the paper writes it in lower case somewhere, as it would not write a name."""
        return len(word) > 1 and (word.lower() in self._written or word.lower().removesuffix("s") in self._written)

    def joint(self, line: str, following: str) -> str | None:
        """What stands for a hyphen that ends `line`: "" within a word, "-" in a compound, None if neither fits."""
        head, tail = re.search(r"[^\W\d_]+(?=-$)", line[-40:]), _WORD.match(following)
        if not head or not tail:
            return "-"
        before, after = head[0].lower(), tail[0].lower().partition("-")[0]
        joined, hyphenated = self._folded[before + after], self._folded[f"{before}-{after}"]
        if joined or hyphenated:
            return "" if joined > hyphenated else "-"
        if line[-len(before) - 2 :].startswith("-") and self._folded[before] and self._folded[after]:
            return "-"
        if before in _PREFIXES or head[0].isupper() or (len(before) > 2 and self._folded[before] and len(after) > 3):
            return "-" if self._folded[after] > 1 or not tail[0].islower() else ""
        return None if after in _MINOR_WORDS or after in ("them", "that", "this", "we") or tail[0][0].isupper() else ""

    def runs_on(self, line: str, following: str) -> bool:
        """Whether the words on both sides of a break are known to go together."""
        last, first = _WORD.findall(line[-40:].lower())[-1:], _WORD.match(following.lower())
        if not last or not first:
            return False
        if line.endswith("-"):
            head, tail = last[0].rpartition("-")[2], first[0].partition("-")[0]
            return head + tail in self._folded or f"{head}-{tail}" in self._folded
        return (last[0], first[0]) in self._pairs

    def as_title(self, line: str) -> str:
        """A title or heading in capitals, as "T HE C OST OF DNA T ESTS" would be typed: "The Cost of DNA Tests"."""
        if not line.isupper():
            return line
        line = re.sub(r"\b([A-Z]{2,}) S\b", lambda end: f"{end[1]}S" if f"{end[1]}s" in self._written else end[0], line)
        line = re.sub(r" (?=[:,?]|-\w)", "", _SPACED_CAPITAL.sub(self._closed_up, line))
        titled = re.sub(r"[^\W\d_]+", self._recased, line)
        return re.sub(r"(?:^|(?<=: ))[a-z]", lambda first: first[0].upper(), titled)

    def _closed_up(self, found: re.Match[str]) -> str:
        word = found[0].replace(" ", "")
        is_article = found[1] == "A" and self._folded[found[2].lower()] > self._folded[word.lower()] + 1
        return found[0] if is_article else word

    def _recased(self, found: re.Match[str]) -> str:
        word = found[0]
        if word.lower() in _MINOR_WORDS:
            return word.lower()
        plural = word[:-1] + "s"
        usual = max((word.lower(), word.capitalize(), plural, word), key=lambda form: self._written[form])
        return usual if usual in (word, plural) and self._written[usual] > 2 else word.capitalize()
