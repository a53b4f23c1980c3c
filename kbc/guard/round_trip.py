"""Putting the same questions to the old wiki and the new one, with raw as the judge.

Both are asked as their page text stands. Neither can reach the index of raw, or the check could not fail.
"""

import random
import sqlite3
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from kbc.document import Sentence
from kbc.facts import Fact
from kbc.guard.limits import Inspection
from kbc.guard.questions import Question, blocked_before, probes, recent_questions
from kbc.query.citing import cited
from kbc.query.grounding import ground
from kbc.query.retrieve import retrieve
from kbc.results.guard import Check
from kbc.store.index import Index
from kbc.store.search_index import SearchIndex
from kbc.store.spans import Suppressed, resolve_spans, span_of
from kbc.verifier.judging import PENDING, Case, Checker, Cited
from kbc.verifier.literals import has_text
from kbc.verifier.result import JUDGE, SUPPORTED, UNVERIFIED
from kbc.wiki.contents import Contents, Said
from kbc.wiki.keys import facts_of_key, is_cited
from kbc.wiki.statements import Statement
from kbc.workspace import Workspace

_HITS = 5
_MOST_EDITS_CHECKED = 200
_TRIES_A_QUESTION = 5


class _AskableWiki:
    def __init__(self, contents: Contents, twin: "_AskableWiki | None" = None) -> None:
        self.citing: dict[str, list[Said]] = {}
        self.by_page: dict[str, list[Said]] = {}
        self.texts: set[str] = set()
        titles = {}
        for page in sorted(
            contents.values(), key=lambda page: (page.kind != "Source", page.said[0].page if page.said else "")
        ):
            for said in page.said:
                if not said.statement.is_conclusion:
                    for fact in said.statement.facts:
                        self.citing.setdefault(fact, []).append(said)
                    if said.statement.text not in self.texts or not said.by_kbc:
                        self.texts.add(said.statement.text)
                        self.by_page.setdefault(said.page, []).append(said)
                        titles[said.page] = page.title
        self.indexed = {
            path: (titles[path], [(s.section, s.statement.text) for s in said]) for path, said in self.by_page.items()
        }
        self.search: SearchIndex = twin.search if twin and twin.indexed == self.indexed else self._index()

    def _index(self) -> SearchIndex:
        search = SearchIndex(sqlite3.connect(":memory:"))
        search.create()
        for path, (title, lines) in self.indexed.items():
            search.add(
                path, title, [Sentence(text, "", 0, "", "", at, (section,)) for at, (section, text) in enumerate(lines)]
            )
        search.flush()
        return search

    def ask(self, question: Question) -> list[Said]:
        found = retrieve(self.search, question.text, _HITS)
        hits = [(hit, self.by_page[hit.source][hit.number]) for hit in found.hits]
        expected = [said for _, said in hits if any(has_text(said.statement.text, text) for text in question.expect)]
        answer = expected if _meets(expected, question) else []
        answer = answer or [
            said for hit, said in hits if found.answerable and (hit.needed or said.statement.text == question.text)
        ]
        # A fact that was altered on one page is part of the answer even if another page has it right.
        altered = [
            other for said in answer for fact in said.statement.facts for other in self.citing[fact] if not other.by_kbc
        ]
        return list({said.statement.text: said for said in answer + altered}.values())


@dataclass
class RoundTrip:
    checks: list[Check] = field(default_factory=list)
    lost: list[tuple[str, list[Fact]]] = field(default_factory=list)
    """The old page and the passages of each supported statement that the new wiki lacks."""
    objections: list[str] = field(default_factory=list)


