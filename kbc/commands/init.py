"""Making a folder a knowledge base. Nothing that a person wrote is overwritten."""

import json
import re
from pathlib import Path

from kbc.compiler.articles.kinds import DEFAULT_KINDS
from kbc.config import SETTINGS_FILE, check_wiki_folder, load_settings, settings_template
from kbc.errors import UsageError
from kbc.results.sources import InitResult
from kbc.store.files import read_if_present, write_atomically
from kbc.store.layout import ADOPTED, CACHE, CHECKS, INSTRUCTIONS, KINDS, LEDGER, LOCAL, MANIFEST, RAW, TOPICS
from kbc.store.ledger import append_events, new_event, read_events
from kbc.store.schema_files import AGENT_SECTION, read_text

_INSTRUCTIONS = f"""\
# What this wiki is for

It collects the facts of the sources in `raw/`, each with its citation.

{AGENT_SECTION}

kbc compiles `raw/` into `{{wiki}}/`. Pages are build output: do not rewrite them.

- To find something, run `kbc query "QUESTION"` or `kbc search "WORDS"`. `kbc show FACT` prints a citation's quote.
- To keep an answer, run `kbc query "QUESTION" --file-back`.
- To have a page written on a subject, run `kbc write "TITLE" --keep`.
- To add knowledge, run `kbc add PATH` and `kbc compile`. Never change a file in `raw/`.
- To change a page, run `kbc edit PAGE --old "TEXT" --new "TEXT"`. New text must be supported by a source.
- Remarks of your own go under a page's `## Notes` heading.
- `kbc status` says what to do next, and `kbc jobs` lists any prompts that wait for you. Every command takes `--json`.
"""
_ADOPTED_INSTRUCTIONS = f"""\
# What this wiki is for

It collects the facts of the sources in `raw/`, each with its citation.

{AGENT_SECTION}

The pages are yours to write. kbc counts the edits to each, and holds what changes against `raw/`.

- After changing pages, run `kbc check`. It names each statement that strays from raw, and what raw says.
- Change only the sentences that need it, and name on each page the files in `raw/` that it draws on.
- Mark a thought of your own with `(inferred)`.
- To find evidence, run `kbc query "QUESTION"` or `kbc search "WORDS"`. `kbc show FACT` prints a citation's quote.
- To add knowledge, run `kbc add PATH`. Never change a file in `raw/`.
- When `kbc check` says that the guard has tripped, stop editing and tell the user.
- `kbc status` says what to do next, and `kbc jobs` lists any prompts that wait for you. Every command takes `--json`.
"""
_MERGED_COPIES = f"{ADOPTED}/*"
_POINTER = f"""\
This folder is a kbc knowledge base. Read [{INSTRUCTIONS}]({INSTRUCTIONS}) before you change anything in it.
"""
_CHECKS = """\
# Questions that every rebuild must answer, each with text that its answer contains.
#
# - question: How wide is the main mirror?
#   expect: 600 mm
"""
_TOPICS = """\
# Topics that you want, other names for them, and names that are not topics.
#
# topics:
#   - name: Main mirror
#     aliases: [primary mirror]
# ignore: [Appendix]
"""


def init(root: Path, wiki: str | None, dry_run: bool, adopting: bool = False) -> InitResult:
    existed = (root / SETTINGS_FILE).exists()
    compiled = (root / MANIFEST).exists()
    current = load_settings(root).wiki if existed else "wiki"
    wiki = current if wiki is None else wiki.replace("\\", "/").rstrip("/")
    _check_folders(root, wiki)
    if existed and compiled and wiki != current:
        raise UsageError("This base already has its wiki folder.", f"To move the pages, set `wiki` in {SETTINGS_FILE}.")
    has_events = bool(read_events(root)[0])

    result = InitResult(str(root), dry_run=dry_run)
    files = {INSTRUCTIONS: _INSTRUCTIONS.format(wiki=wiki), CHECKS: _CHECKS, TOPICS: _TOPICS, KINDS: DEFAULT_KINDS}
    files |= {"AGENTS.md": _POINTER, "CLAUDE.md": f"{_POINTER}\n@{INSTRUCTIONS}\n"}
    files[SETTINGS_FILE] = settings_template(style="articles", **({} if wiki == "wiki" else {"wiki": wiki}))
    if not compiled and not adopting:
        files[TOPICS] += _topics_of_existing_wiki(root, wiki, result)
    changes = {path: text.encode() for path, text in files.items() if not (root / path).exists()}
    for path in ("AGENTS.md", "CLAUDE.md"):
        if path not in changes and INSTRUCTIONS.encode() not in (root / path).read_bytes():
            result.notices.append(f"Your {path} is unchanged. Add a line to it that points agents to {INSTRUCTIONS}.")
    if existed and wiki != current:
        changes |= _other_wiki_folder(root, current, wiki)
    is_adopted = adopting or (root / ADOPTED).exists()
    changes = _git_lines(root, [_MERGED_COPIES] if is_adopted else _merged_listings(wiki)) | changes
    result.created = list(changes)
    if not dry_run:
        for folder in (RAW,) if is_adopted else (RAW, wiki):
            (root / folder).mkdir(parents=True, exist_ok=True)
        if not has_events:
            append_events(root, [new_event("init", 1)])
        for path, data in changes.items():
            write_atomically(root / path, data)
    return result


