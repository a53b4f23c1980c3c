"""The one public object. Each method is the command of the same name, and imports only what that command needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from kbc.config import load_settings
from kbc.errors import KbcError, StorageError, UsageError
from kbc.guard import opening
from kbc.progress import Progress, no_progress
from kbc.store.layout import find_root
from kbc.store.outputs import check_output_file, check_report_name
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from threading import Event

    from kbc.audit.results import AuditResult
    from kbc.relay.results import RelayResult
    from kbc.results.adoption import AdoptResult, CheckResult
    from kbc.results.changes import Diff, EditResult, History, Review, RollbackResult
    from kbc.results.doctor import DoctorResult
    from kbc.results.export import ExportResult
    from kbc.results.guard import LintResult, RebuildResult, Status
    from kbc.results.jobs import Jobs
    from kbc.results.knowledge import Answer, Brief, FactView, PageView, SearchResult
    from kbc.results.setup import SetupResult
    from kbc.results.sources import AddResult, CompileResult, InitResult, RestoreResult

T = TypeVar("T")


class KnowledgeBase:
    """The base at `path` or above it. It holds nothing open, and may be used from several threads or processes.

    A refusal raises a KbcError. Work that was done in part returns a result whose `exit_code` is not 0.
    """

    def __init__(self, path: str | Path = ".", *, progress: Progress | None = None) -> None:
        self.root = find_root(Path(path))
        self._progress = progress or no_progress

    @classmethod
    def init(cls, path: str | Path = ".", *, wiki: str | None = None) -> KnowledgeBase:
        """Makes `path` a knowledge base, if it is not one yet."""
        create(path, wiki)
        return cls(path)

    @staticmethod
    def audit(
        folder: str | Path = ".",
        *,
        raw: str | Path | None = None,
        wiki: str | Path | None = None,
        since: str | None = None,
        report: str | Path | None = None,
        max_errors: int = 0,
        progress: Progress | None = None,
        history: bool = False,
        judge: bool = False,
        budget: int = 200,
    ) -> AuditResult:
        """Finds where any Markdown wiki strays from its sources. `folder` need not be a base, and is not changed."""
        from kbc.audit.run import audit

        file = Path(report) if report else None
        claims = budget if judge else None
        return audit(Path(folder), raw, wiki, since, file, max_errors, progress or no_progress, history, claims)

    def adopt(self, folder: str | Path | None = None) -> AdoptResult:
        """Puts the pages that the base's folder has already under the guard, and changes none of them."""
        from kbc.commands.adopt import adopt

        return self._write(lambda ws: adopt(ws, folder))

    def check(self, *pages: str | Path) -> CheckResult:
        """Takes in new sources, counts a round for each edited page, and holds the changed statements against raw."""
        from kbc.commands.check import check

        return self._write(lambda ws: check(ws, pages))

    def hand_over(self, page: str | Path, *, kind: str | None = None, brief: str = "") -> Brief:
        """Makes one of the user's pages a kept page, written from raw. The old text goes to review."""
        from kbc.commands.hand_over import hand_over

        return self._write(lambda ws: hand_over(ws, page, kind, brief))

    def add(self, *sources: str | Path) -> AddResult:
        """Copies files, folders and URLs into raw/, for the next compile."""
        from kbc.commands.add import add

        return self._write(lambda ws: add(ws, sources))

    def compile(self, *, dry_run: bool = False) -> CompileResult:
        """Brings the wiki up to date with raw/."""
        from kbc.commands.compile import compile

        return self._write(lambda ws: compile(ws, dry_run))

    def watch(self, *, poll: bool = False, stop: Event | None = None) -> Iterator[CompileResult | KbcError]:
        """Compiles whenever files have settled, and yields each outcome, failures too, until `stop` is set."""
        from threading import Event

        from kbc.commands.watch import watch

        return watch(self.root, self._progress, poll, stop or Event())

    def raw_accept(self, *paths: str | Path) -> CompileResult:
        """Pins changed sources as they now are, and replaces their facts."""
        from kbc.commands.raw_accept import raw_accept

        return self._write(lambda ws: raw_accept(ws, paths))

    def raw_reread(self, *paths: str | Path) -> CompileResult:
        """Reads sources again with today's readers; without `paths`, all that would gain by it."""
        from kbc.commands.raw_reread import raw_reread

        return self._write(lambda ws: raw_reread(ws, paths))

    def raw_restore(self, *paths: str | Path) -> RestoreResult:
        """Puts the pinned text of changed or missing sources back."""
        from kbc.commands.raw_restore import raw_restore

        return self._write(lambda ws: raw_restore(ws, paths))

    def raw_remove(self, *paths: str | Path) -> CompileResult:
        """Retires the facts of sources. No file is deleted."""
        from kbc.commands.raw_remove import raw_remove

        return self._write(lambda ws: raw_remove(ws, paths))

    def search(
        self,
        text: str,
        limit: int = 10,
        *,
        source: str | None = None,
        author: str | None = None,
        since: str | None = None,
        until: str | None = None,
        passages: bool = False,
    ) -> SearchResult:
        """The sentences and table rows of raw that best match `text`, or with `passages` the paragraphs.

        `source` is part of a path or a title, `author` part of a name, and a date is YYYY, YYYY-MM or YYYY-MM-DD.
        """
        from kbc.commands.search import search
        from kbc.query.filters import Filters

        return self._read(lambda ws: search(ws, text, limit, Filters(source, author, since, until), passages))

    def query(
        self,
        text: str,
        file_back: bool = False,
        *,
        source: str | None = None,
        author: str | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> Answer:
        """Answers in cited statements. With `file_back` the answer goes into the wiki. Filters are as in `search`."""
        from kbc.commands.query import query
        from kbc.query.filters import Filters

        filters = Filters(source, author, since, until)
        if not file_back:
            return self._read(lambda ws: query(ws, text, filters))
        from kbc.commands.file_back import query_and_file

        return self._write(lambda ws: query_and_file(ws, text, filters))

    def file_back(self, question: str, statements: Sequence[Mapping[str, Any]]) -> Answer:
        """Files your own answer. Each statement is {"text": …, "citations": [fact ids]}, and is verified first."""
        from kbc.commands.file_back import file_back

        return self._write(lambda ws: file_back(ws, question, statements))

    def show(self, name: str | Path) -> PageView | FactView:
        """A page by its path, title or id, or a fact by its id."""
        from kbc.commands.show import show

        return self._read(lambda ws: show(ws, name))

    def write(
        self,
        topic: str,
        *,
        output: str | Path | None = None,
        keep: bool = False,
        kind: str | None = None,
        brief: str = "",
        outline: Sequence[str] = (),
        statements: Sequence[Mapping[str, Any]] = (),
    ) -> Brief:
        """A cited brief on a topic or, with `keep`, a page of the wiki that every rebuild keeps.

        `statements` are your own sentences for a kept page, as for `file_back`. Each may also have a "heading" that it
        opens, "new_paragraph" and "conclusion".
        """
        if keep and output:
            raise UsageError("A kept page goes into the wiki, not into a file.", "Leave out --keep or --output.")
        if keep:
            from kbc.commands.write.kept import keep_page

            return self._write(lambda ws: keep_page(ws, topic, kind, brief, outline, statements))
        if kind or brief or outline or statements:
            raise UsageError("A kind, a brief, an outline and statements are for a kept page.", "Add --keep.")
        from kbc.commands.write.brief import write_brief

        return self._read(lambda ws: write_brief(ws, topic, Path(output) if output else None))

    def status(self) -> Status:
        """Rounds, fidelity, the guard, and what to do next."""
        from kbc.commands.status import status

        return self._read(status)

    def lint(self, *, ignore: Sequence[str] = ()) -> LintResult:
        """What is wrong in the wiki, worst first, without the rules in `ignore`."""
        from kbc.commands.lint import lint

        return self._read(lambda ws: lint(ws, ignore))

    def rebuild(
        self,
        *,
        if_due: bool = False,
        fresh: bool = False,
        dry_run: bool = False,
        accept: bool = False,
        seed: int | None = None,
        report: str | Path | None = None,
    ) -> RebuildResult:
        """Writes every page again from raw, and publishes if the old answers survive."""
        from kbc.commands.rebuild import rebuild
        from kbc.guard.reports import REPORT_ENDINGS, write_report

        if seed is not None and not 0 <= seed < 2**63:
            raise UsageError(f"The seed cannot be {seed}.", "Give a whole number from 0 up, of at most 18 digits.")
        if report:
            check_report_name(Path(report), REPORT_ENDINGS)
            self._check_output(report)
        result = self._write(lambda ws: rebuild(ws, if_due, fresh, dry_run, accept, seed))
        if report:
            write_report(Path(report), result)
        return result

    def edit(
        self,
        page: str | Path,
        old: str | None = None,
        new: str | None = None,
        *,
        instruct: str | None = None,
        hash: str | None = None,
    ) -> EditResult:
        """Replaces `old`, which must occur once, with `new`; or has the model propose such edits."""
        from kbc.commands.edit import edit

        if (old is None, new is None) != (bool(instruct), bool(instruct)):
            raise UsageError(
                "An edit needs either old and new text, or an instruction.", "Give --old and --new, or --instruct."
            )
        replacements = [] if old is None or new is None else [(old, new)]
        return self._write(lambda ws: edit(ws, page, replacements, instruct or "", hash))

    def review(self, *items: str, action: str | None = None) -> Review:
        """Lists text that was set aside, or settles items: "keep", "promote", "drop", "suppress" or "approve"."""
        from kbc.commands.review import list_items, settle_items

        if action is None:
            return self._read(lambda ws: list_items(ws, items))
        return self._write(lambda ws: settle_items(ws, action, items))

    def history(self, page: str | Path | None = None, *, limit: int = 50) -> History:
        """The latest events, of the base or of one page, and the snapshots on this machine."""
        from kbc.commands.history import history

        return self._read(lambda ws: history(ws, page, limit))

    def diff(self, old: str | None = None, new: str | None = None, *, page: str | Path | None = None) -> Diff:
        """The facts added, deleted and altered between two snapshots: by default the latest, and now."""
        from kbc.commands.diff import diff

        return self._read(lambda ws: diff(ws, old, new, page))

    def rollback(self, snapshot: str | None = None) -> RollbackResult:
        """Restores a snapshot's generated text and rounds: by default those from before the last rebuild."""
        from kbc.commands.rollback import rollback

        return self._write(lambda ws: rollback(ws, snapshot))

    def relay(
        self,
        *pages: str | Path,
        trips: int = 10,
        documents: int = 3,
        size: int | None = None,
        distractors: int = 0,
        arms: Sequence[str] = (),
        seed: int = 0,
        dry_run: bool = False,
        report: str | Path | None = None,
    ) -> RelayResult:
        """Has the model edit a scratch copy of pages back and forth, and scores the facts that survive."""
        from kbc.relay.running import RelayOptions, relay

        if report:
            self._check_output(report)
        options = RelayOptions(pages, trips, documents, size, distractors, arms, seed, dry_run, report)
        return self._read(lambda ws: relay(ws, options))

    def jobs(self, id: str | None = None, reply: str | None = None, *, limit: int = 5) -> Jobs:
        """The prompts that wait for an agent. With a `reply`, first answers job `id`; a compile then uses it."""
        from kbc.commands.jobs import jobs

        return self._read(lambda ws: jobs(ws, id, reply, limit))

    def export(self, format: str, folder: str | Path) -> ExportResult:
        """Writes "okf" (the wiki), "sqlite", "jsonl" or "markdown" (the facts). Only the command makes a "site"."""
        from kbc.browse.exporting import export

        return self._read(lambda ws: export(ws, format, folder))

    def setup(
        self, client: str, *, project: str | Path | None = None, undo: bool = False, dry_run: bool = False
    ) -> SetupResult:
        """Writes a coding agent's MCP entry, hook and skill into the base, or into the `project` that holds it."""
        from kbc.commands.setup import setup

        return setup(self.root, client, Path(project) if project else None, undo, dry_run)

    def doctor(self) -> DoctorResult:
        """Checks the settings, the installation and any endpoint."""
        from kbc.commands.doctor import doctor

        return self._read(doctor)

    def _check_output(self, file: str | Path) -> None:
        check_output_file(self.root, load_settings(self.root).wiki, Path(file))

    def _read(self, job: Callable[[Workspace], T]) -> T:
        return opening.read(self.root, self._progress, job)

    def _write(self, job: Callable[[Workspace], T]) -> T:
        return opening.write(self.root, self._progress, job)


def create(path: str | Path, wiki: str | None = None, dry_run: bool = False) -> InitResult:
    """`KnowledgeBase.init`, with the report that the command prints."""
    from kbc.commands.init import init

    with _writing_to(path):
        return init(Path(path).resolve(), wiki, dry_run)


def adopt_folder(start: Path, folder: Path | None, progress: Progress) -> AdoptResult:
    """`KnowledgeBase.adopt`, after making a base if `folder` is in none."""
    from kbc.commands.adopt import make_base

    given = (start / (folder or "")).resolve()
    try:
        base = KnowledgeBase(given, progress=progress)
    except UsageError:
        with _writing_to(given):
            made, wiki = make_base(given)
        result = KnowledgeBase(made.root, progress=progress).adopt(wiki)
        result.created, result.notices = made.created, made.notices + result.notices
        return result
    return base.adopt(given if folder else None)


@contextmanager
def _writing_to(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"{error.filename or path}: {error.strerror}.", "Choose a folder that you can write to."
        ) from error
