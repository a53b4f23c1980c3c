"""Every amount that a whole source gives, however it spells or breaks it."""

import re
from bisect import bisect_left

from kbc.verifier.literals.amounts import find_amounts

_FRACTION_SIGNS = {"¼": ".25", "½": ".5", "¾": ".75"}
_MIXED = re.compile(r"\b(\d{1,6}) (?:and )?(?:([1-7])/([2458])\b|a half\b)")
_POWER = re.compile(
    r"(?<![\w.])(?:(\d{1,3}(?:\.\d+)?) ?[×x·*] ?)?10(?:\^[{(]?([-−]?\d\d?)[})]?|(⁻?[⁰¹²³⁴-⁹]{1,2}))"
    r"|(?<![\w.])(\d(?:\.\d+)?)e([-−]?\d\d?)\b"
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
_FLATTENED_POWER = re.compile(r"10 ?[-−] ?(\d\d?)\b")
_BROKEN = re.compile(r"(?<![\d.])\d{1,9}(?:\.\s\d+|(?:,\s\d{3})+)")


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

    def __init__(self, ascending: list[float]) -> None:
        self.ascending = ascending

    @classmethod
    def of(cls, text: str, is_english: bool) -> "Amounts":
        found = {10.0 ** -int(power) for power in _FLATTENED_POWER.findall(text)}
        # In a flattened table, "120 300" is two numbers.
        found.update(float(digits) for digits in set(re.findall(r"\d+(?:\.\d+)?", text)))
        mended = " ; ".join("".join(broken.split()) for broken in set(_BROKEN.findall(text)))
        for amount in find_amounts(f"{in_decimals(text)} ; {mended}", is_english):
            found.update(float(size) for size in amount.sizes | amount.values if not isinstance(size, str))
        return cls(sorted(found))

    def near(self, amount: float) -> list[float]:
        """The nearest on either side."""
        at = bisect_left(self.ascending, amount)
        return self.ascending[max(at - 1, 0) : at + 1]
