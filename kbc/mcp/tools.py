"""The tools. None accepts changed raw, overrides a regression, or reaches outside the base.

A tool returns the library's result. Its `offset` is applied when that becomes a reply.
"""

from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field

from kbc.config import load_settings
from kbc.errors import UsageError
from kbc.knowledge_base import KnowledgeBase
from kbc.results.adoption import AdoptResult, CheckResult
from kbc.results.changes import EditResult
from kbc.results.guard import LintResult, RebuildResult, Status
from kbc.results.jobs import Jobs
from kbc.results.knowledge import Answer, Brief, FactView, PageView, SearchResult
from kbc.results.sources import AddResult, CompileResult

Offset = Annotated[int, Field(ge=0, description="To read on: the `next_offset` of the reply before.")]
Source = Annotated[str | None, Field(description="Only sources with this in their path or title.")]
Author = Annotated[str | None, Field(description="Only sources with this in their author's name.")]
Date = Annotated[str | None, Field(description="The source's date: YYYY, YYYY-MM or YYYY-MM-DD.")]


class Statement(BaseModel):
    text: str = Field(description="One short sentence that stands alone.")
    citations: list[str | dict[str, Any]] = Field(default=[], description="The `fact` ids of its evidence.")


class PageStatement(Statement):
    heading: str = Field(default="", description="The heading of the section that it opens.")
    new_paragraph: bool = False
    conclusion: bool = Field(default=False, description="It follows from its citations, and no source says it.")


class ReadingTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def search(
        self,
        text: str,
        limit: Annotated[int, Field(ge=1)] = 10,
        source: Source = None,
        author: Author = None,
        since: Date = None,
        until: Date = None,
        passages: Annotated[bool, Field(description="Whole paragraphs, at most 5, to write from.")] = False,
    ) -> SearchResult:
        """Find the sentences of the sources that match best, at most 25. Each hit's `fact` id can be shown or cited."""
        most = min(limit, 5 if passages else 25)
        return self._base.search(text, most, source=source, author=author, since=since, until=until, passages=passages)

    def show(
        self,
        name: Annotated[str, Field(description='A page\'s path or title, a fact id, or "index".')],
        offset: Offset = 0,
    ) -> PageView | FactView:
        """Read a page, with the `hash` that `edit` takes; or a fact's quote with the text around it."""
        return self._base.show(name)

    def query(
        self, text: str, source: Source = None, author: Author = None, since: Date = None, until: Date = None
    ) -> Answer:
        """Answer a question with citations, if the sources can. To keep an answer, use `file_back`."""
        return self._base.query(text, source=source, author=author, since=since, until=until)

    def status(self) -> Status:
        """The guard's state, the pages nearest their limits, unsettled sources, and what to do next."""
        status = self._base.status()
        status.pages.sort(key=lambda page: (page.fidelity, -page.rounds))
        return status

    def lint(self, ignore: list[str] | None = None, offset: Offset = 0) -> LintResult:
        """Check the wiki against the sources. Findings come worst first; `ignore` names rules to leave out."""
        return self._base.lint(ignore=ignore or ())

    def jobs(self, limit: Annotated[int, Field(ge=1)] = 1, id: str | None = None, offset: Offset = 0) -> Jobs:
        """When you are the base's model: the next prompts to answer, at most 3. Send each reply to `job_reply`.

        A long prompt comes in parts: while there is a `next_offset`, call again with it and the job's `id`.
        """
        if offset and not id:
            raise UsageError("An offset needs the id of its job.", "Give `id` too.")
        return self._base.jobs(id, limit=min(limit, 3))


class WritingTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def file_back(self, question: str, statements: list[Statement] | None = None) -> Answer:
        """Keep an answer in the wiki: your own `statements`, or without them the answer that `query` gives.

        A statement is filed if its citations support it, or as labelled synthesis if it compares several cited facts.
        Any other is held for the user, and its `reason` says what to correct. Each page touched gains a round.
        """
        if statements is None:
            return self._base.query(question, file_back=True)
        return self._base.file_back(question, [statement.model_dump() for statement in statements])

    def write(
        self,
        topic: str,
        keep: bool = False,
        kind: Annotated[str | None, Field(description='From schema/pages.yaml, such as "person" or "essay".')] = None,
        brief: Annotated[str, Field(description="What the page should do.")] = "",
        outline: Annotated[list[str] | None, Field(description="Its headings.")] = None,
        statements: list[PageStatement] | None = None,
        offset: Offset = 0,
    ) -> Brief:
        """A cited brief on a topic. With `keep` it is a page of the wiki, which every rebuild keeps.

        The other arguments are for a kept page. `statements` are your own sentences for it, verified as in `file_back`.
        """
        if keep and offset:
            raise UsageError("Reading on would write the page again.", "Call `show` with its `page` and this offset.")
        own = [statement.model_dump() for statement in statements or ()]
        return self._base.write(topic, keep=keep, kind=kind, brief=brief, outline=outline or (), statements=own)

    def edit(self, page: str, old: str, new: str, hash: str | None = None) -> EditResult:
        """Replace `old`, copied exactly from `show` and occurring once, with `new`. Leave new citations to kbc.

        Text that the sources do not support, or a large removal, is held for the user: see `reasons`. It is a round.
        """
        return self._base.edit(page, old, new, hash=hash)

    def add(self, sources: Annotated[list[str], Field(description="Files or folders inside the base.")]) -> AddResult:
        """Copy files into raw/ as sources; then call `compile`. Only the user can add a URL or an outside file."""
        return self._base.add(*map(self._inside, sources))

    def compile(self, dry_run: bool = False) -> CompileResult:
        """Bring the wiki up to date with raw/ and with answered jobs. A changed source is for the user to settle."""
        return self._base.compile(dry_run=dry_run)

    def check(self, pages: list[str] | None = None) -> CheckResult:
        """Call after editing a page's file: it counts the round, and holds the changed statements against the sources.

        It takes in new sources too. `pages` narrows the findings.
        """
        return self._base.check(*pages or ())

    def adopt(self, folder: Annotated[str | None, Field(description="Inside the base.")] = None) -> AdoptResult:
        """Put the user's own pages under the guard, in place. No page is changed."""
        return self._base.adopt(folder)

    def rebuild(self, if_due: bool = False, dry_run: bool = False, seed: int | None = None) -> RebuildResult:
        """Write every page again from the sources and zero the rounds. Only the user can publish a regression."""
        result = self._base.rebuild(if_due=if_due, dry_run=dry_run, seed=seed)
        result.checks.sort(key=lambda check: (check.verdict != "regressed", check.verdict == "same"))
        return result

    def job_reply(self, id: str, reply: dict[str, Any] | str) -> Jobs:
        """Answer a job with one JSON object in its schema. It returns the next job; after the last, call `compile`.

        `refused` lists the sentences that failed at once, each with its reason. To mend them, send the same job again.
        """
        text = reply if isinstance(reply, str) else orjson.dumps(reply).decode()
        return self._base.jobs(id, text, limit=1)

    def _inside(self, source: str) -> Path:
        root = self._base.root
        path = (root / source.replace("\0", "")).resolve()
        if "://" in source or not path.is_relative_to(root):
            raise UsageError(f"{source} is outside the base.", "Ask the user to run `kbc add` on it.")
        hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
        if hidden or path.is_relative_to(root / load_settings(root).wiki):
            raise UsageError(
                f"{source} is the wiki's own or a hidden file, which is never evidence.", "Name a document."
            )
        return path
