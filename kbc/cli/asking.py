"""Commands that put words to the sources."""

from typing import Annotated

import typer

from kbc.cli.guard import show_automatic_rebuild
from kbc.cli.running import Json, run
from kbc.cli.terminal import Piece, print_usage, say
from kbc.knowledge_base import KnowledgeBase
from kbc.results.knowledge import Answer, Citation, Hit, SearchResult, Statement
from kbc.text.size import shorten

Words = Annotated[list[str], typer.Argument(metavar="TEXT", help="Quotes around it are optional.")]
Source = Annotated[str | None, typer.Option(help="Only sources with this in their path or title; * is a wildcard.")]
Author = Annotated[str | None, typer.Option(help="Only sources with this in their author's name.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Only sources of this year, month or day, or later.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Only sources of this year, month or day, or earlier.")]


def query(
    context: typer.Context,
    text: Words,
    file_back: Annotated[
        bool, typer.Option("--file-back", help="Keep the answer in the wiki. Each page touched gains a round.")
    ] = False,
    source: Source = None,
    author: Author = None,
    since: Since = None,
    until: Until = None,
    json: Json = False,
) -> None:
    """Answer a question in cited statements."""

    def ask(base: KnowledgeBase) -> Answer:
        _keep_models_loaded()
        return base.query(" ".join(text), file_back, source=source, author=author, since=since, until=until)

    run(context, json, ask, _show_answer)


def search(
    context: typer.Context,
    text: Words,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most hits to list.")] = 10,
    passages: Annotated[bool, typer.Option("--passages", help="List whole paragraphs instead of sentences.")] = False,
    source: Source = None,
    author: Author = None,
    since: Since = None,
    until: Until = None,
    json: Json = False,
) -> None:
    """List the sentences of raw that match best."""

    def find(base: KnowledgeBase) -> SearchResult:
        _keep_models_loaded()
        words = " ".join(text)
        return base.search(words, limit, source=source, author=author, since=since, until=until, passages=passages)

    run(context, json, find, _show_hits)


def _keep_models_loaded() -> None:
    from kbc.models.local import keep_models_loaded

    keep_models_loaded()


def _show_answer(answer: Answer) -> None:
    if not answer.answered:
        say((answer.answer, "yellow"))
    for hit in answer.nearest:
        say((f"The nearest passage does not give {answer.missing}:", "yellow"))
        _show_hit(hit)
    if any(statement.disputed for statement in answer.statements):
        say(("The sources disagree.", "bold yellow"))
    source = ""
    for statement in answer.statements:
        if answer.by_source and statement.citations and statement.citations[0].source != source:
            source = statement.citations[0].source
            say((_described(statement.citations[0]), "bold"))
        _show_statement(statement, 2 if answer.by_source else 0)
    print_usage(answer.usage)
    if answer.filed:
        say(("Filed: ", "green"), ", ".join(answer.filed))
    show_automatic_rebuild(answer)


def _show_statement(statement: Statement, indent: int) -> None:
    label = "synthesis, not evidence" if statement.synthesis else statement.verdict
    marks: list[Piece] = [] if statement.verdict == "supported" else [(f"[{label}] ", "bold yellow")]
    speaker = statement.citations[0].speaker if statement.checked_by == "quote" and statement.citations else ""
    say(*marks, _spoken(speaker, statement.text), indent=indent)
    if statement.reason and not statement.synthesis:
        say((statement.reason, "yellow"), indent=indent + 2)
    for place, fact in dict.fromkeys((citation.place, citation.fact) for citation in statement.citations):
        say((place, "cyan"), (f"  {fact}", "dim"), indent=indent + 2)


def _show_hits(result: SearchResult) -> None:
    for hit in result.hits:
        _show_hit(hit)
    if not result.hits:
        say(("Nothing in the sources matches.", "yellow"))


def _show_hit(hit: Hit) -> None:
    say((hit.place, "cyan"), (f"  {hit.fact}", "dim"))
    if hit.parts:
        say((" / ".join([_described(hit), *hit.section]), "bold"), indent=2)
    say(hit.text if hit.parts else _spoken(hit.speaker, hit.text), indent=2)


def _described(source: Citation | Hit) -> str:
    return ", ".join(filter(None, (source.title, shorten(source.author, 60), source.date)))


def _spoken(speaker: str, text: str) -> str:
    return f"{speaker}: {text}" if speaker and not text.startswith(speaker) else text
