"""A rebuild's report: kept on this machine, and written as Markdown, JSON or JUnit XML."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import orjson

from kbc.guard.report_markdown import Table, changes_table, markdown_report
from kbc.results import FactChange, ModelUse, Problem, RejectedClaim, as_json
from kbc.results.guard import Check, RebuildResult
from kbc.store.files import write_atomically
from kbc.store.layout import LOCAL
from kbc.store.outputs import write_report_file

_FOLDER = f"{LOCAL}/rebuilds"
_KEPT = 100

_WORST_FIRST = ("regressed", "repaired", "source_changed", "uncovered", "same")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def save_report(root: Path, result: RebuildResult) -> None:
    with suppress(OSError):
        write_atomically(root / _FOLDER / f"{result.at.replace(':', '')}-{result.id}.json", orjson.dumps(result))
        for old in sorted((root / _FOLDER).glob("*.json"))[:-_KEPT]:
            old.unlink()


def saved_reports(root: Path) -> list[RebuildResult]:
    """Newest first."""
    reports = []
    for file in sorted((root / _FOLDER).glob("*.json"), reverse=True):
        with suppress(OSError, ValueError, TypeError, KeyError):
            row = orjson.loads(file.read_bytes())
            for key, kind in (("checks", Check), ("changes", FactChange), ("problems", Problem)):
                row[key] = [kind(**item) for item in row[key]]
            if usage := row["usage"]:
                rejected = [RejectedClaim(**item) for item in usage.pop("claims_rejected")]
                row["usage"] = ModelUse(**usage, claims_rejected=rejected)
            reports.append(RebuildResult(**row))
    return reports


def write_report(file: Path, result: RebuildResult) -> None:
    write_report_file(file, _WRITERS[file.suffix.lower()](result), result)


def worst_first(checks: list[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: _WORST_FIRST.index(check.verdict))


def tally(result: RebuildResult) -> str:
    verdicts = Counter(check.verdict for check in worst_first(result.checks))
    return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) or "none"


def rebuild_points(result: RebuildResult) -> list[str]:
    points = [f"Objection: {text}" for text in result.objections] + [f"Guard: {reason}" for reason in result.reasons]
    if result.id:
        points[:0] = [
            f"Checks: {tally(result)} (seed {result.seed})",
            f"Rounds cleared: {result.rounds_cleared}",
            f"Model calls: {result.model_calls}",
        ]
    return points + [f"{problem.message} {problem.fix}" for problem in result.problems] + result.notices


def checks_table(result: RebuildResult) -> Table:
    rows = []
    for check in worst_first(result.checks):
        answers = ("", "") if check.verdict == "same" else (check.old, check.new)
        rows.append((check.verdict, check.question, check.origin, *answers))
    return Table("Checks", ("Verdict", "Question", "Origin", "Old answer", "New answer"), rows)


def _markdown(result: RebuildResult) -> bytes:
    tables = [checks_table(result), changes_table(result.changes)]
    return markdown_report(f"kbc rebuild: {result.outcome}", rebuild_points(result), tables).encode()


def _junit(result: RebuildResult) -> bytes:
    from xml.etree import ElementTree

    cases: list[tuple[str, str, str, str]] = []
    for check in result.checks:
        unmet = check.verdict == "regressed" or (check.verdict, check.origin) == ("uncovered", "checks.yaml")
        tag = "failure" if unmet else "skipped" if check.verdict == "uncovered" else "system-out"
        cases.append(
            (check.origin, check.question, tag, f"{check.verdict}: {check.reason}\nold: {check.old}\nnew: {check.new}")
        )
    cases += [("sources", problem.path, "error", f"{problem.message}\n{problem.fix}") for problem in result.problems]
    refused = result.objections and not result.published
    cases.append(
        ("rebuild", "outcome", "failure" if refused else "system-out", "\n".join([result.outcome, *result.objections]))
    )
    tags = Counter(tag for _, _, tag, _ in cases)
    counts = {"tests": len(cases), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", {"name": "kbc rebuild", **{k: str(n) for k, n in counts.items()}}
    )
    for group, name, tag, text in cases:
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=_NOT_IN_XML.sub(" ", name))
        text = _NOT_IN_XML.sub(" ", text)
        ElementTree.SubElement(
            case, tag, {} if tag == "system-out" else {"message": text.partition("\n")[0]}
        ).text = text
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True))


def _json(result: RebuildResult) -> bytes:
    return orjson.dumps(as_json(result), option=orjson.OPT_INDENT_2)


_WRITERS = {".md": _markdown, ".json": _json, ".xml": _junit}
REPORT_ENDINGS = tuple(_WRITERS)