def _check_folders(root: Path, wiki: str) -> None:
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file.", "Name a folder for the knowledge base.")
    check_wiki_folder(wiki)
    for folder in (RAW, wiki):
        if (root / folder).is_file():
            raise UsageError(f"{root / folder} is a file, and kbc needs a folder of that name.", "Rename the file.")


def _topics_of_existing_wiki(root: Path, wiki: str, result: InitResult) -> str:
    """Notes in `result` what the folder holds already, and returns the topics to add to a new topics.yaml."""
    folders = [child for child in root.glob("*/") if not child.name.startswith(".") and child.name != "schema"]
    if not any(next(folder.glob("*"), None) for folder in folders):
        return ""
    from kbc.audit import existing  # it brings the readers, which an empty folder does not need

    result.has_sources = any(not path.name.startswith(".") for path in (root / RAW).glob("*"))
    result.collisions = existing.collisions(root, wiki)
    topics = {} if (root / TOPICS).exists() else existing.existing_topics(root, wiki)
    result.topics = list(topics)
    return existing.topics_file(topics) if topics else ""


def _other_wiki_folder(root: Path, old: str, new: str) -> dict[str, bytes]:
    """Until the first compile, the user can still answer the list of collisions with another folder."""
    line = f"wiki = {json.dumps(new, ensure_ascii=False)}"
    top, tables = re.split(r"(?m)^(?=[ \t]*\[)|\Z", read_text(root, SETTINGS_FILE), maxsplit=1)
    top, found = re.subn(r"(?m)^[ \t]*wiki[ \t]*=.*", lambda _: line, top, count=1)
    if not found:
        top, found = re.subn(r"(?m)^# wiki = .*", lambda _: line, top, count=1)
    changes = {SETTINGS_FILE: ((top if found else f"{line}\n{top}") + tables).encode()}
    if read_text(root, INSTRUCTIONS) == _INSTRUCTIONS.format(wiki=old):
        changes[INSTRUCTIONS] = _INSTRUCTIONS.format(wiki=new).encode()
    return changes


def changes_for_adoption(root: Path, wiki: str, compiles_a_wiki: bool) -> dict[str, bytes]:
    """What `init` wrote and no longer holds once the pages are the user's."""
    changes = _git_lines(root, [_MERGED_COPIES])
    if not compiles_a_wiki:
        data = changes.get(".gitattributes") or (root / ".gitattributes").read_bytes()
        listings = {f"{path} merge=union".encode() for path in _merged_listings(wiki)}
        if not listings.isdisjoint(data.splitlines()):
            kept = (line for line in data.splitlines(keepends=True) if line.rstrip() not in listings)
            changes[".gitattributes"] = b"".join(kept)
        if read_text(root, INSTRUCTIONS) == _INSTRUCTIONS.format(wiki=wiki):
            changes[INSTRUCTIONS] = _ADOPTED_INSTRUCTIONS.encode()
    return changes


def _merged_listings(wiki: str) -> list[str]:
    pages = wiki.replace(" ", "[[:space:]]")
    return [f"{pages}/**/index.md", f"{pages}/log.md"]


def _git_lines(root: Path, merged: list[str]) -> dict[str, bytes]:
    wanted = {
        ".gitignore": [f"{LOCAL}/", f"{CACHE}/"],
        ".gitattributes": [
            f"{RAW}/** -text",
            ".kbc/** -text",
            *(f"{path} merge=union" for path in (LEDGER, MANIFEST, *merged)),
        ],
    }
    changes = {}
    for path, lines in wanted.items():
        data = read_if_present(root / path) or b""
        if missing := [line.encode() + b"\n" for line in lines if line.encode() not in data.splitlines()]:
            changes[path] = data + (b"\n" if data and not data.endswith(b"\n") else b"") + b"".join(missing)
    return changes
