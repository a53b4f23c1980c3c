"""The numbers and dates of a text, and when two of them are the same in other words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, takewhile

from kbc.audit.amounts import in_decimals
from kbc.english import CARDINALS, DAYS, FRACTIONS, MONTHS, ORDINALS, SCALE_SUFFIXES, SCALES, UNIT_SIZES
from kbc.verifier.tokens import Token, says_same, tokenize
from kbc.verifier.verbatim import plain

_NUMBER = r"\d+(?:\.\d+)?"
_SUFFIXED = re.compile(rf"(?<![\w.])({_NUMBER})({'|'.join(SCALE_SUFFIXES)})\b")
_SCALED_RANGE = re.compile(rf"(?<![\d,.])({_NUMBER})( ?[-–] ?| to | and )(?=\W?({_NUMBER}) (thousand|[mb]illion))")
_SHORT_YEARS = re.compile(r"\b((1\d|20)\d\d[-–])(\d\d)\b(?!-)")
_SPELLED = "|".join([*CARDINALS, *ORDINALS, *SCALES])
_MAY_HOLD_ONE = re.compile(rf"\d|\b(?:(?i:{_SPELLED})|{'|'.join(MONTHS)})\b")
_ONE_PERIOD = re.compile(
    r"\b(for|within|after|than|lasts?|lasted|takes?|took) an? (?=(?:hour|day|week|month|year|decade)\b)"
)
_LARGEST_WHOLE = 10
MULTIPLES = ("time", "x", "×", "fold")
"""What a factor counts."""
_REACH = 3
_ABOUT_YEARS = 3
_LONGEST_TEXT = 2500
_MOST_OPERANDS = 12


@dataclass(slots=True, eq=False)
class Figure:
    token: Token
    amount: float | None
    counts: str
    """The key of the word that follows, as in "47 streetcars"."""
    things: frozenset[str]
    """The keys of the next two words, one of which is what "two rodent populations" are."""
    label: str
    """The key of a capitalised word before it, as in "Python 3.3"."""
    neighbours: frozenset[str]
    partner: str
    """The key of the other end, if it is one end of a range."""

    @property
    def spelled(self) -> bool:
        return not any(map(str.isdigit, self.token.text))

    @property
    def shape(self) -> str:
        """Figures of one shape can stand in each other's place."""
        key = self.token.key
        return self.token.kind + (
            "th" if key.endswith("th") else "s" if key.endswith("0s") else re.sub("[^:/]", "", key)
        )

    @property
    def is_specific(self) -> bool:
        """Whether it is unlikely to occur in a source by chance, or to be the writer's own count."""
        if self.spelled and self.shape.endswith("th"):
            return False
        return (
            self.amount is None or self.amount > 12 or self.amount % 1 != 0 or self.token.unit in ("%", "$", "€", "£")
        )


@lru_cache(maxsize=50_000)
def figures(text: str) -> tuple[Figure, ...]:
    text = _ONE_PERIOD.sub(r"\1 one ", text[:_LONGEST_TEXT])
    if not _MAY_HOLD_ONE.search(text):
        return ()
    text = _SUFFIXED.sub(lambda found: f"{found[1]} {SCALE_SUFFIXES[found[2]]}", plain(in_decimals(text)))
    text = re.sub(r"(?<=\d)-(?=thousand|[mb]illion)", " ", text)
    text = re.sub(r"\b(\w+) or more (?=[a-z])", r"at least \1 ", text)
    text = re.sub(r"(?i)\bhalf an? (?=[mb]illion)", "0.5 ", text)
    text = _SCALED_RANGE.sub(_scale_both_ends, _SHORT_YEARS.sub(r"\1\2\3", text))
    tokens = _with_proportions(tokenize(text))
    content = [at for at, token in enumerate(tokens) if token.is_content]
    found = []
    for place, at in enumerate(content):
        token = tokens[at]
        in_a_name = place > 0 and re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]+", token.text) and token.kind == "number"
        if (token.kind == "number" or any(token.date)) and not in_a_name:  # the Seven Years' War
            around = (tokens[other] for other in content[max(place - _REACH, 0) : place + _REACH + 1])
            after = next((other for other in tokens[at + 1 : at + 3] if other.text != "-"), token)
            counts = after.key if after.kind in ("word", "name") or after.key == "×" else ""
            label = tokens[at - 1].key if at and tokens[at - 1].kind == "name" else ""
            amount = _amount(token)
            if amount and (parts := FRACTIONS.get(after.lower.removesuffix("s"))) and amount < parts:
                amount, token.unit, token.bound = 100 * amount / parts, "%", "about"
            period = "".join(other.lower for other in tokens[at + 2 : at + 3])[:-1]  # "six dry years"
            if period in DAYS and after.kind == "word" and token.key.isdecimal() and not token.unit:
                token.unit = period
            other_end = at + {"from": 2, "to": -2}.get(token.bound, 0)
            partner = tokens[other_end].key if other_end != at else ""
            neighbours = frozenset(other.key for other in around if not other.is_value)
            following = takewhile(lambda other: other.kind != "mark" or other.text == "-", tokens[at + 1 : at + 4])
            things = frozenset([other.key for other in following if other.kind in ("word", "name")][:2])
            found.append(Figure(token, amount, counts, things, label, neighbours, partner))
    return tuple(found)


