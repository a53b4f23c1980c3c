"""What people have put on pages, as the ledger has it: findings, chosen spans, and edits not yet rebuilt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import orjson

from kbc.facts import VERBATIM, Fact
from kbc.query.filing.questions import question_beside_a_finding
from kbc.query.filing.records import finding_of, recorded_claims
from kbc.store.events import Choice, Chosen, Edited, Span
from kbc.store.files import sha256
from kbc.store.spans import Suppressed, resolve_spans
from kbc.store.state import FiledQuestion
from kbc.text.terms import content_terms
from kbc.wiki.draft import FINDINGS, Draft, Entry, Prose
from kbc.wiki.statements import CONCLUSION_LABEL
from kbc.workspace import Workspace

_CHOSEN = "Added by readers"
_QUESTIONS = "Filed questions"
_RESTATED = 0.4
_REPEATED = 0.8
"""The share of a finding's words that an article needs to have said it: from the same evidence, or from any."""


@dataclass
class Intent:
    findings: list[FiledQuestion] = field(default_factory=list)
    chosen: list[Choice] = field(default_factory=list)
    edits: list[Edited] = field(default_factory=list)


def collect_intents(ws: Workspace, paths: Mapping[str, str], merged: Mapping[str, str]) -> dict[str, Intent]:
    """By page. `merged` leads from a topic that became an alias to the page that took it in."""
    intents: dict[str, Intent] = defaultdict(Intent)
    for filed in ws.state.questions.values():
        for family in dict.fromkeys(merged.get(page, page) for page in filed.answer["on"]):
            intents[family].findings.append(filed)
    placed: list[Edited | Chosen] = [*ws.state.edits, *ws.state.chosen]
    for event in placed:
        family = merged.get(event["page"], event["page"])
        for addition in event["added"]:
            # A span outlives the page that it was put on: it then goes to its source's page.
            intents[family if family in paths else addition["spans"][0]["source"]].chosen.append(addition)
    for edit in ws.state.edits:
        if edit["id"] not in ws.state.cleared:
            intents[edit["page"]].edits.append(edit)
    return intents


def intent_digest(ws: Workspace, intent: Intent, paths: Mapping[str, str]) -> str:
    """Changes whenever the lines that `apply_intent` gives may change."""
    spans: list[Span] = [span for filed in intent.findings for row in filed.answer["claims"] for span in row["spans"]]
    spans += [span for addition in intent.chosen for span in addition["spans"]]
    sources = [info and info.file_sha for info in (ws.index.sources.get(span["source"]) for span in spans)]
    findings = [(filed.answer["id"], filed.text, paths.get(filed.id)) for filed in intent.findings]
    return sha256(orjson.dumps([sources, findings, intent.chosen, [edit["id"] for edit in intent.edits]]))[:16]


def apply_intent(ws: Workspace, draft: Draft, intent: Intent, paths: Mapping[str, str], suppressed: Suppressed) -> None:
    for filed in intent.findings:
        finding = finding_of(recorded_claims(ws.index, filed.answer))
        if finding and finding.facts[0] not in suppressed:
            question = question_beside_a_finding(ws.index, filed)
            entry = Entry(finding.text, finding.facts, ((FINDINGS, ""),), verifier=finding.verifier)
            if _is_an_article(draft):
                _weave_in(draft, entry)
                draft.closing.append(Entry(question, headings=((_QUESTIONS, ""),), target=paths[filed.id]))
            else:
                draft.findings.append(replace(entry, tail=(question, paths[filed.id])))
    for addition in intent.chosen:
        for fact in reversed(resolve_spans(ws.index, addition["spans"]) or ()):
            if fact not in suppressed and not _holds(draft.entries, fact):
                _insert(draft, Entry(fact.standalone, [fact]), addition.get("beside"))
    for edit in intent.edits:
        _apply_edit(ws, draft, edit)


def _is_an_article(draft: Draft) -> bool:
    return not draft.about and any(entry.prose for entry in draft.entries)


