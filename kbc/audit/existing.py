"""What `init` finds in a folder that has a wiki already: the names that kbc will need, and topics to carry on."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

import yaml

from kbc.audit.folders import WIKI_NAMES, files_under, is_content, markdown_files, printable
from kbc.audit.pages import WikiPage, read_wiki_page
from kbc.errors import SourceError
from kbc.raw.ignore import load_ignore
from kbc.readers import is_attachment
from kbc.store.layout import RAW
from kbc.wiki.naming import slug, source_stem

_VAULT_FOLDERS = ("concepts", "entities", "topics", "people")
"""Where a wiki keeps its topics if it has no folder of its own."""
_NOT_A_TOPIC = re.compile(r"(?i)answer|quer|question|synthes|comparison|analys|output|report|journal|daily|meta|moc")
_KIND_PREFIX = re.compile(r"(?i)^(?:concept|entity|topic|person): +")
_LONGEST_TITLE_WORDS = 6


def existing_topics(root: Path, wiki: str) -> dict[str, list[str]]:
    """Aliases by title, of the pages that are about one thing."""
    folders = [child for child in sorted(root.glob("*/")) if child.name.lower() in (*WIKI_NAMES, *_VAULT_FOLDERS)]
    topics: dict[str, tuple[str, list[str]]] = {}
    for folder in dict.fromkeys([*folders, root / wiki]):
        for file in markdown_files(folder):
            path = printable(file.relative_to(folder).as_posix())
            # `kbc audit` reports a page that cannot be read. Here it only has no title to give.
            with suppress(SourceError, OSError):
                if is_content(path) and (names := _topic_names(read_wiki_page(path, file.read_bytes()))):
                    topics.setdefault(slug(names[0]), (names[0], []))[1].extend(names[1:])
    # An alias that is another page's title would merge two topics that the user keeps apart.
    return {
        name: [alias for alias in dict.fromkeys(aliases) if slug(alias) and slug(alias) not in topics]
        for _, (name, aliases) in sorted(topics.items())
    }


def topics_file(topics: dict[str, list[str]]) -> str:
    entries = [{"name": name, "aliases": aliases} if aliases else {"name": name} for name, aliases in topics.items()]
    listed = yaml.safe_dump({"topics": entries}, allow_unicode=True, sort_keys=False)
    return f"\n# These are the titles of the wiki that was here. Delete any that you do not want.\n{listed}"


def collisions(root: Path, wiki: str) -> list[str]:
    """The files in `wiki` whose names a compile needs, or is likely to. Some file systems ignore case."""
    raw = (file.relative_to(root).as_posix() for file in files_under(root / RAW, load_ignore(root)))
    needed = {f"sources/{source_stem(printable(path))}.md" for path in raw if not is_attachment(path)}
    folders = {folder for path in needed for folder in PurePosixPath(path).parents}
    needed |= {f"{folder}/index.md".removeprefix("./") for folder in (*folders, ".", "topics", "answers")} | {"log.md"}
    found = []
    for file in markdown_files(root / wiki):
        path = file.relative_to(root / wiki)
        # Which topics there will be is known only after a compile, so any page named like one is counted.
        like_a_topic = path.parent.as_posix().lower() == "topics" and slug(path.stem) == path.stem.lower()
        if like_a_topic or path.as_posix().lower() in needed:
            found.append(printable(f"{wiki}/{path.as_posix()}"))
    return sorted(found)


def _topic_names(page: WikiPage) -> list[str]:
    """Its title and then its aliases, or nothing."""
    title = _KIND_PREFIX.sub("", page.title) or re.sub("[-_]", " ", PurePosixPath(page.path).stem)
    title = re.split(": | [-–—] ", title)[0]
    # Brackets hold an abbreviation, or tell two pages apart. Sources write the name without them.
    bracketed = re.fullmatch(r"(.+?) \((.+)\)", title)
    name = " ".join((bracketed[1] if bracketed else title).split())
    is_topic = not page.about_a_source and not any(map(_NOT_A_TOPIC.match, page.kinds))
    if not (is_topic and slug(name)) or len(name.split()) > _LONGEST_TITLE_WORDS or name.endswith(("?", "？")):
        return []
    return [name, *([bracketed[2]] if bracketed and bracketed[2].isupper() else []), *page.aliases]
