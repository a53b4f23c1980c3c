"""A spreadsheet's stored value as its number format shows it."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|(?i:general|am/pm|a/p|y+|m+|d+|h+|s+|e[-+])|.', re.DOTALL)
_DATE_PART = re.compile(r"(?i)y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
# These are shown in the form of whoever opens the file, so the unambiguous one is used.
_REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_PLACEHOLDERS = ("0", "#", "?")


def shown(value: object, code: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return shown_number(value, code)
    if isinstance(value, datetime.timedelta):
        value = _DAY_ZERO + value
    elif isinstance(value, datetime.time):
        value = datetime.datetime.combine(_DAY_ZERO, value)
    elif isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    return _shown_date(value, code) if isinstance(value, datetime.datetime) else str(value)


def shown_number(value: float, code: str) -> str:
    tokens, signed = _section(value, code)
    general = str(value) if isinstance(value, int) else f"{value:.15g}"
    if any(_DATE_PART.fullmatch(token) for token in tokens):
        return _shown_date(_DAY_ZERO + datetime.timedelta(days=value), code) if 0 <= value < 2_958_466 else general
    digits = [at for at, token in enumerate(tokens) if token in _PLACEHOLDERS]
    sign = "-" if signed and value < 0 else ""
    if not digits:
        parts = (general.lstrip("-") if token.lower() in ("general", "@") else _literal(token) for token in tokens)
        return (sign + "".join(parts)).strip() or general
    first, last = digits[0] - (digits[0] > 0 and tokens[digits[0] - 1] == "."), digits[-1] + 1
    number = abs(Decimal(general)) * 100 ** tokens.count("%")
    pattern = tokens[first:last]
    while tokens[last : last + 1] == [","]:
        number, last = number / 1000, last + 1
    if "/" in pattern:
        body = _fraction(number, pattern) if "".join(pattern).endswith("?") else general.lstrip("-")
    elif exponent := next((at for at, token in enumerate(pattern) if token.lower() in ("e+", "e-")), 0):
        body = f"{float(number):.{''.join(pattern[:exponent]).partition('.')[2].count('0')}E}"
    else:
        body = _fixed(number, pattern)
    if "/" in tokens[last : last + 1]:
        return general  # a fraction with a fixed denominator
    return (sign + "".join(map(_literal, tokens[:first])) + body + "".join(map(_literal, tokens[last:]))).strip()


@lru_cache(maxsize=512)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]


def _section(value: float, code: str) -> tuple[list[str], bool]:
    """The part of a format that applies, and whether it still needs the minus sign."""
    sections = _sections(code)
    if _CONDITION.search(code):
        for tokens in sections:
            condition = _CONDITION.search("".join(tokens))
            if not condition:
                return tokens, True
            limit = float(condition[2])
            if ("<" if value < limit else ">" if value > limit else "=") in condition[1]:
                return tokens, True
        return ["General"], True
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        # A negative that only a colour marks would lose its sign as text.
        return sections[1], not any(mark in "".join(map(_literal, sections[1])) for mark in "-(−▲△")
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] == '"':
        return token[1:-1]
    return token[1:] if token[0] == "\\" else "" if token[0] in "[_*" else token


def _fixed(number: Decimal, pattern: list[str]) -> str:
    point = pattern.index(".") if "." in pattern else len(pattern)
    whole_pattern, decimals = pattern[:point], [token for token in pattern[point:] if token in _PLACEHOLDERS]
    rounded = number.quantize(Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP, Context(prec=400))
    whole, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    if whole == "0" and set(pattern) == {"?"}:
        return ""  # the padding beside an accounting dash
    if "," in whole_pattern:
        whole = f"{int(whole):,}"
    else:
        # Digits fill the pattern from the right, around literals such as the dashes of a telephone number.
        left, whole = list(whole), ""
        for token in reversed(whole_pattern):
            whole = (
                _literal(token) if token not in _PLACEHOLDERS else left.pop() if left else token.strip("#?")
            ) + whole
        whole = "".join(left) + whole
    return f"{whole}.{fraction}" if fraction else whole


def _fraction(number: Decimal, pattern: list[str]) -> str:
    nearest = Fraction(number).limit_denominator(10 ** len(pattern[pattern.index("/") + 1 :]) - 1)
    whole, rest = divmod(nearest, 1)
    return f"{whole} {rest}" if whole and rest else str(nearest)


def _shown_date(moment: datetime.datetime, code: str) -> str:
    tokens = _sections(_REGIONAL.get(code, code))[0]
    parts = [token.lower().strip("[]") for token in tokens if _DATE_PART.fullmatch(token)]
    if not parts or re.search(r"(?i)(?<![a-z\"])[geb]+(?![a-z])", re.sub(r'\[.*?\]|".*?"|\\.', "", code)):
        return moment.isoformat(" ").removesuffix(" 00:00:00")  # no format, or another calendar's years
    if not re.search(r"s\.0", code):
        moment = (moment + datetime.timedelta(milliseconds=500)).replace(microsecond=0)
    twelve_hours = any(token.lower() in ("am/pm", "a/p") for token in tokens)
    elapsed = int((moment - _DAY_ZERO).total_seconds())
    subseconds = iter(f"{moment.microsecond:06}")
    text = ""
    at = 0
    for token in tokens:
        if _DATE_PART.fullmatch(token):
            part = parts[at]
            beside_time = (at and parts[at - 1][0] == "h") or "".join(parts[at + 1 : at + 2]).startswith("s")
            if token[0] == "[":
                text += str(elapsed // {"h": 3600, "m": 60, "s": 1}[part[0]])
            else:
                text += _date_part(moment, part, bool(beside_time), twelve_hours)
            at += 1
        elif token.lower() in ("am/pm", "a/p"):
            text += "AM" if moment.hour < 12 else "PM"
        else:
            text += next(subseconds, "0") if token == "0" else _literal(token)
    return text.strip()


def _date_part(moment: datetime.datetime, part: str, beside_time: bool, twelve_hours: bool) -> str:
    if part[0] == "y":
        return str(moment.year) if len(part) > 2 else f"{moment.year % 100:02}"
    if len(part) > 2 and part[0] in "md":
        name = _MONTHS.split()[moment.month - 1] if part[0] == "m" else _DAYS.split()[moment.weekday()]
        return name[:3] if len(part) == 3 else name
    number = {
        "m": moment.minute if beside_time else moment.month,
        "d": moment.day,
        "h": (moment.hour % 12 or 12) if twelve_hours else moment.hour,
        "s": moment.second,
    }[part[0]]
    return str(number).zfill(len(part))
