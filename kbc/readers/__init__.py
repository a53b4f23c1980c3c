"""Turns the bytes of a source into a Document, or refuses it with the cause."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.limits import MAX_FILE_BYTES, over_limit

__all__ = ["MAX_FILE_BYTES", "extension", "is_attachment", "is_readable", "read_document", "reader_version"]


class _Format(NamedTuple):
    name: str
    """Facts files store it, so it stays the same wherever the module moves."""
    module: str
    """Has `read(name, data) -> Document`."""
    label: str
    extensions: str
    libraries: tuple[str, ...] = ()
    revision: int = 1
    """Raise it with any change, in shared code too, that alters what the reader returns."""


_FORMATS = (
    _Format("markdown", "markdown.reader", "Markdown", "md markdown mdown mkd mdx qmd rmd", ("markdown-it-py",)),
    _Format("plain", "plain", "text", "txt text log"),
    _Format("rst", "rst.reader", "reStructuredText", "rst rest", ("docutils",)),
    _Format("html_page", "html.reader", "HTML", "html htm xhtml", ("lxml",)),
    _Format("pdf", "pdf.reader", "a PDF", "pdf", ("pypdfium2",)),
    _Format("docx", "docx", "a Word document", "docx docm", ("lxml",)),
    _Format("pptx", "pptx", "a PowerPoint deck", "pptx pptm ppsx", ("lxml",)),
    _Format("xlsx", "xlsx", "an Excel workbook", "xlsx xlsm", ("openpyxl",)),
    _Format("delimited", "delimited", "CSV", "csv tsv tab"),
    _Format("epub", "epub", "an EPUB book", "epub", ("lxml",)),
    _Format("json_records", "json_records", "JSON", "json jsonl ndjson"),
    _Format("subtitles", "subtitles", "subtitles", "srt vtt"),
)
_BY_EXTENSION = {suffix: entry for entry in _FORMATS for suffix in entry.extensions.split()}
_BY_EXTENSION[""] = _BY_EXTENSION["txt"]

_ATTACHMENTS = (
    "png jpg jpeg jfif gif webp svg bmp tif tiff ico heic heif avif psd "
    "mp3 wav m4a aac flac ogg oga opus wma aif aiff mp4 m4v mov avi mkv webm wmv mpg mpeg ogv 3gp"
)
_SAVE_AS = {
    ".docx": "doc odt rtf pages",
    ".xlsx": "xls xlsb ods numbers",
    ".pptx": "ppt odp key",
    ".epub": "mobi azw azw3",
    ".html": "mht mhtml webarchive",
}


def extension(name: str) -> str:
    """In lower case and without the dot."""
    stem, _, suffix = name.replace("\\", "/").rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def is_attachment(name: str) -> bool:
    return extension(name) in _ATTACHMENTS.split()


def is_readable(name: str) -> bool:
    return extension(name) in _BY_EXTENSION


def reader_version(name: str) -> str:
    """What `Document.reader` will be for this name; empty for an unsupported one."""
    entry = _BY_EXTENSION.get(extension(name))
    return _version(entry) if entry else ""


def read_document(name: str, data: bytes) -> Document:
    """Raises SourceError, and nothing else, for a file that cannot be read."""
    entry = _BY_EXTENSION.get(extension(name))
    if entry is None:
        raise _unsupported(name)
    if len(data) > MAX_FILE_BYTES:
        raise over_limit(name, f"{MAX_FILE_BYTES >> 20} MB for a file")
    try:
        document = import_module(f"{__name__}.{entry.module}").read(name, data) if data else Document("", [], "")
    except SourceError:
        raise
    except RecursionError:
        raise SourceError(f"{name} is nested too deeply to read.", "Flatten it, or list it in .kbcignore.") from None
    except ImportError as error:
        raise SourceError(f"{name} needs a library that is missing ({error}).", "Install kbc again.") from error
    except Exception as error:  # format libraries raise errors of every kind on damaged input
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise SourceError(
            f"{name} is corrupt, or is not {entry.label} ({cause}).", "Save or download it again."
        ) from error
    document.reader = _version(entry)
    return document


@cache
def _version(entry: _Format) -> str:
    return " ".join([f"{entry.name}/{entry.revision}", *map(_library_version, entry.libraries)])


def _library_version(library: str) -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return f"{library}/{version(library)}"
    except PackageNotFoundError:
        return f"{library}/missing"


def _unsupported(name: str) -> SourceError:
    suffix = extension(name)
    fix = "Convert it to Markdown, text, HTML or PDF"
    if suffix in ("zip", "tar", "gz", "tgz", "xz", "bz2", "7z", "rar"):
        fix = "Unpack it"
    for modern, others in _SAVE_AS.items():
        if suffix in others.split():
            fix = f"Save it as {modern}"
    return SourceError(f"{name} is of an unsupported type (.{suffix}).", f"{fix}, or list it in .kbcignore.")
