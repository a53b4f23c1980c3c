"""Getting one usable reply out of the user's command."""

import re

from kbc.config import LlmSettings
from kbc.errors import ModelError
from kbc.models.caller import RAISE_THE_TIME_OUT, Attempt, Caller, too_long
from kbc.models.command import MOST_OUTPUT_BYTES, Command, Run
from kbc.models.prompt import NoReply, Prompt, Reply
from kbc.models.route import COMMAND_VARIABLE
from kbc.models.usage import Meter
from kbc.text.size import estimate_tokens, shorten

_OVERFLOW = re.compile(r"(?:prompt|input) is too long|exceeds? the (?:\w+ )?context|context_length_exceeded", re.I)
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests|\b429\b", re.I)
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_LINES_TOLD = 4
_TRY_IT = (
    f"Try {COMMAND_VARIABLE} by hand with a prompt on stdin. It runs in an empty folder, so it needs full paths. "
    "Replies so far are stored."
)


class CommandCaller(Caller):
    def __init__(self, line: str, model: str, settings: LlmSettings, meter: Meter) -> None:
        super().__init__(model, settings, meter)
        self._command = Command(line, settings.timeout_seconds)

    @property
    def address(self) -> str:
        return f"`{self._command.name}`"

    def ask(self, prompt: Prompt) -> Reply | NoReply:
        attempt = Attempt(prompt)
        outcome: Reply | NoReply | None = None
        while outcome is None:
            with self._calling(attempt.text, prompt.reply_limit):
                run = self._command.run(self._model, attempt.text)
                answered = run.exit_code == 0 and not run.flooded
                if answered:
                    tokens = estimate_tokens(attempt.text), estimate_tokens(run.output)
                    self._count_answer(*tokens, prompt.reply_limit, estimated=True)
            outcome = self._read(run.output, attempt) if answered else self._after_failure(run, attempt)
        return outcome

    def interrupt(self) -> None:
        super().interrupt()
        self._command.close()

    def _after_failure(self, run: Run, attempt: Attempt) -> NoReply | None:
        if run.flooded:
            raise self.stop(
                ModelError(f"The command {self.address} printed over {MOST_OUTPUT_BYTES:,} bytes.", _TRY_IT)
            )
        complaint = _last_words(run, attempt.text)
        if run.exit_code is None:
            said = f"The command {self.address} gave no reply within {self._settings.timeout_seconds:g} seconds."
            error = ModelError(said, RAISE_THE_TIME_OUT)
        else:
            said = f"The command {self.address} exited with {run.exit_code}: {complaint or 'it printed nothing'}."
            error = ModelError(said, _TRY_IT)
            if _OVERFLOW.search(complaint):
                return too_long(attempt.prompt, said)
        rate_limited = _RATE_LIMIT.search(complaint) is not None
        if not self._may_try_again(attempt, rate_limited=rate_limited):
            raise self._give_up(error)
        self._pause(attempt, rate_limited=rate_limited)
        return None


def _last_words(run: Run, prompt_text: str) -> str:
    """Agents complain on either stream. Some echo the prompt, and a source's words must not pass for a complaint."""
    words = []
    for stream in (run.output, run.errors):
        lines = [line.strip() for line in _TERMINAL_CODES.sub("", stream).splitlines() if line.strip()]
        words += [shorten(line, 200) for line in lines[-_LINES_TOLD:] if line not in prompt_text]
    return "".join(char if char.isprintable() else " " for char in " ".join(words)).rstrip(".")
