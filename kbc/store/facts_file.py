"""A source's file in .kbc/facts/: a header line, then its facts, names and every extracted sentence, a line each."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import fields
from typing import Any

import orjson

from kbc.document import Document, Sentence
from kbc.facts import VERBATIM, CompiledSource, Extraction, Fact, Name, Reading, Subject, make_fact
from kbc.store.files import sha256

_FACT_DEFAULTS = {"kind": "prose", "lead": "", "topics": (), "heading": "", "summary": False, "speaker": ""}
_FACT_KEYS = dict.fromkeys(known.name for known in fields(Fact) if known.name != "source").keys()
_HEADER_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("title", "author", "date", "url", "engine_title"), ""),
    **{key: [] for key in ("warnings", "aliases", "images")},
    "engine": "embedded",
    "complete": True,
}
_SENTENCE_DEFAULTS: list[Any] = ["prose", " ", (), "", True]
"""The last cells of a sentence's row, which are left off for as long as they are these."""
_SHORTEST_ROW = 6
_CHECKSUM_DIGITS = 16


def encode_source(source: CompiledSource) -> bytes:
    document, extraction = source.document, source.extraction
    header: dict[str, Any] = {
        "source": source.id,
        "path": source.path,
        "sha256": source.sha256,
        "reader": document.reader,
        "title": document.title,
        "author": document.author,
        "date": document.date,
        "url": document.url,
        "warnings": document.warnings,
        "engine": extraction.engine,
        "engine_title": extraction.title,
        "aliases": extraction.aliases,
        "complete": extraction.complete,
        "images": document.images,
    }
    rows: list[Any] = [{key: value for key, value in header.items() if value != _HEADER_DEFAULTS.get(key)}]
    rows += [_brief_row(fact, document.sentences) for fact in extraction.facts]
    rows.append({"names": [(name.text, name.kind, name.count, name.of) for name in source.names]})
    if extraction.reading:
        rows.append({"reading": extraction.reading})
    section: tuple[str, ...] = ()
    for sentence in document.sentences:
        if sentence.section != section:
            section = sentence.section
            rows.append({"section": section})
        rows.append(_sentence_row(sentence))
    body = b"\n".join(map(orjson.dumps, rows)) + b"\n"
    return body + _seal(sha256(body)[:_CHECKSUM_DIGITS])


def decode_source(data: bytes) -> CompiledSource | None:
    """None for a file that kbc did not write as it stands: edited, cut short or merged."""
    data = data.replace(b"\r\n", b"\n")
    body = data[: data.rfind(b"\n", 0, -1) + 1]
    checksum = sha256(body)
    if not body or data[len(body) :] not in (_seal(checksum[:_CHECKSUM_DIGITS]), _seal(checksum)):
        return None
    header, *rows = orjson.loads(b"[" + body[:-1].replace(b"\n", b",") + b"]")
    header = deepcopy(_HEADER_DEFAULTS) | header
    fact_rows, names, sentences = [], [], []
    section: tuple[str, ...] = ()
    reading = None
    for row in rows:
        if type(row) is list:
            text, quote, start, place, anchor, block, *rest = row
            kind, gap, marked, *voice = rest + _SENTENCE_DEFAULTS[len(rest) :]
            sentences.append(
                Sentence(text, quote or text, start, place, anchor, block, section, kind, gap, tuple(marked), *voice)
            )
        elif "id" in row:
            fact_rows.append(row)
        elif "names" in row:
            names = [Name(*name) for name in row["names"]]
        elif "reading" in row:
            summary = [(text, cited) for text, cited in row["reading"]["summary"]]
            reading = Reading(summary, [Subject(**subject) for subject in row["reading"]["subjects"]])
        else:
            section = tuple(row["section"])
    facts = [_fact_from_brief_row(header["path"], row, sentences) for row in fact_rows]
    described = (header[key] for key in ("reader", "author", "date", "url", "warnings"))
    aliases = [(name, alias) for name, alias in header["aliases"]]
    extraction = Extraction(
        facts, header["engine"], header["engine_title"], aliases, header["complete"], reading=reading
    )
    document = Document(header["title"], sentences, *described)
    document.images = decode_images(data)
    return CompiledSource(header["source"], header["path"], header["sha256"], document, extraction, names)


def decode_images(data: bytes) -> list[tuple[str, str]]:
    """From the header alone, which is all that a source's page needs of its file."""
    return [(path, description) for path, description in orjson.loads(data[: data.index(b"\n")]).get("images", ())]


def fact_row(fact: Fact) -> dict[str, Any]:
    row = {
        "id": fact.id,
        "text": fact.text,
        "quotes": fact.quotes,
        "place": fact.place,
        "anchor": fact.anchor,
        "sentences": fact.sentences,
        "section": fact.section,
        "verdict": "supported",
        "verifier": fact.verifier,
    }
    if fact.evidence != fact.text:
        row["evidence"] = fact.evidence
    row.update({key: getattr(fact, key) for key, usual in _FACT_DEFAULTS.items() if getattr(fact, key) != usual})
    return row


def fact_from_row(path: str, row: dict[str, Any]) -> Fact:
    return Fact(
        row["id"],
        path,
        row["text"],
        tuple(row["sentences"]),
        tuple(row["quotes"]),
        row.get("evidence", row["text"]),
        row["place"],
        row["anchor"],
        tuple(row["section"]),
        row.get("kind", "prose"),
        row.get("lead", ""),
        row.get("verifier", VERBATIM),
        tuple(row.get("topics", ())),
        row.get("heading", ""),
        row.get("summary", False),
        row.get("speaker", ""),
    )


def _brief_row(fact: Fact, sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Its id, its sentences, and whatever it has that a plain quotation of them would not."""
    plain = make_fact(fact.source, sentences, fact.sentences)
    differing = {key: value for key in _FACT_KEYS if (value := getattr(fact, key)) != getattr(plain, key)}
    return {"id": fact.id, "sentences": fact.sentences} | differing


def _fact_from_brief_row(path: str, row: dict[str, Any], sentences: Sequence[Sentence]) -> Fact:
    if "verdict" in row:  # Format 1 spells every fact out.
        return fact_from_row(path, row)
    fact = make_fact(path, sentences, row["sentences"])
    for key in _FACT_KEYS & row:
        setattr(fact, key, tuple(row[key]) if type(row[key]) is list else row[key])
    return fact


def _sentence_row(s: Sentence) -> list[object]:
    row: list[object] = [s.text, s.quote != s.text and s.quote, s.start, s.place, s.anchor, s.block]
    row += [s.kind, s.gap, s.marked, s.speaker, s.is_content]
    while len(row) > _SHORTEST_ROW and row[-1] == _SENTENCE_DEFAULTS[len(row) - _SHORTEST_ROW - 1]:
        row.pop()
    return row


def _seal(checksum: str) -> bytes:
    return orjson.dumps({"checksum": checksum}) + b"\n"
