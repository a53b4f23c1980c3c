"""`kbc serve`: the site on loopback, for this machine's browser and for no other site's pages."""

import os
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, fields
from urllib.parse import parse_qs

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from kbc.browse.picture_types import picture_type
from kbc.browse.views import Browser
from kbc.errors import KbcError, UsageError
from kbc.knowledge_base import KnowledgeBase
from kbc.query.filters import Filters
from kbc.results.knowledge import Answer
from kbc.web.addresses import HOME, SEARCH
from kbc.web.site import ASSETS, Site, asset, failure_page

_ADDRESS = "127.0.0.1"
# Any port passes, for tunnels. A name that merely resolves to loopback does not.
_OWN_HOST = re.compile(r"(?i)(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?")
_HITS = 30
_LONGEST_FORM = 64_000
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",  # The rest of the policy is in each page.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def serve(base: KnowledgeBase, port: int, announce: Callable[[str], None]) -> None:
    """Runs until it is interrupted. `announce` gets the address once it can be opened."""
    browser = Browser(base.root)
    with _listen(port) as listener:
        browser.read(lambda views: None)  # Wrong settings are better told now than on every page.
        threading.Thread(target=_warm_up, args=(browser,), daemon=True).start()
        viewer = _Viewer(base, browser)
        app = Starlette(routes=[Route("/{file:path}", viewer.respond, methods=["GET", "POST"])])
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
        with suppress(KeyboardInterrupt):
            announce("http://{}:{}/".format(*listener.getsockname()))
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    # asyncio turns Nagle's delay off only on a socket that names its protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows this option would share a port that is in use.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_ADDRESS, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise UsageError(
            f"Port {port} cannot be used: {error.strerror}.", "Name another, or let `kbc serve --port 0` pick one."
        ) from error
    return listener


def _warm_up(browser: Browser) -> None:
    with suppress(KbcError):
        browser.read(lambda views: Site(views, static=False).render(HOME))


class _Viewer:
    def __init__(self, base: KnowledgeBase, browser: Browser) -> None:
        self._base, self._browser = base, browser

    async def respond(self, request: Request) -> Response:
        file = request.path_params["file"] or HOME
        if refusal := _refusal(request):
            return PlainTextResponse(refusal, 403, _HEADERS)
        try:
            if request.method != "POST":
                content = await run_in_threadpool(self._get, file, request.scope["query_string"])
            elif file != SEARCH:
                return PlainTextResponse("The viewer is read-only.", 405, _HEADERS | {"Allow": "GET, HEAD"})
            elif (form := await _form(request)) is None:
                return PlainTextResponse("The question is too long.", 413, _HEADERS)
            else:
                content = await run_in_threadpool(self._search, form, True)
        except KbcError as error:
            page = failure_page(file, "That did not work", error.message, error.fix)
            return Response(page, 500, _HEADERS, "text/html")
        if content is None:
            page = failure_page(file, "No such page", "A compile or a rebuild may have renamed it.", "Search for it.")
            return Response(page, 404, _HEADERS, "text/html")
        return Response(content, 200, _HEADERS, picture_type(file) or _TYPES[file.rpartition(".")[2]])

    def _get(self, file: str, form: bytes) -> bytes | None:
        if file in ASSETS:
            return asset(file)
        if file == SEARCH:
            return self._search(form, False)
        return self._browser.read(lambda views: Site(views, static=False).render(file))

    def _search(self, form: bytes, asks: bool) -> bytes:
        query = _typed(form, "q")
        filters = Filters(*(_typed(form, field.name) or None for field in fields(Filters)))
        found = None
        answer: Answer | KbcError | None = None
        try:
            found = self._base.search(query, _HITS, **asdict(filters)) if query else None
            answer = self._base.query(query, **asdict(filters)) if query and asks else None
        except KbcError as error:  # The reader keeps what they typed, and gets what search found.
            answer = error
        return self._browser.read(lambda views: Site(views, static=False).search(query, found, answer, filters))


def _refusal(request: Request) -> str:
    """Only a POST reaches the model, and a browser always says which site's page a POST comes from."""
    host = request.headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return "The viewer answers only to 127.0.0.1 and localhost."
    if request.method == "POST" and request.headers.get("origin") != f"http://{host}":
        return "Questions are taken only from the viewer's own pages."
    foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if foreign and request.headers.get("sec-fetch-dest") != "document":
        return "Other sites may link to the viewer, but not load from it."
    return ""


async def _form(request: Request) -> bytes | None:
    form = b""
    async for chunk in request.stream():
        form += chunk
        if len(form) > _LONGEST_FORM:
            return None
    return form


def _typed(form: bytes, name: str) -> str:
    return parse_qs(form.decode(errors="replace")).get(name, [""])[0].replace("\0", " ").strip()
