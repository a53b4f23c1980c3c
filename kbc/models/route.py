"""Who answers for a model: the user's command, a coding agent, or an endpoint."""

import os

from kbc.models.jobs import AGENT

COMMAND_VARIABLE = "KBC_MODEL_COMMAND"
COMMAND = "command"
"""The model's name when a command is set and no model is named."""


def model_command() -> str:
    """From the environment alone, so that cloning a base never runs a stranger's program."""
    return os.environ.get(COMMAND_VARIABLE, "").strip()


def waits_for_agent(model: str) -> bool:
    """Whether prompts become jobs. A command serves any model, so it can finish what an agent began."""
    return model == AGENT and not model_command()
