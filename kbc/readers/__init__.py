"""Turns the bytes of a source into a Document, or refuses it with the cause."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.limits import MAX_FILE_BYTES, over_limit
from kbc.readers.options import ReadOptions

__all__ = [
    "MAX_FILE_BYTES",
    "ReadOptions",
    "extension",
    "has_better_reader",
    "is_attachment",
    "is_picture",
    "is_readable",
    "missing_reader",
    "read_document",
    "reader_version",
]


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
    takes_options: bool = False
    """Whether `read` takes the ReadOptions as well."""


_MARKDOWN = ("markdown-it-py",)
_FORMATS = (
    _Format("markdown", "markdown.reader", "Markdown", "md markdown mdown mkd mdx qmd rmd", _MARKDOWN, 2),
    _Format("plain", "chat.text_files", "text", "txt text log", (), 2),
    _Format("rst", "rst.reader", "reStructuredText", "rst rest", ("docutils",), 2),
    _Format("html_page", "html.reader", "HTML", "html htm xhtml", ("lxml",), 2),
    _Format("pdf", "pdf.reader", "a PDF", "pdf", ("pypdfium2",), 2),
    _Format("docx", "docx", "a Word document", "docx docm", ("lxml",), 2),
    _Format("pptx", "pptx", "a PowerPoint deck", "pptx pptm ppsx", ("lxml",), 2),
    _Format("xlsx", "xlsx", "an Excel workbook", "xlsx xlsm", ("openpyxl",)),
    _Format("delimited", "delimited", "CSV", "csv tsv tab"),
    _Format("epub", "epub", "an EPUB book", "epub", ("lxml",), 2),
    _Format("json_records", "json_records", "JSON", "json jsonl ndjson", (), 2, takes_options=True),
    _Format("subtitles", "subtitles", "subtitles", "srt vtt", (), 2),
    _Format("mail", "mail", "e-mail", "eml mbox", ("lxml",)),
    _Format("notebook", "notebook", "a Jupyter notebook", "ipynb", _MARKDOWN),
    _Format("canvas", "canvas", "an Obsidian canvas", "canvas", _MARKDOWN),
    _Format("latex", "latex.reader", "LaTeX", "tex latex ltx", ("pylatexenc",)),
    _Format("org", "org", "Org", "org"),
)
_BY_EXTENSION = {suffix: entry for entry in _FORMATS for suffix in entry.extensions.split()}
_BY_EXTENSION[""] = _BY_EXTENSION["txt"]
_PICTURE = _Format("picture", "pdf.picture", "a picture", "png jpg jpeg jfif gif webp bmp tif tiff")

_ATTACHMENTS = frozenset(
    f"{_PICTURE.extensions} svg ico heic heif avif psd eps "
    "mp3 wav m4a aac flac ogg oga opus wma aif aiff mp4 m4v mov avi mkv webm wmv mpg mpeg ogv 3gp "
    "base excalidraw sty cls bst bib bbl aux".split()
)
_SAVE_AS = {
    ".docx": "doc odt rtf pages",
    ".xlsx": "xls xlsb ods numbers",
    ".pptx": "ppt odp key",
    ".epub": "mobi azw azw3",
    ".html": "mht mhtml webarchive",
    ".eml": "msg emlx",
}


def extension(name: str) -> str:
    """In lower case and without the dot."""
    stem, _, suffix = name.replace("\\", "/").rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def is_attachment(name: str) -> bool:
    return extension(name) in _ATTACHMENTS and not is_readable(name)


def is_picture(name: str) -> bool:
    """Whether it is an attachment that OCR can read when asked to."""
    return extension(name) in _PICTURE.extensions.split()


def is_readable(name: str) -> bool:
    from kbc.readers.plugins import installed

    return extension(name) in _BY_EXTENSION or extension(name) in installed()


def reader_version(name: str) -> str:
    """How `Document.reader` will start for this name; empty for an unsupported one."""
    from kbc.readers.plugins import version

    entry = _format(name)
    return _version(entry) if entry else version(extension(name))


def has_better_reader(name: str, used: str) -> bool:
    """Whether the reader has changed since it gave `used` as its version. A library's new version does not count."""
    entry = _format(name)
    if entry is None:
        return reader_version(name) not in ("", used)
    reader, _, revision = used.partition(" ")[0].partition("/")
    return reader != entry.name or (revision.isdecimal() and int(revision) < entry.revision)


def missing_reader(name: str, used: str) -> str:
    """What has to be installed before the file can be read as well as `used` read it; empty if nothing."""
    from kbc.readers import ocr, plugins

    if ocr.LIBRARY in used and not ocr.is_installed():
        return "kbc[ocr]"
    return "" if is_readable(name) else plugins.package_of(used)


def read_document(name: str, data: bytes, options: ReadOptions | None = None) -> Document:
    """Raises SourceError, and nothing else, for a file that cannot be read."""
    entry = _format(name)
    if entry is None and not is_readable(name):
        raise _unsupported(name)
    if len(data) > MAX_FILE_BYTES:
        raise over_limit(name, f"{MAX_FILE_BYTES >> 20} MB for a file")
    from kbc.readers.decoding import named_encoding
    from kbc.readers.plugins import read_with_plugin

    options = options or ReadOptions()
    with named_encoding(options.encoding):
        return _read(entry, name, data, options) if entry else read_with_plugin(extension(name), name, data)


def _read(entry: _Format, name: str, data: bytes, options: ReadOptions) -> Document:
    try:
        read = import_module(f"{__name__}.{entry.module}").read
        arguments = (name, data, options) if entry.takes_options else (name, data)
        document: Document = read(*arguments) if data else Document("", [], "")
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
    # A reader names there any further library that this one file needed.
    document.reader = " ".join([_version(entry), *map(_library_version, document.reader.split())])
    return document


def _format(name: str) -> _Format | None:
    return _BY_EXTENSION.get(extension(name)) or (_PICTURE if is_picture(name) and not is_readable(name) else None)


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
    fix = "Convert it to Markdown, text, HTML or PDF, install a reader plug-in"
    if suffix in ("zip", "tar", "gz", "tgz", "xz", "bz2", "7z", "rar"):
        fix = "Unpack it"
    for modern, others in _SAVE_AS.items():
        if suffix in others.split():
            fix = f"Save it as {modern}"
    return SourceError(f"{name} is of an unsupported type (.{suffix}).", f"{fix}, or list it in .kbcignore.")
