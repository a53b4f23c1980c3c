"""Whether a text has the words that one of the user's checks expects."""

import re
import unicodedata

from kbc.text.size import UNSPACED
from kbc.verifier.verbatim import RAISED, fold_width, plain

_NUMBER_BEFORE = re.compile(r"(?:\d[.,'/:]|(?<!\w)[.−-])$")
_NUMBER_AFTER = re.compile(rf"[.,'/:]\d|[{RAISED}]| \d{{3}}(?!\d)")
_GROUP_BEFORE = re.compile(r"(?<![\w.,])\d{1,3} $")
_NEAR = 8


def has_text(text: str, expected: str) -> bool:
    """Whether `expected` is there as whole words and whole numbers, in any case: "200 g" is not in "1,200 g"."""
    text, expected = _folded(text), _folded(expected)
    at = text.find(expected) if expected else -1
    while at >= 0:
        end = at + len(expected)
        if _starts(text[max(at - _NEAR, 0) : at], expected) and _ends(expected, text[end : end + _NEAR]):
            return True
        at = text.find(expected, at + 1)
    return False


def _folded(text: str) -> str:
    return plain(fold_width(text)).casefold()


def _starts(before: str, expected: str) -> bool:
    if expected[0].isdigit() and _NUMBER_BEFORE.search(before):
        return False
    if re.match(r"\d{3}(?!\d)", expected) and _GROUP_BEFORE.search(before):
        return False
    return not (before and _in_a_word(before[-1]) and _in_a_word(expected[0]))


def _ends(expected: str, after: str) -> bool:
    number = re.search(r"\d+$", expected)
    # A year is followed by another number, and not by more of its own digits.
    if number and _NUMBER_AFTER.match(after) and not (after[0] == " " and len(number[0]) > 3):
        return False
    return not (after and _in_a_word(expected[-1]) and _in_a_word(after[0]))


def _in_a_word(character: str) -> bool:
    """Scripts without spaces show no word's end, so there any place will do."""
    return unicodedata.category(character)[0] in "LMN" and not re.match(f"[{UNSPACED}]", character)
