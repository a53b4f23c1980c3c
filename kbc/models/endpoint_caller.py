"""Getting one usable reply out of an endpoint, and adapting to it on the way."""

import json
import re
from dataclasses import dataclass, field

from kbc.config import SETTINGS_FILE, LlmSettings
from kbc.errors import ModelError
from kbc.models.caller import LONGEST_PAUSE_SECONDS, RAISE_THE_TIME_OUT, TRY_AGAIN, Attempt, Caller, too_long
from kbc.models.dialect import JSON_MODES, Dialect
from kbc.models.endpoint import TIMED_OUT, UNREACHABLE, Completion, Endpoint, Failure
from kbc.models.prompt import NoReply, Prompt, Reply, UnusableReplyError
from kbc.models.shapes import checked_reply, opens_with_thoughts
from kbc.models.usage import Meter
from kbc.text.size import estimate_tokens

_SMALLEST_CUT_PROMPT = 256
_OVERFLOW = re.compile(
    r"context[_ ](?:size|length|window)|(?:prompt|input) is too long|input token count|too many tokens(?! per)", re.I
)
_OVER_THE_RATE_ALONE = re.compile(r"request too large for", re.I)
_UNFINISHED = re.compile(r"could not finish the message", re.I)
_NO_SUCH_MODEL = re.compile(
    r"(?:not a valid|invalid|unknown|no such) model\b|\bmodel(?: \S+)?[ _](?:is |does )?not[ _](?:found|exist)", re.I
)
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|balance|credits)|credit balance", re.I)
_BAD_KEY = re.compile(r"api[_ ]key", re.I)
_STOPS_THE_RUN = {
    401: "Check OPENAI_API_KEY.",
    402: "Add credit to the account, then run the command again; replies so far are stored.",
    404: "Check the model's name, and that OPENAI_BASE_URL is the API's root, which usually ends in /v1.",
    405: "Check that OPENAI_BASE_URL is the API's root, which usually ends in /v1.",
}


@dataclass
class _Attempt(Attempt):
    dialect: Dialect = field(default_factory=Dialect)
    went_alone: bool = False


