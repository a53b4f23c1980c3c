"""The one way to an LLM: stored replies first, then the command, the endpoint or an agent."""

import copy
import queue
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kbc.config import LlmSettings
from kbc.errors import ModelError, UsageError
from kbc.models.jobs import AGENT, post_job, withdraw_job
from kbc.models.prompt import NoReply, Prompt, Reply
from kbc.models.replies import ReplyStore
from kbc.models.route import COMMAND, waits_for_agent
from kbc.models.usage import Meter
from kbc.progress import Progress, no_progress

if TYPE_CHECKING:
    from kbc.models.caller import Caller

Outcome = Reply | NoReply | ModelError
_Finished = queue.SimpleQueue[tuple[str, Exception | None]]
_AGENT_CONTEXT_TOKENS = 100_000
_STEP = "Asking the model"


class Llm:
    """Serves one command: its usage, its budget and a failure that stops the run all last as long as it does.

    `fresh` ignores replies that earlier commands stored. `dry_run` calls and writes nothing, and estimates the usage.
    `private` keeps new replies out of the committed folder.
    """

    def __init__(
        self,
        model: str,
        settings: LlmSettings,
        root: Path | None,
        *,
        fresh: bool = False,
        dry_run: bool = False,
        private: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        self.model, self.settings, self.fresh = model, settings, fresh
        self._root, self._dry_run, self._private, self._progress = root, dry_run, private, progress
        self._store = ReplyStore(root) if root else None
        self._meter = Meter(settings)
        self._callers: dict[str, Caller] = {}
        self._known: dict[str, Reply | NoReply] = {}
        self.usage = self._meter.usage
        self.usage.estimated = dry_run

    @property
    def awaited(self) -> set[str]:
        """The keys of the prompts that have no reply yet."""
        return {key for key, reply in self._known.items() if reply is NoReply.PENDING}

    def sibling(self, model: str) -> "Llm":
        """A client for another model, such as the judge, with this one's budget, usage and flags."""
        sibling = copy.copy(self)
        sibling.model = model
        return sibling

    @property
    def posts_jobs(self) -> bool:
        """Whether prompts wait for an agent instead of being sent."""
        return waits_for_agent(self.model)

    @property
    def context_tokens(self) -> int:
        """For reading, writing and judging. A coding agent's context is large unless a setting says otherwise."""
        is_unset = self.settings.context_tokens == LlmSettings().context_tokens
        return _AGENT_CONTEXT_TOKENS if is_unset and self.model in (AGENT, COMMAND) else self.settings.context_tokens

    def expect(self, calls: int, prompt_tokens: int, reply_tokens: int) -> None:
        """Adds to a dry run's estimate the calls whose prompts depend on replies that it does not have."""
        for _ in range(calls) if self._dry_run and not self.posts_jobs else ():
            self._meter.count_call(prompt_tokens // calls, reply_tokens // calls, estimated=True)

    def ask_all(self, prompts: Sequence[Prompt]) -> list[Outcome]:
        """An outcome for each prompt, in order. One prompt's failure costs no other its reply."""
        keys = [prompt.key(self.model) for prompt in prompts]
        missing = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if not self._recall(key, prompt)}
        failures: dict[str, ModelError] = {}
        if self._dry_run or self.posts_jobs:
            for key, prompt in missing.items():
                self._defer(prompt)
                self._known[key] = NoReply.PENDING
        elif missing:
            failures = self._call_all(missing)
        return [failures[key] if key in failures else self._known[key] for key in keys]

    def ask(self, prompt: Prompt) -> Reply | NoReply:
        if self.posts_jobs and not prompt.shareable:
            raise UsageError(
                "This needs a model at an endpoint, and the model here is the agent.",
                "Name another in KBC_MODEL, or set KBC_MODEL_COMMAND. "
                "To change a page yourself, use `kbc edit PAGE --old A --new B`.",
            )
        [outcome] = self.ask_all([prompt])
        if isinstance(outcome, ModelError):
            raise outcome
        return outcome

    def _recall(self, key: str, prompt: Prompt) -> bool:
        if key in self._known:
            return True
        if self.fresh or self._store is None:
            return False
        shared = self._store.find(key, prompt.job, committed=True) if prompt.shareable else None
        found = shared or self._store.find(key, prompt.job, committed=False)
        if found is None or (found is NoReply.TOO_LONG and not prompt.divisible):
            return False
        if shared is None and self._commits(prompt) and not self._dry_run:
            self._store.save(key, prompt.job, self.model, found, committed=True)
        self._withdraw_job(prompt)
        self._known[key] = found
        self.usage.reused += found is not NoReply.TOO_LONG
        return True

    def _commits(self, prompt: Prompt) -> bool:
        return prompt.shareable and not self._private

    def _defer(self, prompt: Prompt) -> None:
        if not self.posts_jobs:
            self._meter.count_call(prompt.tokens, prompt.likely_reply, estimated=True)
        elif self._root and self._commits(prompt) and not self._dry_run:
            post_job(self._root, prompt)

    def _withdraw_job(self, prompt: Prompt) -> None:
        if self.model == AGENT and self._root and not self._dry_run and not self._private:
            withdraw_job(self._root, prompt)

    def _call_all(self, prompts: dict[str, Prompt]) -> dict[str, ModelError]:
        self._progress(_STEP, 0, len(prompts))
        try:
            caller = self._caller()
        except ModelError as error:
            return dict.fromkeys(prompts, error)
        waiting = list(reversed(prompts.items()))
        finished: _Finished = queue.SimpleQueue()
        failures = {}
        try:
            # Daemon threads, unlike an executor's, let Ctrl-C end the process while calls are in flight.
            for _ in range(min(self.settings.concurrency, len(prompts))):
                threading.Thread(target=self._work, args=(caller, waiting, finished), daemon=True).start()
            for done in range(1, len(prompts) + 1):
                key, failure = finished.get()
                if isinstance(failure, ModelError):
                    failures[key] = failure
                elif failure:
                    raise failure
                self._progress(_STEP, done, len(prompts))
        except BaseException:
            caller.interrupt()
            raise
        return failures

    def _caller(self) -> "Caller":
        from kbc.models.callers import caller_for

        if self.model not in self._callers:
            self._callers[self.model] = caller_for(self.model, self.settings, self._meter)
        return self._callers[self.model]

    def _work(self, caller: "Caller", waiting: list[tuple[str, Prompt]], finished: _Finished) -> None:
        while True:
            try:
                key, prompt = waiting.pop()
            except IndexError:
                return
            try:
                self._keep(key, prompt, caller.ask(prompt))
            except Exception as error:
                finished.put((key, error))
            else:
                finished.put((key, None))

    def _keep(self, key: str, prompt: Prompt, reply: Reply | NoReply) -> None:
        if self._store:
            self._store.save(key, prompt.job, self.model, reply, committed=self._commits(prompt))
        self._withdraw_job(prompt)
        self._known[key] = reply
