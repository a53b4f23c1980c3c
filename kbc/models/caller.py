"""What every way of calling a model shares: the budget, trying again, and knowing when to stop."""

import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kbc.config import SETTINGS_FILE, LlmSettings
from kbc.errors import ModelError
from kbc.models.prompt import TOKENIZER_MARGIN, NoReply, Prompt, Reply, UnusableReplyError
from kbc.models.shapes import read_reply
from kbc.models.usage import Meter
from kbc.text.size import estimate_tokens

TRY_AGAIN = "Run the command again; replies so far are stored. `kbc doctor` checks the model."
RAISE_THE_TIME_OUT = f"Raise llm.timeout_seconds or lower llm.concurrency in {SETTINGS_FILE}."
LONGEST_PAUSE_SECONDS = 120
_FIRST_PAUSE_SECONDS = 0.5
_RATE_LIMIT_FACTOR = 12
"""Makes the four pauses of the default retries outlast a limit per minute: 6, 12, 24 and 48 seconds."""
_UNUSABLE_REPLY_RETRIES = 2
_FAILURES_IN_A_ROW = 8


@dataclass
class Attempt:
    """Where one prompt stands."""

    prompt: Prompt
    reminder: str = ""
    failures: int = 0
    unusable: int = 0
    answers_seen: int = 0
    """How many calls of the run had been answered when this one last failed."""

    @property
    def text(self) -> str:
        return self.prompt.text + self.reminder


class Caller(ABC):
    """Shared by the threads of one command."""

    def __init__(self, model: str, settings: LlmSettings, meter: Meter) -> None:
        self._model, self._settings, self._meter = model, settings, meter
        self._stopped = threading.Event()
        self._stop_reason: ModelError | None = None
        self._quiet_until = 0.0
        self._failures_in_a_row = 0
        self._answers = 0
        self._overrun = 0
        self._flight = threading.Condition()
        self._in_flight = 0
        self._one_at_a_time = False

    @property
    @abstractmethod
    def address(self) -> str:
        """Who is called, without any secret."""

    @property
    def json_mode(self) -> str:
        return "the prompt alone"

    @abstractmethod
    def ask(self, prompt: Prompt) -> Reply | NoReply: ...

    def stop(self, reason: ModelError) -> ModelError:
        """Makes every further call fail at once, for the first reason given."""
        self._stop_reason = self._stop_reason or reason
        self._stopped.set()
        return self._stop_reason

    def interrupt(self) -> None:
        self.stop(ModelError("The run was interrupted.", "Run the command again; replies so far are stored."))

    @contextmanager
    def _calling(self, text: str, reply_tokens: int) -> Iterator[None]:
        """Waits for any pause to end, and for room in the budget. An error within stops the run."""
        while not self._stopped.is_set() and (pause := self._quiet_until - time.monotonic()) > 0:
            self._stopped.wait(pause)
        expected = int(estimate_tokens(text) * TOKENIZER_MARGIN) + reply_tokens
        try:
            with self._turn(), self._meter.holding(expected + self._overrun):
                if self._stop_reason:
                    raise self._stop_reason
                yield
        except ModelError as error:
            raise self.stop(error).with_traceback(None) from None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._flight:
            self._flight.wait_for(lambda: not (self._in_flight and self._must_go_alone()))
            self._in_flight += 1
        try:
            yield
        finally:
            with self._flight:
                self._in_flight -= 1
                self._flight.notify_all()

    def _must_go_alone(self) -> bool:
        """Under a budget the first call does, to learn what a call really costs."""
        return self._one_at_a_time or bool(self._settings.token_budget and not self._answers)

    def _count_answer(self, prompt_tokens: int, reply_tokens: int, reply_limit: int, *, estimated: bool) -> None:
        self._meter.count_call(prompt_tokens, reply_tokens, estimated=estimated)
        # A model that went past its limit once will do so again, and the budget must allow for that.
        self._overrun = max(self._overrun, reply_tokens - reply_limit)
        self._failures_in_a_row = 0
        self._answers += 1

    def _may_try_again(self, attempt: Attempt, *, rate_limited: bool) -> bool:
        if rate_limited and attempt.failures >= self._settings.retries:
            # A refusal comes at once, and the answer to the call that took its turn much later.
            with self._flight:
                self._flight.wait_for(lambda: not self._in_flight or self._answers > attempt.answers_seen)
        if rate_limited and self._answers > attempt.answers_seen:
            # The limit lets calls through, and this one only lost its turn.
            attempt.failures = 0
        attempt.answers_seen = self._answers
        attempt.failures += 1
        return attempt.failures <= self._settings.retries

    def _read(self, content: str, attempt: Attempt) -> Reply | None:
        """None means: ask again."""
        try:
            return read_reply(attempt.prompt.job, content)
        except ValueError as fault:
            attempt.unusable += 1
            if attempt.unusable > min(self._settings.retries, _UNUSABLE_REPLY_RETRIES):
                raise UnusableReplyError(f"The model's reply cannot be used: {fault}.", TRY_AGAIN) from None
            if content.strip() and attempt.prompt.job != "text":
                attempt.reminder = f"\n\nAn earlier reply could not be used ({fault}). Reply with the JSON alone."
            return None

    def _give_up(self, error: ModelError) -> ModelError:
        self._failures_in_a_row += 1
        return self.stop(error) if self._failures_in_a_row >= _FAILURES_IN_A_ROW else error

    def _pause(self, attempt: Attempt, *, rate_limited: bool) -> None:
        pause = _FIRST_PAUSE_SECONDS * 2 ** min(attempt.failures - 1, 10) * random.uniform(1, 1.25)
        if rate_limited:
            self._pause_every_call(min(pause * _RATE_LIMIT_FACTOR, LONGEST_PAUSE_SECONDS))
        else:
            self._stopped.wait(min(pause, LONGEST_PAUSE_SECONDS))

    def _pause_every_call(self, seconds: float) -> None:
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)


def too_long(prompt: Prompt, said: str) -> NoReply:
    if prompt.divisible:
        return NoReply.TOO_LONG
    raise ModelError(said, f"Set llm.context_tokens in {SETTINGS_FILE} to the server's context size, or enlarge that.")
