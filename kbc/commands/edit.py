"""Exact-match edits. The new text is verified and cited, and every other byte of the page stays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kbc.compiler.choice import EngineRun, asked_model
from kbc.errors import GuardError, UsageError
from kbc.facts import Claim
from kbc.guard.layout import is_harmless_label, is_relaid, is_row, table_headers, untabled
from kbc.guard.writer import Writer
from kbc.markdown.addresses import resolve_address
from kbc.markdown.inline import CODE_SPAN, links_in
from kbc.query.evidence import gather
from kbc.query.grounding import ground
from kbc.results.changes import EditResult
from kbc.store.spans import span_of
from kbc.text.size import shorten
from kbc.wiki.finding import find_page, page_hash
from kbc.wiki.lines import SYNTHESIS_LABEL, Line, facts_of_key, link_marks, page_lines
from kbc.wiki.page import body_start, decode_page, encode_like, read_page
from kbc.wiki.publish import plan_digest
from kbc.wiki.render import citation
from kbc.wiki.set_aside import original_of, set_aside
from kbc.wiki.survey import FoundPage, find_drift
from kbc.workspace import Workspace

_MOST_REMOVED = 0.1
_HIDES_OR_RUNS = re.compile(r"(?<!\\)(?:%%|~~|<[A-Za-z!/?]|!\[)")

Replacement = tuple[str, str]


@dataclass
class _Assessment:
    text: str
    """The page with the edit made and its citations in place."""
    added: list[dict[str, Any]] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)
    """Keys of the statements that now stand whole inside another line."""
    faults: list[str] = field(default_factory=list)
    evidence: list[Claim] = field(default_factory=list)
    only_notes: bool = False


def edit(
    ws: Workspace,
    name: str | Path,
    replacements: Sequence[Replacement] = (),
    instruction: str = "",
    expected_hash: str | None = None,
    approved: bool = False,
) -> EditResult:
    writer = Writer(ws)
    found = find_page(ws, writer.inspection.survey, name)
    if not found.record.counts_rounds:
        raise UsageError(f"{found.path} is made from the other pages.", "Edit those instead.")
    if expected_hash and page_hash(found) != expected_hash.lower()[:12]:
        raise GuardError(
            f"{found.path} has changed since you read it.", "Read it again with `kbc show`, and redo the edit."
        )
    writer.admit()
    writer.settle()
    found = find_page(ws, writer.inspection.survey, found.record.id)
    data = (ws.root / found.record.path).read_bytes()
    result = EditResult(found.record.path, rebuild=writer.rebuilt)
    if instruction:
        replacements = _proposed(ws, instruction, read_page(data).body, result)
    if replacements:
        assessment = _assess(ws, found, data, _replaced(found.record.path, decode_page(data), replacements))
        result.reasons = assessment.faults or ([] if approved else _reasons_to_hold(ws, found, assessment))
        if result.reasons:
            _hold(writer, found, replacements, assessment, result)
        else:
            _apply(writer, found, encode_like(data, assessment.text), replacements, assessment)
            result.applied, result.rebuild = True, writer.conclude()
    if now := writer.inspection.survey.get(found.record.id):
        result.rounds, result.hash = len(ws.rounds_of(now.record)), page_hash(now)
    return result


def _proposed(ws: Workspace, instruction: str, body: str, result: EditResult) -> list[Replacement]:
    run = EngineRun(ws, asked_model(ws), private=True)
    if run.model is None:
        raise UsageError("--instruct needs a model.", "Set KBC_MODEL, or give the edit as --old and --new.")
    replacements = run.model.propose_edits(instruction, body, gather(ws, instruction, raw_only=True).evidence)
    result.usage = run.usage()
    if not replacements:
        result.reasons = [rejection.reason for rejection in run.model.tally.rejected] or ["the model proposed no edit"]
    return replacements


def _replaced(path: str, text: str, replacements: Sequence[Replacement]) -> str:
    start = body_start(text)
    for old, new in replacements:
        if "\r\n" in text and ("\n" not in old or old not in text):
            old, new = (re.sub(r"\r?\n", "\r\n", part) for part in (old, new))
        places = [match.start() for match in re.compile(f"(?={re.escape(old)})").finditer(text, start)] if old else []
        if not places:
            raise UsageError(
                f"{shorten(old, 80)!r} is not in the text of {path}.",
                "Copy it exactly as `kbc show` prints it, with any link syntax. The front matter is not editable.",
            )
        if len(places) > 1:
            lines = ", ".join(str(text.count("\n", 0, place) + 1) for place in places[:10])
            raise UsageError(
                f"{shorten(old, 80)!r} occurs {len(places)} times in {path} (lines {lines}).",
                "Give more of the text around it.",
            )
        if old == new:
            raise UsageError("The old and the new text are the same.", "There is nothing to edit.")
        text = text[: places[0]] + new + text[places[0] + len(old) :]
    return text


def _assess(ws: Workspace, found: FoundPage, data: bytes, text: str) -> _Assessment:
    old_page, new_page = read_page(data), read_page(text.encode("utf-8", "replace"))
    before, after = ([untabled(line) for line in page_lines(page)] for page in (old_page, new_page))
    known = found.record.known_keys()
    # What an outside edit left is not kbc's, and another layout must not make it so.
    own = [untabled(line) for line in page_lines(old_page) if line.key in known]
    relaid = {line.number: old.key for line in after for old in own if line.number and is_relaid(line, old)}
    labels = table_headers(after) | {line.number for line in after if line.is_heading}
    assessment = _Assessment(text, only_notes=old_page.body == new_page.body)
    unchanged, remaining = {line.markdown for line in before}, {line.key for line in after} | {*relaid.values()}
    gone = [line for line in before if line.facts and line.key not in remaining]
    on_page = {fact for line in before for fact in line.facts}
    rows, beside = text.split("\n"), None
    recited = []
    for line in after:
        role = "relaid" if line.number in relaid else "label" if line.number in labels else "statement"
        if line.markdown not in unchanged and (claim := _check_line(ws, found, line, role, before, assessment)):
            ids = [fact.id for fact in claim.facts]
            predecessor = next((old for old in gone if _same_evidence(ws, old, claim)), None)
            gone = [old for old in gone if old is not predecessor]
            assessment.joined += [old.key for old in gone if old.claim in line.claim and set(old.facts) <= set(ids)]
            gone = [old for old in gone if old.key not in assessment.joined]
            spans = [span_of(ws.index, fact) for fact in claim.facts]
            addition: dict[str, Any] = {"text": line.claim, "facts": ids, "spans": spans, "beside": beside}
            addition |= {"replaces": predecessor and predecessor.key, "was_on_page": on_page >= set(ids)}
            assessment.added.append(
                addition | {"verbatim": any(line.claim in (f.text, f.standalone) for f in claim.facts)}
            )
            recited.append((line, claim))
        beside = line.facts[0] if line.facts else beside
    for line, claim in reversed(recited):
        _cite(found.record.path, rows, line, claim)
    assessment.text, assessment.removed = "\n".join(rows), [line.key for line in gone]
    return assessment


def _check_line(
    ws: Workspace, found: FoundPage, line: Line, role: str, before: list[Line], assessment: _Assessment
) -> Claim | None:
    """The verified claim of a new or changed statement. Whatever is wrong with the line goes into `faults`."""
    old_text = "\n".join(old.markdown for old in before)
    known = {match[2] for match in links_in(old_text)}
    pages = {record.path for record in ws.manifest}
    fault, claim = "", None
    for match in () if line.is_code else links_in(line.markdown):
        if (
            match[3] not in line.facts
            and match[2] not in known
            and resolve_address(found.record.path, match[2]) not in pages
        ):
            fault = f"it links to {match[2]}, which is no page of the wiki"
    if not line.is_code and _HIDES_OR_RUNS.search(CODE_SPAN.sub("", line.markdown)):
        fault = "it has HTML, an image, a comment or struck-out text"
    elif line.tail and line.tail not in {old.tail for old in before if set(old.facts) & set(line.facts)}:
        fault = f"it has text after its citation: {line.tail!r}"
    elif role == "label":
        if not is_harmless_label(line, before, ws.verifier):
            fault = "a heading must be a short phrase that the page has, or neutral such as 'Details'"
    elif role == "relaid" or (not line.facts and (not any(map(str.isalnum, line.text)) or _was_there(line, before))):
        pass
    elif SYNTHESIS_LABEL in line.tail:
        fault = "a synthesis can be removed but not reworded"
    else:
        claim = ground(ws, line.claim, line.facts)
        assessment.evidence.append(claim)
        fault = fault or ("" if claim.verdict == "supported" else claim.reason)
    if fault:
        assessment.faults.append(f"{shorten(line.text, 100)!r} is not supported: {fault}")
    return None if fault else claim


def _was_there(line: Line, before: list[Line]) -> bool:
    return any((old.key, is_row(old)) == (line.key, is_row(line)) for old in before)


def _same_evidence(ws: Workspace, old: Line, claim: Claim) -> bool:
    cited = [fact for fact in map(ws.index.fact, old.facts) if fact]
    return any(a.source == b.source and set(a.sentences) & set(b.sentences) for a in cited for b in claim.facts)


def _cite(path: str, rows: list[str], line: Line, claim: Claim) -> None:
    """Gives the line the citations that code found, in place of any that it came with."""
    citations = " ".join(citation(path, fact) for fact in claim.facts)
    row = rows[line.last_number - 1]
    content, ending = row.removesuffix("\r"), "\r" * row.endswith("\r")
    own = [match for match in links_in(content) if match[3] in line.facts]
    if own:
        rows[line.last_number - 1] = content[: own[0].start()] + citations + content[own[-1].end() :] + ending
    elif line.is_code:
        rows.insert(line.last_number, citations + ending)
    elif is_row(line):
        rows[line.last_number - 1] = f"{content.rstrip().removesuffix('|').rstrip()} {citations} |{ending}"
    else:
        rows[line.last_number - 1] = f"{content.rstrip()} {citations}{ending}"


def _reasons_to_hold(ws: Workspace, found: FoundPage, assessment: _Assessment) -> list[str]:
    facts, removed = len(found.record.statement_keys()), len(assessment.removed)
    if removed and removed >= _MOST_REMOVED * facts - 1e-9:
        return [f"it removes {removed} of the page's {facts} facts"]
    return ["guard.review_writes is on"] if ws.settings.guard.review_writes and not assessment.only_notes else []


def _hold(
    writer: Writer, found: FoundPage, replacements: Sequence[Replacement], assessment: _Assessment, result: EditResult
) -> None:
    ws = writer.ws
    spans = [span_of(ws.index, fact) for claim in assessment.evidence for fact in claim.facts]
    spans += [span for key in assessment.removed for span in original_of(ws.index, key).get("spans", ())]
    fields: dict[str, Any] = {"note": "; ".join(result.reasons), "spans": spans}
    fields["original"] = "\n".join(old for old, _ in replacements)
    text = "\n".join(new for _, new in replacements)
    if assessment.faults:
        # Whole statements read better in review than the few words that were replaced, and can be promoted.
        failed = [claim for claim in assessment.evidence if claim.verdict != "supported"]
        if failed and len(assessment.evidence) == len(assessment.faults) == len(failed):
            text = "\n".join(claim.text for claim in failed)
            fields["original"] = " ".join(original_of(ws.index, key).get("original", "") for key in assessment.removed)
        fields["fact"] = next((facts_of_key(key)[0] for key in assessment.removed), None)
    else:
        fields["replacements"] = [list(pair) for pair in replacements]
    fields["spans"] = list({repr(span): span for span in spans}.values())
    same = (
        e
        for e in ws.state.set_aside.values()
        if (e["page"], e["text"], e.get("note")) == (found.record.family, text, fields["note"])
    )
    item = next((e for e in same if e.get("original") == fields["original"]), None)
    item = item or set_aside(ws, found.record, "unsupported" if assessment.faults else "held", text, **fields)
    result.held = [item["id"]]
    writer.publish(None)


def _apply(
    writer: Writer, found: FoundPage, data: bytes, replacements: Sequence[Replacement], assessment: _Assessment
) -> None:
    ws, record = writer.ws, found.record
    old_page, page = read_page((ws.root / record.path).read_bytes()), read_page(data)
    for line in old_page.reader.notes.splitlines():
        if line.strip() and line.strip() not in page.reader.notes:
            set_aside(ws, record, "note", line)
            ws.notify("The note as it was is in `kbc review`.")
    if assessment.only_notes:
        writer.publisher.rewrite(found, data, record)
        writer.publish(None)
        return
    about = {"page": record.family, "path": record.path, "title": record.title, "pages": [ws.touch(record)]}
    ws.ledger.add(
        "edit",
        **about,
        replacements=[list(pair) for pair in replacements],
        added=assessment.added,
        removed=assessment.removed + assessment.joined,
    )
    for key in assessment.removed:
        if original := original_of(ws.index, key):
            set_aside(ws, record, "deleted", "", **original)
    outside = {line.key for line in found.drift.added} if found.drift else set()
    outside |= {line.key for _, line in found.drift.changed} if found.drift else set()
    old_keys = {line.key for line in page_lines(old_page, record.known_keys())}
    # Earlier outside edits stay what they are: lines that are not kbc's, and lines of kbc's that are missing.
    missing = [key for key in record.lines.split() if key not in old_keys]
    own = [line for line in page_lines(page, record.known_keys()) if line.key not in outside]
    edited = replace(record, text="", lines=" ".join(dict.fromkeys([*(line.key for line in own), *missing])))
    edited.links = " ".join(sorted(link_marks(own).union(record.links.split())))
    edited.counted = find_drift(ws, edited, page).signature
    plan = writer.plan()
    writer.publisher.rewrite(found, data, edited)
    if pages := plan.pages.pop(record.family, None):
        for part in ws.manifest.families[record.family]:
            part.plan = plan_digest(pages)
    writer.publish(plan)
