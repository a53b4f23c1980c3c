"""`kbc.verify`: one claim against one passage, with no base."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING

from kbc.config import LocalModelSettings

if TYPE_CHECKING:
    from kbc.verifier import Verification, Verifier


def verify(claim: str, evidence: str, context: str = "") -> Verification:
    """Whether `evidence` supports `claim`: by rules, and by the entailment model if the `models` extra is installed.

    `context` is the source's title, author, speaker, date and headings, one a line.
    """
    return _default_verifier(os.environ.get("KBC_LOCAL_MODELS")).check(claim, evidence, context)


@cache
def _default_verifier(switch: str | None) -> Verifier:
    """One for each position of the switch, so that the model is loaded once."""
    from kbc.models.local import load_local_models
    from kbc.verifier import Verifier

    return Verifier(load_local_models(LocalModelSettings(), None))
