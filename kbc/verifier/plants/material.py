"""The sentences of a batch's passages that are fit to make plants from."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from kbc.text.language import looks_english
from kbc.text.size import UNSPACED, estimate_tokens
from kbc.text.terms import content_terms
from kbc.verifier import lexicon
from kbc.verifier.literals.languages import compare_languages
from kbc.verifier.verbatim import looks_like_code, plain, split_sentences

_SHORTEST, _LONGEST = 7, 65
"""In tokens."""
_NOT_PROSE = re.compile(
    r"[?!\[\]{}<>|*#=\\_`\"→…:]|\.\.|--|//|\w- |et al|\d{4}\.$(?<=, \d{4}\.)|\b(\w+),? \1\b|\(\w[^()]* \d{4}\w?\)"
)
_SPOKEN = re.compile(
    r"(?i)\b(?:i|me|my|we|our|you|your|like|a bit|absolutely|gonna|kind of|sort of|stuff|right|here|let's"
    r"|basically|figure|table|section|appendix|above|below)\b"
)
_LEANS_BACK = re.compile(
    r"(?:And|But|So|Or|Because|Which|Then|Now|Well|Not|If|When|It|Its|This|That|These|Those|They|Their|He|She|His|Her"
    r"|Such|Both|Maybe|What|How|Why|Where|Just|Also|Even|Otherwise|Instead)\b"
)
_CONNECTIVE = re.compile(
    r"^(?:However|Moreover|Furthermore|Additionally|Finally|Second|Third|First|Notably|Thus|Therefore|Overall|Importantly"
    r"|Ultimately|Specifically|Similarly|Consequently|In addition|In contrast|By contrast"
    r"|As a result|For example|For instance), "
)
_PLAIN_OPENER = re.compile(
    r"(?:The|An?|Each|Every|Most|Some|Many|Several|All|In|On|For|At|[A-Z][\w-]*(?:[^s\W]s|[A-Z]\w*))\b"
)
_FINITE = frozenset(
    {"is", "are", "was", "were", "has", "have", "had", "can", "may", "will", "must", "should", "do", "does"}
)
_NO_STATEMENT = re.compile(
    r"(?i)^(?:because|which|or|not|if|when|what|how|why|where|maybe|just|like|let|once|look|think)\b"
    r"|\. |^\W|\b(?:um|uh|yeah|okay|oh|i mean|you know)\b"
)
_FEWEST_WORDS = 5
_TWIN = 0.5
_RELATED = 0.15


@dataclass(frozen=True)
class Line:
    text: str
    passage: int
    is_english: bool
    stands_alone: bool = False
    """Whether it reads like an article's sentence: no talk, and no word that points outside it."""
    has_twin: bool = False
    """Whether a real item says much the same."""


class Material:
    def __init__(self, passages: Sequence[tuple[str, str]], real: Sequence[str], rng: random.Random) -> None:
        self.passages, self.real = passages, real
        self._terms = [set(content_terms(f"{text} {context}")) for text, context in passages]
        self._languages = [_language(text) for text, _ in passages]
        real_terms = [set(content_terms(text)) for text in real]
        self.lines = []
        for at, (text, _) in enumerate(passages):
            is_english = self._languages[at] == "english"
            for sentence in _statements(text, is_english):
                terms = set(content_terms(sentence))
                has_twin = any(len(terms & other) >= _TWIN * min(len(terms), len(other)) for other in real_terms)
                self.lines.append(Line(sentence, at, is_english, not is_english or _stands_alone(sentence), has_twin))
        rng.shuffle(self.lines)
        self.lines.sort(key=lambda line: not line.stands_alone)

    def whole_passages(self) -> list[Line]:
        """For when no sentence is fit: each passage's first one, as it stands."""
        return [
            Line(split_sentences(plain(text))[0], at, False)
            for at, (text, _) in enumerate(self.passages)
            if plain(text)
        ]

    def beside(self, line: Line) -> list[Line]:
        alone = (other for other in self.lines if other.stands_alone and line.stands_alone and not other.has_twin)
        return [other for other in alone if other.passage == line.passage and other.text != line.text]

    def is_foreign_to(self, text: str, passage: int) -> bool:
        """Whether the passage has next to none of the words of `text`."""
        terms = set(content_terms(text))
        return len(terms) > 2 and len(terms & self._terms[passage]) <= _RELATED * len(terms)

    def unrelated_lines(self, passage: int) -> list[Line]:
        """Only in the passage's language: in another, a sentence with none of its words may be its translation."""
        alike = (line for line in self.lines if self._languages[line.passage] == self._languages[passage])
        return [line for line in alike if not line.has_twin and self.is_foreign_to(line.text, passage)]

    def unrelated_passages(self, text: str) -> list[int]:
        terms, language = set(content_terms(text)), _language(text)
        alike = (at for at, other in enumerate(self._languages) if other == language)
        return [at for at in alike if len(terms & self._terms[at]) <= 1 and self.is_foreign_to(text, at)]


def _language(text: str) -> str:
    if re.search(f"[{UNSPACED}]{{3}}", text):
        return "unspaced"
    english = compare_languages(text, "").english_claim or (
        looks_english(text) and re.search(r"\b(?:is|it|we|you|I)\b", text)
    )
    return "english" if english else "other"


def _statements(passage: str, is_english: bool) -> list[str]:
    if looks_like_code(passage):
        return []
    found = []
    for sentence in split_sentences(plain(passage)):
        if _CONNECTIVE.match(sentence):
            sentence = _CONNECTIVE.sub("", sentence)
            sentence = sentence[0].upper() + sentence[1:] if sentence.split()[0].islower() else sentence
        whole = sentence[-1] in ".。।" and not sentence[0].islower() and sentence.count("(") == sentence.count(")")
        fit = whole and _SHORTEST <= estimate_tokens(sentence) <= _LONGEST and not _NOT_PROSE.search(sentence)
        if fit and (not is_english or _is_statement(sentence)):
            found.append(sentence)
    return found


def _is_statement(sentence: str) -> bool:
    """No order, fragment, reference entry or hesitation."""
    words = re.findall(r"[\w'-]+", sentence)
    if len(words) < _FEWEST_WORDS or words[0].lower() in lexicon.VERBS or _NO_STATEMENT.search(sentence):
        return False
    return 2 * sum(word.islower() for word in words) > len(words) and any(map(_may_be_finite, words[1:]))


def _stands_alone(sentence: str) -> bool:
    if _SPOKEN.search(sentence) or _LEANS_BACK.match(sentence):
        return False
    second = sentence.split()[1]
    return bool(_PLAIN_OPENER.match(sentence)) or second in _FINITE or second.endswith(("s", "ed"))


def _may_be_finite(word: str) -> bool:
    present = word.endswith("s") and word[:-1] in lexicon.VERBS
    return word in _FINITE or present or word.endswith("ed") or lexicon.IRREGULAR.get(word, word) != word
