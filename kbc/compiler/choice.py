"""The engine, the writer and the judge that one step of a command uses, and what they spent."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from kbc.compiler.engine import EmbeddedEngine, Engine
from kbc.models.naming import ARTICLES, EMBEDDED, FACTS, judging_model, recorded_style
from kbc.results import ModelUse, Problem
from kbc.store.schema_files import instructions_digest, instructions_for_prompts
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.articles.prompts import ArticlePrompts
    from kbc.compiler.model import ModelEngine, Tally
    from kbc.models.llm import Llm
    from kbc.verifier.judging import Checker

_REJECTIONS_TOLD = 100


class EngineRun:
    def __init__(
        self,
        ws: Workspace,
        name: str,
        fresh: bool = False,
        dry_run: bool = False,
        private: bool = False,
        style: str = "",
    ) -> None:
        """Without a `style` it keeps the wiki's."""
        self._ws, self.name, self.fresh, self.dry_run, self._private = ws, name, fresh, dry_run, private
        self.style = FACTS if name == EMBEDDED else style or recorded_style(ws)
        self.llm = None if name == EMBEDDED else self._client(name)

    @cached_property
    def engine(self) -> Engine:
        return self.model or EmbeddedEngine(self._ws.settings.compile.key_fact_share)

    @property
    def source_engine(self) -> Engine:
        """No model is paid to read sources that get no pages."""
        return self.engine if self._ws.compiles_a_wiki else EmbeddedEngine(self._ws.settings.compile.key_fact_share)

    @cached_property
    def model(self) -> "ModelEngine | None":
        if self.llm is None:
            return None
        from kbc.compiler.articles.reading import SourceReader
        from kbc.compiler.model import ModelEngine
        from kbc.query.grounding import check_statements

        ws, settings = self._ws, self._ws.settings.compile
        reader = None
        if self.style == ARTICLES:
            reader = SourceReader(
                self.llm, self.article_prompts, ws.verifier, settings.key_fact_share, bool(settings.language)
            )
        check = partial(check_statements, ws, checker=self.checker) if self.checker.judge else None
        about = (instructions_for_prompts(ws.root), settings.key_fact_share)
        engine = ModelEngine(self.llm, ws.verifier, *about, check=check, read=reader.extract if reader else None)
        engine.tally = self.tally
        return engine

    @cached_property
    def article_prompts(self) -> "ArticlePrompts":
        from kbc.compiler.articles.kinds import Kinds
        from kbc.compiler.articles.prompts import ArticlePrompts

        ws = self._ws
        context = self.llm.context_tokens if self.llm else ws.settings.llm.context_tokens
        kinds = Kinds(ws.root).of_subjects
        return ArticlePrompts(instructions_for_prompts(ws.root), context, ws.settings.compile.language, kinds)

    @cached_property
    def checker(self) -> "Checker":
        from kbc.verifier.judging import Checker

        model = judging_model(self._ws.settings, self.name)
        judge = model and (self.llm.sibling(model) if self.llm else self._client(model))
        return Checker(self._ws.verifier, judge or None, self._ws.root, private=self._private)

    @cached_property
    def tally(self) -> "Tally":
        from kbc.compiler.model import Tally

        return Tally()

    def record(self) -> None:
        """Makes this the engine that the wiki is compiled with."""
        ws, engine = self._ws, self._ws.state.engine
        now = (self.name, instructions_digest(ws.root), self.style)
        if not engine or (engine["model"], engine["instructions"], engine.get("style", FACTS)) != now:
            ws.ledger.add("engine", model=now[0], instructions=now[1], style=now[2])

    def update_articles(self, again: bool = False) -> list[Problem]:
        """Writes and checks whatever articles are due. With `again`, those that stand are checked anew."""
        if self.style != ARTICLES and not self._ws.state.kept and not self._ws.articles.ids():
            return []
        from kbc.compiler.articles.writing import update_articles

        return update_articles(self._ws, self, again)

    def usage(self) -> ModelUse | None:
        llm = self.llm or (self.checker.judge if "checker" in vars(self) else None)
        return model_use(llm, self.tally) if llm else None

    def _client(self, model: str) -> "Llm":
        from kbc.models.llm import Llm

        ws = self._ws
        flags = {"fresh": self.fresh, "dry_run": self.dry_run, "private": self._private}
        return Llm(model, ws.settings.llm, ws.root, **flags, progress=ws.progress)


def judge_use(ws: Workspace) -> ModelUse | None:
    """What checking somebody's text has cost."""
    judge = ws.checker.judge if "checker" in vars(ws) else None
    return model_use(judge, None) if judge and judge.usage.calls else None


def model_use(llm: "Llm", tally: "Tally | None") -> ModelUse:
    used = llm.usage
    tokens = (used.prompt_tokens, used.completion_tokens, used.cost, used.estimated)
    claims = (tally.proposed, tally.accepted, tally.rejected[:_REJECTIONS_TOLD]) if tally else (0, 0, [])
    return ModelUse(llm.model, used.calls, used.reused, *tokens, *claims)
