"""Running a relay: every document in every arm takes each step together, so that their calls overlap."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kbc.errors import ModelError, UsageError
from kbc.facts import short_id
from kbc.models.llm import Llm, Outcome
from kbc.models.naming import EMBEDDED, asked_model, judging_model
from kbc.models.prompt import Prompt, UnusableReplyError
from kbc.models.route import waits_for_agent
from kbc.relay.chains import Chain, EditChain, GuardedChain, Step
from kbc.relay.documents import Document, choose_documents
from kbc.relay.prompts import page_tokens, prompt_for
from kbc.relay.report import write_report
from kbc.relay.results import RelayDocument, RelayResult
from kbc.relay.scoring import Scorer
from kbc.relay.scratch import Scratch
from kbc.relay.tally import Run, sum_up, supported_rounds
from kbc.relay.tasks import Task, schedule
from kbc.results import ModelUse, Problem
from kbc.store.layout import LOCAL
from kbc.store.outputs import check_report_name
from kbc.workspace import Workspace

REWRITE, GUARDED = "rewrite", "guarded"
ARMS = (REWRITE, "edits", GUARDED)
_MOST_TRIPS = 1000


@dataclass(frozen=True)
class RelayOptions:
    pages: Sequence[str | Path]
    trips: int
    documents: int
    size: int | None
    distractors: int
    arms: Sequence[str]
    seed: int
    dry_run: bool
    report: str | Path | None

    def __post_init__(self) -> None:
        if unknown := [arm for arm in self.arms if arm not in ARMS]:
            raise UsageError(f"There is no arm {unknown[0]!r}.", f"Choose from {', '.join(ARMS)}.")
        for name, least in (("trips", 1), ("documents", 1), ("size", 1), ("distractors", 0), ("seed", 0)):
            if (value := getattr(self, name)) is not None and value < least:
                raise UsageError(f"--{name} cannot be {value}.", f"Give a whole number from {least} up.")
        if self.trips > _MOST_TRIPS or self.seed >= 2**63:
            raise UsageError("That number is too large.", f"Give up to {_MOST_TRIPS:,} trips and 18 digits of seed.")
        if self.report:
            check_report_name(Path(self.report), (".html", ".svg"))


def relay(ws: Workspace, options: RelayOptions) -> RelayResult:
    """`ws` is the user's base, which is only read. Replies wait in its ignored folder until the run is complete."""
    model = asked_model(ws)
    if model == EMBEDDED or waits_for_agent(model):
        raise UsageError(
            "The relay measures a model at an endpoint or behind a command, and none is set.",
            "Name one in KBC_MODEL, with OPENAI_BASE_URL and OPENAI_API_KEY as needed, or set KBC_MODEL_COMMAND.",
        )
    tasks = schedule(ws.root, options.trips, options.seed)
    arms = [arm for arm in ARMS if arm in (options.arms or ARMS)]
    documents = _documents(ws, options, options.pages)
    run_id = short_id(model, repr((tasks, arms, options.seed)), *(document.text for document in documents))
    replies = ws.root / LOCAL / "relay" / run_id
    llm = Llm(model, ws.settings.llm, replies, dry_run=options.dry_run, private=True)
    result = RelayResult(model, options.trips, options.seed, options.dry_run, [], [task.name for task in tasks])
    if options.dry_run:
        _estimate(llm, _runs(ws, result, documents, arms, None), tasks)
        result.usage = _usage(llm, [])
        if GUARDED in arms and judging_model(ws.settings, model):
            ws.notify("Each step of the guarded arm that rewords a statement adds a call to the judge, or two.")
        return result

    with TemporaryDirectory(prefix="kbc-relay-", ignore_cleanup_errors=True) as folder:
        judge = judging_model(ws.settings, model)
        scratch = Scratch.of(ws, Path(folder, "base").resolve(), llm.sibling(judge) if judge else None)
        ws.progress("Rebuilding a scratch copy", 0, 1)
        scratch.rebuild()
        named = [document.excerpts[0].path for document in documents] if options.pages else []
        documents = scratch.run(lambda copy: _documents(copy, options, named))
        runs = _runs(ws, result, documents, arms, scratch)
        try:
            _pass_along(ws, llm, runs, tasks)
        except ModelError as error:
            result.problems.append(Problem("", "model", error.message, error.fix))
            ws.notify("The relay stopped early. The same command takes it up again, with the replies so far.")
    result.arms = {arm: sum_up([run for run in runs if run.arm == arm]) for arm in arms}
    result.usage = _usage(llm, scratch.spent)
    if not result.problems:
        unguarded = {name: arm for name, arm in result.arms.items() if name != GUARDED}
        result.max_page_rounds, result.advice = supported_rounds(unguarded, ws.settings.guard)
    if options.report:
        write_report(Path(options.report), result)
    if not result.problems:
        shutil.rmtree(replies, ignore_errors=True)
    return result


