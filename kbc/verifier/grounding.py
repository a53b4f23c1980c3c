"""The looser checks: a conclusion drawn from several facts, and a title or name for a text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from kbc.text.size import UNSPACED
from kbc.verifier import lexicon
from kbc.verifier.clauses import read
from kbc.verifier.literals.quotations import links, missing_quoted
from kbc.verifier.result import CONTRADICTED, Objection
from kbc.verifier.rules import objections
from kbc.verifier.tokens import Token, says_same, tokenize
from kbc.verifier.verbatim import plain, split_sentences

_CONNECTIVES = r",? (?:while|whereas|but|so|and so)\b|; |, and\b"
_SUBSTANCE = f"[一-鿿]+|[ァ-ヺー]+|(?![ぁ-ゖ])[{UNSPACED}]+"


def synthesis_objections(claim: str, evidences: Sequence[str]) -> Iterator[Objection]:
    claim, evidences = plain(claim), [plain(evidence) for evidence in evidences]
    if not evidences or not read(claim).words:
        yield Objection("words", "a synthesis needs a statement and facts to cite")
    for link in links(claim):
        yield Objection("link", f"a synthesis may not hold a link or markup such as {link}")
    yield from missing_quoted(claim, "\n".join(evidences))
    known = [token for evidence in evidences for token in tokenize(evidence)]
    for word in read(claim).words:
        token = word.token
        bare_subject = token.text[0].isupper() and word in word.clause.subject and not token.lower.endswith("s")
        named = token.kind == "name" or (bare_subject and token.kind == "word") or re.match("[ァ-ヺ]", token.text)
        # "The two mirrors" and "the first" count the things compared, not anything in the sources.
        counting = token.lower in ("one", "two", "first", "second") and (word.determiner or token.lower == "one")
        if (named or (token.is_value and not counting)) and not _occurs(token, known):
            yield Objection("name" if named else token.kind, f"the cited facts do not have {token.text}")
    for sentence in split_sentences(claim):
        for part in dict.fromkeys([sentence, *re.split(_CONNECTIVES, sentence)]):
            yield from _contradictions(part, evidences)


def _contradictions(part: str, evidences: Sequence[str]) -> Iterator[Objection]:
    """A part that restates one fact with a change, unless another fact bears it out."""
    keys = {word.token.key for word in read(part).words}
    against = []
    for evidence in evidences:
        found = objections(part, evidence, "")
        if not found:
            return
        new = keys - {word.token.key for word in read(evidence).words}
        restated = len(new) <= 1 and len(keys) > 2
        if restated and (found[0].verdict == CONTRADICTED or (found[0].final and not new)):
            against.append(found[0])
    yield from against[:1]


def _occurs(token: Token, known: Sequence[Token]) -> bool:
    return any(says_same(token, other) and token.unit in ("", other.unit) for other in known)


def is_grounded(phrase: str, text: str) -> bool:
    """Whether every word of `phrase` is in `text`. A name of several words must be there in one piece."""
    phrase = plain(phrase)
    tokens = [token for token in tokenize(phrase) if token.is_content]
    if not tokens or links(phrase):
        return False
    known, flat = _vocabulary(text)
    if not all(run in flat for run in re.findall(_SUBSTANCE, phrase)):
        return False
    spaced = [token for token in tokens if not re.match(f"[{UNSPACED}]", token.text)]
    for token in spaced:
        places = known.get("value" if token.is_value else token.key, [])
        if not (_occurs(token, [found for _, found in places]) if token.is_value else places):
            return False
    for left, right in pairwise(spaced):
        if phrase[left.end : right.start] in (" ", "-") and _is_proper(left, known) and _is_proper(right, known):
            firsts, seconds = ([at for at, found in _places(token, known)] for token in (left, right))
            if not set(seconds) & {at + gap for at in firsts for gap in (1, 2)}:
                return False
    return bool(spaced) or re.search(_SUBSTANCE, phrase) is not None or phrase in flat


_Vocabulary = dict[str, list[tuple[int, Token]]]


@lru_cache(maxsize=8)
def _vocabulary(text: str) -> tuple[_Vocabulary, str]:
    flat = plain(text)
    known: _Vocabulary = {}
    for at, token in enumerate(token for token in tokenize(flat) if token.is_content):
        known.setdefault("value" if token.is_value else token.key, []).append((at, token))
    return known, flat


def _places(token: Token, known: _Vocabulary) -> list[tuple[int, Token]]:
    if token.is_value:
        return [(at, found) for at, found in known.get("value", []) if says_same(token, found)]
    return known.get(token.key, [])


def _is_proper(token: Token, known: _Vocabulary) -> bool:
    """Title case makes any word look like a name, so the text's own spelling decides."""
    places = _places(token, known)
    return token.kind == "number" or (
        token.lower not in lexicon.RELATIONS and all(found.text[0].isupper() for _, found in places)
    )