def _with_proportions(tokens: list[Token]) -> list[Token]:
    """Reads "one in five" and "7 out of every 10" as percentages."""
    for at, part in enumerate(tokens):
        if part.kind != "number" or part.unit or not part.key.isdecimal():
            continue
        joint = [token.lower for token in takewhile(lambda token: not token.is_value, tokens[at + 1 : at + 5])]
        end = at + len(joint) + 1
        if " ".join(joint).removesuffix(" every") in ("in", "out of") and end < len(tokens):
            share, whole = _amount(part) or 0, _amount(tokens[end]) or 0
            if share < whole <= _LARGEST_WHOLE and not tokens[end].unit:
                part.text = " ".join(token.text for token in tokens[at : end + 1])
                part.key, part.unit, part.bound = f"{100 * share / whole:.0f}", "%", "about"
                del tokens[at + 1 : end + 1]
    return tokens


def agree(ours: Figure, theirs: Figure) -> bool:
    """Whether a page may write `ours` for the source's `theirs`: the same, rounded, or in another unit."""
    one, other = ours.token, theirs.token
    if one.kind == other.kind == "date":
        if one.bound == "about" and one.date[0]:
            return abs(one.date[0] - other.date[0]) <= _ABOUT_YEARS
        if one.date[2] and not (other.date[0] or other.date[2]):
            return False  # "in May" does not give the day
        return all(not (a and b) or a == b for a, b in zip(one.date, other.date, strict=True)) and any(
            a and b for a, b in zip(one.date, other.date, strict=True)
        )
    if one.key.endswith("0s") and one.key[2:] == other.key:
        return True  # the 1960s are the '60s
    if other.kind == "date" and (year := other.date[0]):
        if one.key.endswith("0s") and one.key[:-1].isdecimal():
            return 0 <= year - int(one.key[:-1]) < (100 if one.key.endswith("00s") else 10)
        if ours.counts == "centuri" and one.key == f"{(year - 1) // 100 + 1}th":
            return True
    if theirs.counts == "centuri" and one.key.endswith("0s") and one.key[:-1].isdecimal():
        return other.key == f"{int(one.key[:-1]) // 100 + 1}th"
    scale = unit_scale(one, other)
    # One of them may leave out a rate's "a year", or a unit that its sentence implies.
    short, long = sorted((one.unit, other.unit), key=len)
    if short and not scale and short not in (long, long.partition("/")[0]):
        return False
    if one.unit in DAYS and not other.unit and theirs.counts and not ours.is_specific:
        return False  # "two forms" is not "two months"
    if other.key.count(".") > 1 and other.key.startswith(f"{one.key}."):
        return True  # 3.11 for 3.11.0
    if ours.amount is None or theirs.amount is None or "date" in (one.kind, other.kind):
        return says_same(one, other) or one.key.removesuffix("th") == other.key.removesuffix("th")
    if ours.label and "." in one.key:  # a version: 3.1 is not 3.10 rounded
        return f"{other.key}.".startswith(f"{one.key}.")
    amount = theirs.amount * (scale[other.unit] / scale[one.unit] if scale else 1)
    if one.unit == "%" and not other.unit and 0 < amount < 1:
        amount *= 100
    return rounds_to(amount, ours, converted=one.unit != other.unit and scale is not None)


