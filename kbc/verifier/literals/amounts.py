"""Finds the numbers of a text, in digits or words, each with its value and unit."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from kbc import english
from kbc.text.size import UNSPACED
from kbc.verifier.literals.tables import ASIAN_DIGITS, ASIAN_SCALES, FOREIGN_CARDINALS, SCALES

_UNITS = english.UNITS | english.TEXT_UNITS | {"cents": "¢", "¢": "¢", "bucks": "$"}
_SYMBOLS = {
    "%",
    "$",
    "€",
    "£",
    "¥",
    "°C",
    "°F",
    "g",
    "kg",
    "mg",
    "m",
    "km",
    "cm",
    "mm",
    "ml",
    "ms",
    "kB",
    "MB",
    "GB",
    "TB",
}
_ANY_LANGUAGE = {word: unit for word, unit in _UNITS.items() if unit in _SYMBOLS} | {
    "prozent": "%",
    "ドル": "$",
    "円": "¥",
}
_SPELLED = english.CARDINALS | english.ORDINALS
_ONE_WORD = "|".join([*_SPELLED, *english.SCALES])
_ASIAN = "".join([*ASIAN_DIGITS, *ASIAN_SCALES])
_DIGITS = r"\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|(?:(?<![\w.)])\.)?\d+(?:[.,]\d+)*"
_NUMBER = re.compile(
    rf"(?P<asian>(?:\d[\d.,]{{0,20}}[{''.join(ASIAN_SCALES)}]+)+\d{{0,4}}|[{_ASIAN}]{{1,20}})|(?P<digits>{_DIGITS})"
    rf"|(?P<words>\b(?:{_ONE_WORD})(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_ONE_WORD})){{0,8}}\b)",
    re.IGNORECASE,
)
_SUFFIX = re.compile(rf"({'|'.join(english.SCALE_SUFFIXES)}|m|b)(?![A-Za-z])")
_NEXT_WORD = re.compile(
    rf"\+?[ -]?((?:per cent|percentage points?|degrees [CF]\w+)\b|° ?[CF]\b|[^\W\d_{UNSPACED}]+|ドル|\S)"
)
_RANGE = re.compile(r" ?[-–—~] ?| (?:to|and|or) ")
_CURRENCY_BEFORE = re.compile(r"([$€£¥]|\b(?:USD|EUR|GBP|JPY)) ?$")
_LONGEST = 40
_Values = frozenset[Decimal | str]


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    values: _Values
    """More than one where "1.200" can be read two ways. A version's is its text."""
    scale: int = 1
    unit: str = ""
    counts: str = ""
    """The word after it, in lower case."""
    spelled: bool = False

    @property
    def sizes(self) -> _Values:
        return frozenset(value if isinstance(value, str) else value * self.scale for value in self.values)


def find_amounts(text: str, is_english: bool) -> list[Amount]:
    found = [amount for match in _NUMBER.finditer(text) for amount in _amounts(match, is_english)]
    return _with_ranges(text, [_with_measure(text, amount, is_english) for amount in found])


def other_readings(text: str, is_english: bool) -> Iterator[Amount]:
    """What a source may also be said to give: the parts of "3,4" or "Python 3.9.1", "half" as 50%, "fünf" as 5."""
    for match in re.finditer(r"\d+(?:(?:\.\d+){2,}|(?:,\d\d?(?!\d))+)|\d{1,3}(?: \d{3})+(?!\d)", text):
        parts = [match[0].rpartition(".")[0]] if "." in match[0] else re.split("[, ]", match[0])
        yield from (Amount(*match.span(), _values(part, is_english)) for part in parts)
    # Text that was tokenised or transcribed has "3. 5" and "60, 000".
    for match in re.finditer(r"(?<!\d)\d{1,9}(?:\. \d{1,3}|(?:, \d{3})+)(?!\d)", text):
        yield _with_measure(text, Amount(*match.span(), _values(match[0].replace(" ", ""), True)), is_english)
    yield from _in_words(text, is_english)


def _in_words(text: str, is_english: bool) -> Iterator[Amount]:
    for match in re.finditer(r"\b(half )?an?(?= (?:minute|hour|day|week|month|year|decade)\b)", text):
        yield _with_measure(text, Amount(*match.span(), frozenset({Decimal("0.5" if match[1] else 1)})), is_english)
    for match in re.finditer(r"\b(\w+) and a half\b", text):
        if whole := english.CARDINALS.get(match[1].lower()):
            yield _with_measure(text, Amount(*match.span(), frozenset({whole + Decimal("0.5")})), is_english)
    for match in re.finditer(r"[^\W\d_]+", text.lower()):
        word = match[0]
        if value := english.IMPLIED_NUMBERS.get(word) if is_english else FOREIGN_CARDINALS.get(word):
            yield _with_measure(text, Amount(*match.span(), frozenset({Decimal(str(value))}), spelled=True), is_english)


