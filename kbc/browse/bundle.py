"""An Open Knowledge Format bundle: the wiki, with the text of each source as a concept that citations lead to."""

import posixpath
import re
from collections.abc import Container
from itertools import count
from typing import Any

from kbc.browse.bundle_trust import Trust
from kbc.browse.catalogue import NOTE, Catalogue, Listed
from kbc.browse.destination import Files
from kbc.browse.llms_txt import TITLE, llms_txt, purpose
from kbc.browse.pages import OpenPage, open_page
from kbc.browse.sources import open_source
from kbc.facts import Fact
from kbc.markdown.addresses import relative_address, resolve_address
from kbc.markdown.fences import fenced, rewrite_prose
from kbc.markdown.inline import escape, link, links_in
from kbc.markdown.metadata import read_metadata, with_front_matter
from kbc.store.packed import SourceInfo
from kbc.wiki.citations import footnote_mark
from kbc.wiki.naming import assign_paths, source_stem
from kbc.wiki.page import NOTES_HEADING
from kbc.wiki.statements import parse_statements
from kbc.workspace import Workspace

_VERSION = "0.3"
_RESERVED = ("index.md", "log.md")
_DEFINITION = re.compile(r"(?m)^( {0,3})(\[[^\]^\n][^\]\n]*\]:[ \t]*)(<[^>\n]*>|\S+)")


def bundle_files(ws: Workspace) -> Files:
    return _Bundle(ws).files()


