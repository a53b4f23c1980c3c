"""kbc compiles sources into a checked wiki, and guards it from drift. Only these names are public."""

from kbc.errors import GuardError, KbcError, ModelError, SourceError, StorageError, UsageError
from kbc.knowledge_base import KnowledgeBase
from kbc.verification import verify

__all__ = [
    "GuardError",
    "KbcError",
    "KnowledgeBase",
    "ModelError",
    "SourceError",
    "StorageError",
    "UsageError",
    "verify",
]
