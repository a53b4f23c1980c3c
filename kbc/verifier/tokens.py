"""Splits text into tokens. A quantity with its bound and unit is one token, and so is a date."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from kbc import english
from kbc.text.size import UNSPACED
from kbc.verifier import lexicon
from kbc.verifier.verbatim import RAISED, fold_width

Kind = Literal["word", "name", "number", "date", "negation", "hedge", "condition", "symbol", "function", "mark"]

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_MINUS = ("-", "−")
_PUNCTUATION = frozenset(".,;:!?()[]{}\"'`“”‘’«»„-–—−…_*、。，；：！？（）「」『』・")
_CURRENCIES = frozenset("$€£¥")
_PHRASES: dict[str, tuple[Kind, str]] = {
    **{word: ("function", word) for word in lexicon.FUNCTION_WORDS},
    **{word: ("word", key) for word, key in lexicon.UNIVERSALS.items()},
    **{word: ("hedge", key) for word, key in lexicon.HEDGES.items()},
    **{word: ("negation", key) for word, key in lexicon.NEGATIONS.items()},
    **{word: ("condition", key) for word, key in lexicon.CONDITIONS.items()},
    "&": ("function", "and"),
    "'s": ("function", "'s"),
    "as well as": ("function", "and"),
    "not only": ("function", "also"),
    **dict.fromkeys(("in addition", "in fact", "as a result", "of course", "in particular"), ("function", "also")),
    **dict.fromkeys(("for example", "for instance", "in other words", "in turn"), ("function", "also")),
    **dict.fromkeys(("in the meantime", "by contrast", "consequently", "likewise"), ("function", "also")),
    "in order to": ("function", "to"),
    "in addition to": ("word", "besid"),
    "such as": ("word", "including"),
    "including": ("word", "including"),
    "prior to": ("word", "befor"),
    "due to": ("word", "becaus"),
    "because of": ("word", "becaus"),
}
_PHRASE_STARTS = frozenset(phrase.split()[0] for phrase in _PHRASES if " " in phrase)
_CONTRACTED = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am"}
_TITLE_WORDS = r"(?: ?(?:(?:a|an|the|of|for|to|in|on) )*[A-Z]\S*)+"
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}


@dataclass(slots=True)
class Token:
    text: str
    key: str
    """Equal for two tokens that say the same: a stem, a number's value, a hedge's class."""
    kind: Kind
    start: int
    end: int
    unit: str = ""
    bound: str = ""
    """A number's "about" or "up to", or its end of a range."""
    date: tuple[int, int, int] = (0, 0, 0)
    """Year, month and day, with 0 for a part that is not given."""

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_content(self) -> bool:
        return self.kind not in ("function", "mark")

    @property
    def is_value(self) -> bool:
        return self.kind in ("number", "date")


