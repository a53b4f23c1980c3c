"""Bytes to text with \\n line ends, in whatever encoding they were saved."""

import codecs
import re
from typing import NamedTuple

from kbc.errors import SourceError
from kbc.readers.limits import MAX_TEXT_BYTES, over_limit

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
_LATIN_ENCODINGS = ("cp1252", "cp1250", "cp1254", "mac_roman", "cp850", "iso8859_2")
_OTHER_ENCODINGS = ["cp932", "euc_jp", "gb18030", "big5", "cp949", "cp1251", "koi8_r", "cp1253", "cp1255", "cp1256"]
_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ",
    "äöüßé",
    "áéíóúüñ",
    "áâãàçéêíóôõú",
    "àèéìòù",
    "åäöæøé",
    "áðéíóúýþæö",
    "ąćęłńóśźż",
    "áčďéěíňóřšťúůýžľô",
    "áéíóöőúüű",
    "čćđšž",
    "ăâîşţ",
    "çğıİöşüâ",
)
_EVERYDAY_SIGNS = "\xa0\xad‘’“”„–—…•·€£¥¢§©®™°±²³µ¼½¾×÷«»¿¡ºª"
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_CHARSET = re.compile(rb"""(?:<meta[^<>]*charset|<\?xml[^<>]*encoding)\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_SAMPLE = 200_000
_FIX = "Save it as UTF-8."


class Decoded(NamedTuple):
    text: str
    warnings: list[str]


def decode(name: str, data: bytes, declared: str = "") -> Decoded:
    """`declared` is the encoding that the file names for itself; a byte order mark or valid UTF-8 outranks it."""
    if len(data) > MAX_TEXT_BYTES:
        raise over_limit(name, f"{MAX_TEXT_BYTES >> 20} MB for a text file")
    text, warning = _decode(name, data, declared)
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise _binary(name)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, [warning] if warning else [])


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


def _decode(name: str, data: bytes, declared: str) -> tuple[str, str]:
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise SourceError(f"{name} is {what}, not text.", "Give it its proper extension, or save it as text.")
    if wide := _wide_encoding(data):
        try:
            return data.decode(wide), ""
        except UnicodeDecodeError:
            raise SourceError(f"{name} is corrupt: it starts as {wide.upper()} and breaks off.", _FIX) from None
    sample = data.rstrip(b"\0\x1a")[:_SAMPLE]
    if b"\0" in sample or len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise _binary(name)
    if b"\x1b$B" in sample and (text := decode_as(data, "iso2022_jp")):
        return text, ""
    try:
        return data.decode("utf-8"), ""
    except UnicodeDecodeError:
        pass
    if declared and not declared.lower().startswith("utf") and (text := decode_as(data, declared)):
        return text, ""
    return _mostly_utf8(data) or _legacy(name, data)


def _wide_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:4000].rstrip(b"\0")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 20 and min(even, odd) * 4 < max(even, odd):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
        text = decode_as(data, encoding)
        if text and "".join(text[:2000].split()).isprintable():
            return encoding
    return ""


def _mostly_utf8(data: bytes) -> tuple[str, str] | None:
    """UTF-8 into which some Windows text was pasted."""
    text = data.decode("utf-8", "surrogateescape")
    stray = re.findall("[\udc80-\udcff]", text)
    valid = len(text) - len(text.encode("ascii", "ignore")) - len(stray)
    only_lone_strays = not re.search("[\udc80-\udcff][^\0-\x7f]|[^\0-\x7f][\udc80-\udcff]", text)
    if not (valid >= 4 * len(stray) or (valid and only_lone_strays) or data.startswith(codecs.BOM_UTF8)):
        return None
    line = text.count("\n", 0, text.index(stray[0])) + 1
    repaired = text.translate({0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)})
    return repaired, f"Some bytes are not UTF-8 (first on line {line}) and were read as Windows-1252. {_FIX}"


def _legacy(name: str, data: bytes) -> tuple[str, str]:
    """Statistical detectors stumble on short Western and Japanese files, so those two are recognised first."""
    for encoding in ("cp932", "euc_jp"):
        if (text := decode_as(data, encoding)) and _looks_japanese(text[:_SAMPLE], encoding):
            return text, ""
    readings = [(encoding, text) for encoding in _LATIN_ENCODINGS if (text := decode_as(data, encoding))]
    oddness, _, encoding, text = min(
        (_oddness(text[:_SAMPLE]), rank, encoding, text) for rank, (encoding, text) in enumerate(readings)
    )
    high = re.findall(rb"[\x80-\xff]+", data[:_SAMPLE])
    unlatin_words = re.findall(rb"(?<![A-Za-z\x80-\xff])[\x80-\xff]{4,}+(?![A-Za-z])", data[:_SAMPLE])
    if sum(map(len, unlatin_words)) * 3 > sum(map(len, high)) or oddness > 0.5:
        from charset_normalizer import from_bytes

        best = from_bytes(data, cp_isolation=[*_OTHER_ENCODINGS, "cp874", "cp1252"]).best()
        if best is None:
            raise SourceError(f"{name} is binary, or in an encoding that cannot be recognised.", _FIX)
        encoding, text = best.encoding, str(best)
    elif encoding == "cp1252" and oddness < 0.2:
        return text, ""
    return (
        text,
        f"The encoding is not stated and was guessed to be {encoding}. If letters look wrong, save it as UTF-8.",
    )


def _looks_japanese(text: str, encoding: str) -> bool:
    foreign = len(text) - len(text.encode("ascii", "ignore"))
    kana = sum(map(len, re.findall("[ぁ-ヺー]{2,}|(?<=[一-鿿])[ぁ-ん]", text)))
    if kana * 10 >= foreign:
        return True
    # Names and tables may be all kanji; Western text misread this way gives rare ones, lone and amid letters.
    words = "".join(re.findall("(?<![A-Za-z])[一-鿿]{2,}", text))
    common = sum(character.encode(encoding, "replace") < b"\x98\x73" for character in words)
    return encoding == "cp932" and common * 10 >= foreign * 7


def _oddness(text: str) -> float:
    """The share of non-ASCII characters that no one language would put where they stand."""
    found = re.findall(r"[^\x00-\x7f]", text)
    letters = [c if c == "İ" else c.lower() for c in found if c not in _EVERYDAY_SIGNS]
    alien = min(sum(letter not in alphabet for letter in letters) for alphabet in _ALPHABETS)
    misplaced = len(re.findall(r"[a-z][À-ÖØ-ÞŠŽŸŒ]|[A-Za-z][²³¼½¾£¥¢§©±¿¡«»„“”•÷µ][a-z]|\s[ÒÓÔÕ]\s", text))
    return (alien / 2 + misplaced) / max(len(found), 1)


def _binary(name: str) -> SourceError:
    return SourceError(
        f"{name} is binary, not text: it holds NUL or other control bytes.",
        "Give it its proper extension, or list it in .kbcignore.",
    )
