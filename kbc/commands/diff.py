"""The facts that differ between two snapshots."""

from pathlib import Path

from kbc.guard.snapshot import page_files, snapshot_files
from kbc.results.changes import Diff
from kbc.store.snapshots import open_snapshots
from kbc.wiki.contents import ContentReader, diff_contents
from kbc.wiki.finding import find_page
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace


def diff(ws: Workspace, old: str | None, new: str | None, page: str | Path | None) -> Diff:
    survey, reader = survey_wiki(ws), ContentReader()
    family = find_page(ws, survey, page).record.family if page else None
    with open_snapshots(ws.root) as snapshots:
        first, second = snapshots.find(old), snapshots.find(new) if new else None
        sides = (
            snapshot_files(snapshots, first),
            snapshot_files(snapshots, second) if second else page_files(ws, survey),
        )
        before, after = (reader.of_files(file for file in side if family in (None, file[0].family)) for side in sides)
    return Diff(first.id, second.id if second else "now", diff_contents(before, after))
