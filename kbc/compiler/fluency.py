"""Whether something that was said still reads as a statement when it is written down alone."""

import re
from itertools import pairwise

from kbc.compiler.topics.words import FUNCTION_WORDS, SPOKEN, VAGUE
from kbc.facts import Fact
from kbc.text.passages import leans_back

_TIME = re.compile(r" \d+:[\d:]+")
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+")
_EMPTY_WORDS = FUNCTION_WORDS | SPOKEN | VAGUE | {"things", "talked", "said", "interesting", "goes", "like"}
_PADDING = re.compile(
    r"\b(?:you know|i mean|kind of|sort of|whatever|stuff|yeah|okay|oh|sorry|let's|let me|i don't know|i guess"
    r"|like (?:the|kind|more|like|you|i|we|it's|just|how|what|if|this)"
    r"|(?:just|is|was|it's|of|and|so|to|a|the|be|that's) like"
    r"|(?:going to|gonna|i'll|we'll|want to) (?:talk|show|walk)"
    r"|things like|i believe|fucking|shit|here|cool|excited|guest|sponsors?)\b|\?|\[ ?__"
)
# Two words that no sentence has side by side, and a capital where a speaker started again.
_FALSE_START = re.compile(
    r"\b(?:the|a|an|your|our|my) (?:the|a|an|you|we|i|it|they|is|are|and|but|so|of|in|to|that|this|if)\b"
    r"|\b(?:is|are|was|it's|that's) (?:has|have|are|is|was|it's|we|i|you|they)\b"
    r"|\b(?:it|we|i|they) (?:it|we|i|they|the)\b"
    r"|\b(?:in|of|to|for|with) (?:in|of|and|but|is|we|i|it's)\b"
)
_RESTART = re.compile(r"[a-z,] (?:So|We|And|But|The|You|It|They|This|That|Like|If)\b")
_OPENS_MID_THOUGHT = re.compile(
    r"(?:So,? )?(?:And|Then|Yes|No|Because|Like|Which|Or|Whereas|Where|Cuz|Here|[Tt]h(?:is|at)|[Ii]t)\b"
)
_FEWEST_TELLING_WORDS = 6
_LEAST_TELLING_SHARE = 0.33
_MOST_WORDS = 75


def is_spoken(fact: Fact) -> bool:
    return _TIME.fullmatch(fact.place) is not None


def is_fluent(text: str) -> bool:
    """For English speech with punctuation."""
    if not (text[0].isupper() and text.endswith((".", '."', "!"))) or _OPENS_MID_THOUGHT.match(text):
        return False
    if text.count('"') % 2:
        return False
    folded = text.lower().replace("’", "'")
    words = _WORD.findall(folded)
    telling = [word for word in words if word not in _EMPTY_WORDS]
    if any(word == following for word, following in pairwise(telling)):
        return False  # the speaker went back
    if len(telling) < max(_FEWEST_TELLING_WORDS, len(words) * _LEAST_TELLING_SHARE) or len(words) > _MOST_WORDS:
        return False
    return not (leans_back(text) or _PADDING.search(folded) or _FALSE_START.search(folded) or _RESTART.search(text))
