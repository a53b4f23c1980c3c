import contextlib
import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kbc.errors import SourceError, UsageError
from kbc.raw.fetch import fetch

HTML = {"Content-Type": "text/html"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.replies.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body or b"")
            while body is None and not self.server.done.wait(0.02):
                self.wfile.write(b"x")

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Registers a reply and returns its address. A body of None trickles for ever."""
    monkeypatch.setenv("no_proxy", "*")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.replies, server.done = {}, threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def register(path, headers, body=b"<p>Hi.</p>", status=200):
        server.replies[path] = (status, headers, body)
        return f"http://127.0.0.1:{server.server_port}{path}"

    yield register
    server.done.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("path", "headers", "body", "name"),
    [
        ("/blog/domes/?a=1", HTML, b"x", "domes.html"),
        ("/", HTML, b"x", "127-0-0-1.html"),
        ("/pdf/2604.15597", {"Content-Type": "application/octet-stream"}, b"%PDF-1.4", "2604.15597.pdf"),
        ("/login.pdf", HTML, b"x", "login.html"),
        ("/README.md", {"Content-Type": "text/plain"}, b"x", "README.md"),
        ("/a%3Ab%2A%C3%A9", HTML, b"x", "a-b-é.html"),
        ("/con", HTML, b"x", "page-con.html"),
        ("/get", {"Content-Disposition": 'attachment; filename="../../a b.csv"'}, b"x", "a-b.csv"),
    ],
)
def test_names(serve, path, headers, body, name):
    url = serve(path, headers, body)
    assert fetch(url) == (name, body, url)


def test_redirects_and_compression(serve):
    final = serve("/new", HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"<p>Hi.</p>"))
    assert fetch(serve("/old", {"Location": "/new"}, status=301)) == ("new.html", b"<p>Hi.</p>", final)


@pytest.mark.parametrize(
    ("charset", "encoding", "words", "as_served"),
    [
        ("koi8-r", "koi8-r", "Да.", False),
        ("iso-8859-1", "cp1252", "Zoë’s.", False),
        ("iso-8859-1", "utf-8", "Zoë’s.", True),
        ("nonsense", "utf-8", "Zoë’s.", True),
    ],
)
def test_the_charset_outlives_the_header(serve, texts, charset, encoding, words, as_served):
    body = f"<p>{words}</p>".encode(encoding)
    fetched = fetch(serve("/a", {"Content-Type": f"text/html; charset={charset}"}, body))
    assert (texts(fetched.name, fetched.data), fetched.data == body) == ([words], as_served)


@pytest.mark.parametrize(
    ("headers", "body", "status", "cause"),
    [
        ({}, b"", 404, "404"),
        ({"Location": "/a"}, b"", 302, "more than 10"),
        ({"Location": "file:///no-such-file"}, b"", 302, "not an http"),
        ({"Content-Length": "99"}, b"short", 200, "broke off"),
        ({"Content-Length": "9999"}, b"", 200, "over the limit"),
        ({}, b"x" * 2000, 200, "over the limit"),
        ({"Content-Encoding": "gzip"}, gzip.compress(b"x" * 99_999, mtime=0), 200, "over the limit"),
        ({}, None, 200, "too long"),
    ],
    ids=range(8),
)
def test_failures(serve, monkeypatch, headers, body, status, cause):
    monkeypatch.setattr("kbc.raw.fetch.MAX_FILE_BYTES", 1000)
    if body is None:
        monkeypatch.setattr("kbc.raw.fetch.MAX_SECONDS", 0.2)
    with pytest.raises(SourceError, match=cause):
        fetch(serve("/a", headers, body, status))


@pytest.mark.parametrize("url", ["file:///no-such-file", "data:text/plain,hi", "http://", "http://[bad"])
def test_only_web_addresses(url):
    with pytest.raises(UsageError):
        fetch(url)
