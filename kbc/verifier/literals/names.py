"""Holds a claim's names against the source's words, as far as capitals tell what a name is."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, takewhile

from kbc import english
from kbc.text.size import UNSPACED
from kbc.verifier import lexicon
from kbc.verifier.literals.languages import Languages
from kbc.verifier.literals.tables import FOREIGN_MONTHS
from kbc.verifier.result import Objection

_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+")
_CODE_NAME = re.compile(r"(?a)\b(?:[A-Za-z][\w-]+(?:[./_][a-z][a-z0-9]+)*[._][a-z][a-z0-9]+|[A-Za-z]\d{2,})\b")
"""A file, a host, an identifier, or a model such as H100."""
_OPENS = re.compile(r"(?:^|[.!?:;|—–(\[¿¡•]|\s-|…\W*\s)[\s*_\"'#>-]*$")
_NO_NAMES = (
    lexicon.FUNCTION_WORDS
    | lexicon.RELATIONS
    | {*lexicon.CONDITIONS, *lexicon.NEGATIONS, *lexicon.HEDGES, *lexicon.UNIVERSALS, *english.CARDINALS}
    | english.COMMON_ABBREVIATIONS
    | {*map(str.lower, english.MONTHS), *FOREIGN_MONTHS, *map(str.lower, english.UNITS), "mr", "mrs", "dr", "prof"}
)
_ORDINARY = re.compile(
    r".*(?:[^s]s|ing|ed|ly|ion|ment|ness|ity|[ae]nce|ure|ism|ship|one|body|thing)|research|work|data|theory|history"
    r"|other|another|each|either|neither|both|none|today|yesterday|tomorrow|people|let|what|here|most|some|many|few"
)
"""Opening words that have their capital only from their place."""
_BEFORE_A_NAME = re.compile(
    r".{4,}(?:[eo]r|ist|[ae]nt|al|ive|ic|ble)|host|guest|new|old|later|plain|open|now|even|just"
)
"""Roles and adjectives, as in "Researcher Ann Lee"."""
_DESCRIBING = frozenset(word for pair in (*english.DIRECTIONS, *english.COUNTERPARTS) for side in pair for word in side)
_SAYS = re.compile(r"(?:say|said|argu|warn|think|thought|believ|writ|wrote|claim|recommend|recall|insist)(?:e?s|ed)?")
_SOUNDS = str.maketrans("cqzv", "kksf", "aeiouyhw")
_LONGEST_SPLIT = 3


@dataclass(frozen=True)
class _Source:
    words: dict[str, str]
    """Each folded word as written, and each run of a few words joined: captions split "SkillBench"."""
    initials: str
    abbreviations: frozenset[str]


def missing_names(claim: str, source_text: str, languages: Languages) -> Iterator[Objection]:
    for found in _CODE_NAME.finditer(claim):
        if _letters(found[0]) not in _letters(source_text):
            yield _objection(found[0])
    for run in _runs(_CODE_NAME.sub("…", claim)):
        names = [word for word in run if _is_name(word, run, source_text, languages)]
        if not names:
            continue
        source = _read(source_text)
        joined = _given_in_one_word(source, [word[0] for word in run])
        if absent := [word[0] for word in names if word[0] not in joined and not _has_word(source, word[0])]:
            yield _objection(" ".join(absent))


def _objection(name: str) -> Objection:
    return Objection("name", f"the passages do not have the name {name}")


def _runs(claim: str) -> Iterator[list[re.Match[str]]]:
    """Words with a capital, grouped where only a space or hyphen parts them."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(claim):
        if word[0] == word[0].lower():
            continue
        if run and claim[run[-1].end() : word.start()] not in (" ", "-"):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _is_name(word: re.Match[str], run: list[re.Match[str]], source: str, languages: Languages) -> bool:
    text, claim = word[0], word.string
    symbol = len(text) < (2 if text.isascii() else 3)
    if symbol or text.lower() in _NO_NAMES or text.removesuffix("s").lower() in english.COMMON_ABBREVIATIONS:
        return False
    if text.isascii() and _is_mostly_another_script(claim):
        return languages.english_source or _is_mostly_another_script(source)
    if text[1:] != text[1:].lower():
        # Short abbreviations are translated: KI, ONU.
        return languages.same or (text.isascii() and not (text.isupper() and len(text) <= 4))
    if languages.german or not languages.same:
        return word is not run[0] and _replaces_a_surname(run[run.index(word) - 1][0], source)
    if _OPENS.search(claim, max(word.start() - 12, 0), word.start()):
        return languages.english_claim and _opens_as_a_name(word, run, source)
    return True


@lru_cache(maxsize=64)
def _is_mostly_another_script(text: str) -> bool:
    return not text.isascii() and 4 * sum(sign > "\u036f" for sign in text if sign.isalpha()) > sum(
        map(str.isalpha, text)
    )


