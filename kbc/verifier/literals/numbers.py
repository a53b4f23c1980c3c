"""Holds a claim's numbers, units and dates against the source's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from kbc import english
from kbc.text.size import shorten
from kbc.verifier.literals.amounts import Amount, find_amounts, other_readings
from kbc.verifier.literals.dates import Date, find_dates
from kbc.verifier.literals.languages import Languages
from kbc.verifier.result import Objection

_UNIT_SIZES = (
    *english.UNIT_SIZES,
    {"month": 1, "year": 12, "decade": 120, "century": 1200},
    {"byte": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12},
    {"¢": 1, "$": 100},
)
_SAME_SIGN = ({"%", "percentage point"}, {"lb", "£"}, {"°", "°C"}, {"°", "°F"}, {"ton", "tonne"})
"""Units that everyday writing gives one name."""
_NO_AMOUNT = re.compile(r"(?i)(?:\d:00|\b(?:a|one)[ -](?:third|fourth|fifth|tenth))$")
"""A full hour's minutes, and a fraction in words, which is seldom meant exactly."""
_LARGEST_OWN_COUNT = 12


@dataclass(frozen=True)
class _Source:
    text: str
    dates: list[Date]
    amounts: list[Amount]


def missing_numbers(claim: str, source_text: str, languages: Languages) -> Iterator[Objection]:
    dates = [date for date in find_dates(claim, languages.english_claim) if not date.doubtful]
    amounts = find_amounts(_without(claim, dates), languages.english_claim)
    if not (dates or amounts):
        return
    source = _read(source_text, languages.english_source)
    found = {date.start for date in dates if _has_date(source, date, languages)}
    for date in dates:
        if date.start not in found:
            yield Objection("date", f"the passages do not have the date {claim[date.start : date.end]}")
    for ours in amounts:
        written = shorten(claim[ours.start : ours.end], 40)
        same = [theirs for theirs in source.amounts if _same_size(ours, theirs, languages)]
        if any(_same_measure(claim, ours, source, theirs) for theirs in same) or _is_converted(ours, source):
            continue
        if _NO_AMOUNT.search(claim, max(ours.start - 4, 0), ours.end):
            continue
        if _is_own_count(ours, source) or _is_part_of_a_date(claim, ours, source, languages):
            continue
        if same:
            theirs = source.text[same[0].start : same[0].end]
            measure = same[0].unit or same[0].counts
            yield Objection(
                "unit", f"the passages have {theirs.removesuffix(measure).strip()} {measure}, not {written}"
            )
        else:
            yield Objection("number", f"the passages do not have the number {written}")


@lru_cache(maxsize=256)
def _read(text: str, is_english: bool) -> _Source:
    dates = find_dates(text, is_english)
    rest = _without(text, [date for date in dates if not date.doubtful])
    years = [Amount(date.start, date.end, frozenset({Decimal(date.year)})) for date in dates if date.year]
    return _Source(text, dates, [*find_amounts(rest, is_english), *other_readings(rest, is_english), *years])


def _without(text: str, dates: list[Date]) -> str:
    letters = list(text)
    for date in dates:
        letters[date.start : date.end] = "…" * (date.end - date.start)
    return "".join(letters)


def _has_date(source: _Source, ours: Date, languages: Languages) -> bool:
    numbers = {value for amount in source.amounts for value in amount.values}
    for theirs in source.dates:
        # "In July" takes its year from the source's date.
        year = ours.year in (0, theirs.year) or (not theirs.year and ours.year in numbers)
        listed = theirs.day and re.match(rf" ?(?:[-–,]|and|to) ?{ours.day}\b", source.text[theirs.end : theirs.end + 9])
        if year and ours.month == theirs.month and (ours.day in (0, theirs.day) or listed):
            return True
    # The month may be there in a language whose names for them are not known here.
    unreadable = not (languages.english_source or any(not date.doubtful for date in source.dates))
    return unreadable and not languages.same and {ours.year, ours.day} - {0} <= numbers


