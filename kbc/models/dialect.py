"""The request parameters that an endpoint accepts, learned from what it turns down."""

import re
from dataclasses import dataclass, replace
from typing import Any

from kbc.models.prompt import Prompt
from kbc.models.shapes import reply_schema

JSON_MODES = ("json_schema", "json_schema without bounds", "json_object", "the prompt alone")
_THINKING_TOKENS = 8192
_EFFORTS = (None, "none", "low", None)
"""Not sent until thinking crowds out a reply; then each value in turn, for as long as the endpoint objects."""
_NAMES_JSON_MODE = re.compile(r"response[_ ]?(?:format|schema)|json[_ ]?(?:schema|object|mode)|grammar", re.I)


@dataclass(frozen=True)
class Dialect:
    json_mode: int = 0
    # Ollama ignores max_completion_tokens without a word, whereas models that reject max_tokens say so.
    limit_name: str = "max_tokens"
    most_reply_tokens: int = 1 << 30
    temperature: float | None = 0
    effort: int = 0
    thinking_tokens: int = 0

    def reply_limit(self, prompt: Prompt) -> int:
        return min(prompt.reply_limit + self.thinking_tokens, self.most_reply_tokens)

    def parameters(self, prompt: Prompt) -> dict[str, Any]:
        parameters: dict[str, Any] = {self.limit_name: self.reply_limit(prompt)}
        if self.temperature is not None:
            parameters["temperature"] = self.temperature
        if _EFFORTS[self.effort]:
            parameters["reasoning_effort"] = _EFFORTS[self.effort]
        mode = "" if prompt.job == "text" else JSON_MODES[self.json_mode]
        if mode.startswith("json_schema"):
            schema = reply_schema(prompt.job, prompt.numbered, prompt.most_items, bounded=mode == "json_schema")
            described = {"name": prompt.job, "strict": True, "schema": schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": described}
        elif mode == "json_object":
            parameters["response_format"] = {"type": "json_object"}
        return parameters

    def after_complaint(self, complaint: str, prompt: Prompt) -> "Dialect | None":
        """The same without the parameter that an error names, if it names one."""
        if self.limit_name == "max_tokens" and "max_tokens" in complaint and _is_unknown(complaint):
            return replace(self, limit_name="max_completion_tokens", thinking_tokens=_THINKING_TOKENS)
        if self.limit_name in complaint and self.reply_limit(prompt) > 2048:
            return replace(self, most_reply_tokens=self.reply_limit(prompt) // 2)
        if self.temperature is not None and "temperature" in complaint.lower():
            return replace(self, temperature=None)
        if _EFFORTS[self.effort] and re.search("reasoning|think", complaint, re.I):
            return replace(self, effort=self.effort + 1)
        return self.looser(prompt) if _NAMES_JSON_MODE.search(complaint) else None

    def looser(self, prompt: Prompt) -> "Dialect | None":
        if prompt.job == "text" or self.json_mode + 1 == len(JSON_MODES):
            return None
        return replace(self, json_mode=self.json_mode + 1)

    def unconstrained(self) -> "Dialect":
        return replace(self, json_mode=len(JSON_MODES) - 1)

    def after_long_thought(self) -> "Dialect | None":
        """Asks for less thinking, and failing that makes room for it."""
        if not self.effort:
            return replace(self, effort=1)
        return None if self.thinking_tokens else replace(self, thinking_tokens=_THINKING_TOKENS)


def _is_unknown(complaint: str) -> bool:
    return re.search("unsupported|not supported|unknown|unrecognized|instead", complaint, re.I) is not None
