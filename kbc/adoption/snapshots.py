"""The user's pages in a snapshot, and going back to them."""

import orjson

from kbc.adoption.wiki import UserWiki
from kbc.results import FactChange
from kbc.store.files import read_if_present, sha256
from kbc.store.layout import ADOPTED, copy_path
from kbc.store.snapshots import Snapshot, Snapshots
from kbc.wiki.contents import diff_contents
from kbc.wiki.set_aside import lines_only_in
from kbc.workspace import Workspace

_FAULTS = f"{ADOPTED}/faults"


def files_to_snapshot(ws: Workspace) -> dict[str, bytes]:
    """Each page goes by its id, so that it is found again after a renaming."""
    if not ws.state.user_pages:
        return {}
    pages = {copy_path(page): read_if_present(ws.root / row["path"]) for page, row in ws.state.user_pages.items()}
    faults = {page: (faults, ws.state.statements[page]) for page, faults in ws.state.faults.items() if faults}
    return {_FAULTS: orjson.dumps(faults)} | {name: data for name, data in pages.items() if data is not None}


def restore_user_pages(wiki: UserWiki, snapshots: Snapshots, snapshot: Snapshot) -> list[str]:
    """What a page has gained since goes to review, unless a rebuild put it there. Returns the paths that change."""
    from kbc.adoption.aside import set_aside

    ws, written = wiki.ws, []
    faults = orjson.loads(snapshots.content(snapshot.files[_FAULTS])) if _FAULTS in snapshot.files else {}
    since = [event for event in ws.state.rounds.values() if event["at"] >= snapshot.at]
    edited = {page for event in since if event["id"] not in snapshot.rounds for page, _, _ in event["pages"]}
    for page in wiki.pages:
        sha = snapshot.files.get(copy_path(page.id))
        if sha and sha != sha256(page.data) and (page.exists or wiki.may_create(page)):
            data = snapshots.content(sha)
            if page.id in edited and (gained := lines_only_in(page.data, data)):
                set_aside(ws, page, "added", gained, note="The rollback took it off the page.")
                ws.notify(f"What {page.path} had gained since is in `kbc review`.")
            wiki.rewrite(page, data)
            written.append(page.path)
        if sha:
            wiki.set_faults(page, *faults.get(page.id, ({}, 0)))
    return written


def diff_user_pages(
    wiki: UserWiki, snapshots: Snapshots, old: Snapshot, new: Snapshot | None, only: str | None
) -> list[FactChange]:
    """Without `new`, against the pages as they stand. `only` is a page's id."""
    from kbc.adoption.contents import contents_of

    def content(snapshot: Snapshot, page: str) -> bytes:
        sha = snapshot.files.get(copy_path(page))
        return snapshots.content(sha) if sha else b""

    before, after = {}, {}
    for page in (page for page in wiki.pages if only in (None, page.id)):
        then, now = content(old, page.id), content(new, page.id) if new else page.data
        if then != now:
            before[page.id], after[page.id] = contents_of(page.path, then), contents_of(page.path, now)
    return diff_contents(before, after)
