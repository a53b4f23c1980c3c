"""Obsidian's canvases: the text cards from the top down, under their groups, and the labelled arrows."""

import json
from typing import Any

from kbc.document import Document
from kbc.readers.builder import Builder
from kbc.readers.decoding import decode
from kbc.readers.nested import add_sentences, read_markdown
from kbc.text.size import shorten

Node = dict[str, Any]


def read(name: str, data: bytes) -> Document:
    text, warnings = decode(name, data)
    canvas = json.loads(text) if text.strip() else {}
    builder = Builder(name, None, warnings)
    nodes = sorted(canvas.get("nodes", ()), key=lambda node: (node.get("y", 0), node.get("x", 0)))
    groups = [node for node in nodes if node.get("type") == "group"]
    names = {node["id"]: node.get("file") or node.get("label") or node.get("url") or "" for node in nodes}
    for number, card in enumerate((node for node in nodes if node.get("type") == "text"), 1):
        place, sentences = (f" card {number}", ""), read_markdown(name, card.get("text", "")).sentences
        builder.close_sections()
        builder.heading(1, next((group.get("label", "") for group in groups if _holds(group, card)), ""), place, False)
        add_sentences(builder, sentences, place, level=2)
        names[card["id"]] = shorten([*sentences[0].section, sentences[0].text][0], 80) if sentences else ""
    builder.close_sections()
    for number, edge in enumerate(canvas.get("edges", ()), 1):
        start, end = names.get(edge.get("fromNode")), names.get(edge.get("toNode"))
        if start and end and edge.get("label"):
            builder.row(f"From: {start}; Arrow: {edge['label']}; To: {end}", (f" arrow {number}", ""))
    return builder.finish(titled=False)


def _holds(group: Node, card: Node) -> bool:
    sides = (("x", "width"), ("y", "height"))
    return all(0 <= card.get(axis, 0) - group.get(axis, 0) < group.get(size, 0) for axis, size in sides)
