"""The ZIP-of-XML container that DOCX, PPTX, XLSX and EPUB share."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from kbc.errors import SourceError
from kbc.readers.limits import MAX_ARCHIVE_MEMBERS, MAX_MARKUP_BYTES, MAX_TAGS, MAX_UNPACKED_BYTES, over_limit
from kbc.readers.metadata import Metadata

Element = etree._Element

_PLACEHOLDER_TITLES = ("powerpoint presentation", "word document", "untitled", "presentation", "document", "slide 1")


def local_name(element: Element) -> str:
    """Namespaces are ignored throughout, since Office writes two families of them."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    if element is None:
        return default
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2] == name), default)


def find(element: Element | None, path: str) -> Element | None:
    """The first descendant at a path of local names, such as "pPr/pStyle"."""
    return None if element is None else element.find("{*}" + path.replace("/", "/{*}"))


def children(element: Element | None, name: str) -> list[Element]:
    return [] if element is None else element.findall("{*}" + name)


def descendants(element: Element | None, name: str) -> Iterator[Element]:
    return iter(()) if element is None else element.iter("{*}" + name)


class Archive:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise encrypted(name)
            raise SourceError(f"{name} is in the Office 97-2003 format.", "Open it and save it in the current one.")
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        members = self._zip.infolist()
        if len(members) > MAX_ARCHIVE_MEMBERS:
            raise over_limit(name, f"{MAX_ARCHIVE_MEMBERS:,} files inside one")
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise over_limit(name, f"{MAX_UNPACKED_BYTES >> 20:,} MB when unpacked")
        if any(member.flag_bits & 1 for member in members):
            raise encrypted(name)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise zipfile.BadZipFile("a compression method that the format does not allow")
        self._members = {member.filename.lower(): member for member in members}
        self._markup_bytes = 0

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._members

    def paths(self) -> list[str]:
        return [member.filename for member in self._members.values()]

    def read(self, path: str) -> bytes:
        if path not in self:
            raise zipfile.BadZipFile(f"it has no {path}")
        member = self._members[path.lower()]
        self._markup_bytes += member.file_size
        if self._markup_bytes > MAX_MARKUP_BYTES:
            raise over_limit(self.name, f"{MAX_MARKUP_BYTES >> 20} MB of unpacked text")
        with self._zip.open(member) as file:
            return file.read(member.file_size + 1)  # with a size, a member that lies about it is not inflated

    def xml(self, path: str) -> Element:
        data = self.read(path)
        if data.count(b"<") > MAX_TAGS:
            raise over_limit(self.name, f"{MAX_TAGS:,} tags")
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))

    def optional_xml(self, path: str) -> Element | None:
        return self.xml(path) if path in self else None

    def relations(self, path: str) -> dict[str, str]:
        """The parts that an Office part refers to, both by id and by kind, such as "styles"."""
        folder, file = posixpath.split(path)
        related = {}
        for relation in children(self.optional_xml(posixpath.join(folder, "_rels", f"{file}.rels")), "Relationship"):
            target = resolve(path, attribute(relation, "Target"))
            related[attribute(relation, "Id")] = related[attribute(relation, "Type").rpartition("/")[2]] = target
        return related

    def main_part(self, root_name: str) -> tuple[str, Element]:
        path = self.relations("").get("officeDocument", "main part")
        root = self.xml(path)
        if local_name(root) != root_name:
            raise zipfile.BadZipFile(f"it holds a {local_name(root)}")
        return path, root

    def office_metadata(self) -> Metadata:
        core = self.optional_xml("docProps/core.xml")
        fields = {local_name(field): field.text or "" for field in ([] if core is None else core)}
        if fields.get("title", "").lower() in _PLACEHOLDER_TITLES:
            del fields["title"]
        metadata = Metadata()
        metadata.fill({key: fields.get(key, "") for key in ("title", "creator", "created")})
        return metadata


def resolve(base: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(target.partition("#")[0]))).lstrip("/")


def encrypted(name: str) -> SourceError:
    return SourceError(f"{name} is encrypted.", "Save a copy without its password or copy protection.")