def _documents(ws: Workspace, options: RelayOptions, named: Sequence[str | Path]) -> list[Document]:
    return choose_documents(ws, named, options.documents, options.size, options.distractors, options.seed)


def _runs(
    ws: Workspace, result: RelayResult, documents: list[Document], arms: list[str], scratch: Scratch | None
) -> list[Run]:
    runs = []
    for number, document in enumerate(documents):
        scorer = Scorer(document.text, ws.verifier)
        pages, others = ([excerpt.path for excerpt in some] for some in (document.excerpts, document.distractors))
        result.documents.append(RelayDocument(pages, page_tokens(document.text), len(scorer.facts), others))
        for arm in arms:
            chain = Chain(document) if arm == REWRITE else EditChain(document)
            if arm == GUARDED and scratch:
                # A base each, or one document's rebuild would repair the others.
                chain = GuardedChain(document, scratch.copy(scratch.root.with_name(str(number))))
            runs.append(Run(arm, chain, scorer))
    return runs


def _instructions(tasks: list[Task]) -> list[str]:
    return [instruction for task in tasks for instruction in (task.edit, task.undo)]


def _prompts(llm: Llm, runs: list[Run], call: int, instruction: str) -> list[Prompt]:
    return [
        prompt_for(
            whole=run.chain.asks_for_whole,
            instruction=instruction,
            document=run.chain.text,
            distractors=[other.text for other in run.chain.document.distractors],
            context=llm.settings.context_tokens,
            place=f"{number} {call}",
        )
        for number, run in enumerate(runs)
    ]


def _estimate(llm: Llm, runs: list[Run], tasks: list[Task]) -> None:
    """As if each document kept its size, each reply were as long as it, and none were stored."""
    llm.fresh = True
    for call, instruction in enumerate(_instructions(tasks)):
        llm.ask_all(_prompts(llm, runs, call, instruction))


def _pass_along(ws: Workspace, llm: Llm, runs: list[Run], tasks: list[Task]) -> None:
    instructions = _instructions(tasks)
    for call, instruction in enumerate(instructions):
        ws.progress("Relaying through the model", call * len(runs), len(instructions) * len(runs))
        outcomes = llm.ask_all(_prompts(llm, runs, call, instruction))
        for outcome in outcomes:
            if isinstance(outcome, ModelError) and not isinstance(outcome, UnusableReplyError):
                raise outcome
        # No run records a step until all have taken it, so that a failure leaves the curves equally long.
        for run, step in list(zip(runs, map(_take, runs, outcomes), strict=True)):
            run.record(step)


def _take(run: Run, outcome: Outcome) -> Step:
    return run.chain.take(outcome) if isinstance(outcome, dict) else Step("unusable")


def _usage(llm: Llm, rebuilds: list[ModelUse]) -> ModelUse:
    used = llm.usage
    total = ModelUse(
        llm.model, used.calls, used.reused, used.prompt_tokens, used.completion_tokens, used.cost, used.estimated, 0, 0
    )
    for more in rebuilds:
        total.calls += more.calls
        total.prompt_tokens += more.prompt_tokens
        total.completion_tokens += more.completion_tokens
        total.cost = None if total.cost is None else total.cost + (more.cost or 0)
    return total
