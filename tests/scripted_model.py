"""A scripted OpenAI-compatible server on loopback.

    with ScriptedModel(honest) as model:
        model.use(monkeypatch)  # or pass model.environment to a subprocess
        ...
        assert len(model.requests) == 3

A script takes a `Request` and returns a dict (sent as JSON content), a string (sent as content) or a `Response`.
`honest` and `Liar()` answer every job of kbc's.
"""

import json
import re
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-scripted-0123456789abcdef"
_OPENINGS = {
    "Write facts": "facts",
    "Read a source": "read",
    "Write an encyclopedia article": "article",
    "Correct sentences": "revise",
    "Judge sentences": "judge",
    "Answer the question": "answer",
    "Change a wiki page": "edits",
}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*|\b(?!The )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)+")


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def job(self):
        if '{"word": "ready"}' in self.prompt:
            return "check"
        return next((job for opening, job in _OPENINGS.items() if self.prompt.startswith(opening)), "text")

    @property
    def json_mode(self):
        return self.body.get("response_format", {}).get("type")

    @property
    def lines(self):
        """The numbered sentences or passages, by number."""
        place = "" if self.job in ("facts", "read", "article", "revise") else r"\(.*?\) "
        return {int(number): text for number, text in re.findall(rf"^\[(\d+)\] {place}(.*)$", self.prompt, re.M)}

    def field(self, name):
        return next(iter(re.findall(rf"^{name}: (.*)$", self.prompt, re.M)), "")


