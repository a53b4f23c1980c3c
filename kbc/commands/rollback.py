"""Going back to a snapshot."""

import os
from dataclasses import replace

from kbc.adoption.snapshots import restore_user_pages
from kbc.compiler.plan import Plan
from kbc.guard.snapshot import snapshot_files, take_snapshot
from kbc.guard.writer import Writer
from kbc.markdown.addresses import resolve_address
from kbc.markdown.inline import links_in
from kbc.results.changes import RollbackResult
from kbc.store.articles import ARTICLES, Article, article_path, decode_article
from kbc.store.facts_file import decode_source
from kbc.store.layout import facts_path
from kbc.store.manifest import STUB, PageRecord
from kbc.store.packed import pack_source
from kbc.store.snapshots import Snapshot, Snapshots, open_snapshots
from kbc.wiki.keys import facts_of_key
from kbc.wiki.page import PageFile, read_page
from kbc.wiki.publish import plan_digest
from kbc.workspace import Workspace


def rollback(ws: Workspace, name: str | None) -> RollbackResult:
    writer = Writer(ws)
    writer.restore_lost_facts()
    with open_snapshots(ws.root) as snapshots:
        snapshot = snapshots.find(name, not_for="before a rollback")
        files: dict[str, list[tuple[PageRecord, PageFile]]] = {}
        for record, data in snapshot_files(snapshots, snapshot):
            files.setdefault(record.family, []).append((record, read_page(data)))
        facts = _facts_to_restore(ws, snapshots, snapshot)
        stored = [snapshots.content(sha) for path, sha in snapshot.files.items() if path.startswith(f"{ARTICLES}/")]
    survey, event_id = writer.inspection.survey, os.urandom(6).hex()
    live = [event["id"] for event in ws.state.live_rounds()]
    take_snapshot(ws, ws.index, survey, "before a rollback", event_id, live, ws.state.engine)
    with open_snapshots(ws.root) as snapshots:
        restored = restore_user_pages(writer.inspection.user_wiki, snapshots, snapshot)

    for source in filter(None, map(decode_source, facts)):
        pin = ws.state.pins[source.id]
        if (pin.path, pin.sha256) == (source.path, source.sha256):
            ws.store_source(pack_source(source, ws.index.sources.get(source.id)))
    _restore_articles(ws, snapshot, list(filter(None, map(decode_article, stored))))
    if snapshot.engine and ws.state.engine and snapshot.engine["id"] != ws.state.engine["id"]:
        ws.ledger.add(
            "engine",
            model=snapshot.engine["model"],
            instructions=snapshot.engine["instructions"],
            style=snapshot.engine.get("style", "facts"),
        )
    clears = [round_id for round_id in live if round_id not in snapshot.rounds]
    ws.ledger.add("rollback", id=event_id, snapshot=snapshot.id, restores=snapshot.rounds, clears=clears)
    plan = writer.planner.plan(survey, everything=True)
    current = _restore_pages(writer, plan, files)
    if current:
        ws.notify(f"{len(current)} of the snapshot's pages rest on what has changed since, and stay current.")
    written = writer.publish(plan).written
    return RollbackResult(snapshot.id, written + restored, ws.rounds.total)


def _facts_to_restore(ws: Workspace, snapshots: Snapshots, snapshot: Snapshot) -> list[bytes]:
    then = {source: snapshot.files.get(facts_path(source)) for source in ws.index.sources}
    return [snapshots.content(sha) for source, sha in then.items() if sha and sha != ws.index.sources[source].file_sha]


def _restore_articles(ws: Workspace, snapshot: Snapshot, then: list[Article]) -> None:
    """Those that draw on a source which has come or changed since stay as they are, and so do later kept pages."""
    unchanged = {
        source for source, info in ws.index.sources.items() if snapshot.files.get(facts_path(source)) == info.file_sha
    }

    def is_as_then(article: Article | None) -> bool:
        return article is None or unchanged >= {*article.sources, *(one.span["source"] for one in article.passages)}

    for article in list(ws.articles):
        if article_path(article.id) not in snapshot.files and article.role != "kept" and is_as_then(article):
            ws.drop_article(article.id)
    for article in then:
        is_wanted = article.role != "kept" or article.id in ws.state.kept
        if is_wanted and is_as_then(article) and is_as_then(ws.articles.get(article.id)):
            ws.store_article(article)


def _restore_pages(writer: Writer, plan: Plan, files: dict[str, list[tuple[PageRecord, PageFile]]]) -> list[str]:
    """Takes the restored pages out of the plan, and returns those that cannot be restored."""
    ws, current = writer.ws, []
    existing = {page.path for pages in plan.pages.values() for page in pages} | set(ws.index.by_path)
    for family, parts in files.items():
        if parts[0][0].plan == STUB:
            continue
        own = {record.path for record, _ in parts}
        cited = {fact for record, _ in parts for key in record.statement_keys() for fact in facts_of_key(key)}
        linked = {resolve_address(record.path, m[2]) for record, page in parts for m in links_in(page.body)} - {None}
        whole = [record.part for record, _ in parts] == list(range(1, len(parts) + 1))
        stands = whole and plan.paths.get(family) in own and all(map(ws.index.source_of, cited))
        # A link that somebody typed may lead anywhere; only kbc's own must still lead to a page.
        if stands and (linked <= existing | own or any(record.counted for record, _ in parts)):
            digest = plan_digest(plan.pages.pop(family))
            writer.publisher.restore([(replace(record, plan=digest), page) for record, page in parts])
        else:
            current.append(family)
    return current
