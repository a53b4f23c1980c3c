"""Endpoints that bill for hidden thinking, limit the rate, share a context, or sit behind a proxy."""

import json
import socket
import socketserver
import threading
import time
from contextlib import contextmanager

import pytest
from scripted_model import Response, ScriptedModel, completion, error

from kbc.config import LlmSettings
from kbc.errors import ModelError
from kbc.models.llm import Llm
from kbc.models.prompt import NoReply, Prompt

GOOD = {"statements": [{"passages": [1], "statement": "The mirror is 600 mm wide."}]}
PROMPTS = [Prompt("answer", f"JSON {number}", 500, 50, numbered=1, divisible=True) for number in range(10)]
MINUTE = 0.12
"""The `model` fixture makes pauses 500 times shorter."""


def llm(root=None, **settings):
    return Llm("scripted", LlmSettings(**settings), root)


def billed(shown, thought):
    return {"prompt_tokens": 10, "completion_tokens": shown, "total_tokens": 10 + shown + thought}


@pytest.mark.parametrize("thought", [450, 1500], ids=["within the reply's limit", "beyond it"])
def test_hidden_thinking_counts_against_the_budget(model, thought):
    model.script = lambda _: completion(json.dumps(GOOD), usage=billed(20, thought))
    client = llm(token_budget=4000)
    assert "budget of 4,000" in client.ask_all(PROMPTS)[-1].message
    spent = len(model.requests) * (30 + thought)
    assert client.usage.prompt_tokens + client.usage.completion_tokens == spent
    assert 2000 < spent <= 4000


@pytest.mark.parametrize(
    "cut_off",
    [
        completion("", "length", billed(0, 500)),
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
    ids=["Gemini", "OpenAI"],
)
def test_thinking_that_leaves_no_sign_is_given_room_and_billed(model, cut_off):
    model.script = lambda request: GOOD if request.body["max_tokens"] > 3000 else cut_off
    client = llm()
    assert client.ask(PROMPTS[0]) == GOOD
    assert client.usage.completion_tokens > 1000


def gemini_delay(seconds):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"}]
    return Response([{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}], 429)


@pytest.mark.parametrize(
    "refusal",
    [error(429, "Slow down"), error(429, "Slow down", {"Retry-After": 0}), gemini_delay(MINUTE)],
    ids=["no delay given", "too short a delay", "Gemini"],
)
def test_a_limit_per_minute_is_waited_out(model, refusal):
    served, lock = [], threading.Lock()

    def one_a_minute(_):
        with lock:
            if served and time.monotonic() - served[-1] < MINUTE:
                return refusal
            served.append(time.monotonic())
        time.sleep(MINUTE / 4)  # an answer takes longer than a refusal
        return GOOD

    model.script = one_a_minute
    assert llm().ask_all(PROMPTS) == [GOOD] * 10


def test_a_delay_in_the_body_is_read(model):
    model.script = lambda _: gemini_delay(7200)
    with pytest.raises(ModelError, match="pause of 7,200 seconds"):
        llm().ask(PROMPTS[0])


def test_a_limit_that_never_lifts_is_given_up(model):
    model.script = lambda _: error(429, "Slow down")
    assert all("Slow down" in outcome.message for outcome in llm(retries=1, concurrency=1).ask_all(PROMPTS))
    assert len(model.requests) == 16


def test_a_prompt_larger_than_the_rate_allows_is_divided(model):
    model.script = lambda _: error(429, "Request too large for gpt on tokens per min (TPM): Limit 30000.")
    assert llm().ask(PROMPTS[0]) is NoReply.TOO_LONG


def test_calls_that_overflow_a_shared_context_are_made_again_alone(model, tmp_path):
    together, crowded = threading.Barrier(4, timeout=30), []

    def shared_context(_):
        if len(model.requests) <= 4:
            together.wait()
        elif time.sleep(0.02) or model._at_once == 1:
            return GOOD
        crowded.append(True)
        return error(500, "Context size has been exceeded.")

    model.script = shared_context
    assert llm(tmp_path, retries=0).ask_all(PROMPTS) == [GOOD] * 10
    assert len(crowded) == 4
    assert not any(b"too_long" in path.read_bytes() for path in tmp_path.rglob("*.jsonl"))


def test_a_prompt_that_overflows_alone_is_too_long(model):
    model.script = lambda _: error(500, "Context size has been exceeded.")
    assert llm().ask(PROMPTS[0]) is NoReply.TOO_LONG


@pytest.mark.parametrize(
    "said",
    ["qwen/qwen9 is not a valid model ID", "Model Not Exist", "The model `x` does not exist", "Invalid model: x"],
)
def test_a_wrong_model_name_stops_the_run(model, said):
    model.script = lambda _: error(400, said)
    assert all("Correct the model's name" in outcome.fix for outcome in llm(concurrency=1).ask_all(PROMPTS))
    assert len(model.requests) == 1


def test_the_temperature_is_a_setting(model):
    model.script = lambda _: GOOD
    llm(temperature=0.6).ask(PROMPTS[0])
    assert model.requests[0].body["temperature"] == 0.6


@pytest.fixture
def proxy_variables(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return monkeypatch


@contextmanager
def socks_proxy(port):
    """Leads every connection to `port` on loopback. Without one, it answers as a web server would."""

    def relay(source, sink):
        while data := source.recv(65536):
            sink.sendall(data)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(256)
            if not port:
                self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                return
            self.request.sendall(b"\x05\x00")
            self.request.recv(512)
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            upstream = socket.create_connection(("127.0.0.1", port))
            threading.Thread(target=relay, args=(upstream, self.request), daemon=True).start()
            relay(self.request, upstream)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"socks5h://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_no_proxy_gets_what_is_meant_for_this_machine(model, proxy_variables, host):
    model.script = lambda _: GOOD
    with ScriptedModel() as proxy:
        proxy_variables.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        proxy_variables.setenv("OPENAI_BASE_URL", model.url.replace("127.0.0.1", host))
        assert llm().ask(PROMPTS[0]) == GOOD


def test_a_socks_proxy_is_used(model, proxy_variables):
    model.script = lambda _: GOOD
    proxy_variables.setenv("OPENAI_BASE_URL", "http://model.invalid/v1")
    with socks_proxy(model._server.server_port) as address:
        proxy_variables.setenv("ALL_PROXY", address)
        assert llm().ask(PROMPTS[0]) == GOOD


def test_a_proxy_that_fails_is_named(model, proxy_variables):
    proxy_variables.setenv("OPENAI_BASE_URL", "http://model.invalid/v1")
    with socks_proxy(None) as address:
        proxy_variables.setenv("ALL_PROXY", address)
        with pytest.raises(ModelError, match=r"cannot be reached.*A proxy is set"):
            llm(retries=0).ask(PROMPTS[0])
    proxy_variables.setenv("ALL_PROXY", "socks://me:hunter2@127.0.0.1:1")
    with pytest.raises(ModelError, match="socks5://") as raised:
        llm().ask(PROMPTS[0])
    assert "hunter2" not in str(raised.value)
