"""Commands that give knowledge out."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kbc.cli.running import Json, run
from kbc.cli.terminal import advice, plain, say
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
    json: Json = False,
) -> None:
    """Assemble a cited brief from facts. It never goes back into the wiki."""
    run(context, json, lambda base: base.write(" ".join(topic), output=output), _show_brief)


def _show_brief(brief: Brief) -> None:
    if not brief.facts:
        say((f"The sources say nothing about {brief.topic}.", "yellow"), stderr=True)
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
