"""Deciding each case by the cheapest step that can."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kbc.errors import ModelError
from kbc.models.jobs import keys_awaiting_a_judge
from kbc.models.prompt import NoReply, Prompt, Reply, UnusableReplyError
from kbc.text.terms import content_terms
from kbc.verifier.judging.cases import NO_JUDGE, PENDING, Case
from kbc.verifier.judging.verdicts import VOID, Marking, Verdict, Verdicts
from kbc.verifier.result import CONTRADICTED, JUDGE, SUPPORTED, UNVERIFIED, Verification
from kbc.verifier.verifier import Verifier

if TYPE_CHECKING:
    from kbc.models.llm import Llm

_ATTEMPTS = 2
_PROVABLE_SHARE = 0.8
"""The rules prove no sentence of whose words the passages have less, so they are spared the work."""


class Checker:
    def __init__(
        self,
        verifier: Verifier,
        judge: "Llm | None" = None,
        root: Path | None = None,
        *,
        private: bool = False,
        asks: bool = True,
    ) -> None:
        """Without `asks`, only stored verdicts are used."""
        # An entailment model misses subtle faults, so it passes nothing that a judge could see.
        self.verifier = Verifier() if judge else verifier
        self.judge, self._root, self._asks = judge, root, asks
        self._verdicts = Verdicts(root, private, judge.fresh) if judge else None
        self.failure: ModelError | None = None
        """Why the judge could not be reached, if it could not. Its cases are then pending."""

    def check_all(self, cases: Sequence[Case]) -> list[Verification]:
        keys = [case.key(self.judge.model) if self.judge else "" for case in cases]
        by_code = self._by_code(cases, keys)
        open_cases = {key: case for key, case, found in zip(keys, cases, by_code, strict=True) if _is_open(found)}
        for attempt in range(_ATTEMPTS) if self.judge and self._asks else ():
            self._ask({key: case for key, case in open_cases.items() if self._is_due(key, attempt)}, attempt)
        return [
            self._by_judge(key, found) if _is_open(found) else found for key, found in zip(keys, by_code, strict=True)
        ]

    def _by_code(self, cases: Sequence[Case], keys: list[str]) -> list[Verification]:
        provable = [self._may_be_proved(case, key) for case, key in zip(cases, keys, strict=True)]
        checks = [
            (case.sentence, case.evidence, case.context) for case, may in zip(cases, provable, strict=True) if may
        ]
        proofs = iter(self.verifier.check_all(checks))
        return [next(proofs) if may else _by_literals(case) for case, may in zip(cases, provable, strict=True)]

    def _may_be_proved(self, case: Case, key: str) -> bool:
        if case.kind != "statement" or (case.after and self.judge):
            return False
        if self._verdicts is None:
            return True
        said = {term for term in content_terms(case.sentence) if len(term) > 3 and term.isalpha()}
        shared = said.intersection(content_terms(f"{case.evidence} {case.context}"))
        stored = self._verdicts.find(key)
        return len(shared) >= _PROVABLE_SHARE * len(said) and (stored is None or stored.verdict == VOID)

    def _is_due(self, key: str, attempt: int) -> bool:
        assert self._verdicts and self.judge
        stored = self._verdicts.find(key)
        if stored is None:
            return attempt == 0
        has_a_chance = self._verdicts.trusts(self.judge.model) or self._verdicts.record(self.judge.model).batches == 1
        return stored.verdict == VOID and stored.voids == attempt and has_a_chance

    def _ask(self, cases: dict[str, Case], attempt: int) -> None:
        assert self._verdicts and self.judge
        if cases and self.judge.posts_jobs and self._root:
            waiting = keys_awaiting_a_judge(self._root)
            cases = {key: case for key, case in cases.items() if key not in waiting}
        if not cases:
            return
        from kbc.verifier.judging.batches import judge_prompts

        prompts = judge_prompts(cases, self.judge.model, self.judge.context_tokens, attempt)
        outcomes = zip(prompts, self.judge.ask_all(prompts), strict=True)
        self._verdicts.mark([marked for prompt, outcome in outcomes if (marked := self._to_mark(prompt, outcome))])

    def _to_mark(self, prompt: Prompt, outcome: Reply | NoReply | ModelError) -> tuple[Marking, Reply] | None:
        if isinstance(outcome, dict):
            return Marking(**prompt.payload), outcome
        if outcome is NoReply.TOO_LONG or isinstance(outcome, UnusableReplyError):
            return Marking(**prompt.payload), {"verdicts": []}
        if isinstance(outcome, ModelError):
            self.failure = self.failure or outcome
        return None

    def _by_judge(self, key: str, by_code: Verification) -> Verification:
        if self._verdicts is None or self.judge is None:
            return by_code
        stored = self._verdicts.find(key) or Verdict(VOID, "", 0)
        name = f"{JUDGE}:{self.judge.model}"
        if stored.verdict == SUPPORTED:
            return Verification(
                SUPPORTED, "the judge finds that the passages bear it out", JUDGE, name, checked_by=JUDGE
            )
        if stored.verdict != VOID:
            return Verification(
                CONTRADICTED if stored.verdict == CONTRADICTED else UNVERIFIED,
                stored.reason or "the judge finds that it goes beyond the passages",
                JUDGE,
                name,
            )
        if not stored.voids or (stored.voids < _ATTEMPTS and self._is_due(key, stored.voids)):
            return replace(by_code, rule=PENDING, reason=f"{by_code.reason}, and the judge has yet to see it")
        return replace(by_code, rule=NO_JUDGE, reason=f"{by_code.reason}, and the judge failed its own test")


def _is_open(found: Verification) -> bool:
    return found.verdict != SUPPORTED and not found.vetoes_judge


def _by_literals(case: Case) -> Verification:
    from kbc.verifier.literals import missing_literals

    if missing := missing_literals(case.sentence, case.evidence, case.context):
        return replace(missing[0].verification(), literals=False, vetoes_judge=True)
    if not case.sentence.strip() or not case.passages:
        return Verification(UNVERIFIED, "it must say something, and cite a passage", "words", vetoes_judge=True)
    reason = (
        "only a judge can tell whether it follows" if case.kind == "conclusion" else "code cannot prove its wording"
    )
    return Verification(UNVERIFIED, reason, NO_JUDGE)
