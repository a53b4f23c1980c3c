"""A rebuild's report: kept on this machine, and written as Markdown, JSON or JUnit XML."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import orjson

from kbc.markdown.inline import escape
from kbc.results import FactChange, ModelUse, Problem, RejectedClaim, as_json
from kbc.results.guard import Check, RebuildResult
from kbc.store.files import write_atomically
from kbc.store.layout import LOCAL
from kbc.store.outputs import write_report_file
from kbc.text.size import counted, shorten

_FOLDER = f"{LOCAL}/rebuilds"
_KEPT = 100
_ROWS = 100
"""With the cells cut short, this keeps a report within the size of a pull request's description."""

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


def _markdown(result: RebuildResult) -> bytes:
    def table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
        # "@" is an entity, or a quoted name would notify somebody on GitHub.
        cells = [
            [escape(shorten(c, 140)).replace("\\|", "|").replace("|", "\\|").replace("@", "&#64;") for c in row]
            for row in rows
        ]
        lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *cells[:_ROWS])]
        return "\n".join(lines) + (f"\n\n…and {len(rows) - _ROWS:,} more." if len(rows) > _ROWS else "")

    facts = [f"Guard: {reason}" for reason in result.reasons] + [f"Objection: {text}" for text in result.objections]
    facts += [f"{problem.message} {problem.fix}" for problem in result.problems] + result.notices
    if result.id:
        facts += [f"Checks: {tally(result)} (seed {result.seed})", f"Rounds cleared: {result.rounds_cleared}"]
        facts.append(f"Model calls: {result.model_calls}")
    blocks = [
        f"## kbc rebuild: {result.outcome}",
        "\n".join(f"- {escape(shorten(fact, 400))}" for fact in facts[:_ROWS]),
    ]
    if result.checks:
        rows: list[tuple[str, ...]] = [
            (
                check.verdict,
                check.question,
                check.origin,
                *(("", "") if check.verdict == "same" else (check.old, check.new)),
            )
            for check in worst_first(result.checks)
        ]
        blocks += ["### Checks", table(("Verdict", "Question", "Origin", "Old answer", "New answer"), rows)]
    if result.changes:
        rows = [(change.page, change.change, change.old, change.new) for change in result.changes]
        blocks += [f"### {counted(len(rows), 'fact')} changed", table(("Page", "Change", "Old", "New"), rows)]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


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
