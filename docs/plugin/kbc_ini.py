"""A reader plug-in for INI files: each section is a heading, its comments are prose, and each setting is a row."""

from collections.abc import Iterator

from kbc.readers.blocks import Block, Heading, Omission, Paragraph, Row, text_of


def read(name: str, data: bytes) -> Iterator[Block]:
    text, warnings = text_of(name, data)
    yield from warnings
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, equals, value = line.partition("=")
        if line.startswith("["):
            yield Heading(line.strip("[]"), line=number)
        elif line.startswith(("#", ";")):
            yield Paragraph(line[1:], line=number)
        elif equals:
            yield Row({"Setting": key, "Value": value}, line=number)
        elif line:
            yield Omission(f"Line {number} is not a setting, and was left out.")
