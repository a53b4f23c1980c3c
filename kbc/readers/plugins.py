"""Readers that other packages bring: entry points in `kbc.readers`, each named after its extension."""

import re
from functools import cache
from typing import TYPE_CHECKING

from kbc.document import Document
from kbc.errors import SourceError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from kbc.readers.blocks import Block
    from kbc.readers.builder import Builder


@cache
def installed() -> dict[str, "EntryPoint"]:
    """By extension. Of two packages that claim one, the first by name has it, on every machine alike."""
    from importlib.metadata import entry_points

    found = sorted(entry_points(group="kbc.readers"), key=_package, reverse=True)
    return {point.name.lower().lstrip("."): point for point in found}


def version(extension: str) -> str:
    point = installed().get(extension)
    return f"plugin {_package(point)}/{point.dist.version if point.dist else ''}" if point else ""


def package_of(reader: str) -> str:
    """The package that a stored `Document.reader` names, if it is a plug-in's."""
    named = re.fullmatch(r"plugin (.+)/.*", reader)
    return named[1] if named else ""


def read_with_plugin(extension: str, name: str, data: bytes) -> Document:
    from kbc.readers.builder import Builder

    point, builder = installed()[extension], Builder(name)
    try:
        for number, block in enumerate(point.load()(name, data), 1):
            _add(builder, block, number)
        document = builder.finish()
    except SourceError:
        raise
    except Exception as error:  # another package's code, which must not end the whole compile
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise SourceError(
            f"The plug-in {_package(point)} could not read {name} ({cause}).",
            "Correct the file, update the plug-in, or list the file in .kbcignore.",
        ) from error
    document.reader = version(extension)
    return document


def _package(point: "EntryPoint") -> str:
    return point.dist.name if point.dist else point.module


def _add(builder: "Builder", block: "Block", number: int) -> None:
    from kbc.readers import blocks
    from kbc.readers.builder import line_place
    from kbc.readers.reading import one_line
    from kbc.readers.tables import row_text

    if not isinstance(block, blocks.Block):
        raise TypeError(f"{block!r} is not one of the blocks in kbc.readers.blocks")
    if isinstance(block, blocks.About):
        builder.metadata.fill(vars(block))
        return
    if isinstance(block, blocks.Omission):
        builder.warnings.append(one_line(block.message))
        return
    place = line_place(int(block.line)) if block.line else (f" {one_line(block.place) or f'block {number}'}", "")
    builder.speaker = one_line(block.speaker)
    if isinstance(block, blocks.Heading):
        builder.heading(int(block.level), block.text, place)
    elif isinstance(block, blocks.Row):
        values = ["" if value is None else str(value).strip() for value in block.cells.values()]
        builder.row(row_text(list(block.cells), values), place)
    elif isinstance(block, blocks.Code):
        builder.code(block.text, place)
    else:
        builder.paragraph(block.text, place, "item" if isinstance(block, blocks.Item) else "prose")
