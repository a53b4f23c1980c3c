"""File names for pages: distinct and valid on Linux, macOS and Windows, in Obsidian and in git."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from kbc.facts import short_id

_SPELLED = {"+": "-plus-", "#": "-sharp-"}
_RESERVED = re.compile(r"index|log|con|prn|aux|nul|(?:com|lpt)\d|agents|claude")
_WORD = re.compile(r"[^\x00-/:-`{-\x7f]+")
_LONGEST_BYTES = 60
_DEEPEST_FOLDERS = 4
_LONGEST_STEM = 125


def slug(name: str) -> str:
    """Lower case with no dots, so that names differ on every file system and `.part-2` is always free."""
    name = unicodedata.normalize("NFKC", name).casefold()
    if "+" in name or "#" in name:
        name = re.sub(r"(?<=[\w+])[+#]", lambda match: _SPELLED[match[0]], name)
    name = name.replace("'", "").replace("’", "")
    if not name.isascii():
        name = "".join(c if unicodedata.category(c)[0] in "LNM" and c != "\ufe0f" else "-" for c in name)
    words = _WORD.findall(unicodedata.normalize("NFC", name))
    text = "-".join(words).encode()[:_LONGEST_BYTES].decode(errors="ignore").strip("-")
    return f"{text}-page" if _RESERVED.fullmatch(text) else text


def source_stem(raw_path: str) -> str:
    """A source's place under sources/, which mirrors its folders under raw/."""
    *folders, name = raw_path.split("/")[1:]
    names = [*folders[:_DEEPEST_FOLDERS], name.rpartition(".")[0] or name]
    parts = [slug(part) or short_id(part)[:6] for part in names]
    # Windows allows 259 characters, the base's own folder included. The innermost folders give way.
    while len("/".join(parts)) > _LONGEST_STEM:
        del parts[-2]
    return "/".join(parts)


def assign_paths(
    wanted: Mapping[str, tuple[str, str]], renamed: Mapping[str, str], reserved: Iterable[str] = ()
) -> dict[str, str]:
    """Paths by page id, from each page's wanted stem and the name behind it. A reader's own renaming stands."""
    paths = {family: path for family, path in renamed.items() if family in wanted}
    taken = {unicodedata.normalize("NFC", path).casefold() for path in (*paths.values(), *reserved)}
    rivals: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for family, (stem, name) in wanted.items():
        if family not in paths:
            rivals[stem].append((name, family))
    for stem, pages in rivals.items():
        # The plain name goes to the page that it spells best, whichever came first.
        pages.sort(key=lambda page: (page[0] != page[0].lower(), len(page[0]), page[0]))
        for rank, (name, family) in enumerate(pages):
            plain = rank == 0 and f"{stem}.md".casefold() not in taken
            paths[family] = f"{stem}.md" if plain else f"{stem}--{short_id(name)[:6]}.md"
    return paths


def part_path(path: str, part: int) -> str:
    return path if part == 1 else f"{path.removesuffix('.md')}.part-{part}.md"
