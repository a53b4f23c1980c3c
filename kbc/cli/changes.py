"""Commands that change pages, or show and undo changes."""

import re
import sys
from difflib import SequenceMatcher
from itertools import groupby
from typing import Annotated

import typer
from rich.text import Text

from kbc.cli.guard import show_automatic_rebuild
from kbc.cli.running import Json, run
from kbc.cli.terminal import advice, console, print_error, print_notices, print_usage, say, styled, table
from kbc.errors import KbcError
from kbc.knowledge_base import KnowledgeBase
from kbc.results.changes import Diff, EditResult, History, Review, ReviewItem, RollbackResult
from kbc.text.size import UNSPACED, counted

_PAGE_HELP = "A page's path or title."
_MEANINGS = {
    "keep": "move it to the page's notes",
    "promote": "make it a source of your own",
    "drop": "let it go",
    "suppress": "keep this fact out for good",
    "approve": "carry it out",
}


def edit(
    context: typer.Context,
    page: Annotated[str, typer.Argument(metavar="PAGE", help=_PAGE_HELP)],
    old: Annotated[str | None, typer.Option(metavar="TEXT", help="Text that occurs exactly once on the page.")] = None,
    new: Annotated[str | None, typer.Option(metavar="TEXT", help="What replaces it. kbc adds the citation.")] = None,
    instruct: Annotated[str | None, typer.Option(metavar="TEXT", help="Have the model propose the edits.")] = None,
    hash: Annotated[
        str | None, typer.Option(metavar="HASH", help="From `kbc show`: refuse if the page has changed since.")
    ] = None,
    json: Json = False,
) -> None:
    """Change part of a page. New text must be supported by raw."""
    run(context, json, lambda base: base.edit(page, old, new, instruct=instruct, hash=hash), _show_edit)


def review(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ACTION] [ID]...", help="keep, promote, drop, suppress or approve, and the items' ids."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """See and settle text that was set aside. At a terminal it asks about each item."""
    action = next((word for word in words or () if word in _MEANINGS), None)
    items = [word for word in words or () if word != action]
    if not words and not json and sys.stdin.isatty() and sys.stdout.isatty():
        run(context, json, _review_each, _show_settled)
    run(context, json, lambda base: base.review(*items, action=action), _show_settled if action else _show_items)


def history(
    context: typer.Context,
    page: Annotated[str | None, typer.Argument(metavar="[PAGE]", help=_PAGE_HELP)] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most events to list.")] = 50,
    json: Json = False,
) -> None:
    """List what happened, newest first, and the snapshots."""
    run(context, json, lambda base: base.history(page, limit=limit), _show_history)


def diff(
    context: typer.Context,
    old: Annotated[str | None, typer.Argument(metavar="[OLD]", help="A snapshot's id; by default the latest.")] = None,
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help="Another; by default the pages as they stand.")
    ] = None,
    page: Annotated[str | None, typer.Option(metavar="PAGE", help="Only this page.")] = None,
    json: Json = False,
) -> None:
    """Show the facts added, deleted and altered since a snapshot."""
    run(context, json, lambda base: base.diff(old, new, page=page), _show_diff)


def rollback(
    context: typer.Context,
    snapshot: Annotated[
        str | None, typer.Argument(metavar="[SNAPSHOT]", help="By default the one before the last rebuild.")
    ] = None,
    json: Json = False,
) -> None:
    """Restore a snapshot's generated text and rounds. Notes stay as they are."""
    run(context, json, lambda base: base.rollback(snapshot), _show_rollback)


def _word_diff(old: str, new: str) -> Text:
    """In git's notation where there is no colour. Numbers, names, negations and hedges are bold."""
    before, after = (re.findall(rf"[{UNSPACED}]|\w+|\s+|.", text) for text in (old, new))
    sides = _with_salient(old), _with_salient(new)
    result, marked = Text(), not console().color_system
    for change, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        gone = sides[0][len("".join(before[:a])) : len("".join(before[:b]))]
        come = sides[1][len("".join(after[:c])) : len("".join(after[:d]))]
        if change == "equal":
            result += come
            continue
        for part, style, marks in ((gone, "red strike", ("[-", "-]")), (come, "green underline", ("{+", "+}"))):
            if part:
                part.stylize(style)
                result += Text(marks[0] * marked) + part + marks[1] * marked
    return result