class EndpointCaller(Caller):
    def __init__(self, model: str, settings: LlmSettings, meter: Meter) -> None:
        super().__init__(model, settings, meter)
        self.endpoint = Endpoint(settings.timeout_seconds)
        self.dialect = Dialect(temperature=settings.temperature)
        """What last worked."""

    @property
    def address(self) -> str:
        return self.endpoint.address

    @property
    def json_mode(self) -> str:
        return JSON_MODES[self.dialect.json_mode]

    def ask(self, prompt: Prompt) -> Reply | NoReply:
        attempt = _Attempt(prompt, dialect=self.dialect)
        outcome: Reply | NoReply | None = None
        while outcome is None:
            response = self._send(attempt)
            if isinstance(response, Failure):
                outcome = self._after_failure(response, attempt)
            else:
                outcome = self._after_completion(response, attempt)
        return outcome

    def _send(self, attempt: _Attempt) -> Completion | Failure:
        limit = attempt.dialect.reply_limit(attempt.prompt)
        with self._calling(attempt.text, limit):
            attempt.went_alone = self._one_at_a_time
            response = self.endpoint.send(self._model, attempt.text, attempt.dialect.parameters(attempt.prompt))
            if isinstance(response, Failure) and _UNFINISHED.search(response.message):
                # An error in form, but a reply in cost: all of its room went on thinking.
                response = Completion("", "", "", True, None, limit, limit)
            if isinstance(response, Completion):
                self._count_answer(
                    response.prompt_tokens or estimate_tokens(attempt.text),
                    response.completion_tokens or estimate_tokens(response.content + response.reasoning),
                    limit,
                    estimated=response.prompt_tokens is None,
                )
            return response

    def _after_completion(self, completion: Completion, attempt: _Attempt) -> Reply | NoReply | None:
        prompt = attempt.prompt
        if completion.refusal:
            raise UnusableReplyError(f"The model refused: {completion.refusal}", "Try another model.")
        if _was_cut_silently(prompt, completion):
            return too_long(prompt, f"The endpoint read only {completion.prompt_tokens} tokens of the prompt.")
        if completion.cut_off:
            thought = completion.reasoning or completion.reasoning_tokens or opens_with_thoughts(completion.content)
            if thought and (adapted := attempt.dialect.after_long_thought()):
                attempt.dialect = adapted
                return None
            self.dialect = attempt.dialect
            return too_long(prompt, "The model's reply was cut off.")
        content = _content(completion, prompt)
        reply = self._read(content, attempt)
        if reply is None:
            if not content.strip():
                # Some servers fall silent under a constraint.
                attempt.dialect = attempt.dialect.unconstrained()
            return None
        self.dialect = attempt.dialect
        return checked_reply(prompt.job, json.loads(self.endpoint.without_key(json.dumps(reply))))

    def _after_failure(self, failure: Failure, attempt: _Attempt) -> NoReply | None:
        prompt, status, message = attempt.prompt, failure.status, failure.message
        how = {UNREACHABLE: "cannot be reached", TIMED_OUT: "timed out"}.get(status, f"failed with status {status}")
        said = f"The endpoint {self.endpoint.address} {how}: {message.rstrip('.')}."
        if fix := _fix_that_no_retry_brings(failure):
            raise self.stop(ModelError(said, fix))
        if status == 413 or _OVER_THE_RATE_ALONE.search(message):
            return too_long(prompt, said)
        if status != 429 and _OVERFLOW.search(message):
            return self._after_overflow(status, said, attempt)
        adapted = attempt.dialect.after_complaint(message, prompt) if status in (400, 422, 500, 501) else None
        if status in (400, 422):
            adapted = adapted or attempt.dialect.looser(prompt)
        if adapted:
            attempt.dialect = adapted
            return None
        may_pass = status in (UNREACHABLE, TIMED_OUT, 409, 429) or status >= 500
        if not (may_pass and self._may_try_again(attempt, rate_limited=status == 429)):
            raise self._lost(status, said)
        self._wait(failure, attempt, said)
        return None

    def _after_overflow(self, status: int, said: str, attempt: _Attempt) -> NoReply | None:
        """A server's own error means that its calls share one context, which others may have filled."""
        if status < 500:
            return too_long(attempt.prompt, said)
        self._one_at_a_time = True
        if not attempt.went_alone:
            return None
        if not self._may_try_again(attempt, rate_limited=False):
            return too_long(attempt.prompt, said)
        self._pause(attempt, rate_limited=False)
        return None

    def _lost(self, status: int, said: str) -> ModelError:
        if status == UNREACHABLE:
            proxy = (
                " A proxy is set: check it too, or name the host in NO_PROXY." if self.endpoint.may_use_proxy else ""
            )
            return self.stop(ModelError(said, f"Start the server, or correct OPENAI_BASE_URL.{proxy}"))
        error = ModelError(said, RAISE_THE_TIME_OUT if status == TIMED_OUT else TRY_AGAIN)
        # A few prompts that are always turned down must not hold up the rest on every run.
        return error if status in (400, 422) else self._give_up(error)

    def _wait(self, failure: Failure, attempt: _Attempt, said: str) -> None:
        if failure.retry_after is not None:
            if failure.retry_after > LONGEST_PAUSE_SECONDS:
                pause = f"It asks for a pause of {failure.retry_after:,.0f} seconds. Try then."
                raise self.stop(ModelError(said, pause))
            self._pause_every_call(failure.retry_after)
        # An endpoint whose own figure has proved too short gets the growing pause as well.
        if failure.retry_after is None or attempt.failures > 1:
            self._pause(attempt, rate_limited=failure.status == 429)


def _fix_that_no_retry_brings(failure: Failure) -> str:
    status, message = failure.status, failure.message
    if _NO_CREDIT.search(message):
        status = 402
    elif status in (400, 403) and _BAD_KEY.search(message):
        status = 401
    elif status in (400, 403, 422) and _NO_SUCH_MODEL.search(message):
        return f"Correct the model's name, in KBC_MODEL or {SETTINGS_FILE}."
    elif 300 <= status < 400:
        return "kbc follows no redirect. Set OPENAI_BASE_URL to the final address."
    return _STOPS_THE_RUN.get(status, "")


def _content(completion: Completion, prompt: Prompt) -> str:
    """Some servers file the JSON under reasoning. A draft in the midst of thoughts does not count."""
    reasoning = completion.reasoning.strip()
    misfiled = prompt.job != "text" and reasoning.startswith("{") and reasoning.endswith("}")
    return reasoning if misfiled and not completion.content.strip() else completion.content


def _was_cut_silently(prompt: Prompt, completion: Completion) -> bool:
    """Whether the endpoint counted fewer tokens than even a thrifty tokenizer would."""
    squeezed = re.sub(r"(.)\1{2,}", r"\1", prompt.text)
    ascii_characters = len(squeezed.encode("ascii", "ignore"))
    fewest = ascii_characters / 6 + (estimate_tokens(squeezed) - ascii_characters / 4) * 0.4
    return completion.prompt_tokens is not None and _SMALLEST_CUT_PROMPT <= completion.prompt_tokens < fewest
