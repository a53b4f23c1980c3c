"""Compiling as files change. An event only prompts a look; what is on disk decides."""

import logging
import os
import threading
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.polling import PollingObserver

from kbc.adoption.wiki import UserWiki
from kbc.commands.compile import compile
from kbc.config import load_settings
from kbc.errors import KbcError
from kbc.guard import opening
from kbc.progress import Progress
from kbc.raw.ignore import IGNORE_FILE, load_ignore
from kbc.results.sources import CompileResult
from kbc.store.layout import RAW
from kbc.store.ledger import Ledger
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace

_TICK_SECONDS = 0.1
_LOOK_ANYWAY_SECONDS = 30
"""Events get lost, as when a watched folder is replaced."""

_RETRY_SECONDS = 60


class _Changes:
    """What has changed and not been dealt with, and when it last did."""

    def __init__(self) -> None:
        self.seen: dict[str, Hashable] = {}
        self._changed_at: dict[str, float] = {}

    def note(self, now: Mapping[str, Hashable], is_news: bool = True) -> None:
        if is_news:
            self._changed_at.update((name, time.monotonic()) for name, _ in now.items() ^ self.seen.items())
        self.seen = dict(now)

    def forget(self, name: str) -> None:
        self._changed_at.pop(name, None)

    def take_quiet(self, seconds: float) -> bool:
        """Whether anything has now been still for long enough."""
        quiet = [name for name, at in self._changed_at.items() if time.monotonic() - at >= seconds]
        for name in quiet:
            self.forget(name)
        return bool(quiet)

    def moving(self) -> set[str]:
        return set(self._changed_at)

    def next_quiet(self, seconds: float) -> float:
        return min(self._changed_at.values(), default=float("inf")) + seconds


class _Watcher:
    def __init__(self, root: Path, progress: Progress) -> None:
        self._root, self._progress = root, progress
        self._sources, self._pages = _Changes(), _Changes()
        self._baselines: dict[str, str] = {}
        self._retry_at = float("inf")
        self._last_report: object = None
        self.look_at = 0.0

    def step(self) -> CompileResult | KbcError | None:
        """Looks, and compiles if something has settled. A failure that was just reported is not reported again."""
        self.look_at = time.monotonic() + _LOOK_ANYWAY_SECONDS
        try:
            outcome: CompileResult | KbcError | None = self._compile() if self._is_due() else None
        except KbcError as error:
            outcome, self._retry_at = error, time.monotonic() + _RETRY_SECONDS
        if outcome is None:
            return None
        report = str(outcome) if isinstance(outcome, KbcError) else (outcome.problems, outcome.notices)
        did_work = isinstance(outcome, CompileResult) and (outcome.written or outcome.removed or outcome.rebuild)
        repeated, self._last_report = report == self._last_report, report
        return outcome if did_work or not repeated else None

    def _is_due(self) -> bool:
        settings = load_settings(self._root)
        self._sources.note(_input_files(self._root))
        opening.read(self._root, self._progress, self._look_at_pages)
        waits = (self._sources, settings.watch.settle_seconds), (self._pages, settings.watch.quiet_seconds)
        settled = [changes.take_quiet(seconds) for changes, seconds in waits]
        self.look_at = min(self.look_at, *(changes.next_quiet(seconds) for changes, seconds in waits))
        if not any(settled) and time.monotonic() < self._retry_at:
            return False
        # The wiki's age can trip the guard with no file changing.
        self._retry_at = time.monotonic() + (3600 if settings.guard.max_age_days else float("inf"))
        return True

    def _look_at_pages(self, ws: Workspace) -> None:
        """A page is being typed in if its file changed and kbc's record of it did not."""
        survey = survey_wiki(ws)
        found = {page: found for page, found in survey.items() if found.record.counts_rounds}
        theirs = {page.id: page for page in UserWiki(ws, survey).pages}
        baselines = {page: found.record.text + found.record.lines for page, found in found.items()}
        versions = {page: (found.path, found.sha256) for page, found in found.items()}
        self._pages.note(versions | {name: (one.path, ws.stamps.sha256(one.path)) for name, one in theirs.items()})
        for page in self._pages.moving():
            if page in theirs and theirs[page].is_as_recorded:
                self._pages.forget(page)
            by_kbc = baselines.get(page) != self._baselines.get(page)
            if by_kbc and not (page in found and found[page].has_new_edit):
                self._pages.forget(page)
        self._baselines = baselines

    def _compile(self) -> CompileResult:
        def still_moving() -> set[str]:
            self._sources.note(_input_files(self._root))
            return self._sources.moving()

        def job(ws: Workspace) -> CompileResult:
            self._look_at_pages(ws)
            result = compile(ws, typing=self._pages.moving(), unsettled=still_moving)
            # Updating `rounds:` is kbc's write too, though it leaves the record as it was.
            own = {
                record.id: (record.path, ws.stamps.sha256(record.path))
                for record in ws.manifest.pages()
                if record.path in result.written
            }
            self._pages.note(self._pages.seen | own, is_news=False)
            return result

        result = opening.write(self._root, self._progress, job)
        if result.exit_code == 5:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        self.look_at = 0
        return result