def _weave_in(draft: Draft, new: Entry) -> None:
    """Ends the paragraph that is nearest to it in meaning, unless the article says it already."""
    said = set(content_terms(new.text))
    figures = {term for term in said if term[0].isdigit()}
    paragraphs: dict[int, list[Entry]] = defaultdict(list)
    for entry in draft.entries:
        paragraphs[entry.prose.block if entry.prose else -1].append(entry)

    def told(entries: list[Entry]) -> set[str]:
        return said.intersection(content_terms(" ".join(entry.text for entry in entries)))

    same_evidence = [entry for entry in draft.entries if _share_evidence(entry.facts, new.facts)]
    for some in (same_evidence, *([entry] for entry in draft.entries)):
        enough = _RESTATED if some is same_evidence else _REPEATED
        if some and figures <= told(some) and len(told(some)) >= enough * len(said):
            return
    nearest = max(
        paragraphs.values(), key=lambda some: len(told(some)) + len(said) * any(e in same_evidence for e in some)
    )
    draft.entries.insert(draft.entries.index(nearest[-1]) + 1, _set_like(nearest[-1], new))


def _share_evidence(ours: Sequence[Fact], theirs: Sequence[Fact]) -> bool:
    return any(a.source == b.source and set(a.sentences) & set(b.sentences) for a in ours for b in theirs)


def _set_like(neighbour: Entry, entry: Entry) -> Entry:
    prose = neighbour.prose
    if prose is None:
        return replace(entry, headings=neighbour.headings)
    if entry.facts[0].kind == "code" or entry.text == entry.facts[0].standalone != entry.facts[0].text:
        prose = Prose(prose.block, "quote")
    elif prose.shape in ("table", "quote"):
        prose = Prose(prose.block, "paragraph")
    return replace(entry, headings=neighbour.headings, opening=neighbour.opening, prose=prose)


def _holds(entries: list[Entry], fact: Fact) -> bool:
    held = [other for entry in entries for other in entry.facts if other.source == fact.source]
    noted = [other for entry in entries if entry.prose for other in entry.facts if other.source == fact.source]
    return any(fact.id == other.id for other in held) or any(set(fact.sentences) <= set(o.sentences) for o in noted)


def _insert(draft: Draft, entry: Entry, beside: str | None) -> None:
    entries, fact = draft.entries, entry.facts[0]
    at = next((at for at, other in enumerate(entries) if any(held.id == beside for held in other.facts)), None)
    if at is not None:
        entries.insert(at + 1, _set_like(entries[at], entry))
    elif _is_an_article(draft):
        _weave_in(draft, entry)
    elif draft.about and draft.about[1] == fact.source:
        own = [at for at, other in enumerate(entries) if other.facts and other.facts[0].source == fact.source]
        earlier = [at for at in own if entries[at].opening or entries[at].facts[0].sentences <= fact.sentences]
        entries.insert(earlier[-1] + 1 if earlier else 0, replace(entry, headings=section_headings(fact)))
    else:
        entries.append(replace(entry, headings=((_CHOSEN, ""),)))


def section_headings(fact: Fact) -> tuple[tuple[str, str], ...]:
    return tuple((heading, "") for heading in fact.section[:3] or filter(None, [fact.heading]))


def _apply_edit(ws: Workspace, draft: Draft, edit: Edited) -> None:
    """Until the next rebuild an edit keeps its own wording."""
    for addition in edit["added"]:
        facts = resolve_spans(ws.index, addition["spans"])
        if facts is None:
            continue
        cited = [ws.index.fact(fact_id) for fact_id in addition["facts"]]
        facts = [fact for fact in cited if fact] if all(cited) else facts
        verifier = addition.get("verifier", VERBATIM if addition["verbatim"] else "rules")
        lines = next((lines for lines in (draft.entries, draft.findings) if addition["replaces"] in _keys(lines)), None)
        if lines is not None:
            at = _keys(lines).index(str(addition["replaces"]))
            lines[at] = replace(lines[at], text=addition["text"], facts=facts, links=(), verifier=verifier)
        else:
            tail = (CONCLUSION_LABEL if addition.get("synthesis") else "", "")
            _insert(draft, Entry(addition["text"], facts, tail=tail, verifier=verifier), addition.get("beside"))
        # The span stands in the editor's words for now, and not a second time in the source's.
        spans = {fact.standalone for fact in resolve_spans(ws.index, addition["spans"]) or ()} - {addition["text"]}
        if not addition["was_on_page"]:
            draft.entries[:] = [entry for entry in draft.entries if entry.text not in spans]
        draft.entries[:] = list({entry.key: entry for entry in draft.entries}.values())
    for lines in (draft.entries, draft.findings):
        lines[:] = [entry for entry in lines if entry.key not in edit["removed"]]


def _keys(entries: list[Entry]) -> list[str]:
    return [entry.key for entry in entries]
