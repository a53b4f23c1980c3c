"""Bringing pins and facts up to date with raw/: read, extract, verify, store."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from kbc.compiler.engine import Engine
from kbc.compiler.rewording import carried_extraction, carry_spans_over
from kbc.compiler.topics.names import find_names
from kbc.document import Document
from kbc.errors import ModelError, SourceError
from kbc.facts import CompiledSource, Extraction, short_id
from kbc.raw.copies import keep_copy, pinned_bytes
from kbc.raw.options import read_options
from kbc.raw.scan import RawChanges, unreadable
from kbc.readers import extension, missing_reader, reader_version
from kbc.readers.pool import ReaderPool
from kbc.results import Problem
from kbc.store.files import sha256
from kbc.store.state import Pin
from kbc.workspace import Workspace

_BATCH = 48
"""Sources in memory at once. The index keeps as many at hand, so none is decoded twice."""
_MOST_BYTES_UNDER_WAY = 100 << 20
_Outcome = Document | SourceError | OSError


@dataclass
class SourceReport:
    compiled: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass
class _Task:
    path: str
    pin: Pin | None
    why: str
    """ "added", "accepted" or "moved" for a new pin; "again" under the pin as it is."""
    sha256: str = ""
    stored: CompiledSource | None = None
    """What was compiled from the same bytes before."""
    reread: bool = False


def update_sources(
    ws: Workspace, engine: Engine, changes: RawChanges, everything: bool = False, fresh: bool = False
) -> SourceReport:
    report = SourceReport(problems=list(changes.problems))
    for pin in changes.removed:
        ws.ledger.add("retire", source=pin.source, path=pin.path, sha256=changes.files.get(pin.path))
        ws.drop_source(pin.source)
        report.retired.append(pin.path)
    for gone, path in changes.retired_gone:
        where = (
            {"path": path, "from": gone["path"], "sha256": gone["sha256"]}
            if path
            else {"path": gone["path"], "sha256": None}
        )
        ws.ledger.add("retire", source="", again=True, **where)

    tasks = _tasks(ws, changes, everything)
    with ReaderPool() as pool:
        for start in range(0, len(tasks), _BATCH):
            batch = {task.path: task for task in tasks[start : start + _BATCH]}
            documents = {}
            for done, (task, outcome) in enumerate(_read_all(ws, pool, batch.values(), changes, fresh), start):
                ws.progress("Compiling sources", done, len(tasks))
                if isinstance(outcome, Document):
                    documents[task.path] = outcome
                else:
                    _refuse(ws, task, changes, unreadable(task.path, outcome), report)
            _compile(ws, engine, batch, documents, report)
            ws.progress("Compiling sources", start + len(batch), len(tasks))
    return report


def _compile(
    ws: Workspace, engine: Engine, batch: dict[str, _Task], documents: dict[str, Document], report: SourceReport
) -> None:
    earlier = {
        path: stored.extraction
        for path, document in documents.items()
        if (stored := batch[path].stored) and _texts(stored.document) == _texts(document)
    }
    kept = {
        path: carried
        for path in earlier
        if batch[path].reread and (stored := batch[path].stored)
        if (carried := carried_extraction(stored, documents[path]))
    }
    extracted = engine.extract({path: documents[path] for path in documents if path not in kept}, earlier)
    for path, extraction in (kept | extracted).items():
        if isinstance(extraction, ModelError):
            report.problems.append(Problem(path, "model", f"{path}: {extraction.message}", extraction.fix))
        else:
            _store(ws, batch[path], documents[path], extraction)
            report.compiled.append(path)


def _texts(document: Document) -> list[str]:
    return [sentence.text for sentence in document.sentences]


def _tasks(ws: Workspace, changes: RawChanges, everything: bool) -> list[_Task]:
    tasks = [_Task(path, pin, "moved") for pin, path in changes.moved]
    tasks += [_Task(pin.path, pin, "accepted") for pin in changes.accepted]
    busy, asked = {task.pin for task in tasks}, set(changes.reread)
    for pin in sorted(ws.state.pins.values(), key=lambda pin: pin.path):
        info = ws.index.sources.get(pin.source)
        if pin not in busy and (everything or pin in asked or info is None or not info.complete):
            tasks.append(_Task(pin.path, pin, "again", reread=pin in asked))
    return tasks + [_Task(path, None, "added") for path in changes.new]


def _read_all(
    ws: Workspace, pool: ReaderPool, tasks: Iterable[_Task], changes: RawChanges, fresh: bool
) -> Iterator[tuple[_Task, _Outcome]]:
    """In the order of `tasks`, with later ones under way meanwhile."""
    started: deque[tuple[_Task, int, Callable[[], Document] | _Outcome]] = deque()
    for task in tasks:
        try:
            found = _bytes_or_stored_text(ws, task, changes, fresh or task.reread)
        except (SourceError, OSError) as error:
            started.append((task, 0, error))
            continue
        if isinstance(found, bytes):
            started.append((task, len(found), pool.start(task.path, found, read_options(ws, task.path))))
        else:
            started.append((task, 0, found))
        while sum(size for _, size, _ in started) > _MOST_BYTES_UNDER_WAY:
            yield _finished(ws, *started.popleft())
    while started:
        yield _finished(ws, *started.popleft())


def _finished(ws: Workspace, task: _Task, _: int, outcome: Callable[[], Document] | _Outcome) -> tuple[_Task, _Outcome]:
    try:
        return task, _with_origin(ws, task, outcome()) if callable(outcome) else outcome
    except SourceError as error:
        return task, error


def _bytes_or_stored_text(ws: Workspace, task: _Task, changes: RawChanges, fresh: bool) -> bytes | Document:
    pin = task.pin if task.why != "accepted" else None
    intact = pin is None or changes.files.get(task.path) == pin.sha256
    data = (ws.root / task.path).read_bytes() if intact else None
    task.sha256 = sha256(data) if data is not None else ""
    if pin is None and task.sha256 != changes.files.get(task.path):
        raise SourceError(f"{task.path} was still being written.", "Run `kbc compile` again when it is complete.")
    if pin and task.sha256 != pin.sha256:
        data, task.sha256 = None, pin.sha256
    if data is not None:
        keep_copy(ws.root, task.sha256, data)
    if pin and pin.source in ws.index.sources:
        task.stored = ws.index.source(pin.source)
        if (data is None and not task.reread) or _stored_text_stays(ws, task.path, task.stored, fresh):
            return task.stored.document
    if data is None and pin:
        data = pinned_bytes(ws.root, pin)
    if data is None and task.stored:
        raise SourceError(f"The pinned text of {task.path} is gone; its facts stand.", "Settle it with `kbc raw`.")
    if data is None:
        raise SourceError(f"The facts of {task.path} are lost, and so is its pinned text.", "Settle it with `kbc raw`.")
    return data


def _stored_text_stays(ws: Workspace, path: str, stored: CompiledSource, fresh: bool) -> bool:
    """Text from another version of a reader stays until the user asks, so that an upgrade shifts no citation."""
    if extension(stored.path) != extension(path):
        return False
    if package := missing_reader(path, stored.document.reader):
        if fresh:
            ws.notify(f"{path} keeps its text, which was read with {package}. Install that to read it again.")
        return True
    return not fresh and stored.document.reader != reader_version(path)


def _with_origin(ws: Workspace, task: _Task, document: Document) -> Document:
    if fetched := ws.state.fetched.get(task.sha256):
        return replace(document, url=fetched["url"], date=document.date or f"retrieved {fetched['at'][:10]}")
    return document


def _refuse(ws: Workspace, task: _Task, changes: RawChanges, problem: Problem, report: SourceReport) -> None:
    report.problems.append(problem)
    if task.sha256 and task.sha256 == changes.files.get(task.path):
        # Remembered, so that `status` can name the cause without reading the file.
        ws.stamps.remark(task.path, task.sha256, [problem.message, problem.fix])


def _store(ws: Workspace, task: _Task, document: Document, extraction: Extraction) -> None:
    source_id = task.pin.source if task.pin else _new_id(ws, task.path)
    source = CompiledSource(source_id, task.path, task.sha256, document, extraction)
    source.names = find_names(source)
    if task.why != "again":
        ws.ledger.add("pin", source=source_id, path=task.path, sha256=task.sha256, why=task.why)
    for warning in document.warnings:
        if task.why != "again" or (task.stored and warning not in task.stored.document.warnings):
            ws.notify(f"{task.path}: {warning}")
    if task.stored and _texts(task.stored.document) != _texts(document):
        carry_spans_over(ws, task.stored, source)
    ws.store_source(source)


def _new_id(ws: Workspace, path: str) -> str:
    """From the path, so that two clones that add the same file agree."""
    composed = unicodedata.normalize("NFC", path)
    return next(candidate for n in count() if (candidate := short_id("source", composed, str(n))) not in ws.state.pins)
