"""Small knowledge bases, and ways to look at them as a user would."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt

from kbc import KnowledgeBase

REPOSITORY = Path(__file__).parents[1]
HANDBOOK = "wiki/sources/handbook.md"
HANDBOOK_QUESTIONS = [
    "How much does the guide camera weigh?",
    "When must the dome stay closed?",
    "How long does the dome shutter take to open?",
    "When was the Heron Telescope built?",
    "Who locks the gate?",
    "May observers touch the main mirror?",
]


def make_base(root, sources, settings="", compile=True):
    base = KnowledgeBase.init(root)
    # A test of articles says so in its settings.
    write(base, "schema/kbc.toml", read(base, "schema/kbc.toml").replace('style = "articles"', 'style = "facts"'))
    for name, text in sources.items():
        write(base, f"raw/{name}", text)
    if settings:
        write(base, "schema/kbc.toml", settings)
    if compile:
        base.compile()
    return base


def sample_base(root):
    shutil.copytree(REPOSITORY / "raw", root / "raw")
    return make_base(root, {})


def write(base, path, text):
    (base.root / path).parent.mkdir(parents=True, exist_ok=True)
    (base.root / path).write_bytes(text.encode())


def read(base, path):
    return (base.root / path).read_bytes().decode()


def alter(base, path, old, new):
    """Changes a file as an editor would, below any front matter."""
    front, rule, body = read(base, path).rpartition("\n---\n")
    assert old in body
    write(base, path, front + rule + body.replace(old, new))


def append(base, path, text):
    write(base, path, read(base, path) + text)


def line_with(base, path, text):
    return next(line for line in read(base, path).splitlines(keepends=True) if text in line and '")' in line)


def files(base, *folders):
    paths = (path for folder in folders for path in (base.root / folder).rglob("*") if path.is_file())
    return {path.relative_to(base.root).as_posix(): path.read_bytes() for path in paths}


def pages(base):
    """Without the log, which tells of events."""
    return {path: data.decode() for path, data in files(base, "wiki").items() if path != "wiki/log.md"}


def committed(base):
    found = files(base, "raw", "wiki", "schema", ".kbc")
    return {path: data for path, data in found.items() if not path.startswith((".kbc/local", ".kbc/cache"))}


def wiki_text(base):
    return "\n".join(data.decode() for data in files(base, "wiki").values())


def page_status(base, path):
    return next(page for page in base.status().pages if page.path == path)


def rounds(base):
    return {page.path: page.rounds for page in base.status().pages if page.rounds}


def topics(base):
    return {page.title for page in base.status().pages if page.kind == "Topic"}


def links(base, path):
    """Where a page's links lead, as a CommonMark parser reads them."""
    body = re.sub(r"(?s)\A---\n.*?\n---\n", "", read(base, path))
    tokens = (child for token in MarkdownIt().parse(body) for child in token.children or ())
    addresses = (unquote(token.attrs["href"].partition("#")[0]) for token in tokens if token.type == "link_open")
    return {((base.root / path).parent / address).resolve() for address in addresses}


def broken_links(base):
    return [(path, target) for path in pages(base) for target in links(base, path) if not target.exists()]


def compiled_from_nothing(base, root):
    """The pages of a copy that keeps raw/, schema/ and the ledger, and nothing else."""
    for name in ("raw", "schema"):
        shutil.copytree(base.root / name, root / name)
    (root / ".kbc").mkdir()
    shutil.copy(base.root / ".kbc/ledger.jsonl", root / ".kbc")
    copy = KnowledgeBase(root)
    copy.compile()
    return pages(copy)


def kbc(folder, *arguments, **options):
    command = [sys.executable, "-m", "kbc", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False, **options)


def kbc_json(folder, *arguments):
    done = kbc(folder, *arguments, "--json")
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout)


def git(folder, *arguments, check=True):
    settings = ["user.name=Test", "user.email=test@example.org", "init.defaultBranch=main", "commit.gpgsign=false"]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=check)


def commit(base):
    git(base.root, "add", "-A")
    git(base.root, "commit", "-qm", "Work")
