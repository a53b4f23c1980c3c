"""Exact-match edits. The new text is verified and cited, and every other byte of the page stays."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kbc.adoption.naming import find_user_page
from kbc.compiler.choice import EngineRun, judge_use
from kbc.errors import GuardError, UsageError
from kbc.facts import checked_by
from kbc.guard.edits import Assessment, assess_edit
from kbc.guard.writer import Writer
from kbc.models.naming import asked_model
from kbc.query.evidence import gather
from kbc.results.changes import EditResult
from kbc.store.manifest import PageRecord
from kbc.store.spans import span_of
from kbc.text.size import shorten
from kbc.wiki.drift import Drift, find_drift, record_statements
from kbc.wiki.finding import find_page, page_hash
from kbc.wiki.keys import cited_key, facts_of_key
from kbc.wiki.page import PageFile, body_start, decode_page, encode_like, read_page
from kbc.wiki.publish import plan_digest
from kbc.wiki.set_aside import original_of, set_aside
from kbc.wiki.survey import FoundPage
from kbc.wiki.values import page_statements
from kbc.workspace import Workspace

_MOST_REMOVED = 0.1


Replacement = tuple[str, str]


def edit(
    ws: Workspace,
    name: str | Path,
    replacements: Sequence[Replacement] = (),
    instruction: str = "",
    expected_hash: str | None = None,
    approved: bool = False,
) -> EditResult:
    writer = Writer(ws)
    if (own := find_user_page(writer.inspection.user_wiki, name)) and own.exists:
        _refuse_a_stale_read(own.path, own.hash, expected_hash)
        return _edit_users(writer, own.id, replacements, instruction, approved)
    found = find_page(ws, writer.inspection.survey, name)
    if not found.record.counts_rounds:
        raise UsageError(f"{found.path} is made from the other pages.", "Edit those instead.")
    _refuse_a_stale_read(str(found.path), page_hash(found), expected_hash)
    writer.admit()
    writer.settle()
    found = find_page(ws, writer.inspection.survey, found.record.id)
    data = (ws.root / found.record.path).read_bytes()
    result = EditResult(found.record.path, rebuild=writer.rebuilt)
    if instruction:
        replacements = _proposed(ws, instruction, read_page(data).body, result)
    if replacements:
        text = _replaced(found.record.path, decode_page(data), replacements)
        assessment = assess_edit(ws, found.record, read_page(data), text)
        result.reasons = assessment.faults or ([] if approved else _reasons_to_hold(ws, found, assessment))
        if result.reasons:
            _hold(writer, found, replacements, assessment, result)
        else:
            _apply(writer, found, encode_like(data, assessment.text), replacements, assessment)
            result.applied, result.rebuild = True, writer.conclude()
    result.usage = result.usage or judge_use(ws)
    if now := writer.inspection.survey.get(found.record.id):
        result.rounds, result.hash = len(ws.rounds_of(now.record)), page_hash(now)
    return result


def _refuse_a_stale_read(path: str, hash: str, expected: str | None) -> None:
    if expected and hash != expected.lower()[:12]:
        raise GuardError(f"{path} has changed since you read it.", "Read it again with `kbc show`, and redo the edit.")


def _edit_users(
    writer: Writer, page_id: str, replacements: Sequence[Replacement], instruction: str, approved: bool
) -> EditResult:
    from kbc.commands.user_pages import edit_user_page

    ws = writer.ws
    writer.admit()
    writer.publish(None)
    page = next(page for page in writer.inspection.user_wiki.pages if page.id == page_id)
    result, text = EditResult(page.path, rebuild=writer.rebuilt), decode_page(page.data)
    if instruction:
        replacements = _proposed(ws, instruction, text[body_start(text) :], result)
    if replacements:
        data = encode_like(page.data, _replaced(page.path, text, replacements))
        edit_user_page(writer, page, data, replacements, approved, result)
    if result.applied:
        result.rebuild = writer.conclude()
    result.usage = result.usage or judge_use(ws)
    result.rounds, result.hash = writer.inspection.user_wiki.rounds(page), page.hash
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


def _reasons_to_hold(ws: Workspace, found: FoundPage, assessment: Assessment) -> list[str]:
    facts, removed = len(found.record.statement_keys()), len(assessment.removed)
    if removed and removed >= _MOST_REMOVED * facts - 1e-9:
        return [f"it removes {removed} of the page's {facts} facts"]
    return ["guard.review_writes is on"] if ws.settings.guard.review_writes and not assessment.only_notes else []


def _hold(
    writer: Writer, found: FoundPage, replacements: Sequence[Replacement], assessment: Assessment, result: EditResult
) -> None:
    ws = writer.ws
    spans = [span_of(ws.index, fact) for claim in assessment.evidence for fact in claim.facts]
    spans += [span for key in assessment.removed for span in original_of(ws.index, key).get("spans", ())]
    fields: dict[str, Any] = {"note": "; ".join(result.reasons), "spans": spans}
    fields["original"] = "\n".join(old for old, _ in replacements)
    text = "\n".join(new for _, new in replacements)
    # Once the judge has answered, `kbc review approve` tries the edit again.
    is_refused = len(assessment.faults) > sum(claim.pending for claim in assessment.evidence)
    if is_refused:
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
    reason = "unsupported" if is_refused else "held"
    result.held = [(item or set_aside(ws, found.record, reason, text, **fields))["id"]]
    writer.publish(None)


def _apply(
    writer: Writer, found: FoundPage, data: bytes, replacements: Sequence[Replacement], assessment: Assessment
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
    edited = _record_after(ws, found, page)
    edited.note_checks(
        {cited_key(one["text"], tuple(one["facts"]), ""): checked_by(one["verifier"]) for one in assessment.added}
    )
    plan = writer.plan()
    writer.publisher.rewrite(found, data, edited)
    if pages := plan.pages.pop(record.family, None):
        for part in ws.manifest.families[record.family]:
            part.plan = plan_digest(pages)
    writer.publish(plan)


def _record_after(ws: Workspace, found: FoundPage, page: PageFile) -> PageRecord:
    """Earlier outside edits stay what they are: statements that are not kbc's, and those of kbc's that are missing."""
    drift, record = found.drift or Drift(), replace(found.record, text="")
    foreign = {statement.key for statement in drift.typed} - {statement.key for statement in drift.retouched}
    own = [statement for statement in page_statements(page, record.known_keys()) if statement.key not in foreign]
    own = [one for one in own if one.kind != "value" or one.name != "aliases" or one.text in record.aliases]
    record_statements(record, own)
    standing = set(record.lines.split())
    missing = [key for key in (*drift.deleted, *(key for key, _ in drift.changed)) if key not in standing]
    record.lines = " ".join([record.lines, *missing])
    retouched = {statement.form for statement in drift.retouched}
    record.forms = " ".join(form for form in record.forms.split() if form not in retouched)
    record.counted = find_drift(ws, record, page).signature
    return record
