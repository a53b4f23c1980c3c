"""A running `kbc serve`, and ways to read the HTML of a site."""

import os
import subprocess
import sys
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

import lxml.html

from kbc.browse.views import Browser
from kbc.web.site import Site

PRIVATE_QUESTION = "Which observer locks the gate on my birthday?"
ODD_NOTES = ["100% sure", "C# and F#", "what now &amp; then", "星 の メモ", "🔭 night", "a%20b", "it's (fine)"]
PICTURE = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==")


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def html(self):
        assert self.status == 200, self.body
        return parse(self.body)


@dataclass
class Viewer:
    address: str
    process: subprocess.Popen

    @property
    def port(self):
        return urlsplit(self.address).port

    def send(self, target, method="GET", body=None, headers=None):
        """`target` goes out as it is written."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, dict(response.getheaders()), response.read())
        finally:
            connection.close()

    def get(self, file, **query):
        return self.send(f"/{quote(file)}" + (f"?{urlencode(query)}" if query else ""))

    def ask(self, question, **filters):
        form = urlencode({"q": question, **filters})
        return self.send("/search.html", "POST", form, {"Origin": self.address.rstrip("/")})

    def read(self, file):
        reply = self.get(file)
        assert reply.status == 200, file
        return reply.body


@contextmanager
def serving(base, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("KBC_", "OPENAI_"))}
    command = [sys.executable, "-m", "kbc", "-C", str(base.root), "serve", "--port", "0"]
    environment = inherited | {"KBC_LOCAL_MODELS": "off"} | environment
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, "kbc serve ended without an address"
            yield Viewer(address, process)
        finally:
            process.kill()


def parse(data):
    return lxml.html.fromstring(data.decode())


def reader(base):
    browser = Browser(base.root)
    return lambda file: browser.read(lambda views: Site(views, static=False).render(file))


def shown(base, file):
    return parse(reader(base)(file))


def select(tree, name):
    """The text of each element of a class, or of those at an XPath."""
    found = tree.xpath(name) if "/" in name or name == "." else tree.find_class(name)
    return [" ".join(element.text_content().split()) for element in found]


def crawl(read):
    """Every page that can be reached from home. Each link must lead to a file, and each fragment to an id in it."""
    pages, waiting, seen, anchors = {}, ["index.html"], {"index.html"}, []
    while waiting:
        file = waiting.pop()
        data = read(file)
        if not file.endswith(".html"):
            continue
        pages[file] = parse(data)
        for element, _, address, _ in pages[file].iterlinks():
            if element.tag == "a" and element.get("class") == "outside":
                continue
            target = urlsplit(urljoin(f"file:///site/{quote(file)}", address))
            assert (target.scheme, target.netloc, target.path[:6]) == ("file", "", "/site/"), (file, address)
            path = unquote(target.path[6:])
            anchors += [(file, path, unquote(target.fragment))] if target.fragment else []
            waiting += {path} - seen
            seen.add(path)
    ids = {file: set(tree.xpath("//@id")) for file, tree in pages.items()}
    assert [anchor for anchor in anchors if anchor[2] not in ids[anchor[1]]] == []
    return pages
