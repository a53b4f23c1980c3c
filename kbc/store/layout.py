"""Where things are in a base. Relative paths always use forward slashes."""

from pathlib import Path

from kbc.config import SETTINGS_FILE
from kbc.errors import UsageError

RAW = "raw"
INSTRUCTIONS = "schema/AGENTS.md"
CHECKS = "schema/checks.yaml"
TOPICS = "schema/topics.yaml"
KINDS = "schema/pages.yaml"
LEDGER = ".kbc/ledger.jsonl"
MANIFEST = ".kbc/pages.jsonl"
FACTS = ".kbc/facts"
ADOPTED = ".kbc/adopted"
LOCAL = ".kbc/local"
CACHE = ".kbc/cache"


def facts_path(source_id: str) -> str:
    return f"{FACTS}/{source_id}.jsonl"


def copy_path(page_id: str) -> str:
    """Of a user's page as it was last checked."""
    return f"{ADOPTED}/{page_id}.txt"


def find_root(start: Path) -> Path:
    start = start.resolve()
    if start.is_dir():
        for folder in (start, *start.parents):
            if (folder / SETTINGS_FILE).is_file():
                return folder
    raise UsageError(
        f"There is no knowledge base at or above {start} (no {SETTINGS_FILE}).",
        "Run `kbc init` to make one, `kbc adopt` to guard a wiki that you have, or name one with `kbc -C DIR`.",
    )
