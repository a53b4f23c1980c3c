"""The first step of a check: what a sentence must take from its passages, whatever its wording and language.

A refusal here is final, so whatever code cannot tell is let through to the proof and the judge.
"""

from kbc.verifier.literals.expected import has_text
from kbc.verifier.literals.languages import compare_languages
from kbc.verifier.literals.names import missing_names
from kbc.verifier.literals.numbers import missing_numbers
from kbc.verifier.literals.quotations import missing_quoted, unquoted
from kbc.verifier.result import Objection
from kbc.verifier.verbatim import fold_width, plain

__all__ = ["has_text", "missing_literals"]


def missing_literals(claim: str, evidence: str, context: str = "") -> list[Objection]:
    """The claim's numbers, dates, names, quotations, addresses and markup that neither `evidence` nor `context` has.

    `context` is the source's title, author, speaker, date and headings, one a line.
    """
    claim, evidence = _even(claim), _even(evidence)
    source = "\n".join([evidence, *map(_even, context.splitlines())])
    prose = unquoted(claim)
    languages = compare_languages(prose, evidence)
    found = [
        *missing_quoted(claim, source),
        *missing_numbers(prose, source, languages),
        *missing_names(prose, source, languages),
    ]
    return list(dict.fromkeys(found))


def _even(text: str) -> str:
    return plain(text if text.isascii() else fold_width(text))