def says_same(ours: Token, theirs: Token) -> bool:
    """Whether a claim's token repeats a source's. "May 1990" repeats "4 May 1990", and not the other way round."""
    if ours.kind == theirs.kind == "date" and any(ours.date):
        return all(part in (0, other) for part, other in zip(ours.date, theirs.date, strict=True))
    if ours.is_value and theirs.is_value:
        return ours.key.removesuffix("-0-0") == theirs.key.removesuffix("-0-0")
    if "name" in (ours.kind, theirs.kind) and ours.text[0].isupper() and theirs.text[0].isupper():
        # Stems would make Roberts of Robert.
        return ours.key == theirs.key and ours.lower.replace(".", "") == theirs.lower.replace(".", "")
    return ours.key == theirs.key


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The key of a lower-case word."""
    import Stemmer

    if not word.isascii():
        word = fold_width(word)
    if not word.isalpha():
        return word
    # A stemmer is not thread-safe, and making one costs next to nothing.
    stemmer = Stemmer.Stemmer("english", 0)
    root: str = stemmer.stemWord(lexicon.IRREGULAR.get(word, word))
    return _synonym_stems().get(root, root)


@cache
def _synonym_stems() -> dict[str, str]:
    import Stemmer

    root = Stemmer.Stemmer("english", 0).stemWord
    return {root(word): root(first) for word, first in lexicon.SYNONYMS.items()}


@cache
def stems(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


@cache
def _pattern() -> re.Pattern[str]:
    letter = rf"(?:(?![{UNSPACED}])[^\W\d]|[{_MARKS}])"
    inner = rf"(?:{letter}|\d)"
    return re.compile(
        r"\d{4}-\d\d-\d\d(?!\d)|(?:(?<![\w.)])\.)?\d+(?:[.,:/]\d+)*"
        rf"(?:[{RAISED}]+|(?:st|nd|rd|th|['’]?(?<=0)s|(?<=0)['’]s)\b)?"
        rf"|(?:[A-Za-z]\.){{2,}}|°[CF]\b|[Cc]an(?=not\b)|[A-Za-z]+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b"
        rf"|{letter}{inner}*(?:(?:\.(?=[a-z_\d])|['’](?!(?:s|re|ve|ll|d|m)\b)){inner}+)*(?:\+\+|#)?"
        rf"|[一-鿿]+|[ァ-ヺー]+|[{UNSPACED}]+|[<>=!]=|--+|\S"
    )


def tokenize(text: str) -> list[Token]:
    pieces = [(match.group(), match.start(), match.end()) for match in _pattern().finditer(text)]
    texts = [piece[0] for piece in pieces] + [""] * 8
    tokens: list[Token] = []
    at, quoted = 0, False
    while at < len(pieces):
        opens = not tokens or tokens[-1].text in (".", "!", "?", ":", ";") or (tokens[-1].text == '"' and quoted)
        quoted ^= texts[at] == '"'
        token, after = _date(texts, at, opens) or _quantity(texts, pieces, at) or _word(texts, at, opens)
        token.start, token.end = pieces[at][1], pieces[after - 1][2]
        token.text = text[token.start : token.end]
        tokens.append(token)
        at = after
    _join_ranges(tokens)
    return tokens


def _word(texts: list[str], at: int, opens: bool) -> tuple[Token, int]:
    text = texts[at]
    lower = text.lower().replace("’", "'")
    lower = _BEFORE_NOT.get(lower, lower) if texts[at + 1] in ("n't", "n’t") else _CONTRACTED.get(lower, lower)
    if lower == "'s" and texts[at - 1].lower() in ("it", "that", "there"):
        lower = "is"
    if lower in _PHRASE_STARTS:
        for length in (3, 2):
            phrase = " ".join(texts[at : at + length]).lower()
            if (found := _PHRASES.get(phrase)) and (phrase != "not only" or "but" in texts[at : at + 40]):
                return Token(text, found[1], found[0], 0, 0), at + length
    capital = text != text.lower()
    kind: Kind
    if lower in lexicon.NEGATIONS and text.istitle() and _is_in_a_title(texts, at, opens):
        kind, key = "name", lexicon.NEGATIONS[lower]
    elif lower in _PHRASES and not _is_spelled_as_name(text, lower, opens, texts[at + 1]):
        kind, key = _PHRASES[lower]
    elif text in _PUNCTUATION or text.startswith("--"):
        kind, key = "mark", text
    elif not any(character.isalnum() for character in text):
        kind, key = "symbol", text
    elif lower.removesuffix("s") in english.WEEKDAYS:
        kind, key = "date", lower.removesuffix("s")
    elif lower in english.AMOUNTS:
        kind, key = "number", lower
    elif text[0].isupper() and text[-1] == ".":
        kind, key = "name", lower.replace(".", "")
    else:
        spelled = (capital and not opens) or text[1:] != text[1:].lower() or bool(re.search(r"[\d_.+#]", text))
        named = spelled or (capital and texts[at + 1][:1].isupper() and lower not in lexicon.RELATIONS)
        kind, key = "name" if named else "word", stem(lower)
    return Token(text, key, kind, 0, 0), at + 1


def _is_in_a_title(texts: list[str], at: int, opens: bool) -> bool:
    """The capital of "Doctors Without Borders" shows a name. That of "No Roman came" or "Do Not Touch" does not."""
    ahead = " ".join(texts[at + 1 : at + 20])
    if texts[at] == "No" and re.match(r"\. \d", ahead):
        return True
    rest = re.match(_TITLE_WORDS, ahead)
    if opens:
        # A quoted title, or the subject of "is a 1990 film".
        following = ahead[rest.end() :] if rest else ""
        what = re.match(r" (?:\( [^)]*\) )?(?:is|was|are) an? ((?:\S+ ){1,6})", following)
        quoted = texts[at - 1] == '"' and following.startswith(' "')
        return quoted or bool(what and lexicon.GENERIC_NOUNS.intersection(what[1].split()))
    in_prose = any(text.islower() and len(text) > 3 for text in texts[max(at - 10, 0) : at + 12])
    return in_prose and bool(rest)


def _is_spelled_as_name(text: str, lower: str, opens: bool, following: str) -> bool:
    """Tells "US", "plan A" and "Will Smith" from the small words that they look like."""
    if text in ("US", "IT", "WHO"):
        return True
    if text == "A":
        return not opens or following in lexicon.AUXILIARIES or following.endswith("ed")
    return text.istitle() and lower in ("will", "may", "can") and (not opens or following.istitle())


def _date(texts: list[str], at: int, opens: bool) -> tuple[Token, int] | None:
    text = texts[at]
    year = month = day = 0
    after = at
    if text[0].isdigit() and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        year, month, day = map(int, text.split("-"))
        after += 1
    else:
        if day := _day(text):
            after += 2 if texts[at + 1] == "of" else 1
        if not (month := english.MONTHS.get(texts[after], 0)):
            return None
        short = len(texts[after]) <= 4 and texts[after] not in ("May", "June", "July")
        after += 2 if short and texts[after + 1] == "." and texts[after + 2].isdigit() else 1
        if not day and (day := _day(texts[after])):
            after += 1
        gap = texts[after] in (",", "of")
        if _is_year(texts[after + gap]):
            year, after = int(texts[after + gap]), after + gap + 1
        if not (year or day) and (short or (text == "May" and opens)):
            return None
    return Token(text, f"{year}-{month}-{day}", "date", 0, 0, date=(year, month, day)), after


def _day(text: str) -> int:
    match = re.fullmatch(r"([0-3]?\d)(?:st|nd|rd|th)?", text) if text[:1].isdigit() else None
    return int(match[1]) if match and int(match[1]) <= 31 else 0


def _is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and 1000 <= int(text) <= 2200


def _longest(table: dict[str, str], texts: list[str], at: int, fold: bool) -> tuple[str, int]:
    for length in (3, 2, 1):
        phrase = " ".join(texts[at : at + length])
        if found := table.get(phrase) or ((fold or len(phrase) > 3) and table.get(phrase.lower())):
            return found, at + length
    return "", at


def _quantity(texts: list[str], pieces: list[tuple[str, int, int]], start: int) -> tuple[Token, int] | None:
    bound, at = _longest(lexicon.BOUNDS, texts, start, fold=True)
    sign = unit = ""
    if texts[at] in (*_MINUS, "±") and at + 1 < len(pieces) and pieces[at][2] == pieces[at + 1][1]:
        hangs_on = at > 0 and pieces[at - 1][2] == pieces[at][1] and texts[at - 1] not in "(=:[,"
        if texts[at] == "±" or not hangs_on:
            sign, at = texts[at].replace("−", "-"), at + 1
    if texts[at] in _CURRENCIES:
        unit, at = texts[at], at + 1
    digits = texts[at]
    key, after = _value(texts, at)
    if not key:
        return None
    if not unit and not key.endswith("th") and not (texts[after] in _CURRENCIES and texts[after + 1][:1].isdigit()):
        hyphen = texts[after] == "-"
        unit, end = _longest(english.UNITS, texts, after + hyphen, fold=False)
        after = end if unit else after
    if unit and texts[after] in ("/", "per"):
        rate, end = _longest(english.UNITS, texts, after + 1, fold=False)
        unit, after = (f"{unit}/{rate}", end) if rate else (unit, after)
    if _is_year(digits) and after == at + 1 and not (unit or sign):
        return Token(digits, f"{key}-0-0", "date", 0, 0, bound=bound, date=(int(digits), 0, 0)), after
    return Token(digits, sign + key, "number", 0, 0, unit, bound), after


def _value(texts: list[str], at: int) -> tuple[str, int]:
    """The number that starts here, in one spelling, and where it ends."""
    text, after = texts[at].lower(), at + 1
    if text in english.ORDINALS:
        return f"{english.ORDINALS[text]}th", after
    if text in english.CARDINALS:
        value = english.CARDINALS[text]
        hyphen = texts[after] == "-"
        ones = texts[after + hyphen]
        if value >= 20 and 0 < english.ORDINALS.get(ones, 0) < 10 and hyphen:
            return f"{value + english.ORDINALS[ones]}th", after + 2
        if value >= 20 and 0 < english.CARDINALS.get(ones, 0) < 10:
            value, after = value + english.CARDINALS[ones], after + hyphen + 1
        text = str(value)
    elif text in english.SCALES:
        text, after = "1", at
    elif not text.lstrip(".")[:1].isdecimal():
        return "", at
    text = re.sub(r"(?:st|nd|rd)$", "th", re.sub("['’]", "", fold_width(text)))
    text = re.sub(r"(?<=\d)¹$", "", text)  # A footnote mark or a first power: the value is the same.
    if re.fullmatch(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?", text):
        text = text.replace(",", "")
    # "3.10" is not "3.1", so trailing zeros stay unless a scale word shows the number to be an amount.
    while texts[after] in english.SCALES and re.fullmatch(r"\d{0,15}\.?\d{1,9}", text):
        text, after = f"{(Decimal(text) * english.SCALES[texts[after]]).normalize():f}", after + 1
    return text, max(after, at + 1)


def _join_ranges(tokens: list[Token]) -> None:
    """Marks both ends of "5 to 10 g", so that neither passes for the whole."""
    for at in range(len(tokens) - 2):
        low, joint, high = tokens[at : at + 3]
        if low.kind == high.kind == "number" and not (low.bound or high.bound):
            before = tokens[at - 1].lower if at else ""
            spans = joint.key in ("-", "–", "--", "or") or (joint.key, before) == ("and", "between")
            if spans or (joint.key == "to" and before != "from"):
                low.bound, high.bound = "from", "to"
                low.unit = low.unit or high.unit


def with_life_span(tokens: list[Token]) -> list[Token]:
    """Reads "Ann Lee (4 May 1901 – 2 June 1980) was" as "(born 4 May 1901, died 2 June 1980)"."""
    for at in range(2, len(tokens) - 4):
        birth, dash, death, bracket, verb = tokens[at : at + 5]
        if all(birth.date) and all(death.date) and dash.key in ("-", "–", "--", "−", "—") and bracket.key == ")":
            named = any(a.kind == "name" and b.key in ("(", ",") for a, b in pairwise(tokens[:at]))
            if named and verb.key in ("was", ",") and 15 <= death.date[0] - birth.date[0] <= 120:
                born, died = (
                    Token(w, stem(w), "word", d.start, d.start) for w, d in (("born", birth), ("died", death))
                )
                return [
                    *tokens[:at],
                    born,
                    birth,
                    Token(",", ",", "mark", dash.start, dash.end),
                    died,
                    *tokens[at + 2 :],
                ]
    return tokens


def salient_spans(text: str) -> list[tuple[int, int]]:
    """Where the numbers, dates, names, negations and hedges of `text` are, in order."""
    return [
        (token.start, token.end)
        for token in tokenize(text)
        if token.kind in ("number", "date", "name", "negation", "hedge", "condition")
    ]