def _same_size(ours: Amount, theirs: Amount, languages: Languages) -> bool:
    if ours.sizes & theirs.sizes:
        return True
    # "3 miljoonaa" has a scale that is not known here.
    unread = (ours, languages.english_claim), (theirs, languages.english_source)
    hidden = any(amount.scale == 1 and len(amount.counts) > 2 and not known for amount, known in unread)
    return hidden and not languages.same and bool(ours.values & theirs.values)


def _same_measure(claim: str, ours: Amount, source: _Source, theirs: Amount) -> bool:
    if not ours.unit:
        return True
    if ours.unit.startswith("°") and _is_negative(claim, ours) != _is_negative(source.text, theirs):
        return False
    if theirs.unit:
        return ours.unit == theirs.unit or {ours.unit, theirs.unit} in _SAME_SIGN
    # A bare number may have its unit in a table's header, or leave it understood. "200 visitors" does not.
    counts_things = len(theirs.counts) > 4 and theirs.counts.endswith("s") and theirs.counts.isascii()
    return (
        not counts_things
        or ours.unit in english.TEXT_UNITS
        or ours.unit in (*source.text.split(), f"percentage {theirs.counts[:-1]}")
    )


def _is_negative(text: str, amount: Amount) -> bool:
    return re.search(r"(?:(?<!\w)[-−]|minus )$", text[max(amount.start - 7, 0) : amount.start]) is not None


def _is_converted(ours: Amount, source: _Source) -> bool:
    """Exactly: 0.2 kg is 200 g, and 0.45 is 45%. A rounded figure is another number."""
    for sizes in (*_UNIT_SIZES, {"": 100, "%": 1}):
        if ours.unit not in sizes:
            continue
        wanted = _in_base_unit(ours, sizes[ours.unit])
        for theirs in source.amounts:
            if theirs.unit != ours.unit and theirs.unit in sizes and wanted & _in_base_unit(theirs, sizes[theirs.unit]):
                return "" not in sizes or all(float(size) < 100 for size in wanted)
    return False


def _in_base_unit(amount: Amount, size: float) -> set[str]:
    return {f"{float(value) * size:.9g}" for value in amount.sizes if isinstance(value, Decimal)}


def _is_own_count(ours: Amount, source: _Source) -> bool:
    """A writer may count what the passages list ("two studies"), unless they count the same thing otherwise."""
    size = next(iter(ours.sizes))
    if not ours.spelled or isinstance(size, str):
        return False
    rivals = [theirs for theirs in source.amounts if ours.counts and theirs.counts == ours.counts]
    if not ours.counts.isascii():
        return size <= 1 or not rivals  # Chinese numerals are also parts of ordinary words.
    if size <= 1:
        return not (ours.unit and rivals)
    plural_rival = any(theirs.counts.endswith("s") and theirs.counts not in ("is", "as", "was") for theirs in rivals)
    listed = len(re.findall(r"[,;.]\s|\band\b", source.text)) + 1
    return not (ours.unit or plural_rival) and size <= min(max(listed, 2), _LARGEST_OWN_COUNT)


def _is_part_of_a_date(claim: str, ours: Amount, source: _Source, languages: Languages) -> bool:
    """ "The 1990s" for 1994, "the 8th" for 8 June, or a day beside a month in a language that is not known here."""
    digits, after = claim[ours.start : ours.end], claim[ours.end : ours.end + 2]
    if re.fullmatch(r"(?:[12]\d)?\d0", digits) and re.match("'?s|er|年代", after):
        return (
            re.search(
                rf"(?<!\d)(?:[12]\d)?{digits[-2]}\d(?!\d)" if len(digits) == 2 else digits[:3] + r"\d", source.text
            )
            is not None
        )
    if languages.english_claim and after not in ("st", "nd", "rd", "th"):
        return False
    return not ours.unit and any(date.day in ours.values for date in source.dates if date.day)
