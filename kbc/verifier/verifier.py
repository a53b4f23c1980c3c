"""The order of the checks: verbatim, literals, rules, then the entailment model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from kbc.facts import VERBATIM
from kbc.verifier.result import CONTRADICTED, QUOTE, RULES, SUPPORTED, UNVERIFIED, Objection, Verification
from kbc.verifier.verbatim import is_verbatim, plain

if TYPE_CHECKING:
    from kbc.models.local import LocalModels

_ENTAILED = 0.8
_CONTRADICTED = 0.95
_MOST_REFERENTS = 6
_VALUES = {"number", "unit", "date"}
_LONGEST_PREMISE = 1500
"""In characters. The model would not see the end of a longer one, where a "not" may be."""


class _Case(NamedTuple):
    claim: str
    evidence: str
    objections: list[Objection]
    assumption: str = ""
    """The end of the reason, where a pronoun or short name in `evidence` was spelled out."""


class Verifier:
    """Without `models` it uses rules alone. The rules load at first need: verbatim facts never pay for them."""

    def __init__(self, models: "LocalModels | None" = None) -> None:
        self._models = models

    def check(self, claim: str, evidence: str, context: str | None = None) -> Verification:
        """`context` is the source's title, author, speaker, date and headings, one a line.

        It may give literals and name the subject, and proves nothing else.
        """
        return self.check_all([(claim, evidence, context)])[0]

    def check_all(self, checks: Sequence[tuple[str, str, str | None]]) -> list[Verification]:
        """Checks each (claim, evidence, context), with one call to the model for all that need it."""
        results = []
        doubts: dict[int, _Case] = {}
        for claim, evidence, context in checks:
            if claim.strip() and (claim == evidence or is_verbatim(claim, evidence)):
                reason = "the claim is the source's own text"
                results.append(Verification(SUPPORTED, reason, VERBATIM, VERBATIM, checked_by=QUOTE))
                continue
            case = _examine(claim, evidence, context or "")
            results.append(_by_code(case, evidence, context or ""))
            found = case.objections
            if results[-1].literals and found and not found[0].final and len(evidence) <= _LONGEST_PREMISE:
                doubts[len(results) - 1] = case
        if doubts and self._models:
            for at, verification in _ask_model(self._models, doubts).items():
                results[at] = verification
        return results

    def check_synthesis(self, claim: str, evidences: Sequence[str]) -> Verification:
        """Here "supported" means fit to be labelled as a synthesis of `evidences`, and never evidence itself."""
        from kbc.verifier.grounding import synthesis_objections
        from kbc.verifier.literals import missing_literals

        found = sorted(synthesis_objections(claim, evidences), key=lambda objection: objection.verdict != CONTRADICTED)
        missing = missing_literals(claim, "\n".join(evidences))
        if found or missing:
            return replace([*found, *missing][0].verification(), literals=not missing, vetoes_judge=bool(missing))
        reason = "the cited facts have its numbers, names and quotations"
        return Verification(SUPPORTED, reason, "synthesis", checked_by=RULES)

    def grounded(self, phrase: str, text: str) -> bool:
        """Whether a title, heading, topic name or alias says nothing that `text` does not."""
        from kbc.verifier.grounding import is_grounded

        return is_grounded(phrase, text)


def _by_code(case: _Case, evidence: str, context: str) -> Verification:
    from kbc.verifier.literals import missing_literals

    found = case.objections
    if missing := missing_literals(case.claim, evidence, context):
        # Where the rules see the same fault, they can also say what the source has in its place.
        kinds = {one.rule for one in missing}
        same_fault = found and (found[0].rule in kinds or {found[0].rule, *kinds} <= _VALUES)
        fuller = same_fault and found[0].verdict == CONTRADICTED
        return replace((found if fuller else missing)[0].verification(), literals=False, vetoes_judge=True)
    if found:
        return found[0].verification()
    reason = f"the source has the claim's words, in the same roles{case.assumption}"
    return Verification(SUPPORTED, reason, "words", checked_by=RULES)


def _examine(claim: str, evidence: str, context: str) -> _Case:
    from kbc.verifier.rules import objections

    cases = []
    for text, assumption in _versions(claim, evidence, context):
        cases.append(_Case(claim, text, objections(claim, text, context), assumption))
        if not cases[-1].objections:
            break
    return min(cases, key=lambda case: (sum(one.final for one in case.objections), len(case.objections)))


def _versions(claim: str, evidence: str, context: str) -> Iterator[tuple[str, str]]:
    """The evidence, then what follows from it: with a referent spelled out, and without the asides."""
    from kbc.verifier.asides import without_asides
    from kbc.verifier.referents import referents
    from kbc.verifier.rules import is_prose

    yield evidence, ""
    if not is_prose(claim, evidence):
        return
    claim, evidence = plain(claim), plain(evidence)
    if (shorter := without_asides(claim, evidence)) != evidence:
        yield shorter, ""
    for referent in islice(referents(claim, evidence, context), _MOST_REFERENTS):
        for text in dict.fromkeys([referent.evidence, without_asides(claim, referent.evidence)]):
            yield text, f', taking "{referent.short}" to mean {referent.name}'


def _ask_model(models: "LocalModels", doubts: dict[int, _Case]) -> dict[int, Verification]:
    questions = {}
    for at, case in doubts.items():
        # One changed word is lost in a long sentence, so the model also sees it close up, both ways round.
        swaps = [objection.swap for objection in case.objections if objection.swap]
        questions[at] = [(plain(case.evidence), plain(case.claim)), *swaps, *((new, old) for old, new in swaps)]
    pairs = [pair for asked in questions.values() for pair in asked]
    scores = dict(zip(pairs, models.entail(pairs) or (), strict=False))
    if not scores:
        return {}
    name = f"{RULES}+{models.settings.entailment}"
    verifications = {}
    for at, asked in questions.items():
        doubt = doubts[at].objections[0]
        if all(scores[pair][0] >= _ENTAILED for pair in asked):
            reason = f"the entailment model finds that the source implies the claim{doubts[at].assumption}"
            verifications[at] = Verification(SUPPORTED, reason, "entailment", name, checked_by=RULES)
        elif scores[asked[0]][2] >= _CONTRADICTED:
            reason = f"{doubt.reason}, and the entailment model finds a contradiction"
            verifications[at] = Verification(CONTRADICTED, reason, "entailment", name)
        else:
            verifications[at] = Verification(UNVERIFIED, doubt.reason, doubt.rule, name)
    return verifications
