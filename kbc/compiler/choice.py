"""Which engine a command uses, and what it spent."""

import os
from typing import TYPE_CHECKING

from kbc.compiler.engine import EMBEDDED, EmbeddedEngine, Engine
from kbc.config import Settings
from kbc.models.route import COMMAND, model_command
from kbc.results import ModelUse
from kbc.store.schema_files import instructions_for_prompts
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.model import ModelEngine
    from kbc.models.llm import Llm

_REJECTIONS_TOLD = 100


def named_model(settings: Settings) -> str:
    named = os.environ.get("KBC_MODEL", "").strip() or settings.model.strip()
    return named or (COMMAND if model_command() else "")


def recorded_model(ws: Workspace) -> str:
    """The model that compiled the wiki or, until one has, the one that will."""
    if ws.state.engine and ws.state.pins:
        return str(ws.state.engine["model"])
    return named_model(ws.settings) or (ws.state.engine["model"] if ws.state.engine else EMBEDDED)


def asked_model(ws: Workspace) -> str:
    """The model for answers, edits and an explicit rebuild."""
    return named_model(ws.settings) or recorded_model(ws)


class EngineRun:
    """An engine for the length of one step."""

    def __init__(
        self, ws: Workspace, name: str, fresh: bool = False, dry_run: bool = False, private: bool = False
    ) -> None:
        self.name = name
        self.model: ModelEngine | None = None
        self._llm: Llm | None = None
        share = ws.settings.compile.key_fact_share
        if name != EMBEDDED:
            from kbc.compiler import model
            from kbc.models import llm

            self._llm = llm.Llm(
                name, ws.settings.llm, ws.root, fresh=fresh, dry_run=dry_run, private=private, progress=ws.progress
            )
            self.model = model.ModelEngine(self._llm, ws.verifier, instructions_for_prompts(ws.root), share)
        self.engine: Engine = self.model or EmbeddedEngine(share)

    def usage(self) -> ModelUse | None:
        if self._llm is None or self.model is None:
            return None
        used, tally = self._llm.usage, self.model.tally
        tokens = (used.prompt_tokens, used.completion_tokens, used.cost, used.estimated)
        rejected = tally.rejected[:_REJECTIONS_TOLD]
        return ModelUse(self.name, used.calls, used.reused, *tokens, tally.proposed, tally.accepted, rejected)