def unit_scale(one: Token, other: Token) -> Mapping[str, float] | None:
    """The sizes of the units of their kind, if both measure the same kind of thing."""
    return next((scale for scale in UNIT_SIZES if one.unit in scale and other.unit in scale), None)


def is_worked_out(ours: Figure, given: Sequence[Figure], comparing: bool) -> bool:
    """Whether it is the time between two of the `given` dates, or a sum or ratio of their amounts.

    In a claim that is `comparing`, it may also be a difference or a change in percent.
    """
    if ours.amount is None or ours.token.kind == "date":
        return False
    unit = ours.token.unit
    if unit in DAYS and any(abs(days / DAYS[unit] - ours.amount) < 0.6 for days in _spans(given, DAYS[unit])):
        return True
    numbers = [figure for figure in given if figure.token.kind == "number" and figure.amount]
    alike = list(dict.fromkeys(figure.amount or 0 for figure in numbers if figure.token.unit == unit))[:_MOST_OPERANDS]
    results = [sum(alike[start:end]) for start in range(len(alike)) for end in range(start + 2, len(alike) + 1)]
    if unit == "%":
        results += [100 - amount for amount in alike]
    pairs = combinations(numbers[:_MOST_OPERANDS], 2)
    amounts = [sorted((a.amount or 1, b.amount or 1)) for a, b in pairs if a.token.unit == b.token.unit]
    if ours.counts in MULTIPLES:
        return any(rounds_to(high / low, ours, converted=True) for low, high in amounts)
    if comparing:
        results += [abs(one - other) for one, other in combinations(alike, 2)]
        changes = (100 * (high - low) / base for low, high in amounts for base in (low, high))
        if unit == "%" and any(abs(change - ours.amount) <= 0.5 for change in changes):
            return True
    return any(abs(result - ours.amount) < 1e-6 for result in results)


def _spans(given: Sequence[Figure], unit_days: float) -> Iterator[float]:
    """Days between each two dates that are exact enough for the unit."""
    needed = 3 if unit_days < 30 else 2 if unit_days < 365 else 1
    dates = {figure.token.date[:needed] for figure in given if all(figure.token.date[:needed])}
    days = [sum(part * length for part, length in zip(date, (365.25, 30.44, 1), strict=False)) for date in dates]
    return (abs(one - other) for one, other in combinations(days, 2))


def rounds_to(exact: float, ours: Figure, converted: bool) -> bool:
    amount, bound = abs(ours.amount or 0), ours.token.bound
    exact = abs(exact)
    whole, _, decimals = ours.token.key.lstrip("-").partition(".")
    step = 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0")))
    gap = abs(exact - amount)
    if bound in ("more than", "at least") and amount <= exact <= amount * 1.25 and (ours.is_specific or exact % 1):
        return True
    if bound in ("less than", "up to", "nearly") and amount * 0.85 <= exact <= amount:
        return True
    if bound == "about":
        # "About 85" counts in fives, and "about 690" is not 680.
        coarse = step * (5 if (decimals or whole.rstrip("0")).endswith("5") else 1)
        return gap <= min(step / 2, 0.15 * exact) or (gap <= 0.06 * exact and (converted or gap < coarse))
    return gap <= min(step / 2, 0.03 * exact) + 1e-9 or (converted and gap <= 0.03 * exact)


def _amount(token: Token) -> float | None:
    return float(token.key) if re.fullmatch(r"-?\d{0,30}\.?\d{1,30}", token.key) else None


def _scale_both_ends(found: re.Match[str]) -> str:
    """ "350–375 million" starts at 350 million."""
    return f"{found[1]} {found[4]}{found[2]}" if float(found[1]) < float(found[3]) else found[0]
