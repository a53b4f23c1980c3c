"""What code cannot decide about the user's statements goes to the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from kbc.adoption.edits import Edit
from kbc.audit.judging import AuditJudge, as_case
from kbc.audit.rules import PageRules
from kbc.audit.search import keys
from kbc.store.events import Fault
from kbc.verifier import Verification, Verifier
from kbc.verifier.judging import NO_JUDGE, PENDING, Case, Cited
from kbc.verifier.result import CONTRADICTED, SUPPORTED
from kbc.workspace import Workspace

WAITING = "The judge has yet to see it."
_MUCH = 0.25


def ask_judge(ws: Workspace, cases: Sequence[Case]) -> list[Verification]:
    judge = AuditJudge(Verifier(), ws.checker.judge, ws.root, asks=ws.may_call_the_judge)
    rulings = judge.check_all(cases)
    ws.checker.failure = ws.checker.failure or judge.failure
    return rulings


def is_refusal(ruling: Verification) -> bool:
    return ruling.verdict != SUPPORTED and ruling.rule not in (PENDING, NO_JUDGE)


def reason_of(ruling: Verification) -> str:
    return f"The judge: {ruling.reason.rstrip('.')}."


def judge_edits(ws: Workspace, edits: Sequence[Edit]) -> None:
    """Adds the judge's refusals, the losses that it confirms, and what it has yet to see, to the pages' faults."""
    worded = [(edit, case) for edit in edits if (case := _case(edit.page.rules, edit.change.new))]
    cut = [
        (edit, case) for edit in filter(_is_cut, edits) if (case := _case(edit.origin.earlier_rules, edit.change.old))
    ]
    # An edit answers only for what it adds, so the earlier wording counts as a passage.
    first = [_with_earlier_wording(case, edit.change.old) for edit, case in worded]
    rulings = ask_judge(ws, [*first, *(case for _, case in cut)])
    # Where the two wordings clash, raw alone decides, or a correction would be refused.
    clashes = [at for at, (edit, _) in enumerate(worded) if is_refusal(rulings[at]) and edit.change.old]
    for at, ruling in zip(clashes, ask_judge(ws, [worded[at][1] for at in clashes]), strict=True):
        rulings[at] = rulings[at] if is_refusal(ruling) else ruling
    for (edit, _), ruling in zip(worded, rulings, strict=False):
        _note_wording(edit, ruling)
    for (edit, _), ruling in zip(cut, rulings[len(worded) :], strict=True):
        if ruling.rule == PENDING:
            edit.add_fault("pending", WAITING, judged=True)
        elif ruling.verdict == SUPPORTED and edit.ruling != "refused":
            what = "Much of it was cut" if edit.change.new else "It was deleted"
            edit.add_fault("deletion", f"{what}, although the judge finds that raw supports it.", judged=True)


def _note_wording(edit: Edit, ruling: Verification) -> None:
    if ruling.rule == PENDING:
        edit.ruling = "pending"
        edit.add_fault("pending", WAITING, judged=True)
    elif ruling.verdict == SUPPORTED:
        edit.ruling = "upheld"
    elif is_refusal(ruling):
        edit.ruling = "refused"
        is_error = edit.change.old or ruling.verdict == CONTRADICTED
        kind: Literal["corruption", "unsupported"] = "corruption" if edit.change.old else "unsupported"
        edit.add_fault(kind, reason_of(ruling), "error" if is_error else "warning", judged=True)


def _is_cut(edit: Edit) -> bool:
    """Whether the statement is gone, or is shorter by much that no new statement of its page has taken over."""
    old, new = set(keys(edit.change.old)), set(keys(edit.change.new))
    if not (old and new):
        return bool(old)
    standing = {claim.text for claim in edit.page.checked.claims}
    taken_over = {key for claim in edit.page.now.claims if claim.text not in standing for key in keys(claim.text)}
    return min(len(old) - len(new), len(old - taken_over)) >= _MUCH * len(old)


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


def _case(rules: PageRules | None, statement: str) -> Case | None:
    """None if there is no statement, or no passage to hold it against."""
    if not (rules and statement):
        return None
    at = next(at for at, claim in enumerate(rules.page.claims) if claim.text == statement)
    case = as_case(rules.verdict(rules.case(at)))
    return case if case.passages else None


def _with_earlier_wording(case: Case, old: str) -> Case:
    return replace(case, passages=(*case.passages, Cited(old, "A note on these sources"))) if old else case
