"""Grouping a document's sentences into the smallest runs that make sense alone."""

import re
from collections.abc import Sequence

from kbc.document import Sentence
from kbc.facts import Fact, make_fact
from kbc.text.size import estimate_tokens, shorten

_LONGEST_RUN_TOKENS = 110
_STEP_LABEL = re.compile(r"\d+[.)](?: \S+){1,2}")
_OPENERS = r"(?:(?:However|Also|Thus|Therefore|Then|Later|So|But|And|Yet|Still|Today|(?:In|By|Since|On) [^,]{3,18}),? )"
_LEANS_BACK = re.compile(
    r"(?!In this (?:paper|work|study|article)\b)"
    r"(?!It (?:is|was|has been) (?:\w+ly )?(?:believed|thought|known|said|estimated|recognised|recognized|clear) that )"
    rf"[(\"“]?(?:{_OPENERS}?(?i:it|its|they|their|he|his|she|her|this|these|those|such|both|the (?:latter|former))\b"
    r"(?! (?:document|page|section|PEP|proposal|guide|paper|article|report|note|handbook|manual|year|week)\b)"
    r"|(?:That|Otherwise|Instead|However|Therefore|Thus|Hence|But|For (?:example|instance)|In other words"
    r"|As a result|In (?:this|that|such|these) \w+|Doing so|(?:Each|All|Some|None|One|Neither) of (?:them|these))\b"
    r"|(?:(?!(?:makes?|made|making|if|when|because|and|but|that|as|since|while) )[\w’',]+ ){1,4}"
    r"(?:(?:it|them|him)\b(?! (?:is|was|has|will|would|can|may|might|should|seems)\b|['’])"
    r"|(?:this|these|those)\b(?! (?:document|page|section|PEP|proposal|guide|paper|article|report|year|week|who)\b))"
    r"|(?:これ|それ|この|その|彼|しかし|そのため))"
)


def leans_back(text: str) -> bool:
    """Whether a sentence opens by pointing at an earlier one."""
    return _LEANS_BACK.match(text) is not None


def sentence_runs(sentences: Sequence[Sentence]) -> list[range]:
    """Splits all positions into runs: a sentence and those that lean on it."""
    runs: list[range] = []
    size = 0
    for number, sentence in enumerate(sentences):
        tokens = estimate_tokens(sentence.text)
        follows = number > 0 and _same_voice(sentences[number - 1], sentence)
        if follows and size + tokens <= _LONGEST_RUN_TOKENS and _belong_together(sentences[number - 1], sentence):
            runs[-1] = range(runs[-1].start, number + 1)
            size += tokens
        else:
            runs.append(range(number, number + 1))
            size = tokens
    return runs


def verbatim_fact(source: str, title: str, sentences: Sequence[Sentence], numbers: Sequence[int]) -> Fact:
    """The source's own sentences as a fact, with the lead that they need when shown alone."""
    fact = make_fact(source, sentences, numbers)
    first = sentences[fact.sentences[0]]
    if first.kind == "item":
        fact.lead = _list_introduction(sentences, fact.sentences[0])
    if not fact.lead and first.kind != "code" and leans_back(first.text):
        fact.lead = first.section[-1] if first.section else title
    return fact


def passages(source: str, title: str, sentences: Sequence[Sentence]) -> list[Fact]:
    """The whole document as verbatim facts, each sentence in exactly one."""
    return [verbatim_fact(source, title, sentences, run) for run in sentence_runs(sentences)]


def _belong_together(earlier: Sentence, later: Sentence) -> bool:
    """ "1. Speed." is only the label of what follows it."""
    return leans_back(later.text) or (earlier.kind == "item" and _STEP_LABEL.fullmatch(earlier.text) is not None)


def _same_voice(earlier: Sentence, later: Sentence) -> bool:
    return earlier.block == later.block and earlier.speaker == later.speaker and earlier.is_content == later.is_content


def _list_introduction(sentences: Sequence[Sentence], number: int) -> str:
    """The "Never do these:" above a list, without which an item may say the opposite."""
    for earlier in range(number - 1, max(number - 200, -1), -1):
        sentence = sentences[earlier]
        if sentence.section != sentences[number].section:
            break
        if sentence.kind == "prose":
            introduces = sentence.text.endswith((":", "：")) and sentence.text not in ("For example:", "For instance:")
            return shorten(sentence.text[:-1], 240) if introduces else ""
    return ""