def _with_salient(text: str) -> Text:
    from kbc.verifier import salient_spans

    result = styled(re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text))
    for start, end in salient_spans(text):
        result.stylize("bold", start, end)
    return result


def _show_edit(result: EditResult) -> None:
    print_usage(result.usage)
    if result.applied:
        say((f"Edited {result.page}.", "green"), (f" {counted(result.rounds, 'round')} · hash {result.hash}", "dim"))
    else:
        fix = (
            f"It waits in `kbc review {result.held[0]}`."
            if result.held
            else "Say it another way, or use --old and --new."
        )
        print_error(f"{result.page} was not changed: {'; '.join(result.reasons)}.", fix)
    show_automatic_rebuild(result)


def _show_item(item: ReviewItem) -> None:
    say((item.id, "bold cyan"), f"  {item.reason} · {item.page}", (f" · {item.at[:10]}", "dim"))
    say(_word_diff(item.original, item.text) if item.original else _with_salient(item.text), indent=2)
    for citation in item.evidence[:5]:
        say((f"{citation.place}: ", "cyan"), _with_salient(" ".join(citation.quote.split())), indent=2)
    if item.note:
        say((item.note, "dim"), indent=2)


def _show_items(result: Review) -> None:
    for item in result.items:
        _show_item(item)
        say((f"kbc review {'|'.join(item.actions)} {item.id}", "dim"), indent=2)
    say(f"{counted(len(result.items), 'item')} in review." if result.items else "Nothing waits for review.")


def _review_each(base: KnowledgeBase) -> Review:
    items, settled = base.review().items, []
    for number, item in enumerate(items, 1):
        say()
        say((f"{number} of {len(items)}", "dim"))
        _show_item(item)
        meanings = _MEANINGS | ({"keep": "put it back on the page"} if item.owner == "user" else {})
        choices = {action[0]: action for action in item.actions} | {"l": "later", "q": "quit"}
        say(
            advice(
                " · ".join(
                    f"`{key}` {name}" + (f": {meanings[name]}" if name in meanings else "")
                    for key, name in choices.items()
                )
            )
        )
        while (choice := choices.get(typer.prompt("Which", default="l").strip().lower()[:1])) is None:
            say(f"Type one of {', '.join(choices)}.")
        if choice == "quit":
            break
        if choice != "later":
            try:
                done = base.review(item.id, action=choice)
            except KbcError as error:
                print_error(error.message, error.fix)
                continue
            settled += done.settled
            show_automatic_rebuild(done)
            print_notices(done)
    return Review(base.review().items, settled)


def _show_settled(result: Review) -> None:
    show_automatic_rebuild(result)
    left = f"{counted(len(result.items), 'item')} still in review." if result.items else "Nothing waits for review."
    say((f"Settled {counted(len(result.settled), 'item')}. " if result.settled else "", "green"), left)


def _show_history(result: History) -> None:
    table((), (((event.at[:16].replace("T", " "), "dim"), event.summary) for event in result.events), indent=0)
    if not result.events:
        say("Nothing has happened yet.")
    if result.snapshots:
        say()
        table(
            ("Snapshot", "Taken (UTC)", ""),
            (((s.id, "cyan"), s.at[:16].replace("T", " "), s.reason) for s in result.snapshots),
            0,
        )


def _show_diff(result: Diff) -> None:
    for page, changes in groupby(result.changes, key=lambda change: change.page):
        say((page, "cyan"))
        for change in changes:
            if change.change == "altered":
                say(("~ ", "yellow"), _word_diff(change.old, change.new), indent=2)
            else:
                say((f"+ {change.new}", "green") if change.new else (f"- {change.old}", "red"), indent=2)
    say(f"{counted(len(result.changes), 'fact')} changed between {result.old} and {result.new}.")


def _show_rollback(result: RollbackResult) -> None:
    say(
        (
            f"Restored snapshot {result.snapshot}, with {counted(result.rounds, 'round')}.",
            "green",
        )
    )
    say(advice("Automatic rebuilds are paused until you run `kbc rebuild`."))
