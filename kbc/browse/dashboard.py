"""The guard's past: fidelity as it was measured, and each rebuild."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from kbc.guard.reports import saved_reports, worst_first
from kbc.results.guard import Check, RebuildResult, Status
from kbc.store.ledger import now
from kbc.wiki.keys import FACT_ID
from kbc.workspace import Workspace

_READINGS = 40


class Reading(NamedTuple):
    at: str
    fidelity: float
    event: str
    """ "compile", "outside edit", "rebuild" or "now"."""
    page: str = ""
    lowest: float = 1.0
    """Of all pages at that moment, each as it was last measured."""


@dataclass
class PastRebuild:
    id: str
    at: str
    outcome: str
    verdicts: dict[str, int]
    reasons: list[str]
    rounds_cleared: int
    report: RebuildResult | None = None
    """Only the machine that ran a rebuild has its questions and answers."""
    withheld: int = 0
    """Checks left out of `report` because their questions were never committed."""


def fidelity_readings(ws: Workspace, status: Status) -> list[Reading]:
    """The latest, oldest first. A compile and a rebuild write every statement afresh, so they read 1."""
    readings: list[Reading] = []
    measured: dict[object, float] = {}
    for event in ws.ledger.events:
        if event["type"] == "pin" and not readings:
            readings.append(Reading(event["at"], 1.0, "compile"))
        elif event["type"] == "rebuild":
            measured.clear()
            readings.append(Reading(event["at"], 1.0, "rebuild"))
        elif event["type"] == "outside" and isinstance(event.get("fidelity"), int | float):
            page = tuple(event["pages"][0][:2]) if event["pages"] else event["path"]  # an id outlives a rename
            measured[page] = fidelity = event["fidelity"]
            readings.append(Reading(event["at"], fidelity, "outside edit", event["path"], min(measured.values())))
    if lowest := min(status.pages, key=lambda page: page.fidelity, default=None):
        path = lowest.path if lowest.fidelity < 1 else ""
        readings.append(Reading(now(), lowest.fidelity, "now", path, lowest.fidelity))
    return readings[-_READINGS:]


def past_rebuilds(ws: Workspace, shareable: bool) -> list[PastRebuild]:
    """Newest first. What is `shareable` holds no question that was asked on this machine only."""
    found: dict[str, PastRebuild] = {}
    for event in ws.ledger.events:
        if event["type"] in ("rebuild", "blocked"):
            outcome = "published" if event["type"] == "rebuild" else "blocked"
            told = event.get("verdicts", {}), event.get("reasons", []), len(event.get("clears", ()))
            found[event["id"]] = PastRebuild(event["id"], event["at"], outcome, *told)
    filed = {question.text for question in ws.state.questions.values()}

    def is_committed(check: Check) -> bool:
        return check.origin in ("checks.yaml", "probe", "edited page") or check.question in filed

    for report in saved_reports(ws.root):
        checks = worst_first(report.checks)
        shown = list(filter(is_committed, checks)) if shareable else checks
        kept = replace(report, checks=shown, problems=[], objections=[]) if shareable else replace(report, checks=shown)
        told = Counter(check.verdict for check in checks), report.reasons, report.rounds_cleared
        found[report.id] = PastRebuild(report.id, report.at, report.outcome, *told, kept, len(checks) - len(shown))
    rebuilds = [rebuild for rebuild in found.values() if FACT_ID.fullmatch(rebuild.id)]
    return sorted(rebuilds, key=lambda rebuild: rebuild.at)[::-1]