def watch(root: Path, progress: Progress, poll: bool, stop: threading.Event) -> Iterator[CompileResult | KbcError]:
    watcher, wake = _Watcher(root, progress), threading.Event()
    with _observing(root, [RAW, "schema", *_page_folders(root)], poll, wake):
        while not stop.is_set():
            if wake.is_set() or time.monotonic() >= watcher.look_at:
                wake.clear()
                if outcome := watcher.step():
                    yield outcome
            stop.wait(_TICK_SECONDS)


def _page_folders(root: Path) -> set[str]:
    state, wiki = Ledger(root).state, load_settings(root).wiki
    return {*([wiki] if state.compiles_into(wiki) else []), *([state.adoption["folder"]] if state.adoption else [])}


class _Waker(FileSystemEventHandler):
    def __init__(self, wake: threading.Event) -> None:
        self._wake = wake

    def on_any_event(self, event: FileSystemEvent) -> None:
        # Looking at files opens them, which must not prompt another look.
        # Nor must the caches, where the whole base is the adopted folder.
        if event.event_type not in ("opened", "closed_no_write") and ".kbc" not in Path(str(event.src_path)).parts:
            self._wake.set()


@contextmanager
def _observing(root: Path, folders: list[str], poll: bool, wake: threading.Event) -> Iterator[None]:
    observer = PollingObserver(timeout=0.5) if poll else Observer()
    try:
        for folder in folders:
            (root / folder).mkdir(parents=True, exist_ok=True)
            observer.schedule(_Waker(wake), str(root / folder), recursive=True)
        observer.start()
    except OSError as error:
        if poll:
            raise KbcError(f"{root} cannot be watched: {error}.", "Check that its folders can be read.") from error
        observer.unschedule_all()
        logging.getLogger("kbc").warning("The system gives no file events (%s), so kbc polls instead.", error)
        with _observing(root, folders, True, wake):
            yield
        return
    try:
        yield
    finally:
        observer.stop()
        observer.join()


def _input_files(root: Path) -> dict[str, Hashable]:
    """The size and time of each source and schema file."""
    is_ignored = load_ignore(root)
    paths = [IGNORE_FILE, f"{RAW}/{IGNORE_FILE}", *(f"schema/{file.name}" for file in (root / "schema").glob("[!.]*"))]
    for folder, folders, names in os.walk(root / RAW):
        prefix = Path(folder).relative_to(root).as_posix()
        folders[:] = [name for name in folders if not is_ignored(f"{prefix}/{name}/"[len(RAW) + 1 :])]
        paths += [f"{prefix}/{name}" for name in names if not is_ignored(f"{prefix}/{name}"[len(RAW) + 1 :])]
    found: dict[str, Hashable] = {}
    for path in paths:
        with suppress(OSError):
            status = (root / path).stat()
            found[path] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return found
