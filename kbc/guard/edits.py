"""Deciding whether an edit may stand, and giving its new statements their citations."""

import re
from dataclasses import dataclass, field, replace

from kbc.facts import Claim
from kbc.guard.fidelity import NOT_A_LABEL, OTHER_ANTECEDENT, OTHER_NUMBER, citation_fault
from kbc.guard.labels import is_harmless_label
from kbc.markdown.addresses import resolve_address
from kbc.markdown.inline import CODE_SPAN, links_in
from kbc.query.grounding import check_all_against, ground_all
from kbc.store.events import Addition
from kbc.store.manifest import PageRecord
from kbc.store.spans import span_of
from kbc.text.size import shorten
from kbc.wiki.drift import find_drift, record_statements
from kbc.wiki.keys import is_cited, numbers_digest, numbers_of_key
from kbc.wiki.page import PageFile, read_page
from kbc.wiki.reciting import recite
from kbc.wiki.statements import Statement
from kbc.wiki.values import page_statements
from kbc.workspace import Workspace

_HIDES_OR_RUNS = re.compile(r"(?<!\\)(?:%%|~~|<[A-Za-z!/?]|!\[)")


@dataclass
class Assessment:
    text: str
    """The page with the edit made and its citations in place."""
    added: list[Addition] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)
    """Keys of the statements that now stand whole inside another."""
    faults: list[str] = field(default_factory=list)
    evidence: list[Claim] = field(default_factory=list)
    only_notes: bool = False


def assess_edit(ws: Workspace, record: PageRecord, old_page: PageFile, text: str) -> Assessment:
    return _Assessor(ws, record, old_page, text).assess()


class _Assessor:
    def __init__(self, ws: Workspace, record: PageRecord, old_page: PageFile, text: str) -> None:
        self._ws, self._path = ws, record.path
        self._page = read_page(text.encode("utf-8", "replace"))
        self._before = page_statements(old_page, record.known_keys())
        # The page as it stood is the baseline here, so only what this edit changes is weighed.
        baseline = replace(record, optional="", merged=False)
        record_statements(baseline, self._before)
        self._drift = find_drift(ws, baseline, self._page)
        self._replaced = {statement.start: key for key, statement in self._drift.changed}
        self._result = Assessment(text, only_notes=old_page.body == self._page.body)

    def assess(self) -> Assessment:
        drift, result = self._drift, self._result
        typed = sorted(drift.typed, key=lambda statement: statement.start)
        faults = {statement.start: self._fault_of_form(statement) for statement in typed}
        retouched = {statement.start for statement in drift.retouched}
        saying = [
            one
            for one in typed
            if one.start not in retouched and not one.is_label and any(map(str.isalnum, one.claim))
            if not faults[one.start]
        ]
        claims = self._claims(saying)
        result.evidence = claims
        for statement, claim in zip(saying, claims, strict=True):
            faults[statement.start] = "" if claim.verdict == "supported" or claim.synthesis else claim.reason
        result.faults = [
            f"{shorten(one.text or one.markdown, 100)!r} is not supported: {faults[one.start]}"
            for one in typed
            if faults[one.start]
        ]
        result.faults += [f"{shorten(one.text, 100)!r} is not supported: {OTHER_ANTECEDENT}" for one in drift.misled]
        passed = [(one, claim) for one, claim in zip(saying, claims, strict=True) if not faults[one.start]]
        self._record(passed)
        result.text = recite(self._ws, self._path, result.text, self._page, passed)
        return result

    def _claims(self, saying: list[Statement]) -> list[Claim]:
        ws = self._ws
        plain = iter(ground_all(ws, [(one.claim, one.facts) for one in saying if not one.is_conclusion]))
        premises = [(one, filter(None, map(ws.index.fact, one.facts))) for one in saying if one.is_conclusion]
        drawn = iter(check_all_against(ws, [(one.claim, list(facts), True) for one, facts in premises]))
        return [next(drawn if one.is_conclusion else plain) for one in saying]

    def _fault_of_form(self, statement: Statement) -> str:
        """What is wrong with it whatever raw says."""
        if statement.kind != "code" and _HIDES_OR_RUNS.search(CODE_SPAN.sub("", statement.markdown)):
            return "it has HTML, an image, a comment or struck-out text"
        if address := self._unknown_address(statement):
            return f"it links to {address}, which is no page of the wiki"
        tails = {old.tail for old in self._before if set(old.facts) & set(statement.facts)}
        if statement.tail and statement.tail not in tails and not statement.is_conclusion:
            return f"it has text after its citation: {statement.tail!r}"
        if statement in self._drift.retouched:
            return citation_fault(self._ws, statement)
        key = self._replaced.get(statement.start, "")
        if statement.kind in ("row", "columns") and self._is_table_of_article(statement):
            return "an article's table is checked as its writer set it out, so add a sentence instead"
        if statement.kind == "footnote":
            return "a footnote is written by kbc, from the source"
        if statement.is_label and not is_harmless_label(statement, self._before, self._ws.verifier):
            return NOT_A_LABEL
        had_number = statement.is_label and numbers_of_key(key)
        return OTHER_NUMBER if had_number and numbers_digest(statement.text) not in ("", had_number) else ""

    def _is_table_of_article(self, statement: Statement) -> bool:
        key = self._replaced.get(statement.start)
        return any(old.key == key and old.kind in ("row", "columns") for old in self._before)

    def _unknown_address(self, statement: Statement) -> str:
        links = [link for link in links_in(statement.markdown) if link[3] not in statement.facts]
        if not links or statement.kind == "code":
            return ""
        known = {link[2] for old in self._before for link in links_in(old.markdown)}
        pages = {record.path for record in self._ws.manifest}
        addresses = (link[2] for link in links if link[2] not in known)
        return next((address for address in addresses if resolve_address(self._path, address) not in pages), "")

    def _record(self, passed: list[tuple[Statement, Claim]]) -> None:
        """Says what each new statement replaces, and what is removed with nothing in its place."""
        drift, result = self._drift, self._result
        lost = {key for key in (*drift.deleted, *self._replaced.values()) if is_cited(key)}
        gone = [old for old in self._before if old.key in lost]
        on_page = {fact for old in self._before for fact in old.facts}
        standing = sorted((one for one in (*drift.kept, *drift.typed) if one.facts), key=lambda one: one.start)
        for statement, claim in passed:
            ids = [fact.id for fact in claim.facts]
            alike = [old for old in gone if self._has_same_evidence(old, claim)]
            predecessor = min(alike, key=lambda old: old.key != self._replaced.get(statement.start), default=None)
            gone = [old for old in gone if old is not predecessor]
            result.joined += [old.key for old in gone if old.claim in statement.claim and set(old.facts) <= set(ids)]
            gone = [old for old in gone if old.key not in result.joined]
            above = [one for one in standing if one.start < statement.start]
            result.added.append(
                Addition(
                    text=statement.claim,
                    facts=ids,
                    spans=[span_of(self._ws.index, fact) for fact in claim.facts],
                    beside=above[-1].facts[0] if above else None,
                    replaces=predecessor.key if predecessor else None,
                    was_on_page=on_page >= set(ids),
                    verbatim=any(statement.claim in (fact.text, fact.standalone) for fact in claim.facts),
                    verifier=claim.verifier,
                    synthesis=claim.synthesis,
                )
            )
        result.removed = [old.key for old in gone]

    def _has_same_evidence(self, old: Statement, claim: Claim) -> bool:
        cited = [fact for fact in map(self._ws.index.fact, old.facts) if fact]
        return any(a.source == b.source and set(a.sentences) & set(b.sentences) for a in cited for b in claim.facts)
