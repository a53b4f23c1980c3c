"""Commands that put words to the sources."""

from typing import Annotated

import typer

from kbc.cli.guard import show_automatic_rebuild
from kbc.cli.running import Json, run
from kbc.cli.terminal import Piece, print_usage, say
from kbc.results.knowledge import Answer, SearchResult

Words = Annotated[list[str], typer.Argument(metavar="TEXT", help="Quotes around it are optional.")]


def query(
    context: typer.Context,
    text: Words,
    file_back: Annotated[
        bool, typer.Option("--file-back", help="Keep the answer in the wiki. Each page touched gains a round.")
    ] = False,
    json: Json = False,
) -> None:
    """Answer a question in cited statements."""
    run(context, json, lambda base: base.query(" ".join(text), file_back), _show_answer)


def search(
    context: typer.Context,
    text: Words,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most hits to list.")] = 10,
    json: Json = False,
) -> None:
    """List the sentences of raw that match best."""
    run(context, json, lambda base: base.search(" ".join(text), limit), _show_hits)


def _show_answer(answer: Answer) -> None:
    if not answer.answered:
        say((answer.answer, "yellow"))
    if any(statement.disputed for statement in answer.statements):
        say(("The sources disagree.", "bold yellow"))
    for statement in answer.statements:
        label = "synthesis, not evidence" if statement.synthesis else statement.verdict
        marks: list[Piece] = [] if statement.verdict == "supported" else [(f"[{label}] ", "bold yellow")]
        say(*marks, statement.text)
        if statement.reason and not statement.synthesis:
            say((statement.reason, "yellow"), indent=2)
        for place, fact in dict.fromkeys((citation.place, citation.fact) for citation in statement.citations):
            say((place, "cyan"), (f"  {fact}", "dim"), indent=2)
    print_usage(answer.usage)
    if answer.filed:
        say(("Filed: ", "green"), ", ".join(answer.filed))
    show_automatic_rebuild(answer)


def _show_hits(result: SearchResult) -> None:
    for hit in result.hits:
        say((hit.place, "cyan"), (f"  {hit.fact}", "dim"))
        say(hit.text, indent=2)
    if not result.hits:
        say(("Nothing in the sources matches.", "yellow"))
