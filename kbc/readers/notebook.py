"""Jupyter notebooks: prose, code and the results that were saved with it, cited by cell."""

import json
import re
from typing import Any

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.builder import Builder, Place
from kbc.readers.decoding import decode
from kbc.readers.nested import add_sentences, read_markdown
from kbc.readers.reading import one_line

_LONGEST_OUTPUT = 4000
_HEADING = re.compile(r"(?ms)^(```|~~~).*?^\1|^(?P<marks>#{1,6})[ \t]+(?P<text>[^\n]+)")
_OBJECT = re.compile(r"\[?<[^\n]*>\]?|Text\(.*\)")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def read(name: str, data: bytes) -> Document:
    text, warnings = decode(name, data)
    notebook = json.loads(text, strict=False)
    if "cells" not in notebook:
        raise SourceError(f"{name} is not a notebook of format 4.", "Open it in Jupyter and save it again.")
    builder = Builder(name, None, warnings)
    about = notebook.get("metadata") or {}
    authors = [author.get("name", "") for author in about.get("authors", ()) if isinstance(author, dict)]
    builder.metadata.fill({"title": str(about.get("title", "")), "author": ", ".join(authors)})
    for number, cell in enumerate(notebook["cells"], 1):
        tags = {tag.replace("_", "-") for tag in (cell.get("metadata") or {}).get("tags", ())}
        if "remove-cell" not in tags:
            _add_cell(builder, cell, number, tags)
    return builder.finish()


def _add_cell(builder: Builder, cell: dict[str, Any], number: int, tags: set[str]) -> None:
    source, place = _joined(cell.get("source")), (f" cell {number}", "")
    if cell["cell_type"] == "markdown":
        _add_markdown(builder, source, place)
    elif "remove-input" not in tags:
        builder.code(source, place)
    for output in () if "remove-output" in tags else cell.get("outputs", ()):
        _add_output(builder, output, (f" cell {number} output", ""))


def _add_markdown(builder: Builder, source: str, place: Place) -> None:
    """Cut at its headings, whose sections go on into later cells."""
    position = 0
    for heading in (found for found in _HEADING.finditer(source) if found["marks"]):
        _add_prose(builder, source[position : heading.start()], place)
        shown = read_markdown(builder.name, f"{heading[0]}\n\nText.").sentences[-1].section
        builder.heading(len(heading["marks"]), shown[-1] if shown else heading["text"], place)
        position = heading.end()
    _add_prose(builder, source[position:], place)


def _add_prose(builder: Builder, source: str, place: Place) -> None:
    if source.strip():
        add_sentences(builder, read_markdown(builder.name, source).sentences, place, level=7)


def _add_output(builder: Builder, output: dict[str, Any], place: Place) -> None:
    """Pictures, widgets, tracebacks and what went to standard error are no results."""
    forms = output.get("data") or {}
    if markdown := _joined(forms.get("text/markdown") or forms.get("text/latex")):
        _add_prose(builder, markdown, place)
    elif "<table" in (markup := _joined(forms.get("text/html"))):
        _add_tables(builder, markup, place)
    elif not any(form.startswith(("image/", "application/")) for form in forms) and output.get("name") != "stderr":
        written = _COLOUR.sub("", _joined(output.get("text") or forms.get("text/plain"))).replace("\r\n", "\n")
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in written.split("\n"))
        if not _OBJECT.fullmatch(one_line(text)):
            builder.is_content = len(text) <= _LONGEST_OUTPUT  # a training log can be searched, and is no fact
            builder.code(text, place)
            builder.is_content = True


def _add_tables(builder: Builder, markup: str, place: Place) -> None:
    from kbc.readers.html.blocks import BlockReader, parse_html

    root = parse_html(builder.name, markup)
    for table in () if root is None else root.iter("table"):
        BlockReader(builder, lambda _: place).read(table)


def _joined(text: object) -> str:
    return "".join(text) if isinstance(text, list | str) else ""
