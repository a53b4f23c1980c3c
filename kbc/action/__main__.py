"""Comments on a pull request, or on any other event brings the wiki up to date in one of its own."""

import json
import os
import sys
from pathlib import Path

from kbc.action.comment import comment
from kbc.action.github import GitHub
from kbc.action.update import update
from kbc.errors import KbcError, UsageError
from kbc.knowledge_base import KnowledgeBase


def main() -> int:
    try:
        github, base = GitHub(), KnowledgeBase(os.environ.get("KBC_ACTION_BASE") or ".")
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        if os.environ["GITHUB_EVENT_NAME"] == "pull_request":
            return comment(base, github, event["pull_request"])
        if "pull_request" in event or os.environ.get("GITHUB_REF_TYPE") != "branch":
            raise UsageError(
                f"The action cannot work on this {os.environ['GITHUB_EVENT_NAME']} event.",
                "Run it on pull_request, or on a branch with push, schedule or workflow_dispatch.",
            )
        return update(base, github, os.environ["GITHUB_REF_NAME"], os.environ.get("KBC_ACTION_BRANCH") or "kbc/update")
    except KbcError as error:
        print(f"::error::{' '.join(str(error).split())}")
        return error.exit_code


sys.exit(main())