class Examiner:
    def __init__(
        self, ws: Workspace, old_index: Index, old: Contents, new: Contents, checker: Checker, rewritten: Container[str]
    ) -> None:
        """`rewritten` has the articles that have other passages or another brief than they had."""
        self._checker = checker
        self._rewritten = {said.page for family, page in old.items() if family in rewritten for said in page.said}
        self._ws, self._old_index, self._old, self._new = ws, old_index, old, new
        self._old_wiki = _AskableWiki(old)
        self._new_wiki = _AskableWiki(new, twin=self._old_wiki)
        self._suppressed = Suppressed(ws.index, ws.state.suppressed)
        self._verified = {row.get("text") for filed in ws.state.questions.values() for row in filed.answer["claims"]}
        # This rebuild has just checked these.
        self._verified |= {
            " ".join(one.text.replace(" | ", " ").split()) for a in ws.articles for one in a.sentences if one.verifier
        }
        self._result = RoundTrip()

    def take_as_verified(self, statements: Iterable[str]) -> None:
        """For the user's own, which a rebuild does not write."""
        self._verified.update(statements)

    def run(self, inspection: Inspection, fixed: list[Question], with_rounds: set[str], seed: int) -> RoundTrip:
        ws, result, rng = self._ws, self._result, random.Random(seed)
        edited = islice(self._edited_statements(inspection), _MOST_EDITS_CHECKED)
        result.checks += {(check.page, check.question, check.old): check for check in edited}.values()
        result.checks += map(self._put, fixed)
        self._sample(blocked_before(ws), None)
        self._sample(recent_questions(ws, rng), ws.settings.guard.sample)
        citing = (self._old_index, self._old) if self._old_wiki.citing else (ws.index, self._new)
        self._sample(probes(*citing, with_rounds, rng), ws.settings.guard.sample)
        if not any(check.verdict != "uncovered" for check in result.checks):
            # Every old citation may be of a source that has since gone.
            self._sample(probes(ws.index, self._new, set(), rng), ws.settings.guard.sample)

        result.objections = [f"regressed: {check.question}" for check in result.checks if check.verdict == "regressed"]
        if self._new_wiki.citing and all(check.verdict == "uncovered" for check in result.checks):
            result.objections.append("no check was conclusive")
        return result

    def _sample(self, questions: Iterable[Question], wanted: int | None) -> None:
        """An uncovered question is reported, and another takes its place."""
        asked = {check.question for check in self._result.checks}
        fresh = (question for question in questions if question.text not in asked)
        for question in fresh if wanted is None else islice(fresh, wanted * _TRIES_A_QUESTION):
            self._result.checks.append(self._put(question))
            if wanted is not None and (wanted := wanted - (self._result.checks[-1].verdict != "uncovered")) == 0:
                return

    def _put(self, question: Question) -> Check:
        old, new = self._old_wiki.ask(question), self._new_wiki.ask(question)
        verdict, reason = self._judge(question, old, new)
        before, after = (" ".join(said.statement.text for said in answer) for answer in (old, new))
        page = next((said.page for said in (*old, *new) if not said.by_kbc), next((s.page for s in old + new), ""))
        return Check(question.text, verdict, before, after, question.origin, page, reason)

    def _judge(self, question: Question, old: list[Said], new: list[Said]) -> tuple[str, str]:
        for said in new:
            if (
                said.statement.text not in self._verified
                and (claim := ground(self._ws, said.statement.text, said.statement.facts)).verdict != "supported"
            ):
                return "regressed", f"the new answer is not supported: {claim.reason}"
        if not (old and _meets(old, question)) and not (new and _meets(new, question)):
            return (
                "uncovered",
                f"no answer has {' and '.join(question.expect)}" if question.expect else "neither wiki answers",
            )
        wrong, outdated = "", False
        for said in old:
            evidence, fault = self._evidence_today(said)
            if evidence and not self._kept(said, evidence) and _meets(old, question):
                if said.page in self._rewritten and question.origin == "probe":
                    return "source_changed", "its article was written again from other passages"
                self._result.lost.append((said.page, evidence))
                return "regressed", "raw supports the old answer, and the new wiki lost it"
            wrong, outdated = wrong or fault, outdated or not (evidence or fault)
        if wrong:
            return "repaired", f"the old answer was wrong: {wrong}"
        if outdated or any(
            self._is_from_changed_raw(said) for said in new if said.statement.text not in self._old_wiki.texts
        ):
            return "source_changed", "raw has changed"
        if (
            not old
            or not _meets(old, question)
            or (new and not {s.statement.text for s in new} & self._old_wiki.texts and self._was_deleted(new))
        ):
            return "repaired", "the old wiki lacked the answer"
        return "same", ""

    def _was_deleted(self, new: list[Said]) -> bool:
        return all(
            fact not in self._old_wiki.citing and self._old_index.source_of(fact)
            for said in new
            for fact in said.statement.facts
        )

    def _evidence_today(self, said: Said) -> tuple[list[Fact], str]:
        """The passages of today's raw behind an old statement; or why it is wrong; or neither, if raw changed."""
        facts = [self._old_index.fact(fact) for fact in said.statement.facts] if said.by_kbc else []
        if facts and all(facts):
            return resolve_spans(self._ws.index, [span_of(self._old_index, fact) for fact in facts if fact]) or [], ""
        claim = ground(self._ws, said.statement.claim, said.statement.facts)
        if claim.verdict == "supported":
            return resolve_spans(self._ws.index, [span_of(self._ws.index, fact) for fact in claim.facts]) or [], ""
        return [], "" if said.by_kbc else claim.reason

    def _kept(self, said: Said, evidence: list[Fact]) -> bool:
        """Whether the new wiki's statements on the same evidence mean as much, in whatever words and wherever."""
        if said.statement.text in self._new_wiki.texts or any(fact in self._suppressed for fact in evidence):
            return True
        told = [other.statement for fact in evidence for other in self._new_statements_on(fact)]
        # A quotation of all the evidence, in the text or in a footnote, says whatever the evidence does.
        if all(self._is_quoted(fact, told) for fact in evidence):
            return True
        context = cited(self._ws.index, evidence[:1]).context
        passages = tuple(dict.fromkeys(Cited(statement.text, context) for statement in told))
        if not passages:
            return False
        [found] = self._checker.check_all([Case(said.statement.text, passages)])
        if found.rule == PENDING:
            self._ws.notify("The judge has yet to compare an old statement with the new ones. See `kbc jobs`.")
        if found.verdict != UNVERIFIED or found.vetoes_judge or found.rule in (PENDING, JUDGE):
            return found.verdict == SUPPORTED
        # With no judge to ask: every figure and name is there, and checked statements restate every sentence.
        restated = {
            (fact.source, n)
            for one in told
            for fact in map(self._ws.index.fact, one.facts)
            if fact
            for n in fact.sentences
        }
        return all((fact.source, number) in restated for fact in evidence for number in fact.sentences)

    def _is_quoted(self, passage: Fact, statements: list[Statement]) -> bool:
        if any(passage.text in statement.text for statement in statements):
            return True
        noted = (self._ws.index.fact(fact) for one in statements if not one.citation_links() for fact in one.facts)
        return set(passage.sentences) <= {
            n for fact in noted if fact and fact.source == passage.source for n in fact.sentences
        }

    def _new_statements_on(self, passage: Fact) -> list[Said]:
        source = self._ws.index.source(self._ws.index.by_path[passage.source].id)
        overlapping = [
            fact
            for fact in (*source.extraction.facts, *self._ws.index.excerpts(source.id))
            if set(fact.sentences) & set(passage.sentences)
        ]
        return [said for fact in (passage, *overlapping) for said in self._new_wiki.citing.get(fact.id, ())]

    def _is_from_changed_raw(self, said: Said) -> bool:
        facts = filter(None, map(self._ws.index.fact, said.statement.facts))
        return resolve_spans(self._old_index, [span_of(self._ws.index, fact) for fact in facts]) is None

    def _edited_statements(self, inspection: Inspection) -> Iterator[Check]:
        """Each statement that an outside edit damaged, asked of its own page: chance must not decide if it is seen."""
        for page, fidelity in sorted(inspection.fidelity.items(), key=lambda item: item[1].score):
            path = inspection.survey[page].record.path
            damaged = [(key, line.text, fault) for key, line, fault in fidelity.corrupted]
            for key, old, fault in damaged + [(key, "", "it was deleted") for key in fidelity.deleted]:
                if fact := next(filter(None, map(self._old_index.fact, facts_of_key(key))), None):
                    yield self._check_damaged(fact, path, old, fault)
                elif old and not is_cited(key):
                    yield Check(old, "repaired", old, "", "edited page", path, fault)
            for line, fault in fidelity.unsupported:
                new = " ".join(said.statement.text for said in self._new_wiki.ask(Question(line.text, "")))
                yield Check(
                    line.text, "repaired", line.text, new, "edited page", path, f"raw does not support it: {fault}"
                )

    def _check_damaged(self, fact: Fact, path: str, old: str, fault: str) -> Check:
        evidence = resolve_spans(self._ws.index, [span_of(self._old_index, fact)])
        said = [said for passage in evidence or () for said in self._new_statements_on(passage)]
        new = " ".join(dict.fromkeys(s.statement.text for s in [s for s in said if s.page == path] or said[:1]))
        verdict = "source_changed" if evidence is None else "repaired" if new or old else "uncovered"
        return Check(" ".join(fact.evidence.split()), verdict, old, new, "edited page", path, fault)


def _meets(answer: list[Said], question: Question) -> bool:
    return all(any(has_text(said.statement.text, text) for said in answer) for text in question.expect)
