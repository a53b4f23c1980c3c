"""Every amount that a whole source gives, however it spells or breaks it."""

import re
from bisect import bisect_left

from kbc.english import CARDINALS, ORDINALS, SCALE_SUFFIXES, SCALES

_FRACTION_SIGNS = {"¼": ".25", "½": ".5", "¾": ".75"}
_MIXED = re.compile(r"\b(\d{1,6}) (?:and )?(?:([1-7])/([2458])\b|a half\b)")
_POWER = re.compile(
    r"(?<![\w.])(?:(\d{1,3}(?:\.\d+)?) ?[×x·*] ?)?10(?:\^[{(]?([-−]?\d\d?)[})]?|(⁻?[⁰¹²³⁴-⁹]{1,2}))"
    r"|(?<![\w.])(\d(?:\.\d+)?)e([-−]?\d\d?)\b"
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
_FLATTENED_POWER = re.compile(r"10 ?[-−] ?(\d\d?)\b")
_BREAK = re.compile(r"(?<=\d)([.,])\s+(?=\d)|(?<=\d)\s(?=\d{3}\b)")
_SCALE_WORDS = "|".join([*SCALES, *SCALE_SUFFIXES])
_AMOUNT = re.compile(rf"(\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d*\.?\d+)(?:[\s-]?({_SCALE_WORDS})\b)?")
_NUMBER_WORDS = CARDINALS | ORDINALS | SCALES
_ANY_NUMBER_WORD = "|".join(_NUMBER_WORDS)
_SPELLED = re.compile(rf"\b(?:{_ANY_NUMBER_WORD})(?:[\s-](?:and )?(?:{_ANY_NUMBER_WORD}))*\b")


def in_decimals(text: str) -> str:
    """Writes "3 and 1/2" as 3.5, and 10^-6 as 0.000001."""
    text = re.sub(r"(?<=\d) ?([¼½¾])", lambda found: _FRACTION_SIGNS[found[1]], text)
    text = _MIXED.sub(lambda found: f"{int(found[1]) + int(found[2] or 1) / int(found[3] or 2):g}", text)
    return _POWER.sub(_power, text) if re.search(r"10[\^⁻⁰¹²³⁴-⁹]|\de[-−\d]", text) else text


def _power(found: re.Match[str]) -> str:
    exponent = int((found[2] or found[3] or found[5]).translate(_RAISED))
    amount = float(found[1] or found[4] or 1) * 10.0**exponent
    return f"{amount:.{max(6 - exponent, 1)}f}".rstrip("0").rstrip(".")


class Amounts:
    """Errs towards finding one: it decides whether a page can be convicted of a number."""

    def __init__(self, text: str) -> None:
        found = {10.0 ** -int(power) for power in _FLATTENED_POWER.findall(text)}
        found.update(map(float, re.findall(r"\d+", text)))
        for spelling in {text, in_decimals(text), _BREAK.sub(r"\1", text)}:
            for digits, scale in set(_AMOUNT.findall(spelling)):
                amount = float(digits.replace(",", ""))
                found |= {amount, amount * SCALES.get(SCALE_SUFFIXES.get(scale, scale), 1)}
        for phrase in set(_SPELLED.findall(text.lower())):
            found.update(_spelled_amounts(phrase))
        self._sorted = sorted(found)

    def near(self, amount: float) -> list[float]:
        """The nearest on either side."""
        at = bisect_left(self._sorted, amount)
        return self._sorted[max(at - 1, 0) : at + 1]


def _spelled_amounts(phrase: str) -> list[float]:
    """Each word alone, and the total up to each."""
    found: list[float] = []
    total = 0
    for word in re.findall(r"\b(?!and)[a-z]+", phrase)[:12]:
        value = _NUMBER_WORDS[word]
        total = (total or 1) * value if word in SCALES else total + value
        found += [value, total]
    return found
