"""Bringing pins and facts up to date with raw/: read, extract, verify, store."""

import unicodedata
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from kbc.compiler.engine import EmbeddedEngine, Engine
from kbc.compiler.rewording import carried_extraction, carry_spans_over
from kbc.compiler.topics.names import find_names
from kbc.document import Document
from kbc.errors import ModelError, SourceError
from kbc.facts import CompiledSource, Extraction, short_id
from kbc.raw.copies import keep_copy, pinned_bytes
from kbc.raw.options import read_options
from kbc.raw.scan import RawChanges, unreadable
from kbc.readers import ReadOptions, extension, missing_reader, read_document, reader_version
from kbc.results import Problem
from kbc.store.events import Fetched
from kbc.store.facts_file import decode_source
from kbc.store.files import sha256
from kbc.store.packed import PackedSource, SourceInfo, pack_source
from kbc.store.state import Pin
from kbc.workspace import Workspace

_BATCH = 48
"""Sources that are under way at once, and that a model gets at once."""
_PDF_WEIGHT = 5
_MOST_BYTES_UNDER_WAY = 100 << 20
_Outcome = PackedSource | Document | SourceError | OSError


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
    source: str = ""


@dataclass
class _Origin:
    """All that a worker needs to know of a source beside its bytes."""

    source: str
    path: str
    sha256: str
    options: ReadOptions
    fetched: Fetched | None
    indexed: SourceInfo | None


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
    batch: dict[str, _Task] = {}
    documents: dict[str, Document] = {}
    for done, (task, outcome) in enumerate(_work_ahead(ws, engine, tasks, changes, fresh)):
        ws.progress("Compiling sources", done, len(tasks))
        if isinstance(outcome, PackedSource):
            _store(ws, task, outcome, report)
        elif isinstance(outcome, Document):
            batch[task.path], documents[task.path] = task, outcome
        else:
            _refuse(ws, task, changes, unreadable(task.path, outcome), report)
        if documents and (len(documents) == _BATCH or task is tasks[-1]):
            _compile(ws, engine, batch, documents, report)
            batch, documents = {}, {}
    if tasks:
        ws.progress("Compiling sources", len(tasks), len(tasks))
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
            _store(ws, batch[path], _pack(_origin(ws, batch[path]), documents[path], extraction), report)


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
    tasks += [_Task(path, None, "added") for path in changes.new]
    taken = set(ws.state.pins)
    for task in tasks:
        task.source = task.pin.source if task.pin else _new_id(task.path, taken)
        taken.add(task.source)
    return tasks


def _work_ahead(
    ws: Workspace, engine: Engine, tasks: Iterable[_Task], changes: RawChanges, fresh: bool
) -> Iterator[tuple[_Task, _Outcome]]:
    """In the order of `tasks`, with later ones under way meanwhile. With no model, a worker does it all."""
    started: deque[tuple[_Task, int, Callable[[], _Outcome] | _Outcome]] = deque()
    for task in tasks:
        try:
            found = _bytes_or_stored_text(ws, task, changes, fresh or task.reread)
        except (SourceError, OSError) as error:
            started.append((task, 0, error))
            continue
        size = len(found) if isinstance(found, bytes) else 0
        weight = size * (_PDF_WEIGHT if extension(task.path) == "pdf" else 1)
        if isinstance(engine, EmbeddedEngine) and not task.reread:
            started.append((task, size, ws.workers.start(weight, _compile_alone, engine, _origin(ws, task), found)))
        else:
            started.append((task, size, ws.workers.start(weight, _read, _origin(ws, task), found)))
        while len(started) > _BATCH or sum(size for _, size, _ in started) > _MOST_BYTES_UNDER_WAY:
            yield _finished(*started.popleft())
    while started:
        yield _finished(*started.popleft())


def _finished(task: _Task, _: int, outcome: Callable[[], _Outcome] | _Outcome) -> tuple[_Task, _Outcome]:
    try:
        return task, outcome() if callable(outcome) else outcome
    except SourceError as error:
        return task, error


def _origin(ws: Workspace, task: _Task) -> _Origin:
    known = (ws.state.fetched.get(task.sha256), ws.index.sources.get(task.source))
    return _Origin(task.source, task.path, task.sha256, read_options(ws, task.path), *known)


def _read(origin: _Origin, found: bytes | Document) -> Document:
    if isinstance(found, Document):
        return found
    document = read_document(origin.path, found, origin.options)
    if fetched := origin.fetched:
        return replace(document, url=fetched["url"], date=document.date or f"retrieved {fetched['at'][:10]}")
    return document


def _compile_alone(engine: EmbeddedEngine, origin: _Origin, found: bytes | Document) -> PackedSource:
    document = _read(origin, found)
    return _pack(origin, document, engine.select(origin.path, document))


def _pack(origin: _Origin, document: Document, extraction: Extraction) -> PackedSource:
    source = CompiledSource(origin.source, origin.path, origin.sha256, document, extraction)
    source.names = find_names(source)
    return pack_source(source, origin.indexed)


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


def _refuse(ws: Workspace, task: _Task, changes: RawChanges, problem: Problem, report: SourceReport) -> None:
    report.problems.append(problem)
    if task.sha256 and task.sha256 == changes.files.get(task.path):
        # Remembered, so that `status` can name the cause without reading the file.
        ws.stamps.remark(task.path, task.sha256, [problem.message, problem.fix])


def _store(ws: Workspace, task: _Task, packed: PackedSource, report: SourceReport) -> None:
    if task.why != "again":
        ws.ledger.add("pin", source=task.source, path=task.path, sha256=task.sha256, why=task.why)
    for warning in packed.warnings:
        if task.why != "again" or (task.stored and warning not in task.stored.document.warnings):
            ws.notify(f"{task.path}: {warning}")
    changed = decode_source(packed.data) if task.stored and packed.rows else None
    if task.stored and changed and _texts(task.stored.document) != _texts(changed.document):
        carry_spans_over(ws, task.stored, changed)
    ws.store_source(packed)
    task.stored = None
    report.compiled.append(task.path)


def _new_id(path: str, taken: Container[str]) -> str:
    """From the path, so that two clones that add the same file agree."""
    composed = unicodedata.normalize("NFC", path)
    return next(candidate for n in count() if (candidate := short_id("source", composed, str(n))) not in taken)
