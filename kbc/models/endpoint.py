"""One request to an OpenAI-compatible endpoint, with every kind of response brought to two forms."""

import json
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from kbc.errors import ModelError
from kbc.text.size import shorten

if TYPE_CHECKING:
    import httpx2

_OPENAI = "https://api.openai.com/v1"
_SHORTEST_SECRET = 8
"""Shorter keys are placeholders such as "ollama", and hiding them would garble ordinary words."""

_PROXY_VARIABLES = "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"

UNREACHABLE = 0
TIMED_OUT = 408


@dataclass(frozen=True)
class Completion:
    content: str
    reasoning: str
    refusal: str
    cut_off: bool
    prompt_tokens: int | None
    completion_tokens: int | None
    reasoning_tokens: int | None


@dataclass(frozen=True)
class Failure:
    status: int
    message: str
    """The endpoint's words, with its error type, code and parameter, and without the key."""
    retry_after: float | None = None


class Endpoint:
    def __init__(self, timeout_seconds: float) -> None:
        url = os.environ.get("OPENAI_BASE_URL", "").strip()
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not url and not key:
            raise ModelError(
                "A reply is needed from the model, and no endpoint is set for this process.",
                "Set OPENAI_BASE_URL or OPENAI_API_KEY, or KBC_MODEL_COMMAND. "
                "An MCP client passes on only the variables that its entry names, which `kbc setup` writes.",
            )
        if not (key.isascii() and key.isprintable()):
            raise ModelError("OPENAI_API_KEY holds a line break or a character outside ASCII.", "Copy the key again.")
        self._url, self._key, self._timeout = url or _OPENAI, key, timeout_seconds
        self.address = self.without_key(_public_address(self._url))
        """The URL without credentials, for messages."""

        self.may_use_proxy = not _is_this_machine(self._url) and bool({"http", "https", "all"} & getproxies().keys())

        import openai

        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=key or "none",
            max_retries=0,
            timeout=timeout_seconds,
            http_client=_http_client(self._url),
        )

    def without_key(self, text: str) -> str:
        for secret in (self._key, urlsplit(self._url).password or ""):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]").replace(json.dumps(secret)[1:-1], "[key]")
        return text

    def send(self, model: str, text: str, parameters: Mapping[str, Any]) -> Completion | Failure:
        import httpx2
        import openai
        from socksio import SOCKSError

        timed_out = Failure(TIMED_OUT, f"no reply within {self._timeout:g} seconds")
        deadline = time.monotonic() + self._timeout
        data = bytearray()
        try:
            create = self._client.chat.completions.with_streaming_response.create
            with create(model=model, messages=[{"role": "user", "content": text}], **parameters) as response:
                # The SDK's time-out is per read, so it never ends a call that trickles white space.
                for piece in response.iter_bytes():
                    data += piece
                    if time.monotonic() > deadline:
                        return timed_out
        except openai.APIStatusError as error:
            described = self._describe(error.body or error.message)
            return Failure(error.status_code, described, _retry_after(error.response.headers, error.body))
        except (openai.APITimeoutError, httpx2.TimeoutException):
            return timed_out
        except (openai.APIConnectionError, httpx2.HTTPError, SOCKSError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            status = UNREACHABLE if isinstance(cause, httpx2.ConnectError | httpx2.ProxyError | SOCKSError) else 502
            return Failure(status, self._describe(str(cause or error)))
        return self._read(data.decode("utf-8", "replace"))

    def _read(self, text: str) -> Completion | Failure:
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            return Failure(502, f"the response is not JSON: {self._describe(text)}")
        body = _first(body)
        choice = _first(body.get("choices"))
        if error := body.get("error") or choice.get("error"):
            code = _count(_first(error).get("code"))
            return Failure(code if code and 400 <= code < 600 else 502, self._describe(error), _retry_after({}, error))
        if not choice or choice.get("finish_reason") == "error":
            return Failure(502, f"the response holds no reply: {self._describe(text)}")
        message, usage = _first(choice.get("message")), _first(body.get("usage"))
        prompt_tokens, shown = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
        # Some endpoints bill for thinking that shows in the total alone.
        written = _count((_count(usage.get("total_tokens")) or 0) - prompt_tokens) if prompt_tokens else None
        hidden = _count((written or 0) - (shown or 0))
        filtered = "content filter" if choice.get("finish_reason") in ("content_filter", "refusal") else ""
        return Completion(
            content=_text(message.get("content")),
            reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
            refusal=self._describe(message.get("refusal") or filtered),
            cut_off=choice.get("finish_reason") in ("length", "max_tokens"),
            prompt_tokens=prompt_tokens,
            completion_tokens=written if hidden else shown,
            reasoning_tokens=_count(_first(usage.get("completion_tokens_details")).get("reasoning_tokens")) or hidden,
        )

    def _describe(self, error: Any) -> str:
        error = _first(error).get("error", error)
        if fields := _first(error):
            labels = dict.fromkeys(_text(fields.get(name)) for name in ("type", "code", "param"))
            upstream = _text(_first(fields.get("metadata")).get("raw"))
            said = f"{fields.get('message') or fields} {upstream}".strip()
            error = f"{said} ({', '.join(filter(None, labels))})" if any(labels) else said
        printable = "".join(char if char.isprintable() else " " for char in self.without_key(str(error)))
        return shorten(printable, 600)


def _http_client(url: str) -> "httpx2.Client":
    import httpx2
    import openai

    try:
        return openai.DefaultHttpx2Client(
            # A redirect would take the sources to a host that the user did not choose.
            follow_redirects=False,
            # So would a proxy, when the model runs on this machine.
            trust_env=not _is_this_machine(url),
            verify=httpx2.create_ssl_context(),
        )
    except (ValueError, httpx2.InvalidURL):
        # The library's own message would show the proxy's password.
        raise ModelError(
            f"One of {_PROXY_VARIABLES}, or NO_PROXY, holds an address that cannot be used.",
            "Begin a proxy's address with http://, https://, socks5:// or socks5h://.",
        ) from None
    except OSError as error:
        raise ModelError(f"The certificates cannot be loaded: {error}.", "Correct SSL_CERT_FILE.") from None


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"


def _public_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise ModelError("OPENAI_BASE_URL is not an HTTP address.", "Write it like http://localhost:11434/v1.")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _first(value: Any) -> dict[str, Any]:
    """An object, or the first object of an array, as some endpoints wrap their errors."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(_first(part).get("text")) for part in content)
    return content if isinstance(content, str) else ""


def _count(value: Any) -> int | None:
    return value if type(value) is int and value > 0 else None


def _retry_after(headers: Mapping[str, str], body: object) -> float | None:
    in_body = re.search(r"retryDelay\W+([\d.]+)s", str(body))
    value = headers.get("retry-after") or (in_body[1] if in_body else "")
    try:
        return max(0.0, float(value))
    except ValueError:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