def _replaces_a_surname(forename: str, source: str) -> bool:
    """Where a capital proves nothing: whether the word before is always the start of a longer name in the source."""
    following = re.findall(rf"\b{re.escape(forename)}\b( [A-Z][a-z]|)", source)
    in_prose = re.search(
        rf"[a-z,] {re.escape(forename)} [A-Z][a-z]+(?:[,.]| [a-z])|{re.escape(forename)} [A-Z][a-z]+ [a-z]", source
    )
    return bool(in_prose) and all(following) and forename.lower() not in _NO_NAMES and len(forename) > 3


def _opens_as_a_name(word: re.Match[str], run: list[re.Match[str]], source: str) -> bool:
    """Any word has a capital at the start, so it is a name only where it does what names do."""
    after = word.string[word.end() : word.end() + 60]
    following = _WORD.findall(after)[:2]
    speaks = after.startswith(" ") and bool(following) and bool(_SAYS.fullmatch(following[0]))
    if _ORDINARY.fullmatch(word[0].lower()) and not (speaks and word[0][-1] == following[0][-1] == "s"):
        return False
    if speaks or after.startswith("'s "):
        return True
    if len(run) > 1 and word is run[0] and after.startswith(" "):
        ordinary = _BEFORE_A_NAME.fullmatch(word[0].lower()) or word[0].lower() in lexicon.VERBS | _DESCRIBING
        return not ordinary and run[1][0].istitle()
    # It stands where the source has "he", "she" or another name.
    rest = r"\W+".join(following)
    rival = re.search(rf"\b([Ss]?[Hh]e|[A-Z][a-z]+) {rest}\b", source) if following else None
    if not rival or not after.startswith(" "):
        return False
    other = rival[1].lower()
    deed = following[0].endswith("ed") or lexicon.IRREGULAR.get(following[0], following[0]) != following[0]
    named = deed or re.search(rf"[a-z,] {rival[1]}\b", source) is not None
    return other in ("he", "she") or (named and not (other in _NO_NAMES or _ORDINARY.fullmatch(other)))


@lru_cache(maxsize=256)
def _read(text: str) -> _Source:
    written = _WORD.findall(text)
    folded = [_folded(word) for word in written]
    words = {}
    for length in range(_LONGEST_SPLIT, 0, -1):
        for at in range(len(written) - length + 1):
            words["".join(folded[at : at + length])] = written[at]
    for word in written:
        words.update({part.lower(): part for part in re.findall("[A-Z][a-z]+|[A-Z]+(?![a-z])", word) if part != word})
    initials = "".join(word[0] for word in folded if word not in ("of", "the", "and", "for"))
    abbreviations = re.findall(r"\b[A-Z]{2,5}(?=s?\b)", re.sub(r"(?<=[A-Z])\.(?=[A-Z])", "", text))
    return _Source(words, initials, frozenset(abbreviations))


def _has_word(source: _Source, name: str) -> bool:
    key = _folded(name)
    if key in source.words or key.removesuffix("s") in source.words or f"{key}s" in source.words:
        return True
    if name.removesuffix("s").isupper():
        return _folded(name.removesuffix("s")) in source.initials
    if len(key) > 2 and any(
        word.startswith(key) and _folded(full) == word and full.istitle() for word, full in source.words.items()
    ):
        return True  # Tim for Timothy, Dex for Dexter
    sound = _sound(key)
    for word, written in source.words.items():
        if abs(len(word) - len(key)) > 3 or word[0].translate(_SOUNDS) != key[0].translate(_SOUNDS):
            continue
        if _is_inflected(key, word):
            return True
        # Captions spell by ear: "cloud" for Claude. Short names that sound alike are other people: Mario, Maria.
        by_ear = len(sound) >= (2 if written.islower() else 4) and _sound(word) == sound
        if by_ear and SequenceMatcher(None, key, word).ratio() >= 0.7:
            return True
    return False


def _is_inflected(one: str, other: str) -> bool:
    """German and Germany, Москва and Москве, but not Austria and Australia."""
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
    return shared >= max(len(one), len(other)) - 3 and shared >= (4 if shared in (len(one), len(other)) else 5)


def _given_in_one_word(source: _Source, run: list[str]) -> set[str]:
    """The words of `run` that the source joins or abbreviates."""
    given = set()
    for part in (run[at : at + length] for length in range(2, 6) for at in range(len(run) - length + 1)):
        if "".join(word[0] for word in part) in source.abbreviations or _folded("".join(part)) in source.words:
            given.update(part)
    return given


def _sound(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word.replace("ph", "f").replace("x", "ks").translate(_SOUNDS)))


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(sign for sign in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(sign))


@lru_cache(maxsize=64)
def _letters(text: str) -> str:
    return re.sub(r" dot |[\W_]", "", text.lower())