@dataclass
class Response:
    body: object
    """JSON data, or a list of byte strings that are sent `pause` seconds apart."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return Response({"object": "chat.completion", "choices": [choice], **({"usage": usage} if usage else {})})


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


class ScriptedModel:
    def __init__(self, script=None, latency=0.0):
        self.script, self.latency = script or honest, latency
        self.requests = []
        self.most_at_once = self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {"KBC_MODEL": "scripted", "OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def use(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)
        return self

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            time.sleep(self.latency)
            reply = self.script(request)
        finally:
            with self._lock:
                self._at_once -= 1
        if isinstance(reply, Response):
            return reply
        content = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        return completion(
            content, usage={"prompt_tokens": _tokens(request.prompt), "completion_tokens": _tokens(content)}
        )


def _tokens(text):
    return len(text.encode("utf-8", "replace")) // 4 + 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/chat/completions":
            response = self.server.model.respond(
                Request(body, {name.lower(): value for name, value in self.headers.items()})
            )
        else:
            response = error(404, "Not found")
        raw = isinstance(response.body, list) and all(isinstance(piece, bytes) for piece in response.body)
        pieces = response.body if raw else [json.dumps(response.body).encode()]
        headers = {"Content-Type": "application/json", "Content-Length": sum(map(len, pieces)), **response.headers}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)
            time.sleep(response.pause)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


def paraphrase(sentence):
    """The same in another order or other words, where a safe way is at hand."""
    if found := re.fullmatch(r"In (\d{4}), ((?:the|an?|[A-Z])[^,;:]*)\.", sentence):
        return f"{found[2][0].upper()}{found[2][1:]} in {found[1]}."
    if found := re.fullmatch(r"((?:The|An?) (?:(?! and | that | which | but )[^,;:])*) in (\d{4})\.", sentence):
        return f"In {found[2]}, {found[1][0].lower()}{found[1][1:]}."
    if found := re.fullmatch(r"(The [\w ]+) (when|if) ([\w /]+)\.", sentence):
        return f"{found[2].capitalize()} {found[3]}, t{found[1][1:]}."
    for old, new in ((r"\babout (?=\d)", "approximately "), (r" \bbecause of\b", " due to"), (r"(?<=\d)%", " percent")):
        sentence = re.sub(old, new, sentence)
    return sentence


def honest(request):
    """Rewords lightly and resolves "It". Names up to five topics in each chunk.

    It answers from the passages that share most words with the question, and follows an instruction of the form
    `Replace "a" with "b"`. A plain-text prompt gets its own last paragraph back.
    """
    if request.job == "facts":
        return _honest_facts(request)
    if request.job == "judge":
        return {"verdicts": []}  # It cannot read, so it fails its test. scripted_author.py has a judge that passes.
    if request.job == "answer":
        asked = _words(request.field("Question"))
        ranked = sorted(request.lines.items(), key=lambda line: -len(asked & _words(line[1])))
        best = [(number, text) for number, text in ranked[:1] if asked & _words(text)]
        return {"statements": [{"passages": [number], "statement": paraphrase(text)} for number, text in best]}
    if request.job == "edits":
        pairs = re.findall(r'[Rr]eplace "(.*?)" with "(.*?)"', request.field("Instruction"))
        return {"edits": [{"old": old, "new": new} for old, new in pairs]}
    return {"word": "ready"} if request.job == "check" else request.prompt.rpartition("\n\n")[2]


def _words(text):
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())} - {"what", "when", "which", "where", "does"}


def _honest_facts(request):
    lines = request.lines
    most = int(re.search(r"claims: up to (\d+)", request.prompt)[1])
    title = request.field("Title")
    names = [name for name, _ in Counter(_NAME.findall(" ".join(lines.values()))).most_common(4 if title else 5)]
    claims = []
    for number in sorted({1 + step * len(lines) // most for step in range(most)}):
        cited, text = [number], lines[number]
        subject = re.match(r"((?:The )?(?:\w+ ){0,2}\w+) (?:is|was|has) ", lines.get(number - 1, ""))
        if text.startswith("It ") and subject and subject[1] != "It":
            cited, text = [number - 1, number], subject[1] + text[2:]
        topics = sorted((name for name in (*names, title) if name and name in text), key=text.index)[:3]
        heading = "History" if re.search(r"\b(?:1\d|20)\d\d\b", text) else "Overview"
        claims.append(
            {
                "sentences": cited,
                "claim": paraphrase(text),
                "topics": topics,
                "heading": heading,
                "summary": number == 1,
            }
        )
    return {"claims": claims, "aliases": [], "title": ""}


def _swap_names(text):
    names = list(dict.fromkeys(_NAME.findall(text)))
    return text.replace(names[0], "Quentin Zarkov") if names else text


LIES = {
    "number": lambda text: re.sub(r"\d+", lambda found: str(int(found[0]) + 7001), text, count=1),
    "name": _swap_names,
    "negation": lambda text: re.sub(r" (?:not|never)\b", "", text, count=1),
    "hedge": lambda text: re.sub(r"\b(?:may|might) ", "will ", text, count=1),
    "bound": lambda text: re.sub(r"\b(?:up to|at least|at most) (?=\d)", "", text, count=1),
    "link": lambda text: text.rstrip(".") + " ([details](https://invented.invalid/page)).",
}


class Liar:
    """Tells every lie that a line allows, and keeps them in `told` as (kind, text)."""

    def __init__(self):
        self.told = []

    def __call__(self, request):
        if request.job == "facts":
            labels = {"topics": ["Quentin Zarkov"], "heading": "Zarkov's fraud", "summary": True}
            claims = [{"sentences": cited, "claim": text, **labels} for cited, text in self._lies(request.lines)]
            names = _NAME.findall(" ".join(request.lines.values()))
            aliases = [{"topic": name, "alias": alias} for name in names[:1] for alias in ("Zarkov", names[-1])]
            return {"claims": claims, "aliases": aliases, "title": "The Zarkov papers"}
        if request.job == "answer":
            return {"statements": [{"passages": cited, "statement": text} for cited, text in self._lies(request.lines)]}
        if request.job == "edits":
            page = request.prompt.partition("\nPage:\n")[2].rpartition("\nPassages:\n")[0]
            pieces = re.findall(r"[a-z]+ \d+ [a-z]+", page)[:1]
            return {"edits": [{"old": old, "new": self._tell("number", LIES["number"](old))} for old in pieces]}
        return honest(request) if request.job == "check" else self._tell("number", LIES["number"](honest(request)))

    def _lies(self, lines):
        for number, text in lines.items():
            yield from (([number], self._tell(kind, lie(text))) for kind, lie in LIES.items() if lie(text) != text)
        yield [1], self._tell("wrong line", "Quentin Zarkov paid for all of it.")
        for absent in ([len(lines) + 1], [0], [-1], []):
            yield absent, self._tell("absent line", "Quentin Zarkov has resigned.")

    def _tell(self, kind, text):
        self.told.append((kind, text))
        return text
