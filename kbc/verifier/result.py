"""What a check concludes."""

from dataclasses import dataclass

SUPPORTED = "supported"
CONTRADICTED = "contradicted"
UNVERIFIED = "unverified"
RULES = "rules"
QUOTE = "quote"
JUDGE = "judge"


@dataclass(frozen=True)
class Verification:
    verdict: str
    """One of "supported", "contradicted" and "unverified"."""
    reason: str
    """What differs, or why the claim holds."""
    rule: str
    """The rule that decided, such as "number" or "negation"."""
    verifier: str = RULES
    """Who decided: "verbatim", "rules" or "rules+MODEL"."""
    literals: bool = True
    """Whether the evidence or its context has every number, date, name, quotation and address of the claim."""
    checked_by: str = ""
    """For a supported claim: "quote", "rules" (the entailment model too) or "judge". Otherwise empty."""
    vetoes_judge: bool = False
    """Whether the refusal is so sure that no judge may overturn it."""


@dataclass(frozen=True)
class Objection:
    """One rule's reason to turn a claim down."""

    rule: str
    reason: str
    verdict: str = UNVERIFIED
    final: bool = True
    """False where a paraphrase would look the same, so that an entailment model may decide."""
    swap: tuple[str, str] | None = None
    """For a replaced word: the few words around it in the source, and in the claim."""

    def verification(self) -> Verification:
        return Verification(self.verdict, self.reason, self.rule)
