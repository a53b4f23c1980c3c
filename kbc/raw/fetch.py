"""Downloading the one address that the user gave."""

import codecs
import http.client
import mimetypes
import re
import time
import unicodedata
import urllib.error
import urllib.request
import zlib
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit, urlunsplit

from kbc.errors import SourceError, UsageError
from kbc.readers import MAX_FILE_BYTES, extension, is_attachment, is_readable
from kbc.readers.decoding import decode, decode_as, decode_html

MAX_REDIRECTS = 10
MAX_SECONDS = 120.0
_SILENCE_SECONDS = 30.0
_LONGEST_STEM_BYTES = 120
_BY_HAND = "Check the address, or save the file from a browser and add that."
_EXTENSIONS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "text/x-rst": "rst",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/vtt": "vtt",
    "application/x-subrip": "srt",
    "application/json": "json",
    "application/x-ndjson": "jsonl",
    "application/x-ipynb+json": "ipynb",
    "application/x-tex": "tex",
    "text/x-tex": "tex",
    "message/rfc822": "eml",
    "application/mbox": "mbox",
    "application/epub+zip": "epub",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
}
_BINARY = ("pdf", "epub", "docx", "pptx", "xlsx")
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")


class Fetched(NamedTuple):
    name: str
    """A portable file name whose extension fits the content."""
    data: bytes
    """As served, except that text whose encoding only the server's header tells is saved as UTF-8."""
    url: str
    """Where it was found, after redirects."""


def fetch(url: str) -> Fetched:
    """Raises UsageError for an address that is not http(s), and SourceError if the download fails."""
    if problem := _problem_with(url):
        raise UsageError(f"{url} cannot be fetched: {problem}.", "Give an http:// or https:// address, or a file.")
    deadline = time.monotonic() + MAX_SECONDS
    try:
        found_at, headers, data = _download(url, deadline)
    except urllib.error.HTTPError as error:
        error.close()
        raise _failed(url, f"the server answered {error.code} {error.reason}") from None
    except (OSError, http.client.HTTPException, ValueError, zlib.error) as error:
        reason = getattr(error, "reason", error)
        raise _failed(url, "it took too long" if isinstance(reason, TimeoutError) else str(reason)) from None
    name = _file_name(found_at, headers, data)
    return Fetched(name, _keeping_charset(name, data, headers.get_content_charset() or ""), found_at)


def _problem_with(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            return "it is not an http or https address"
    except ValueError as error:
        return str(error)
    return "it holds a user name or password, which would be recorded with it" if "@" in parts.netloc else ""


def _failed(url: str, cause: str) -> SourceError:
    return SourceError(f"{url} could not be fetched: {cause}.", _BY_HAND)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Leaves redirects to the caller: urllib would follow one to ftp, and read its body without a limit."""

    def http_error_302(self, request: Any, response: Any, *_: Any) -> Any:
        return response

    http_error_301 = http_error_303 = http_error_307 = http_error_308 = http_error_302  # type: ignore[assignment]


def _download(url: str, deadline: float) -> tuple[str, Message, bytes]:
    opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor, _NoRedirects)
    headers = {"User-Agent": "Mozilla/5.0 (compatible; kbc)", "Accept": "*/*", "Accept-Encoding": "gzip"}
    address = url
    for _ in range(MAX_REDIRECTS + 1):
        parts = urlsplit(address)
        path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
        request = urllib.request.Request(urlunsplit((parts.scheme, parts.netloc, path, query, "")), headers=headers)
        with opener.open(request, timeout=min(_SILENCE_SECONDS, _time_left(deadline))) as response:
            if response.status < 300:
                return urldefrag(address).url, response.headers, _body(url, response, deadline)
            location = response.headers.get("Location", "").encode("latin-1").decode("utf-8", "replace")
        address = urljoin(address, location)
        if problem := _problem_with(address):
            raise _failed(url, f"it redirects to {address}, and {problem}")
    raise _failed(url, f"it redirects more than {MAX_REDIRECTS} times")


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _body(url: str, response: http.client.HTTPResponse, deadline: float) -> bytes:
    too_large = _failed(url, f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
    if (response.length or 0) > MAX_FILE_BYTES:
        raise too_large
    coding = response.headers.get("Content-Encoding", "identity").lower()
    if coding not in ("identity", "gzip", "x-gzip", "deflate"):
        raise _failed(url, f"the server compressed it with {coding}")
    inflater = None if coding == "identity" else zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    while chunk := response.read1(1 << 16):
        _time_left(deadline)
        body += inflater.decompress(chunk, MAX_FILE_BYTES + 1 - len(body)) if inflater else chunk
        if len(body) + (len(inflater.unused_data) if inflater else 0) > MAX_FILE_BYTES:
            raise too_large
    if response.length or (inflater and (not inflater.eof or inflater.unused_data.strip(b"\0"))):
        raise _failed(url, "the download broke off")
    if not body:
        raise _failed(url, "the server sent nothing")
    return bytes(body)


def _file_name(url: str, headers: Message, data: bytes) -> str:
    parts = urlsplit(url)
    segments = [unquote(segment) for segment in parts.path.split("/") if segment]
    if segments and re.fullmatch(r"(?i)(?:index|default)\.(?:html?|php|aspx?)", segments[-1]):
        segments.pop()
    host = (parts.hostname or "").replace(".", "-")
    stem = re.split(r"[/\\]", headers.get_filename() or "")[-1] or (segments[-1] if segments else host)
    written = extension(stem)
    suffix = _extension(written, headers.get_content_type(), data)
    if written and (written == suffix or is_readable(stem) or written in ("php", "asp", "aspx", "jsp")):
        stem = stem[: -len(written) - 1]
    stem = re.sub(r"[^\w.()+,]+", "-", unicodedata.normalize("NFC", stem))
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").strip("-.") or "page"
    return f"{'page-' if _RESERVED_ON_WINDOWS.match(stem) else ''}{stem}.{suffix}"


def _extension(written: str, content_type: str, data: bytes) -> str:
    if data.startswith(b"%PDF-"):
        return "pdf"
    if content_type == "application/json" and written in ("ipynb", "canvas", "jsonl"):
        return written
    if content_type in _EXTENSIONS:
        return _EXTENSIONS[content_type]
    # Servers call anything text/plain or application/octet-stream.
    if written and (is_readable(f"a.{written}") or is_attachment(f"a.{written}")):
        return written
    if re.match(rb"(?i)\s*<(?:!doctype html|html)", data[:200]):
        return "html"
    if content_type.endswith("+json"):
        return "json"
    if content_type.startswith("text/"):
        return "txt"
    return (mimetypes.guess_extension(content_type) or ".bin")[1:]


def _keeping_charset(name: str, data: bytes, charset: str) -> bytes:
    """A saved file has no header, so it is given a byte order mark if it would be misread without one."""
    if not charset or extension(name) in _BINARY or not is_readable(name):
        return data
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data
    text = decode_as(data, charset)
    # Latin-1 is what many servers say by default, and real Latin-1 is hardly ever valid UTF-8.
    if text is None or (text == decode_as(data, "cp1252") and decode_as(data, "utf-8") is not None):
        return data
    marked = codecs.BOM_UTF8 + text.encode("utf-8", "replace")
    try:
        alone = (decode_html if extension(name) == "html" else decode)(name, data)
        return data if alone == decode(name, marked) else marked
    except SourceError:
        return marked
