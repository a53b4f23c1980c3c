"""A filed question is anybody's text, so it must not stand on a page as if raw said it."""

import re
from collections.abc import Sequence

from kbc.facts import Fact
from kbc.query.citing import cited
from kbc.query.filing.records import chosen_facts
from kbc.store.index import Index
from kbc.store.state import FiledQuestion
from kbc.text.size import shorten
from kbc.verifier import Verification, Verifier
from kbc.verifier.result import CONTRADICTED, SUPPORTED

_ASKS = re.compile(
    r"(?i)^(?:what|who|whom|whose|which|when|where|why|how|is|are|was|were|do|does|did|can|could|may|must|should|will)\b"
    r"[^.!]*$|^[^.!。]*(?:\.\S[^.!。]*)*[?？؟]\W*$"
)
_LONGEST_TAIL = 120


def false_assertion(index: Index, question: str, facts: Sequence[Fact]) -> str:
    """Why a "question" that asks nothing goes against the evidence of its answer, if it does."""
    if _ASKS.search(question):
        return ""
    found = _checked(index, question, facts)
    return found.reason if found.verdict == CONTRADICTED or (not found.literals and found.rule != "name") else ""


def shown_question(index: Index, filed: FiledQuestion) -> str:
    """As the title of its page."""
    if _ASKS.search(filed.text) or _checked(index, filed.text, chosen_facts(index, filed.answer)).verdict == SUPPORTED:
        return filed.text
    return f"Asked: {filed.text}"


def question_beside_a_finding(index: Index, filed: FiledQuestion) -> str:
    """On other pages it is named only if it takes no figure or name for granted that its answer lacks."""
    from kbc.verifier.literals import missing_literals

    facts = chosen_facts(index, filed.answer)
    is_fair = shown_question(index, filed) == filed.text and not missing_literals(filed.text, *_evidence(index, facts))
    return shorten(filed.text, _LONGEST_TAIL) if is_fair else "filed answer"


def _checked(index: Index, text: str, facts: Sequence[Fact]) -> Verification:
    return Verifier().check(text, *_evidence(index, facts))


def _evidence(index: Index, facts: Sequence[Fact]) -> tuple[str, str]:
    passages = [cited(index, [fact]) for fact in facts]
    return " ".join(passage.text for passage in passages), "\n".join(passage.context for passage in passages)