class _Bundle:
    """Its paths are those of the wiki's folder, so that links between pages stay as they are."""

    def __init__(self, ws: Workspace) -> None:
        self._ws, self._wiki = ws, Catalogue().look(ws)
        top = self._wiki.folder
        self._index = f"{top}/index.md"
        taken = {"/".join(path.casefold().split("/")[: top.count("/") + 2]) for path in self._wiki.pages}
        self._references = _free_name(f"{top}/references", "", taken)
        self._listing = f"{self._references}/index.md"
        wanted = {path: (f"{self._references}/{source_stem(path)}", path) for path in ws.index.by_path}
        self._places = assign_paths(wanted, {}) | {path: self._place(page) for path, page in self._wiki.pages.items()}
        self._cited: set[str] = set()
        self._trust = Trust(ws)

    def files(self) -> Files:
        sources = [info for _, info in sorted(self._ws.index.by_path.items())]
        total = len(self._wiki.pages) + len(sources)
        index, footnotes = "# Index", ""
        for done, listed in enumerate(self._wiki.pages.values(), 1):
            page, place = open_page(self._ws, listed), self._places[listed.path]
            body, cited = self._body(page)
            if place == self._index:
                index, footnotes = body, self._footnotes(place, cited)
            else:
                keys = {} if listed.is_listing else self._keys(page, cited)
                yield self._file(place, keys, body + self._footnotes(place, cited))
            self._ws.progress("Exporting", done, total)
        entry = link("References", relative_address(self._index, self._listing))
        index = f"{index.rstrip()}\n\n## References\n\n- {entry}: the text of each source."
        about = {"okf_version": _VERSION, "title": TITLE, "description": purpose(self._ws)}
        yield self._file(self._index, {key: value for key, value in about.items() if value}, index + footnotes)
        addresses = {path: relative_address(self._index, place) for path, place in self._places.items()}
        yield "llms.txt", llms_txt(self._ws, self._wiki, lambda page: addresses[page.path])
        entries = (f"- {link(i.title, relative_address(self._listing, self._places[i.path]))}" for i in sources)
        yield self._file(self._listing, {}, "# References\n\n" + "\n".join(entries))
        for done, info in enumerate(sources, len(self._wiki.pages) + 1):
            keys = {"type": "Reference", "title": info.title, "description": f"The text of {info.path}."}
            keys |= {"resource": info.url, "author": info.author, "date": info.date}
            yield self._file(self._places[info.path], {k: v for k, v in keys.items() if v}, self._text_of(info))
            self._ws.progress("Exporting", done, total)

    def _file(self, place: str, keys: dict[str, Any], body: str) -> tuple[str, bytes]:
        return place.removeprefix(f"{self._wiki.folder}/"), with_front_matter(keys, body)

    def _place(self, page: Listed) -> str:
        if page.is_listing or posixpath.basename(page.path).casefold() not in _RESERVED:
            return page.path
        return _free_name(page.path.removesuffix(".md") + "-page", ".md", set(map(str.casefold, self._wiki.pages)))

    def _keys(self, page: OpenPage, cited: list[Fact]) -> dict[str, Any]:
        file, listed = page.file, page.listed
        keys: dict[str, Any] = {}
        for chunk in (*file.own.values(), file.reader.keys):
            if (found := read_metadata(chunk)) is None:
                self._ws.notify(f"Front matter of {listed.path} that is not valid YAML was left out.")
            keys |= found or {}
        given = keys.pop("type", None)
        kind = given if listed.kind == NOTE and isinstance(given, str) and given.strip() else str(listed.kind)
        named = _as_list(keys.pop("sources", None))
        sources = list(filter(None, (self._source(listed.path, entry) for entry in named)))
        for fact in cited:
            title = self._ws.index.title_of(fact.source)
            sources.append({"id": fact.id, "resource": self._quote_address(listed.path, fact), "title": title})
        trust = self._trust.keys(page, cited)
        # A person's own sign-off stays.
        verified = [*_as_list(keys.pop("verified", None)), *trust.pop("verified", ())]
        keys |= trust | {key: value for key, value in (("verified", verified), ("sources", sources)) if value}
        if page.deleted or any(edit.fault for edit in page.edits):
            keys["status"] = "draft"
        return {"type": kind, "title": listed.title, **keys}

    def _source(self, path: str, entry: Any) -> dict[str, Any] | None:
        entry = entry if isinstance(entry, dict) else {"resource": entry}
        address = self._address(path, str(entry["resource"])) if entry.get("resource") else None
        return entry | {"resource": address} if address else None

    def _body(self, page: OpenPage) -> tuple[str, list[Fact]]:
        """With a footnote mark for each citation, and the facts that those name."""
        rows = page.file.body.split("\n")
        for edit in page.edits:
            if edit.rows and not rows[edit.rows[0]].lstrip().startswith(("#", "|")):
                # After a closing fence, the remark needs a line of its own.
                gap = "\n" if rows[edit.rows[-1]].lstrip().startswith(("```", "~~~")) else " "
                rows[edit.rows[-1]] += f"{gap}*({edit.label})*" if any(map(str.isalnum, edit.text)) else ""
        text, notes = "\n".join(rows).rstrip(), page.file.reader.notes
        text += f"\n\n{NOTES_HEADING}\n{notes}" if notes.strip() else ""
        text, cited = self._with_marks(text)
        text = self._wiki.with_plain_links(page.listed, text)
        return rewrite_prose(text, lambda run: self._relinked(page.listed.path, run)).rstrip(), cited

    def _with_marks(self, text: str) -> tuple[str, list[Fact]]:
        """A page's own definitions of those footnotes go: they are written again, from the sources."""
        statements = parse_statements(text)
        found = {fact: self._ws.index.fact(fact) for statement in statements for fact in statement.facts}
        cited = {fact_id: fact for fact_id, fact in found.items() if fact}
        self._cited.update(cited)
        for statement in reversed(statements):
            if statement.kind == "footnote" and statement.name in cited:
                text = text[: statement.start] + text[statement.end :].lstrip("\n")
        return rewrite_prose(text, lambda run: _links_as_marks(run, cited)), list(cited.values())

    def _footnotes(self, path: str, cited: list[Fact]) -> str:
        places = {fact.id: link(fact.label, self._quote_address(path, fact)) for fact in cited}
        return "".join(f"\n\n{footnote_mark(fact)}: “{escape(fact.evidence)}” {places[fact.id]}" for fact in cited)

    def _quote_address(self, path: str, fact: Fact) -> str:
        return f"{relative_address(path, self._places[fact.source])}#{fact.id}"

    def _relinked(self, path: str, text: str) -> str:
        """A link to anything that the bundle does not hold is left as its text."""
        parts, done = [], 0
        for match in links_in(text):
            before, address = text[done : match.start()], self._address(path, match[2])
            if address is None:
                parts += [before.removesuffix("!"), match[1]]
            else:
                parts += [before, text[match.start() : match.start(2)], address, text[match.end(2) : match.end()]]
            done = match.end()

        def define(match: re.Match[str]) -> str:
            address = self._address(path, match[3])
            return f"{match[1]}{match[2]}{address}" if address else f"{match[1]}\\{match[2]}{match[3]}"

        return _DEFINITION.sub(define, "".join([*parts, text[done:]]))

    def _address(self, path: str, address: str) -> str | None:
        target = resolve_address(path, address)
        if target is None:
            return address
        if target not in self._places:
            return None
        fragment = "".join(address.strip("<>").partition("#")[1:]) if target in self._wiki.pages else ""
        return relative_address(path, self._places[target]) + fragment.replace(" ", "%20")

    def _text_of(self, info: SourceInfo) -> str:
        blocks = [f"# {escape(info.title)}"]
        for block in open_source(self._ws, info).blocks:
            blocks += [f"{'#' * min(depth + 2, 6)} {escape(name)}" for depth, name in block.headings]
            text = ""
            for sentence, _, opens in block.sentences:
                anchors = "".join(f'<a id="{fact}"></a>' for fact in opens if fact in self._cited)
                if block.kind == "code":
                    blocks += filter(None, (anchors, fenced(sentence.text)))
                else:
                    text += (" " if text and sentence.gap else "") + anchors + escape(sentence.text)
            blocks += [text if block.kind == "prose" else f"- {text}"] if text else []
        return "\n\n".join(blocks)


def _links_as_marks(text: str, cited: dict[str, Fact]) -> str:
    for match in reversed(links_in(text)):
        if fact := cited.get(match[3] or ""):
            before = text[: match.start()]
            # "![^id]" would open an image.
            close = before.endswith(" ") and before[-2:-1] not in ("", " ", "\n", "|", "-", ">", "!")
            line, newline, rest = text[match.end() :].partition("\n")
            after = line.replace(footnote_mark(fact), "", 1) + newline + rest  # a reworded line has its mark already
            text = (before[:-1] if close else before) + footnote_mark(fact) + after
    return text


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _free_name(stem: str, suffix: str, taken: Container[str]) -> str:
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(name for name in names if name.casefold() not in taken)
