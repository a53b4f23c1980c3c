"""Text as the terms that search compares: folded, stemmed, and in pairs of characters where a script has no spaces."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import Stemmer

from kbc.text.size import UNSPACED

_STOP_WORDS = """
    a about also am an and any are as at be been being but by can could did do does doing for from had has have having
    he her here hers him his how i if in into is it it's its itself many me much my of on onto or our ours she should so
    such than that that's the their theirs them then there there's these they this those to upon was we were what what's
    when where which while who who's whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
"""Lower-case and unstemmed. Negations and hedges are not among them: they change what a sentence says."""

# Latin and Greek accents, Hebrew and Arabic vowel points, and soft hyphens: writers leave them out as often as not.
_OPTIONAL_MARKS = "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652]"
# The vowel signs of Indic scripts are parts of words, though \w leaves them out.
_INDIC = "[\u0900-\u0963\u0966-\u0dff]"
_NUMBER_OR_WORD = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)*|%s+(?:(?:\+\+|#)(?![a-z])|'(?:[stdm]|re|ve|ll)\b)?"
_ASCII_WORD = re.compile(_NUMBER_OR_WORD % "[a-z0-9]")
_STEMMER = Stemmer.Stemmer("english", 0)
_LONGEST_TERM = 64
# A script that has one main language is stemmed as that. Latin script is not: see query/word_forms.py.
_SCRIPT_LANGUAGES = {
    "russian": "[\u0400-\u04ff]{3,}",
    "greek": "[\u0370-\u03ff]{3,}",
    "armenian": "[\u0561-\u0587]{3,}",
    "arabic": "[\u0621-\u0652]{3,}",
    "hindi": "[\u0900-\u0963]{3,}",
    "tamil": "[\u0b80-\u0bff]{3,}",
}


class _ChunkTerms(dict[str, str]):
    """Remembers the terms of each run of non-blank characters, since a corpus repeats few of them very often."""

    def __init__(self, without: frozenset[str]) -> None:
        self._without = without

    def __missing__(self, chunk: str) -> str:
        words = [word[:_LONGEST_TERM].replace(",", "") for word in _words(chunk) if word not in self._without]
        found = " ".join(_STEMMER.stemWords(words))
        if len(self) > 400_000:
            self.clear()
        if len(chunk) <= 40:
            self[chunk] = found
        return found


_ALL_TERMS = _ChunkTerms(frozenset())
_CONTENT_TERMS = _ChunkTerms(STOP_WORDS)


def terms(text: str) -> list[str]:
    return " ".join(map(_ALL_TERMS.__getitem__, text.split())).split()


def content_terms(text: str) -> list[str]:
    """The terms of `text` without its stop words."""
    return " ".join(map(_CONTENT_TERMS.__getitem__, text.split())).split()


def ideographs(text: str) -> list[str]:
    """Each Chinese character, and the first syllable of each Korean word: roots that pairs of characters would hide."""
    return [] if text.isascii() else re.findall("[\u3400-\u9fff]|(?<![\uac00-\ud7af])[\uac00-\ud7af]", text)


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """The Snowball stemmer of a language, by its English name in lower case."""
    stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
    return stem


def _words(chunk: str) -> list[str]:
    if chunk.isascii():
        return _ASCII_WORD.findall(chunk.lower())
    # Stemming comes first, since an ending may differ from another by a mark alone, as й from и.
    stemmed = _stemmed_scripts().sub(_stem_by_script, unicodedata.normalize("NFC", chunk.replace("’", "'")).lower())
    plain = re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFKD", stemmed).casefold())
    if plain.isascii():
        return _ASCII_WORD.findall(plain.lower())
    words: list[str] = []
    for run, word in _any_word().findall(unicodedata.normalize("NFKC", plain)):
        words += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return words


def _stem_by_script(word: re.Match[str]) -> str:
    return stemmer(str(word.lastgroup))(word[0])


@cache
def _stemmed_scripts() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{language}>{word})" for language, word in _SCRIPT_LANGUAGES.items()))


@cache
def _any_word() -> re.Pattern[str]:
    """Compiled late: its large character classes take milliseconds, which an ASCII question need not wait for."""
    letter = rf"(?:[^\W_{UNSPACED}]|{_INDIC})"
    return re.compile(f"([{UNSPACED}]+)|({_NUMBER_OR_WORD % letter})")
