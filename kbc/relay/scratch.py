"""A throwaway copy of a base, on which the real edit, guard and rebuild run."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from kbc.commands.edit import edit
from kbc.config import SETTINGS_FILE
from kbc.errors import ModelError
from kbc.guard import opening
from kbc.guard.rebuild import RebuildOptions, run_rebuild
from kbc.guard.writer import Writer
from kbc.models.llm import Llm
from kbc.models.naming import recorded_model
from kbc.progress import no_progress
from kbc.results import ModelUse
from kbc.results.changes import EditResult
from kbc.results.guard import RebuildResult
from kbc.store.layout import CACHE, LOCAL, RAW
from kbc.verifier.judging import Checker
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace

T = TypeVar("T")


class Scratch:
    def __init__(self, root: Path, spent: list[ModelUse], judge: Llm | None) -> None:
        self.root, self._judge = root, judge
        self.spent = spent
        """What the rebuilds of this copy, and of those made from it, used of a model."""

    @classmethod
    def of(cls, ws: Workspace, root: Path, judge: Llm | None) -> "Scratch":
        """Holds what a clone would, less the sources that are not compiled yet."""
        folders = [ws.root / PurePosixPath(path).parent for path in (SETTINGS_FILE, CACHE)]
        private = {ws.root / CACHE, ws.root / LOCAL}
        tops = [top for folder in folders for top in folder.iterdir() if top not in private]
        files = [file for top in tops for file in (top, *top.rglob("*"))]
        files += [ws.root / found.path for found in survey_wiki(ws).values() if found.path]
        files += [ws.root / pin.path for pin in ws.state.pins.values() if _is_in_raw(pin.path)]
        for done, file in enumerate(files, 1):
            if file.is_file():
                copy = root / file.relative_to(ws.root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            ws.progress("Copying the base", done, len(files))
        return cls(root, [], judge)

    def copy(self, root: Path) -> "Scratch":
        shutil.copytree(self.root, root)
        return Scratch(root, self.spent, self._judge)

    def rebuild(self) -> None:
        """Clears the rounds and the drift that the pages came with."""
        result = self.run(
            lambda ws: run_rebuild(ws, Writer(ws).inspection, RebuildOptions(recorded_model(ws), accept=True, seed=0))
        )
        self._account_for(result)

    def edit(self, path: str, old: str, new: str) -> EditResult:
        result = self.run(lambda ws: edit(ws, path, [(old, new)]))
        if result.rebuild:
            self._account_for(result.rebuild)
        return result

    def run(self, job: Callable[[Workspace], T]) -> T:
        def unattended(ws: Workspace) -> T:
            guard = replace(ws.settings.guard, on_trip="rebuild", review_writes=False)
            ws.settings = replace(ws.settings, guard=guard)
            ws.checker = Checker(ws.verifier, self._judge, ws.root)
            return job(ws)

        return opening.write(self.root, no_progress, unattended)

    def _account_for(self, result: RebuildResult) -> None:
        self.spent += filter(None, [result.usage])
        if failure := next((problem for problem in result.problems if problem.kind == "model"), None):
            raise ModelError(f"The scratch copy cannot be rebuilt. {failure.message}", failure.fix)


def _is_in_raw(path: str) -> bool:
    """A clone can bring any ledger, and the copy must stay inside its folder."""
    parts = path.replace("\\", "/").split("/")
    return parts[0] == RAW and ".." not in parts
