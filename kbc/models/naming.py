"""Which models a base uses, and in which style."""

import os
from typing import Protocol

from kbc.config import Settings
from kbc.models.route import COMMAND, model_command
from kbc.store.state import State

EMBEDDED = "embedded"
ARTICLES = "articles"
FACTS = "facts"


class Base(Protocol):
    settings: Settings

    @property
    def state(self) -> State: ...


def named_model(settings: Settings) -> str:
    named = os.environ.get("KBC_MODEL", "").strip() or settings.model.strip()
    return named or (COMMAND if model_command() else "")


def recorded_model(base: Base) -> str:
    """The model that compiled the wiki or, until one has, the one that will."""
    engine = base.state.engine
    if engine and base.state.pins:
        return engine["model"]
    return named_model(base.settings) or (engine["model"] if engine else EMBEDDED)


def asked_model(base: Base) -> str:
    """The model for answers, edits and an explicit rebuild."""
    return named_model(base.settings) or recorded_model(base)


def judging_model(settings: Settings, writer: str) -> str | None:
    judge = settings.llm.judge.strip() or writer
    return None if judge in (EMBEDDED, "none") else judge


def asked_style(settings: Settings, model: str) -> str:
    return FACTS if model == EMBEDDED else settings.compile.style


def recorded_style(base: Base) -> str:
    """The style that the wiki is in or, until it is compiled, the one that it will be in."""
    engine = base.state.engine
    if engine and base.state.pins:
        return engine.get("style", FACTS)
    return asked_style(base.settings, recorded_model(base))
