"""Commands that give knowledge out."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, run
from kbc.cli.terminal import advice, plain, print_usage, say
from kbc.knowledge_base import KnowledgeBase
from kbc.results.knowledge import Brief, FactView, PageView
from kbc.text.size import counted


def show(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="PAGE|FACT", help="A page's path or title, or a fact's id.")],
    json: Json = False,
) -> None:
    """Print a page, or a fact's quote in its source."""
    run(context, json, lambda base: base.show(name), _show_view)


def write(
    context: typer.Context,
    topic: Annotated[list[str], typer.Argument(metavar="TOPIC", help="A topic's name, or any subject.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Make it a page of the wiki that every rebuild keeps.")] = False,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="A kind of page from schema/pages.yaml, such as essay.")
    ] = None,
    brief: Annotated[str, typer.Option(metavar="TEXT", help="What the kept page is to say or settle.")] = "",
    heading: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A section that it is to have. Repeat it for an outline.")
    ] = None,
    json: Json = False,
) -> None:
    """Write on a subject: a cited brief to take away, or a page to keep."""

    def call(base: KnowledgeBase) -> Brief:
        return base.write(" ".join(topic), output=output, keep=keep, kind=kind, brief=brief, outline=heading or ())

    run(context, json, call, _show_brief)


def _show_brief(brief: Brief) -> None:
    if not brief.facts:
        say((f"The sources say nothing about {brief.topic}.", "yellow"), stderr=True)
    elif brief.page:
        print_usage(brief.usage)
        say(("Kept: ", "green"), f"{brief.page}, from {counted(brief.facts, 'passage')}.")
        if brief.jobs:
            say(advice(f"Run `kbc jobs`: {counted(brief.jobs, 'job')} for your agent, then `kbc compile`."))
    elif brief.output:
        say((f"Wrote {brief.output}, from {counted(brief.facts, 'fact')}.", "green"))
    else:
        sys.stdout.write(plain(brief.text))


def _show_view(view: PageView | FactView) -> None:
    if isinstance(view, PageView):
        sys.stdout.write(plain(view.text))
        about = f"{view.path} · {counted(view.rounds, 'round')} · fidelity {view.fidelity:.2f} · hash {view.hash}"
        say((about, "dim"), stderr=True)
        return
    say((view.text, "bold"))
    say((view.place, "cyan"), "  " + " › ".join([view.title, *view.section]), (f"  ({view.verifier})", "dim"))
    say()
    say(
        (f"{view.before} " if view.before else "", "dim"),
        (view.evidence, "reverse"),
        (f" {view.after}", "dim"),
        indent=2,
    )
    say()
    if " ".join(view.quote.split()) != " ".join(view.evidence.split()):
        say(("As written: ", "dim"), view.quote)
    say(advice(f"On {', '.join(view.pages)}" if view.pages else "On no page; `kbc search` finds it in the index."))
