"""Taking a snapshot of the wiki, and reading its pages back."""

from collections.abc import Callable, Iterator
from functools import partial

from kbc.adoption.snapshots import files_to_snapshot
from kbc.store.articles import Articles
from kbc.store.events import Engine
from kbc.store.files import read_if_present, sha256
from kbc.store.index import Index
from kbc.store.layout import MANIFEST, facts_path
from kbc.store.ledger import now
from kbc.store.manifest import Manifest, PageRecord
from kbc.store.snapshots import Snapshot, Snapshots, open_snapshots
from kbc.wiki.survey import Survey
from kbc.workspace import Workspace


def page_files(ws: Workspace, survey: Survey) -> Iterator[tuple[PageRecord, bytes]]:
    for record in ws.manifest:
        found = survey.get(record.id)
        if found and found.path and (data := read_if_present(ws.root / found.path)) is not None:
            yield record, data


def snapshot_files(snapshots: Snapshots, snapshot: Snapshot) -> Iterator[tuple[PageRecord, bytes]]:
    for record in Manifest(snapshots.content(snapshot.files[MANIFEST])):
        if record.path in snapshot.files:
            yield record, snapshots.content(snapshot.files[record.path])


def take_snapshot(
    ws: Workspace, index: Index, survey: Survey, reason: str, name: str, rounds: list[str], engine: Engine | None
) -> None:
    """Of the pages as they stand, with the articles on disk and the facts in `index` that they were made from."""
    manifest = ws.manifest.encode()
    files = {MANIFEST: sha256(manifest)}
    readers: dict[str, Callable[[], bytes]] = {MANIFEST: lambda: manifest}
    for found in survey.values():
        if found.path and found.sha256 and found.record.counts_rounds:
            files[found.record.path], readers[found.record.path] = found.sha256, (ws.root / found.path).read_bytes
    for source, info in index.sources.items():
        files[facts_path(source)], readers[facts_path(source)] = info.file_sha, partial(index.file, source)
    for path, data in (files_to_snapshot(ws) | Articles(ws.root).files()).items():
        files[path], readers[path] = sha256(data), partial(bytes, data)
    with open_snapshots(ws.root, create=True) as snapshots:
        snapshots.save(Snapshot(name, now(), reason, rounds, engine, files), readers, ws.settings.history.snapshots)
