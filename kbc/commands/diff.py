"""The facts that differ between two snapshots."""

from pathlib import Path

from kbc.adoption.naming import page_id
from kbc.adoption.snapshots import diff_user_pages
from kbc.adoption.wiki import UserWiki
from kbc.guard.snapshot import page_files, snapshot_files
from kbc.results.changes import Diff
from kbc.store.snapshots import open_snapshots
from kbc.wiki.contents import ContentReader, diff_contents
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace


def diff(ws: Workspace, old: str | None, new: str | None, page: str | Path | None) -> Diff:
    survey, reader = survey_wiki(ws), ContentReader()
    wiki = UserWiki(ws, survey)
    family = page_id(wiki, survey, page) if page else None
    with open_snapshots(ws.root) as snapshots:
        first, second = snapshots.find(old), snapshots.find(new) if new else None
        sides = (
            snapshot_files(snapshots, first),
            snapshot_files(snapshots, second) if second else page_files(ws, survey),
        )
        before, after = (reader.of_files(file for file in side if family in (None, file[0].family)) for side in sides)
        theirs = diff_user_pages(wiki, snapshots, first, second, family)
    return Diff(first.id, second.id if second else "now", diff_contents(before, after) + theirs)
