"""The prompts that a client offers its user, often as slash commands."""

from typing import Annotated

from pydantic import Field

_JOBS = """\
If `jobs` is above 0, you are the base's model: call `jobs`, answer each from its prompt alone with `job_reply`, and
then call `compile`, until it hands out no more. Give a judging job to a fresh context, such as a subagent."""


def ingest(source: Annotated[str, Field(description="A file or folder inside the base.")] = "") -> str:
    """Take a new source into the wiki, and say what changed."""
    first = f"Call `add` with this source: {source}" if source else "The new sources are in raw/ already."
    return f"""\
Take new sources into the kbc knowledge base.

{first}
Call `compile`. {_JOBS}
Read the source's page with `show`. Tell me what it adds, which pages changed, and any `problems`."""


def ask(question: Annotated[str, Field(description="What you want to know.")]) -> str:
    """Answer a question from the sources, with citations."""
    return f"""\
Answer this from the kbc knowledge base: {question}

Call `query`. If its evidence is thin, `search` with other words, and read around a fact with `show`. Use only what the
sources say, give each statement's source and place, and say where they disagree or are silent."""


def write(topic: Annotated[str, Field(description="What the page is about.")]) -> str:
    """Write a cited page on a topic, and keep it in the wiki."""
    return f"""\
Write a page for the kbc knowledge base on: {topic}

Gather the evidence with `search` and `show`. Then call `write` with `keep` and your own `statements`: a lead that
defines the subject, then sentences by theme, each citing its fact ids. Credit opinions, and keep the sources' numbers,
names, negations and hedges. Correct what is refused. {_JOBS}
Tell me the page's path, and what was left out."""