def _amounts(match: re.Match[str], is_english: bool) -> Iterator[Amount]:
    if match["digits"]:
        labelled = re.search(
            r"(?:[A-Z][A-Za-z]*[ -]?|\bv|version )$", match.string[max(match.start() - 12, 0) : match.start()]
        )
        # "Python 3.10" is not "Python 3.1".
        version = (
            labelled
            and re.fullmatch(r"[1-9]\d?\.[1-9]0", match[0])
            and match.string[match.end() : match.end() + 1] != "%"
        )
        yield Amount(*match.span(), frozenset({match[0]}) if version else _values(match[0], is_english))
    elif match["asian"]:
        pieces = re.findall(r"\d[\d,]*(?:\.\d+)?|[^\d.,]", match[0])
        yield Amount(*match.span(), frozenset({_asian_value(pieces)}), spelled=not match[0][0].isdecimal())
    elif is_english:
        yield from _spelled(match)


def _values(digits: str, is_english: bool) -> _Values:
    if len(digits) > _LONGEST:
        return frozenset({digits})
    digits = "".join(str(unicodedata.decimal(sign, sign)) for sign in digits if sign not in " '")
    readings = []
    if re.fullmatch(r"(?:[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3}|\d*)(?:\.\d+)?", digits):
        readings.append(digits.replace(",", ""))
    if not (is_english and readings) and re.fullmatch(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?", digits):
        readings.append(digits.replace(".", "").replace(",", "."))
    return frozenset(map(Decimal, readings)) or frozenset({digits})


def _asian_value(pieces: list[str]) -> Decimal:
    total = group = number = Decimal(0)
    for piece in pieces:
        scale = ASIAN_SCALES.get(piece, 0)
        if scale >= 10**4:
            total, group, number = total + ((group + number) or 1) * scale, Decimal(0), Decimal(0)
        elif scale:
            group, number = group + (number or 1) * scale, Decimal(0)
        else:
            number = number * 10 + Decimal(ASIAN_DIGITS.get(piece, piece.replace(",", "")))
    return total + group + number


def _spelled(match: re.Match[str]) -> Iterator[Amount]:
    """A run of number words is one number ("two hundred and five") or several ("two three-day runs")."""
    if re.search(r"\d[ -]$", match.string[max(match.start() - 2, 0) : match.start()]):
        return  # The "million" of "3 million", or the "second" of "a 3-second delay".
    start = end = match.start()
    total = group = room = 0
    for found in re.finditer(r"\b(?!and)[a-z]+", match[0].lower()):
        word = found[0]
        if scale := english.SCALES.get(word):
            group, room = (group or 1) * scale, scale
            if scale >= 1000:
                total, group = total + group, 0
        elif word == "second" and end > start and match.string[end] != "-":
            break
        else:
            value = _SPELLED.get(word, 0)
            if end > start and value >= room:
                yield Amount(start, end, frozenset({Decimal(total + group)}), spelled=True)
                start, total, group = match.start() + found.start(), 0, 0
            group, room = group + value, 10 * (value >= 20)
        end = match.start() + found.end()
    yield Amount(start, end, frozenset({Decimal(total + group)}), spelled=True)


def _with_measure(text: str, amount: Amount, is_english: bool) -> Amount:
    before = text[max(amount.start - 5, 0) : amount.start]
    currency = _CURRENCY_BEFORE.search(before)
    unit = _UNITS[currency[1]] if currency else ""
    end, scale = amount.end, 1
    suffix = _SUFFIX.match(text, end)
    if suffix and (unit or suffix[1] != "m"):
        end, scale = (
            suffix.end(),
            SCALES[english.SCALE_SUFFIXES.get(suffix[1]) or english.SCALE_SUFFIXES[suffix[1].upper()]],
        )
    while (following := _NEXT_WORD.match(text, end)) and following[1].lower() in SCALES and scale < 10**12:
        end, scale = following.end(), scale * SCALES[following[1].lower()]
    word = following[1].replace("° ", "°") if following else ""
    units = _UNITS if is_english else _ANY_LANGUAGE
    named = units.get(word) or (len(word) > 3 and units.get(word.lower())) or ""
    # The s of "1990s" and the $ of "in 2020 $5" are no units of these numbers.
    plural = word == "s" and text[end - 1 : end + 1] == "0s"
    if (
        following
        and named
        and not (unit or plural or re.match(r"[$€£¥] ?\d", text[following.start(1) : following.end() + 2]))
    ):
        unit, end = named, following.end()
    return replace(amount, end=end, scale=scale, unit=unit, counts=word.lower() if word.isalpha() else "")


def _with_ranges(text: str, amounts: list[Amount]) -> list[Amount]:
    """Both ends of "$50-100" and "3 to 5 million" have the unit and scale, and "2019-20" ends in 2020."""
    for at, (low, high) in enumerate(pairwise(list(amounts))):
        if not _RANGE.fullmatch(text, low.end, high.start):
            continue
        first, last = text[low.start : low.end], text[high.start : high.end]
        if re.fullmatch(r"[12]\d{3}", first) and re.fullmatch(r"\d\d", last):
            amounts[at + 1] = replace(high, values=high.values | {Decimal(first[:2] + last)})
            continue
        if low.unit in ("$", "€", "£", "¥") and not high.unit:
            amounts[at + 1] = replace(high, unit=low.unit)
        scaled = {value * high.scale for value in low.values if isinstance(value, Decimal) and low.scale == 1}
        amounts[at] = replace(amounts[at], values=low.values | scaled, unit=amounts[at].unit or high.unit)
    return amounts
