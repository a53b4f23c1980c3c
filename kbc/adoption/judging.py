"""What code cannot decide about the user's statements goes to the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kbc.adoption.examining import Examined, fault_of
from kbc.audit.changes import Change
from kbc.audit.judging import AuditJudge, as_case
from kbc.audit.rules import PageRules
from kbc.store.events import Fault
from kbc.verifier import Verification, Verifier
from kbc.verifier.judging import NO_JUDGE, PENDING, Case, Cited
from kbc.verifier.result import CONTRADICTED, SUPPORTED
from kbc.workspace import Workspace

WAITING = "The judge has yet to see it."


def ask_judge(ws: Workspace, cases: Sequence[Case]) -> list[Verification]:
    judge = AuditJudge(Verifier(), ws.checker.judge, ws.root, asks=ws.may_call_the_judge)
    rulings = judge.check_all(cases)
    ws.checker.failure = ws.checker.failure or judge.failure
    return rulings


def is_refusal(ruling: Verification) -> bool:
    return ruling.verdict != SUPPORTED and ruling.rule not in (PENDING, NO_JUDGE)


def reason_of(ruling: Verification) -> str:
    return f"The judge: {ruling.reason.rstrip('.')}."


def judge_changes(ws: Workspace, asked: Sequence[tuple[Examined, Examined, Change]]) -> list[Change]:
    """Adds the judge's refusals, and what it has yet to see, to the pages' faults. Returns the changes it upholds."""
    cases = [
        (one, source, change, case)
        for one, source, change in asked
        if one.rules and (case := _case(one.rules, change.new)).passages
    ]
    # An edit answers only for what it adds, so the earlier wording counts as a passage.
    rulings = ask_judge(ws, [_with_earlier_wording(case, change.old) for _, _, change, case in cases])
    # Where the two wordings clash, raw alone decides, or a correction would be refused.
    clashes = [at for at, ruling in enumerate(rulings) if is_refusal(ruling) and cases[at][2].old]
    for at, ruling in zip(clashes, ask_judge(ws, [cases[at][3] for at in clashes]), strict=True):
        rulings[at] = rulings[at] if is_refusal(ruling) else ruling
    for (one, source, change, _), ruling in zip(cases, rulings, strict=True):
        if ruling.rule == PENDING and not change.doubts:
            one.add(fault_of("pending", source, change, WAITING) | {"judged": True})
        elif is_refusal(ruling):
            fault = fault_of("corruption" if change.old else "unsupported", source, change, reason_of(ruling))
            is_error = change.old or ruling.verdict == CONTRADICTED
            one.add(fault | {"judged": True, "severity": "error" if is_error else "warning"})
    return [case[2] for case, ruling in zip(cases, rulings, strict=True) if ruling.verdict == SUPPORTED]


def judge_page(ws: Workspace, rules: PageRules) -> Iterator[Fault]:
    """Every statement that is no quotation of raw and has passages to be held against."""
    verdicts = [verdict for verdict in rules.verdicts() if verdict.outcome != "verbatim" and verdict.case.found]
    for verdict, ruling in zip(verdicts, ask_judge(ws, [as_case(verdict) for verdict in verdicts]), strict=True):
        if ruling.rule == PENDING or is_refusal(ruling):
            nearest = verdict.case.found[0].passage
            yield Fault(
                kind="pending" if ruling.rule == PENDING else "unsupported",
                old="",
                new=verdict.case.claim.text,
                typed="",
                line=verdict.case.claim.line,
                message=WAITING if ruling.rule == PENDING else reason_of(ruling),
                evidence={"source": nearest.source, "place": nearest.place, "text": nearest.text},
                severity="warning",
                judged=True,
            )


def _case(rules: PageRules, statement: str) -> Case:
    at = next(at for at, claim in enumerate(rules.page.claims) if claim.text == statement)
    return as_case(rules.verdict(rules.case(at)))


def _with_earlier_wording(case: Case, old: str) -> Case:
    return replace(case, passages=(*case.passages, Cited(old, "A note on these sources"))) if old else case
