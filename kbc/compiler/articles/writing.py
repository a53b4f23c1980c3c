"""The third step: bringing the stored articles up to date with the passages that they should have."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kbc.compiler.articles.checking import Work, check, read_sections, revise
from kbc.compiler.articles.commissions import Wanted, facts_of, kept_page, subject_articles, summaries
from kbc.compiler.articles.kinds import Kinds
from kbc.compiler.articles.prompts import ArticlePrompts
from kbc.errors import ModelError
from kbc.facts import short_id
from kbc.models.jobs import bundle_jobs, clear_jobs
from kbc.models.naming import ARTICLES
from kbc.models.prompt import NoReply, Prompt
from kbc.query.citing import cited
from kbc.results import Problem
from kbc.store.articles import Article, Section
from kbc.store.layout import INSTRUCTIONS, KINDS, TOPICS
from kbc.verifier.judging import Cited
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.choice import EngineRun

_FIRST_ARTICLES = 12
"""While sources wait to be read, only so many are written: the rest would have to be written again."""
_FEWEST_PASSAGES = 3
_GONE = Cited("", "")


@dataclass
class _Draft:
    wanted: Wanted
    work: Work
    old: Article | None
    standing: list[Section] = field(default_factory=list)
    """The old sections that need not be written again."""
    is_written: bool = False


def update_articles(ws: Workspace, run: "EngineRun", again: bool = False) -> list[Problem]:
    """Does nothing if neither raw, the schema nor any article has changed since it last finished."""
    if not again and ws.index.get("articles") == _inputs(ws, run):
        return []
    problems, waiting = _Writing(ws, run, again).run()
    ws.index.set("articles", "" if problems or waiting else _inputs(ws, run))
    return problems


def _inputs(ws: Workspace, run: "EngineRun") -> str:
    schema = (str(ws.stamps.sha256(path)) for path in (INSTRUCTIONS, KINDS, TOPICS))
    sources = sorted(info.file_sha for info in ws.index.sources.values())
    intent = [*(kept["id"] for kept in ws.state.kept.values()), str(len(ws.state.suppressed))]
    settings = repr((run.name, run.style, ws.settings.compile, ws.settings.llm))
    return short_id(settings, ws.articles.digest(), *schema, *sources, *intent)


class _Writing:
    def __init__(self, ws: Workspace, run: "EngineRun", again: bool) -> None:
        self._ws, self._run, self._again = ws, run, again
        self._prompts: ArticlePrompts = run.article_prompts
        self._failures: list[ModelError] = []

    def run(self) -> tuple[list[Problem], bool]:
        """Returns what failed, and whether anything waits for a reply."""
        ws, run = self._ws, self._run
        drafts = sorted(map(self._draft, self._wanted()), key=lambda draft: (-draft.work.worth, draft.work.article.id))
        self._write([draft for draft in drafts if not draft.is_written])
        written = [draft for draft in drafts if draft.is_written]
        check([draft.work for draft in written], run.checker, run.tally, self._again)
        judged = [draft for draft in written if not draft.work.awaits_judge]
        for draft in drafts:
            self._store(draft, is_ready=draft.is_written and not draft.work.awaits_judge)
        self._revise(judged)
        for article_id in ws.articles.ids() - {draft.work.article.id for draft in drafts}:
            if not self._awaits_a_reading(ws.articles.get(article_id)):
                ws.drop_article(article_id)
        if run.llm and run.llm.posts_jobs and not run.dry_run:
            clear_jobs(ws.root, "article", "revise", but=run.llm.awaited)
            bundle_jobs(ws.root)
        failures = {str(error): error for error in (*self._failures, run.checker.failure) if error}
        problems = [Problem("", "model", f"Writing articles: {one.message}", one.fix) for one in failures.values()]
        return problems, any(not one.is_written or one.work.awaits_judge or one.work.awaits_writer for one in drafts)

    def _awaits_a_reading(self, article: Article | None) -> bool:
        """A source that is being read again names no subjects meanwhile, and their articles must not vanish."""
        sources = [self._ws.index.sources.get(source) for source in article.sources] if article else []
        is_written = bool(article and article.role == "subject" and article.inputs)
        return is_written and all(sources) and any(info and not info.complete for info in sources)

    def _wanted(self) -> list[Wanted]:
        ws, kinds, tokens = self._ws, Kinds(self._ws.root), self._prompts.passage_tokens
        wanted = [kept_page(ws, kept, kinds, tokens, bool(self._run.llm)) for kept in ws.state.kept.values()]
        return (
            [*wanted, *subject_articles(ws, kinds, tokens), *summaries(ws)] if self._run.style == ARTICLES else wanted
        )

    def _draft(self, wanted: Wanted) -> _Draft:
        article, old = deepcopy(wanted.article), self._ws.articles.get(wanted.article.id)
        passages = self._passages(article)
        asked = (self._run.name, self._prompts.write_rules) if wanted.commission else ()
        article.brief = short_id(repr(wanted.commission or article.sections), *asked)
        article.inputs = short_id(article.brief, *(part for passage in passages for part in passage))
        worth = 1000 if article.role == "kept" else len(article.sources) + len(passages) / 100
        draft = _Draft(wanted, Work(article, passages, worth), old, is_written=wanted.commission is None)
        if old and old.inputs == article.inputs and not self._run.fresh:
            article.sections, draft.is_written = deepcopy(old.sections), True
        elif old and old.brief == article.brief and wanted.commission and not self._run.fresh:
            draft.standing = _standing_sections(old, self._passages(old), passages)
        elif old and old.role == "kept" and old.is_prose and not article.sections and not wanted.commission:
            # With no model to write it again, it stays as it was, less what has lost its evidence.
            draft.work = Work(replace(deepcopy(old), stale=article.stale), self._passages(old), worth)
        draft.work.has_writer = bool(wanted.commission) or article.role == "summary"
        for sentence in draft.work.article.sentences:
            if any(draft.work.passages[at] == _GONE for at in sentence.passages):
                sentence.verifier, sentence.fault, sentence.revised = "", "its evidence is no longer in raw", True
        return draft

    def _passages(self, article: Article) -> list[Cited]:
        found = (facts_of(self._ws.index, passage) for passage in article.passages)
        return [cited(self._ws.index, facts) if facts else _GONE for facts in found]

    def _write(self, drafts: list[_Draft]) -> None:
        llm, ws = self._run.llm, self._ws
        if not all(info.complete for info in ws.index.sources.values()):
            room = _FIRST_ARTICLES - sum(bool(one.role == "subject" and one.inputs) for one in ws.articles)
            first = [one for one in drafts if one.work.article.role == "subject" and not (one.old and one.old.inputs)]
            drafts = [one for one in drafts if one.work.article.role == "kept"] + first[: max(room, 0)]
        sizes = {id(draft): len(draft.work.passages) for draft in drafts}
        while llm and drafts:
            prompts = [self._prompt(draft, sizes[id(draft)]) for draft in drafts]
            too_long = []
            for draft, prompt, outcome in zip(drafts, prompts, llm.ask_all(prompts), strict=True):
                if isinstance(outcome, dict):
                    written = read_sections(outcome, sizes[id(draft)])
                    draft.work.article.sections, draft.is_written = _joined(draft.standing, written), True
                elif isinstance(outcome, ModelError):
                    self._failures.append(outcome)
                elif outcome is NoReply.TOO_LONG:
                    sizes[id(draft)], draft.standing = sizes[id(draft)] // 2, []
                    draft.is_written = sizes[id(draft)] < _FEWEST_PASSAGES
                    too_long += [] if draft.is_written else [draft]
                else:
                    llm.expect(1, prompt.tokens + prompt.likely_reply, prompt.likely_reply // 2)  # its judging
            drafts = too_long

    def _prompt(self, draft: _Draft, size: int) -> Prompt:
        assert draft.wanted.commission
        return self._prompts.article(
            draft.wanted.commission, draft.work.passages[:size], draft.standing, draft.work.worth
        )

    def _revise(self, drafts: list[_Draft]) -> None:
        run = self._run
        drafts = [draft for draft in drafts if draft.work.has_writer]
        if run.llm is None or not any(
            one.fault and not one.revised for d in drafts for one in d.work.article.sentences
        ):
            return
        self._failures += revise([draft.work for draft in drafts], run.llm, self._prompts)
        revised = [draft for draft in drafts if draft.work.article != self._ws.articles.get(draft.work.article.id)]
        check([draft.work for draft in revised], run.checker, run.tally)
        for draft in revised:
            if not draft.work.awaits_judge:
                self._store(draft, is_ready=True)

    def _store(self, draft: _Draft, is_ready: bool) -> None:
        """Until its successor is ready, an article that was written stays."""
        article, old = deepcopy(draft.work.article), draft.old
        if not is_ready and old and old.inputs:
            article = replace(article, passages=old.passages, sections=old.sections, brief=old.brief, inputs=old.inputs)
        elif not is_ready:
            article = replace(article, sections=[], brief="", inputs="")
        self._ws.store_article(article)


def _standing_sections(old: Article, then: Sequence[Cited], now: Sequence[Cited]) -> list[Section]:
    """The sections whose passages the article still has. None, if that is too little of it to build on."""
    places = {passage: at for at, passage in enumerate(now)}
    standing = []
    for section in deepcopy(old.sections):
        if all(then[at] in places for sentence in section.sentences for at in sentence.passages):
            for sentence in section.sentences:
                sentence.passages = [places[then[at]] for at in sentence.passages]
            standing.append(section)
    has_lead = bool(standing) and not standing[0].heading
    enough = old.is_prose and 2 * len(set(then) & set(now)) >= len(now) and 2 * len(standing) >= len(old.sections)
    return standing if has_lead and enough else []


def _joined(standing: list[Section], written: list[Section]) -> list[Section]:
    """A section that is written again from no other passages keeps its old words."""
    sections = {section.heading.casefold(): section for section in standing}
    if not sections:
        return written
    for section in written:
        old = sections.get(section.heading.casefold())
        if old is None or _cited_in(section) - _cited_in(old):
            sections[section.heading.casefold()] = section
    return list(sections.values())


def _cited_in(section: Section) -> set[int]:
    return {at for sentence in section.sentences for at in sentence.passages}
