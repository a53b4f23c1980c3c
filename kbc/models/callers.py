"""Choosing how a model is called."""

from kbc.config import LlmSettings
from kbc.errors import ModelError
from kbc.models.caller import Caller
from kbc.models.command_caller import CommandCaller
from kbc.models.endpoint_caller import EndpointCaller
from kbc.models.route import COMMAND, COMMAND_VARIABLE, model_command
from kbc.models.usage import Meter


def caller_for(model: str, settings: LlmSettings, meter: Meter) -> Caller:
    if line := model_command():
        return CommandCaller(line, model, settings, meter)
    if model == COMMAND:
        raise ModelError(
            f"This wiki's model is a command, and {COMMAND_VARIABLE} is not set for this process.",
            "Set it to a command that reads a prompt and prints the reply.",
        )
    return EndpointCaller(model, settings, meter)
