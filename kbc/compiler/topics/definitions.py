"""Sentences that say what something is, and mentions that only cite somebody."""

import re
from functools import lru_cache
from typing import NamedTuple

from kbc.compiler.topics.words import FUNCTION_WORDS

_TERM = r"[\w`][\w`.+#'’-]*(?: [\w`][\w`.+#'’-]*){0,3}?"
_QUOTED = rf"(?:an? |the )?[\"“‘']?(?P<term>{_TERM})[\"”’']?"
_ASIDE = r"(?: ?\([^()]{1,80}\)| \[[\d, ]+\])?"
_ENDS = r"(?=[,.;:—(]| [-–—(\[]| (?:which|that|where|and|or|is|to|for|in|because)\b|$)"
_OPENING = r"^(?:(?:So|And|Now|Formally|In short|Basically),? )?(?:An? |The )?"
_IS_A = r"(?:is|are|was|were) (?:(?:just|basically|simply|essentially) )?(?:an?|the|when)"
_EXPLAINS = (
    "refers? to|means(?! (?:that|we|you|I|it|they))|denotes|(?:is|are) defined as|stands for|describes (?:an?|the)"
)
_INTRODUCES = "(?:introduce|propose|present|define|develop|release)[sd]?"
_NAMES = r"(?:called|calls? (?:this|it|that)|known as|termed|refer to \w+ as|(?:what|which) (?:I|we) call)"
# A pattern is tried only where its cue is found, which is far quicker.
_FORMS = [
    (re.compile(cue), re.compile(form), strength)
    for cue, form, strength in (
        (f" (?:{_EXPLAINS})", rf"{_OPENING}{_QUOTED}{_ASIDE} (?:{_EXPLAINS}) ", 3),
        (f" {_INTRODUCES} ", rf"\b{_INTRODUCES} {_QUOTED}{_ASIDE}(?:(?:,|:|—| [-–—]) ?(?:an?|the)| as) ", 3),
        (f" {_IS_A} ", rf"{_OPENING}{_QUOTED}{_ASIDE}(?:, [^,]{{1,60}},)? {_IS_A} ", 2),
        (f" {_NAMES} ", rf"\b{_NAMES} {_QUOTED}{_ENDS}", 1),
    )
]
_OPINION = re.compile(
    r"(?:(?:very|really|pretty|more|most|less|much|little|bit|lot|good|great|bad|big|huge|best|worst|only|same|first"
    r"|next|last|one|thing|reason|problem|key|whole|easy|biggest|easiest|hardest|I|we|you)\b)"
)
_YEAR = r"(?:19|20)\d\d[a-z]?"
_MAY_CITE = re.compile(r"et al|\d\d[a-z]?[);,]")
_CITATION = re.compile(
    rf"\((?:[^()]*?[ ;])?[A-Z][\w'’-]+(?: et al\.?,?|,) {_YEAR}[^()]*\)"
    rf"|\b[A-Z][\w'’-]+(?: et al\b\.?|(?: (?:and|&) [A-Z][\w'’-]+)? \({_YEAR}\)(?! (?:is|was) ))"
)


class Definition(NamedTuple):
    term: str
    strength: int
    """3 where the author sets out to define it, 2 for "X is a …", 1 where it is only given its name."""
    end: int
    """Where the explanation starts."""


@lru_cache(maxsize=1 << 16)
def definition_in(sentence: str) -> Definition | None:
    if sentence.endswith("?"):
        return None
    for cue, form, strength in _FORMS:
        found = cue.search(sentence) and form.search(sentence)
        if not found or any(word in FUNCTION_WORDS and word != "of" for word in found["term"].lower().split()):
            continue
        if strength != 2 or not is_opinion(sentence, found.end()):
            return Definition(found["term"].rstrip(".'’"), strength, found.end())
    return None


def is_opinion(sentence: str, at: int) -> bool:
    """Whether what follows "is a" rates a thing and does not say what it is."""
    return _OPINION.match(sentence, at) is not None


def without_citations(text: str) -> str:
    """With "(Marsh et al., 2021)" and the like blanked, so that offsets hold."""
    if not _MAY_CITE.search(text):
        return text
    return _CITATION.sub(lambda citation: "·" * len(citation[0]), text)
