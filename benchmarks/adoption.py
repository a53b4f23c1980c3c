"""The guard on a wiki that kbc did not write: `python -m benchmarks.adoption DATA_FOLDER`.

The wiki and the seeded edits are those of benchmarks.audit_edits. Here they go through `adopt`, `check` and `rebuild`.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.audit_edits import Wiki, labelled, reformatted, seeded
from kbc import KnowledgeBase
from kbc.adoption.rewriting import markdown_of, replace_statement
from kbc.audit.changes import Change
from kbc.audit.corpus import letters
from kbc.audit.pages import read_wiki_page
from kbc.store.layout import ADOPTED, LEDGER

_TIMED_EDITS = 15
_SAME_STATEMENT = 0.6
_IMPORTS = "import typer, rich.console, sqlite3"
_NUMBER = re.compile(r"(?<= )\d(?=\d[\d.]*%? )")


def measure(data: Path, seed: int = 1) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        root = _clone(data, Path(folder, "wiki"))
        figures = adoption(root) | check_time(root, seed) | fifth_edit(root) | seeded_edits(root, seed)
        return figures | replay(data, Path(folder, "replay"), whole_pages=True)


def adoption(root: Path) -> dict[str, float]:
    seconds = _cpu_seconds(root, "-m", "kbc", "adopt")
    changed = _git(root, "status", "--porcelain", "--", "wiki", "raw").splitlines()
    return {"adopt.cpu_seconds": round(seconds, 1), "adopt.files_changed": len(changed)}


def check_time(root: Path, seed: int) -> dict[str, float]:
    """One digit changes on a page drawn at random. Each run is held against the imports just before it."""
    pages = [page for page in sorted(root.glob("wiki/*/*.md")) if _NUMBER.search(page.read_text("utf-8"))]
    ratios = []
    for page in random.Random(seed).sample(pages, _TIMED_EDITS):
        with _undone(root):
            edited = _NUMBER.sub(lambda digit: str(int(digit[0]) % 9 + 1), page.read_text("utf-8"), count=1)
            page.write_text(edited, "utf-8")
            ratios.append(_cpu_seconds(root, "-m", "kbc", "check") / _cpu_seconds(root, "-c", _IMPORTS))
    within = sum(ratio <= 8 for ratio in ratios)
    return {"check.median": round(median(ratios), 1), "check.worst": round(max(ratios), 1), "check.within_8": within}


def fifth_edit(root: Path) -> dict[str, float]:
    page, base = min(root.glob("wiki/concepts/*.md")), KnowledgeBase(root)
    with _undone(root):
        for edits in range(1, 10):
            page.write_bytes(page.read_bytes() + b"\n")
            if base.check().tripped:
                return {"tripped_by_edit": edits}
    return {"tripped_by_edit": 0}


class _GuardedWiki(Wiki):
    """Saves each edit, checks it, and has a rebuild put right what was reported."""

    restored = 0

    def classify(self, edited: dict[str, str]) -> list[Change]:
        base = KnowledgeBase(self.root)
        with _undone(self.root):
            for path, text in edited.items():
                (self.root / path).write_text(text, "utf-8")
            findings = base.check().findings
            if any(finding.rule == "altered-statement" for finding in findings):
                base.rebuild()
                self.restored += all((self.root / path).read_text("utf-8") == self.texts[path] for path in edited)
        # Any finding is an alarm, but only an altered statement counts as a change that was caught.
        return [
            Change("corruption" if one.rule == "altered-statement" else "deletion", one.page, one.line, "", one.text)
            for one in findings
        ]


def seeded_edits(root: Path, seed: int) -> dict[str, float]:
    wiki = _GuardedWiki(root)
    figures = seeded(wiki, seed)
    figures["seeded.restored"] = wiki.restored
    return figures | reformatted(wiki, seed)


def replay(data: Path, root: Path, whole_pages: bool, label: str | None = None) -> dict[str, float]:
    """Adopts the labelled pages as they were before each commit, then saves and checks them as they were after.

    Without `whole_pages` only the labelled statements change, which spares a judge the rest. `root` keeps its verdicts.
    """
    base, figures = _base_without_pages(data, root), Counter[str]()
    by_commit = defaultdict(list)
    for edit in (edit for edit in labelled(data, "edits") if label in (None, edit["label"])):
        by_commit[edit["commit"]].append(edit)
    for commit, edits in by_commit.items():
        before, after = ({e["page"]: _version(root, ref, e["page"]) for e in edits} for ref in (f"{commit}^", commit))
        pairs = [(_statement(before[e["page"]], e["old"]), _statement(after[e["page"]], e.get("new"))) for e in edits]
        if not whole_pages:
            after = _with_only(edits, pairs, before, after)
        with _undone(root):
            _save(root, before)
            base.adopt()
            _save(root, after)
            findings = base.check().findings
        for edit, pair in zip(edits, pairs, strict=True):
            rules = sorted(one.rule for one in findings if one.page == edit["page"] and one.text in pair)
            figures.update([f"real.{edit['label']}", *(f"real.{edit['label']}.{rule}" for rule in rules[:1])])
    return dict(sorted(figures.items())) | {"real.jobs_waiting": base.status().jobs}


def _base_without_pages(data: Path, root: Path) -> KnowledgeBase:
    if not root.exists():
        shutil.rmtree(_clone(data, root) / "wiki")
        _save(root, {"wiki/empty.md": b"# Empty\n"})
        KnowledgeBase.init(root).adopt()
    return KnowledgeBase(root)


def _with_only(
    edits: list[dict[str, str]], pairs: list[tuple[str, str]], before: dict[str, bytes], after: dict[str, bytes]
) -> dict[str, bytes]:
    pages = dict(before)
    for edit, (old, new) in zip(edits, pairs, strict=True):
        path = edit["page"]
        pages[path] = replace_statement(pages[path], old, markdown_of(after[path], new)) or pages[path]
    return pages


def _statement(page: bytes, labelled_text: str | None) -> str:
    """The page's statement that a label means, if it has one."""
    wanted, texts = letters(labelled_text or ""), [claim.text for claim in read_wiki_page("", page).claims]
    near = (text for text in texts if len(set(text.split()) & set((labelled_text or "").split())) > 2)
    likeness, text = max(((SequenceMatcher(None, letters(t), wanted, False).ratio(), t) for t in near), default=(0, ""))
    return text if likeness >= _SAME_STATEMENT else ""


