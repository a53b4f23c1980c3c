"""Putting the most doubtful claims to the judge that checks articles."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kbc.audit.doubtful import Excerpt, excerpts, suspicion
from kbc.audit.results import Doubt, JudgedClaims
from kbc.audit.rules import Verdict
from kbc.config import Settings, load_settings
from kbc.errors import UsageError
from kbc.models.llm import Llm
from kbc.models.naming import judging_model, named_model
from kbc.progress import Progress
from kbc.results import Problem
from kbc.store.layout import find_root
from kbc.text.passages import leans_back
from kbc.verifier import Verification, Verifier
from kbc.verifier.judging import NO_JUDGE, PENDING, Case, Checker, Cited
from kbc.verifier.result import CONTRADICTED, SUPPORTED, UNVERIFIED

_CONTRADICTED_SCORE = 0.8
_UNSUPPORTED_SCORE = 0.58
"""A warning: the passages were found by search, and another may bear the claim out."""


class AuditJudge(Checker):
    """Asks the judge alone. A claim did not choose its passages, so a name that they lack is no proof against it."""

    def _by_code(self, cases: Sequence[Case], keys: list[str]) -> list[Verification]:
        return [Verification(UNVERIFIED, "the rules cannot decide it", NO_JUDGE)] * len(cases)

    def doubts(self, verdicts: Sequence[Verdict], tally: JudgedClaims) -> list[Doubt | None]:
        """For each claim, what the judge holds against it. `tally` counts what became of them."""
        found: list[Doubt | None] = []
        for verdict, ruling in zip(verdicts, self.check_all([as_case(verdict) for verdict in verdicts]), strict=True):
            answered = ruling.rule not in (PENDING, NO_JUDGE)
            tally.waiting += ruling.rule == PENDING
            tally.void += ruling.rule == NO_JUDGE
            tally.upheld += ruling.verdict == SUPPORTED
            tally.refused += answered and ruling.verdict != SUPPORTED
            found.append(_doubt(verdict, ruling) if answered and ruling.verdict != SUPPORTED else None)
        return found

    @property
    def model(self) -> str:
        return self.judge.model if self.judge else ""

    @property
    def problems(self) -> list[Problem]:
        return [Problem("", "model", self.failure.message, self.failure.fix)] if self.failure else []


def open_judge(folder: Path, progress: Progress) -> AuditJudge:
    """In a knowledge base, its settings apply and it stores the verdicts. Elsewhere nothing is written."""
    root = None
    with suppress(UsageError):
        root = find_root(folder)
    settings = load_settings(root) if root else Settings()
    model = judging_model(settings, named_model(settings))
    if not model:
        raise UsageError("--judge needs a model.", "Name one in KBC_MODEL, or set KBC_MODEL_COMMAND.")
    llm = Llm(model, settings.llm, root, progress=progress)
    if llm.posts_jobs and not root:
        raise UsageError(
            f"An agent takes its jobs from a knowledge base, and {folder} is in none.",
            "Run `kbc init` there, or set KBC_MODEL_COMMAND to the agent's command.",
        )
    return AuditJudge(Verifier(), llm, root)


def most_doubtful(verdicts: Sequence[Verdict], budget: int) -> list[int]:
    """Their positions, in page order, so that claims which share passages reach the judge together."""
    weights = [suspicion(verdict) for verdict in verdicts]
    worst_first = sorted((at for at, weight in enumerate(weights) if weight), key=lambda at: -round(weights[at], 6))
    return sorted(worst_first[:budget])


def as_case(verdict: Verdict) -> Case:
    case = verdict.case
    passages = tuple(Cited(_text(excerpt), case.corpus.context(excerpt.hit)) for excerpt in excerpts(verdict))
    after = case.preceding[-1].text if case.preceding and leans_back(case.claim.text) else ""
    # Only the claims of one line are likely to share passages.
    return Case(case.claim.text, passages, after=after, group=str(case.claim.line), searched=True)


def _text(excerpt: Excerpt) -> str:
    """Names the speaker wherever another begins."""
    pieces, speaker = [], excerpt.hit.sentence.speaker
    for sentence in excerpt.sentences:
        pieces += [f"{sentence.speaker}:"] if sentence.speaker not in ("", speaker) else []
        pieces.append(sentence.text)
        speaker = sentence.speaker
    return " ".join(pieces)


def _doubt(verdict: Verdict, ruling: Verification) -> Doubt:
    message = f"The judge: {ruling.reason.rstrip('.')}."
    if ruling.verdict == CONTRADICTED:
        return Doubt("contradicted", _CONTRADICTED_SCORE, "", message, verdict.case.nearest)
    return Doubt("unsupported", _UNSUPPORTED_SCORE, "", message, verdict.case.nearest)
