"""Bytes to text with \\n line ends, in whatever encoding they were saved."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from kbc.errors import SourceError
from kbc.readers.limits import MAX_TEXT_BYTES, over_limit

GUESSED = "The encoding is not stated and was guessed to be"

_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"{\\rtf": "rich text (RTF)",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
# Files labelled with the first are in practice written in the second, a superset.
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
# Hardly anyone has files in these, and a short Western file fits them by chance. The setting can still name them.
_NEVER_GUESSED = "mac-latin2 mac-iceland mac-turkish mac-greek iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-16"
_MOST_NULS = 0.02
_CHARSET = re.compile(rb"""(?:<meta[^<>]*charset|<\?xml[^<>]*encoding)\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_FIX = "Save it as UTF-8, or name its encoding under raw.encodings in schema/kbc.toml."
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_named = ContextVar("encoding", default="")


class Decoded(NamedTuple):
    text: str
    warnings: list[str]


def decode(name: str, data: bytes, declared: str = "") -> Decoded:
    """`declared` is the encoding that the file names for itself. Unicode and the user's setting outrank it."""
    if len(data) > MAX_TEXT_BYTES:
        raise over_limit(name, f"{MAX_TEXT_BYTES >> 20} MB for a text file")
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise SourceError(f"{name} is {what}, not text.", "Give it its proper extension, or save it as text.")
    text, warnings = _text(name, data, declared)
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        if not _has_few_nuls(text.count("\0"), len(text)):
            raise _binary(name)
        text = text.replace("\0", " ")
        warnings.append("It holds NUL bytes, which were read as spaces. Symbols or text may be missing there.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, warnings)


def decode_html(name: str, data: bytes) -> Decoded:
    declared = _CHARSET.search(data[:8192])
    return decode(name, data, declared[1].decode() if declared else "")


def without_fence(text: str) -> str:
    """Data copied from a chat comes inside a Markdown code fence. Line numbers are kept."""
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*)\n```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def decode_as(data: bytes, label: str) -> str | None:
    """None when the label names no encoding, or the bytes are not in it."""
    try:
        encoding = codecs.lookup(label).name
        return data.decode(_SUPERSETS.get(encoding, encoding))
    except (LookupError, ValueError):
        return None


@contextmanager
def named_encoding(encoding: str) -> Iterator[None]:
    """Within it, text that is not Unicode is in `encoding`, whichever reader or plug-in decodes it."""
    token = _named.set(encoding)
    try:
        yield
    finally:
        _named.reset(token)


def _utf8(data: bytes) -> str | None:
    unpadded = data.rstrip(b"\0")
    # UTF-16 and ISO-2022 can be valid UTF-8 as well, but only with these bytes.
    is_plausible = _has_few_nuls(unpadded.count(0), len(unpadded)) and b"\x1b$" not in unpadded
    return decode_as(unpadded, "utf-8") if is_plausible else None


def _has_few_nuls(count: int, size: int) -> bool:
    """Text taken from a PDF has one for each symbol that its font does not name."""
    return count <= size * _MOST_NULS


def _text(name: str, data: bytes, declared: str) -> Decoded:
    if (text := _utf8(data)) is not None:
        return Decoded(text, [])
    if (named := _named.get()) and not data.startswith(_WIDE_MARKS):
        if (text := decode_as(data, named)) is None:
            raise SourceError(f"{name} is not in {named}, which raw.encodings names for it.", _FIX)
        return Decoded(text, [])
    if b"\0" not in data and not declared.lower().startswith("utf") and (text := decode_as(data, declared)):
        return Decoded(text, [])
    import chardet

    eras = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME & ~chardet.EncodingEra.LEGACY_REGIONAL
    encoding = chardet.detect(
        data.rstrip(b"\x1a"),
        encoding_era=eras,
        exclude_encodings=_NEVER_GUESSED.split(),
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise _binary(name)
    if (text := decode_as(data, encoding)) is None:
        raise SourceError(f"{name} is corrupt: it starts as {encoding.upper()} and breaks off.", _FIX)
    is_guess = not data.startswith((codecs.BOM_UTF8, *_WIDE_MARKS))
    warning = f"{GUESSED} {encoding}. If letters look wrong, name it under raw.encodings and run `kbc raw reread`."
    return Decoded(text, [warning] if is_guess else [])


def _binary(name: str) -> SourceError:
    return SourceError(
        f"{name} is binary, not text: it holds NUL or other control bytes.",
        "Give it its proper extension, or list it in .kbcignore.",
    )