def _version(root: Path, ref: str, path: str) -> bytes:
    return subprocess.run(["git", "show", f"{ref}:{path}"], cwd=root, capture_output=True, check=False).stdout


def _save(root: Path, pages: dict[str, bytes]) -> None:
    for path, data in pages.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)


@contextmanager
def _undone(root: Path) -> Iterator[None]:
    """Puts the pages and their records back, so that each edit is the first."""

    def files() -> list[Path]:
        return [root / LEDGER, *(root / ADOPTED).iterdir(), *(root / "wiki").rglob("*.md")]

    before = {file: file.read_bytes() for file in files()}
    try:
        yield
    finally:
        for file in files():
            if file not in before:
                file.unlink()
        for file, data in before.items():
            if not file.exists() or file.read_bytes() != data:
                file.write_bytes(data)


def _clone(data: Path, root: Path) -> Path:
    subprocess.run(["git", "clone", "-q", str(data / "wikis/agentic.bundle"), str(root)], check=True)
    return root


def _git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, encoding="utf-8", check=True).stdout


def _cpu_seconds(root: Path, *arguments: str) -> float:
    started = os.times()
    done = subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, check=False)
    if done.returncode not in (0, 1, 3) or b"Traceback" in done.stderr:
        raise RuntimeError(done.stderr.decode())
    ended = os.times()
    return ended.children_user + ended.children_system - started.children_user - started.children_system


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="holds wikis/")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--judged", type=Path, metavar="FOLDER", help="only replay the labelled statements, there")
    parser.add_argument("--label", choices=("harmless", "fix", "drift"), help="with --judged, only such edits")
    given = parser.parse_args()
    if given.judged:
        found = replay(given.data, given.judged.resolve(), False, given.label)
    else:
        found = measure(given.data, given.seed)
    for name, value in found.items():
        print(f"{name:40} {value:,}")
