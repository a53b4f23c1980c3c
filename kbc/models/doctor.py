"""Trying an endpoint or a command out before a compile depends on it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kbc.config import SETTINGS_FILE, LlmSettings
from kbc.errors import ModelError
from kbc.models.prompt import NoReply, Prompt
from kbc.models.route import model_command, waits_for_agent
from kbc.models.usage import Meter

if TYPE_CHECKING:
    from kbc.models.caller import Caller

_REQUEST = 'Reply with this JSON and nothing else: {"word": "ready"}'
_FILLER = "The boats came home before the rain. "
"""Eight tokens in common tokenizers."""
_FILLED_SHARE = 0.9
_REPLY_TOKENS = 64


@dataclass(frozen=True)
class Diagnosis:
    name: str
    ok: bool
    detail: str
    fix: str = ""


def check_endpoint(model: str, settings: LlmSettings) -> list[Diagnosis]:
    """Makes one tiny call and one that nearly fills the context. Neither holds anything of the user's."""
    if waits_for_agent(model):
        return [Diagnosis("endpoint", True, "None is needed: the agent answers `kbc jobs`.")]
    from kbc.models.callers import caller_for

    meter, way = Meter(settings), "command" if model_command() else "endpoint"
    try:
        caller = caller_for(model, replace(settings, retries=min(settings.retries, 1)), meter)
    except ModelError as error:
        return [Diagnosis(way, False, error.message, error.fix)]
    reached = Diagnosis(way, True, f"{caller.address} answers as {model}.")
    try:
        caller.ask(Prompt("check", _REQUEST, _REPLY_TOKENS, _REPLY_TOKENS))
    except ModelError as error:
        if meter.usage.calls:
            fix = "Make it print the model's reply alone." if model_command() else "Try a model that can write JSON."
            return [reached, Diagnosis("JSON mode", False, error.message, fix)]
        return [Diagnosis(way, False, error.message, error.fix)]
    json_mode = Diagnosis("JSON mode", True, f"JSON is asked for by {caller.json_mode}.")
    return [reached, json_mode, _check_context(caller, settings, meter)]


def _check_context(caller: "Caller", settings: LlmSettings, meter: Meter) -> Diagnosis:
    filled = int(settings.context_tokens * _FILLED_SHARE) - _REPLY_TOKENS
    text = f"{_FILLER * (filled // 8)}\n\n{_REQUEST}"
    before = meter.usage.prompt_tokens
    try:
        reply = caller.ask(Prompt("check", text, _REPLY_TOKENS, _REPLY_TOKENS, divisible=True))
    except ModelError as error:
        return Diagnosis("context size", False, error.message, error.fix)
    # The size of this prompt is known well, so a smaller loss shows here than in a compile.
    if reply is NoReply.TOO_LONG or meter.usage.prompt_tokens - before < 0.9 * filled:
        detail = (
            f"A prompt of about {filled:,} tokens did not fit, and llm.context_tokens is {settings.context_tokens:,}."
        )
        fix = f"Lower llm.context_tokens in {SETTINGS_FILE}, or start the server with a larger context."
        return Diagnosis("context size", False, detail, fix)
    caveat = " No tokens are counted, so a silent cut would not show." if meter.usage.estimated else ""
    return Diagnosis("context size", True, f"A prompt of about {filled:,} tokens was taken.{caveat}")
