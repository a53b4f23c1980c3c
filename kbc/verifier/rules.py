"""Runs the rules that suit the evidence: English prose, table rows, or anything else."""

import re

from kbc.text.language import looks_english
from kbc.verifier import lexicon
from kbc.verifier.alignment import align
from kbc.verifier.clauses import read
from kbc.verifier.literals.quotations import missing_quoted
from kbc.verifier.omissions import omissions
from kbc.verifier.result import CONTRADICTED, Objection
from kbc.verifier.roles import role_changes
from kbc.verifier.rows import cell_changes, split_rows
from kbc.verifier.scopes import scope_changes
from kbc.verifier.strict import strict_objection
from kbc.verifier.substitutions import substitutions
from kbc.verifier.verbatim import looks_like_code, plain, split_sentences

_ALSO_FOREIGN = lexicon.words("a an as am do has her i in is me on so to was we will no of for at be")
_LONGEST_CLAIM = 4000
_LONGEST_SENTENCE = 2500
"""In characters. The work grows faster than a sentence does, and so do the wrong guesses."""


def objections(claim: str, evidence: str, context: str) -> list[Objection]:
    """Everything that speaks against the claim, the weightiest first."""
    if looks_like_code(evidence):
        return [Objection("verbatim", "the evidence is code, which supports only itself, whole and unchanged")]
    claim, evidence, heading = plain(claim), plain(evidence), plain(context)
    if len(claim) > _LONGEST_CLAIM:
        return [Objection("words", "the claim is too long to check; split it into sentences")]
    if len(evidence) > _LONGEST_SENTENCE and max(map(len, split_sentences(evidence))) > _LONGEST_SENTENCE:
        return [Objection("words", "a sentence of the evidence is too long to check; cite a shorter passage")]
    if not read(claim).words:
        return [Objection("words", "the claim states nothing")]
    found = list(missing_quoted(claim, f"{evidence}\n{heading}"))
    if not (_is_english(claim) and _is_english(evidence)):
        found += filter(None, [strict_objection(claim, evidence, context)])
    elif rows := split_rows(evidence):
        by_row = [_against_row(claim, row, heading) for row in rows]
        found += min(by_row, key=lambda against: len(against))
    else:
        found += _against_prose(claim, evidence, heading)
        if not found and _may_be_foreign(claim, evidence):
            found += filter(None, [strict_objection(claim, evidence, context)])
    return sorted(found, key=lambda objection: (not objection.final, objection.verdict != CONTRADICTED))


def is_prose(claim: str, evidence: str) -> bool:
    """Whether both are English sentences, and short enough to read."""
    short = len(claim) <= _LONGEST_CLAIM and len(evidence) <= _LONGEST_SENTENCE
    return (
        short
        and _is_english(claim)
        and _is_english(evidence)
        and not (looks_like_code(evidence) or split_rows(evidence))
    )


def _against_prose(claim: str, evidence: str, context: str) -> list[Objection]:
    alignment = align(read(claim), read(evidence), context)
    if not alignment.pairs:
        unrelated = Objection("words", "the claim shares no word with the source")
        return [*substitutions(alignment), unrelated]
    return [*substitutions(alignment), *scope_changes(alignment), *role_changes(alignment), *omissions(alignment)]


def _against_row(claim: str, row: str, context: str) -> list[Objection]:
    alignment = align(read(claim), read(row), context)
    unrelated = [] if alignment.pairs else [Objection("words", "the claim shares no word with the row")]
    return [*substitutions(alignment), *cell_changes(alignment), *unrelated]


def _is_english(text: str) -> bool:
    """Names do not count: "Dan" and "La Paz" are at home in English too."""
    return looks_english(re.sub(r"\b[A-Z][a-z]{1,3}(?= [A-Z])", "", text))


def _may_be_foreign(claim: str, evidence: str) -> bool:
    """Without one plainly English word, a dropped word could be another language's "not"."""
    tokens = read(evidence).tokens + read(claim).tokens
    english = any(
        token.kind in ("function", "hedge", "negation", "condition") and token.lower not in _ALSO_FOREIGN
        for token in tokens
    )
    small = {token.lower for token in tokens if token.kind == "function"}
    return not (english or len(small) > 1 or any(word.verb for word in read(claim).words))
