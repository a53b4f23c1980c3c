"""Telling a heading that only names what follows from one that says something."""

import re
from collections.abc import Sequence

from kbc.compiler.model.labels import is_fair_heading
from kbc.compiler.model.prompts import NEUTRAL_HEADINGS
from kbc.verifier import Verifier
from kbc.wiki.keys import numbers_digest
from kbc.wiki.statements import Statement

_LAYOUT_WORDS = """
    about additional background citation citations context continued details evidence fact facts figures further general
    information introduction item items key miscellaneous more numbers on other points reference references related
    source sources statement statements summary text
"""
_NEUTRAL = rf"\b(?:{'|'.join([*_LAYOUT_WORDS.split(), *NEUTRAL_HEADINGS])})\b"
_NEUTRAL_ENDS = re.compile(rf"^(?:\W*{_NEUTRAL})+|(?:{_NEUTRAL}\W*)+$", re.I)
_CONTINUATION = re.compile(r"[\s,:(]*\b(?:continued|part \d{1,2})\)?\s*$", re.I)


def is_harmless_label(label: Statement, page: Sequence[Statement], verifier: Verifier) -> bool:
    """Whether a heading, or each name of a column, is neutral or a phrase that one statement of the `page` has."""
    known = {name.casefold() for old in page if old.is_label for name in names_in(old)}
    new = [name for name in names_in(label) if name.casefold() not in known]
    # "Camera | 48 kg" and "Camera, 48 kg" are statements, though each half is a phrase.
    if any(map(numbers_digest, new)) and (len(names_in(label)) > 1 or len(_phrases(new[0])) > 1):
        return False
    texts = [old.claim for old in page]
    return all(is_fair_heading(phrase, texts, verifier) for name in new for phrase in _phrases(name))


def names_in(label: Statement) -> list[str]:
    """A heading's words, or those of each column's name."""
    texts = list(filter(None, label.cells)) or [label.claim]
    return [_CONTINUATION.sub("", text) for text in texts]


def _phrases(label: str) -> list[str]:
    """Of "More on the mirror and camera details", "the mirror" and "camera"."""
    parts = (_NEUTRAL_ENDS.sub("", part).strip() for part in re.split(r"(?i), | and | & ", label))
    return [part for part in parts if any(map(str.isalnum, part))]
