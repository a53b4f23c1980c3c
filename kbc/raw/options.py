"""How a base's settings and today's readers bear on one source."""

import codecs

from kbc.config import SETTINGS_FILE
from kbc.errors import UsageError
from kbc.raw.ignore import matches_globs
from kbc.readers import ReadOptions, extension, has_better_reader, missing_reader, ocr
from kbc.readers.decoding import GUESSED
from kbc.workspace import Workspace


def read_options(ws: Workspace, path: str) -> ReadOptions:
    chosen = ""
    for rule in ws.settings.raw.encodings:
        glob, _, encoding = (part.strip() for part in rule.rpartition("="))
        try:
            codecs.lookup(encoding)
        except LookupError:
            raise UsageError(
                f"{SETTINGS_FILE}: raw.encodings names {encoding!r}, which is no encoding.",
                'Write one such as "cp1252", or "letters/**=koi8-r" for some files only.',
            ) from None
        if not glob or matches_globs([glob], path):
            chosen = encoding
    return ReadOptions(chosen, ws.root)


def worth_rereading(ws: Workspace) -> list[str]:
    """The sources that a newer reader, a newly named encoding or newly installed OCR would read better."""
    return sorted(
        info.path
        for info in ws.index.sources.values()
        if not missing_reader(info.path, info.reader)
        and (
            has_better_reader(info.path, info.reader)
            or (GUESSED in info.warnings and read_options(ws, info.path).encoding)
            or (extension(info.path) == "pdf" and ocr.ADVICE in info.warnings and ocr.is_installed())
        )
    )
