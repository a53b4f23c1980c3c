"""Giving one of the user's pages to kbc, which from then on writes it from raw."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path

from kbc.adoption.aside import set_aside
from kbc.adoption.naming import find_user_page
from kbc.adoption.pages import UserPage
from kbc.commands.write.kept import keep_page
from kbc.compiler.articles.commissions import kept_id
from kbc.compiler.articles.prompts import tokens_in_prompt
from kbc.compiler.choice import EngineRun
from kbc.errors import UsageError
from kbc.facts import Fact
from kbc.guard.writer import Writer
from kbc.models.naming import recorded_model
from kbc.results.adoption import UserStatement
from kbc.results.knowledge import Brief
from kbc.store.files import sha256
from kbc.store.layout import copy_path
from kbc.wiki.page import body_start
from kbc.wiki.statements import parse_statements
from kbc.workspace import Workspace


def hand_over(ws: Workspace, name: str | Path, kind: str | None, brief: str) -> Brief:
    writer = Writer(ws)
    wiki = writer.inspection.user_wiki
    page = find_user_page(wiki, name)
    if page is None or not page.exists:
        raise UsageError(f"{str(name)!r} is not one of your own pages.", "`kbc status --json` gives each one's owner.")
    if kept_id(page.title) in ws.state.kept:
        raise UsageError(f"kbc keeps a page called {page.title!r} already.", "Give yours another title first.")
    sections = _by_section(page, next(wiki.statements([page])))
    passages = list(_best_passages(ws, sections))
    if not passages:
        raise UsageError(f"Raw plainly supports nothing on {page.path}.", "Cite its sources on it, or keep it yours.")
    writer.publish(None)
    outline = [heading for heading in sections if heading]
    result = keep_page(ws, page.title, kind, brief, outline, chosen=passages, making_room=_replacing(page))
    ws.notify(f"The old text of {page.path} is in `kbc review`.")
    return result


def _replacing(page: UserPage) -> Callable[[Writer, str], None]:
    def make_room(writer: Writer, kept: str) -> None:
        ws = writer.ws
        set_aside(ws, page, "handed over", page.text, note="This is the page as it was.")
        ws.ledger.add("release", page=page.id, path=page.path, why="handed over")
        ws.journal.delete(copy_path(page.id))
        # Its name stays, and so every link to it holds. kbc writes only .md files, and only inside a folder.
        if "/" in page.path and page.path.endswith(".md"):
            ws.ledger.add("rename", page=kept, path=page.path)
            writer.publisher.given_up[page.path] = sha256(page.data)
        else:
            ws.journal.delete(page.path, before=sha256(page.data))

    return make_room


def _by_section(page: UserPage, statements: list[UserStatement]) -> dict[str, list[UserStatement]]:
    """The statements that raw supports, under the page's main headings."""
    start = body_start(page.text)
    headings = [(start + one.start, one.text) for one in parse_statements(page.text[start:]) if one.name == "##"]
    sections = defaultdict(list)
    for statement in statements:
        if statement.standing in ("quoted", "matched"):
            above = [text for offset, text in headings if offset < statement.start]
            sections[above[-1] if above else ""].append(statement)
    return sections


def _best_passages(ws: Workspace, sections: dict[str, list[UserStatement]]) -> Iterator[Fact]:
    """Each section in turn gives one, for as long as they fit a writing prompt."""
    room = EngineRun(ws, recorded_model(ws)).article_prompts.passage_tokens
    in_turns = (statement for row in zip_longest(*sections.values()) for statement in row if statement)
    for fact in filter(None, map(ws.index.fact, dict.fromkeys(one.facts[0] for one in in_turns if one.facts))):
        if (size := tokens_in_prompt(fact)) <= room:
            room -= size
            yield fact
