"""Finds the dates of a text that name a month. A year alone is a number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbc import english
from kbc.verifier.literals.tables import FOREIGN_MONTHS

_ENGLISH_MONTHS = {name.lower(): number for name, number in english.MONTHS.items()}
_MONTHS = FOREIGN_MONTHS | _ENGLISH_MONTHS
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"[12]\d{3}"
_NAMED = re.compile(
    rf"(?:(?<![\w.,])(?P<d>{_DAY})(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?)?\b(?P<m>{'|'.join(_MONTHS)})\b"
    rf"(?(d)|(?:\.? (?:the )?(?P<d2>{_DAY})(?:st|nd|rd|th)?\b(?![.,:]\d|%))?)"
    rf"(?:\.?(?: ?,)?[ -](?:of |de )?(?P<y>{_YEAR})(?!\d))?",
    re.IGNORECASE,
)
_IN_DIGITS = (
    re.compile(rf"(?<![\d.])(?P<y>{_YEAR})([-/.])(?P<m>{_MONTH})\2(?P<d>{_DAY})(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<d>{_DAY})([-/.])(?P<m>{_MONTH})\2(?P<y>{_YEAR})(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<m>{_MONTH})/(?P<d>{_DAY})/(?P<y>{_YEAR})(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<y>{_YEAR})-(?P<m>0[1-9]|1[0-2])(?![\d-])"),
    re.compile(rf"(?<!\d)(?:(?P<y>{_YEAR}) ?[年년] ?)?(?P<m>{_MONTH}) ?[月월](?: ?(?P<d>{_DAY}) ?[日일])?"),
)


@dataclass(frozen=True)
class Date:
    """A part that is not given is 0. Where 6/8/2026 can be read two ways, there are two dates with one `start`."""

    start: int
    end: int
    year: int
    month: int
    day: int
    doubtful: bool = False
    """Whether it may be no date at all: "may", "March of the Penguins", the years 2007-11."""


def find_dates(text: str, is_english: bool) -> list[Date]:
    return [*_in_digits(text), *_named(text, is_english)]


def _in_digits(text: str) -> Iterator[Date]:
    for form in _IN_DIGITS:
        for found in form.finditer(text):
            year, month, day = (int(found.groupdict().get(part) or 0) for part in "ymd")
            yield Date(*found.span(), year, month, day, doubtful=not day and year % 100 < month)


def _named(text: str, is_english: bool) -> Iterator[Date]:
    for found in _NAMED.finditer(text):
        name, year, day = found["m"], int(found["y"] or 0), int(found["d"] or found["d2"] or 0)
        if is_english and name.lower() not in _ENGLISH_MONTHS:
            continue
        in_a_phrase = name in english.MONTH_NAMES and re.search(
            r"[a-z] $", text[max(found.start() - 2, 0) : found.start()]
        )
        sure = year or (day and (name[0].isupper() or not is_english)) or in_a_phrase
        yield Date(*found.span(), year, _MONTHS[name.lower()], day, doubtful=not sure)
