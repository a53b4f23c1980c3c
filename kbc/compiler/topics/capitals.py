"""Names, told from their capitals, and the short forms that one source uses for them."""

import re
from collections.abc import Iterator

from kbc.compiler.topics.phrases import Token, joined, opens_clause
from kbc.compiler.topics.words import CALENDAR, CONNECTORS, GENERIC, NAME_PARTS, PEOPLES, POINTERS, UNFIT
from kbc.facts import Name

_IDENTIFIER = re.compile(r"[A-Za-z]{2,}-\d+[a-z]?$")
LETTER_NAMES = "CDR"
"""Other single capitals are initials, variables and list labels far more often than names."""
_REQUIREMENT_WORDS = {"MUST", "SHOULD", "SHALL", "MAY", "NOT"}
_NO_NAME_ALONE = GENERIC | NAME_PARTS


def capitalised_names(text: str, tokens: list[Token], lower_case: set[str], kind: str) -> Iterator[str]:
    at = 0
    while at < len(tokens):
        start, _, word = tokens[at]
        if not word.exact[0].isupper() or text[start] == "`":
            if _IDENTIFIER.match(word.exact) or (
                text[start] == "`" and re.fullmatch(r"(?:[A-Z][a-z]+){2,}", word.exact)
            ):
                yield word.exact
            at += 1
            continue
        end = _end_of_name(text, tokens, at)
        run, at = tokens[at:end], end
        if kind == "row" and text[run[-1][1] : run[-1][1] + 1] == ":":
            continue
        opening = opens_clause(text, start) and run[0][2].exact.istitle() and len(run[0][2].exact) > 1
        if opening and (run[0][2].exact.lower() in lower_case or run[0][2].stem in GENERIC):
            run, opening = run[1:], False
        while run and (run[0][2].stem in UNFIT or run[0][2].stem in CONNECTORS) and not run[0][2].exact[1:].isupper():
            run, opening = run[1:], False
        while len(run) > 1 and run[-1][2].exact in _REQUIREMENT_WORDS:
            run = run[:-1]
        if run and _is_name(run, opening, lower_case):
            yield text[run[0][0] : run[-1][0] + run[-1][2].length] if len(run) > 1 else run[0][2].exact


def _end_of_name(text: str, tokens: list[Token], at: int) -> int:
    """Capitalised words, with "of" or "van" between them, or one such word and its number."""

    def continues(position: int) -> bool:
        previous = tokens[position - 1]
        possessive = previous[1] - previous[0] > previous[2].length
        return joined(text, tokens, position) and not possessive and text[tokens[position][0]] != "`"

    end = at + 1
    while continues(end):
        word = tokens[end][2].exact
        if word[0].isupper() and word != "I":
            end += 1
        elif word in CONNECTORS and continues(end + 1) and tokens[end + 1][2].exact.istitle():
            end += 2
        elif re.fullmatch(r"\d+(?:\.\d+)?", word) and _takes_number(tokens[end - 1][2].exact, word):
            return end + 1
        else:
            break
    return end


def _takes_number(name: str, number: str) -> bool:
    return (name.isupper() and len(name) > 1) or "." in number or len(number) <= 2


def _is_name(run: list[Token], opening: bool, lower_case: set[str]) -> bool:
    words = [word for _, _, word in run]
    if (
        len(words) > 6
        or not words[0].exact[0].isalpha()
        or any(word.stem in CALENDAR for word in words if word.exact.istitle() or len(words) == 1)
    ):
        return False
    if len(words) > 1:
        points = words[-2].stem in POINTERS and (len(words[-1].stem) < 3 or words[-1].stem[0].isdigit())
        numbered_word = words[1].stem[0].isdigit() and words[0].exact.lower() in lower_case and words[0].exact.istitle()
        adjective = words[-1].stem in PEOPLES and all(word.stem in NAME_PARTS for word in words)
        return not (points or numbered_word or adjective or all(word.stem in GENERIC for word in words))
    word = words[0]
    if len(word.exact) == 1:
        return word.exact in LETTER_NAMES
    if ("-" in word.exact and word.exact.rpartition("-")[2].islower()) or re.fullmatch(r"[IVX]+|.*[_@].*", word.exact):
        return False
    if not word.exact.istitle() or not word.exact.isalpha():
        shouted = (
            word.exact.isupper() and (len(word.exact) > 6 or word.exact.lower() in lower_case) and len(word.exact) > 2
        )
        return not shouted and (word.stem not in _NO_NAME_ALONE or word.exact == "US")
    return not opening and word.exact.lower() not in lower_case and word.stem not in _NO_NAME_ALONE


def with_surnames(names: list[Name], prose: str) -> list[Name]:
    """In a source that names "Ada Okafor", a bare "Okafor" is she. "The Peruvian Amazon" is nobody's name."""
    full: dict[str, list[str]] = {}
    for name in names:
        words = name.text.split()
        personal = all(word.istitle() and word.isalpha() and word.lower() not in _NO_NAME_ALONE for word in words)
        if name.kind == "name" and 2 <= len(words) <= 3 and personal and f"the {name.text}" not in prose:
            full.setdefault(words[-1], []).append(name.text)
    for name in names:
        if name.kind == "name" and len(full.get(name.text, ())) == 1:
            name.kind, name.of = "short", full[name.text][0]
    return names


def with_initials(names: list[Name]) -> list[Name]:
    """In a source that names the "European Union", "EU" is the same, although nobody spells that out.

    Only for bodies and places: two letters match some person's name by chance too often.
    """
    full: dict[str, list[str]] = {}
    for name in names:
        words = name.text.split()
        if name.kind == "name" and len(words) > 1 and all(map(str.istitle, words)) and words[0].lower() in NAME_PARTS:
            full.setdefault("".join(word[0] for word in words), []).append(name.text)
    for name in names:
        if name.kind == "name" and len(full.get(name.text, ())) == 1:
            name.kind, name.of = "alias", full[name.text][0]
    return names
