"""The repository that a workflow runs in: its API, its checkout and the run's summary."""

import os
import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import httpx2

from kbc.errors import KbcError, StorageError

_PER_PAGE = 100


class ForbiddenError(KbcError):
    """The token may not do this."""


class GitHub:
    def __init__(self) -> None:
        self.owner = os.environ["GITHUB_REPOSITORY"].partition("/")[0]
        # The token leaves the environment, so that a model's command does not inherit it.
        self._client = httpx2.Client(
            base_url=f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/",
            headers={
                "Authorization": f"Bearer {os.environ.pop('KBC_ACTION_TOKEN')}",
                "Accept": "application/vnd.github+json",
            },
            timeout=60,
        )

    def send(self, method: str, path: str, **fields: Any) -> Any:
        place = "params" if method == "GET" else "json"
        options: dict[str, Any] = {place: fields}
        try:
            response = self._client.request(method, path, **options)
        except httpx2.HTTPError as error:
            raise KbcError(f"GitHub cannot be reached: {error}.", "Run the workflow again.") from None
        said = f"GitHub answered {response.status_code} to {method} {path}: {response.text[:300]}."
        if response.status_code == 403:
            fix = "Give the job `pull-requests: write`, and allow Actions to create pull requests in the settings."
            raise ForbiddenError(said, fix)
        if not response.is_success:
            raise KbcError(said, "Run the workflow again.")
        return response.json()

    def every(self, path: str) -> Iterator[Any]:
        for page in count(1):
            items = self.send("GET", path, per_page=_PER_PAGE, page=page)
            yield from items
            if len(items) < _PER_PAGE:
                return


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    if done.returncode:
        raise StorageError(
            f"`git {' '.join(arguments)}` failed: {done.stderr.decode('utf-8', 'replace').strip()}.",
            "Run actions/checkout first, and give a job that pushes `contents: write`.",
        )
    return done.stdout.decode("utf-8", "replace")


def summarise(report: str) -> None:
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as summary:
        summary.write(report)
