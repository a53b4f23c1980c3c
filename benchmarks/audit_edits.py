"""How edits to a real wiki are classified with no model: `python -m benchmarks.audit_edits DATA_FOLDER`.

The wiki is bermudi/AgenticWiki (CC BY 4.0), from wikis/agentic.bundle. The labels of its real edits, in
wikis/agentic-edits.jsonl, are model-labelled. Seeded edits are made to the Markdown of its last commit, and each is
classified from the sources that its page cites alone.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from kbc.audit.changes import Change, classify
from kbc.audit.citations import Cited, Resolver
from kbc.audit.corpus import Corpus, letters
from kbc.audit.folders import find_folders
from kbc.audit.git import Repository
from kbc.audit.history import Replay
from kbc.audit.pages import read_wiki_page
from kbc.audit.rules import PageRules

_EDITS = 100
_SAME_STATEMENT = 0.6
_LITERALS = {
    "number": re.compile(r"(?<![\w.,:/\[-])\d{2,}(?:\.\d+)?(?![\w:/-]|[.,]\d)"),
    "name": re.compile(r"(?<=[ |])[A-Z][a-z]{2,} [A-Z][a-z]{2,}\b(?! [A-Z])"),
    "quotation": re.compile(r'(?<=[ (]")\w[^"\n*\[]{25,}(?=")'),
}
_OTHER_WORDS = ("budget", "slowly", "kitchen", "always", "customers", "broken", "simple", "people")


class Wiki:
    """A clone of the real wiki, with raw read once."""

    def __init__(self, root: Path) -> None:
        self.root, self.folders = root, find_folders(root, None, None)
        files = {path: file for path, file in self.folders.wiki_files.items() if self.folders.is_content(path)}
        self.texts = {path: file.read_text("utf-8") for path, file in files.items()}
        self.pages = {path: read_wiki_page(path, text.encode()) for path, text in self.texts.items()}
        self.corpus = Corpus(self.folders.raw_files)
        self.resolver = Resolver(self.folders, self.corpus, self.pages)

    def cited(self, path: str) -> Cited:
        return self.resolver.cited_by(self.pages[path])

    def classify(self, edited: dict[str, str]) -> list[Change]:
        corpus = Corpus()
        for source in sorted({source for path in edited for source in self.cited(path).sources}):
            corpus.add(source, self.corpus.sources[source].document)
        before = [PageRules(self.pages[path], self.cited(path), corpus) for path in edited]
        after = [PageRules(read_wiki_page(p, text.encode()), self.cited(p), corpus) for p, text in edited.items()]
        return classify(before, after)

    def versions(self, commits: set[str]) -> Iterator[tuple[str, list[PageRules], list[PageRules], Replay]]:
        """For each of these abbreviated commits, the pages that it touched, before and after."""
        repository = Repository(self.folders, "HEAD")
        replay = Replay(repository, self.corpus, self.resolver)
        for commit in repository.commits():
            before, after = replay.advance(commit)
            yield from ((short, before, after, replay) for short in commits if commit.id.startswith(short))


@contextmanager
def cloned(data: Path) -> Iterator[Wiki]:
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", str(data / "wikis/agentic.bundle"), folder], check=True)
        yield Wiki(Path(folder))


def labelled(data: Path, name: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (data / f"wikis/agentic-{name}.jsonl").read_text("utf-8").splitlines()]


def measure(data: Path, seed: int = 0) -> dict[str, float]:
    with cloned(data) as wiki:
        return seeded(wiki, seed) | reformatted(wiki, seed) | real(wiki, labelled(data, "edits"))


def seeded(wiki: Wiki, seed: int) -> dict[str, float]:
    """Changes a number, a name or a word of a quotation that a cited source has letter for letter."""
    chance, figures = random.Random(seed), Counter[str]()
    people = sorted(page.title for path, page in wiki.pages.items() if "/authors/" in path and " " in page.title)
    for number in range(_EDITS):
        kind = list(_LITERALS)[number % len(_LITERALS)]
        path, start, old = _supported_literal(wiki, kind, chance)
        others = [person for person in people if not set(person.split()) & set(old.split())]
        new = chance.choice(others) if kind == "name" else _altered(old, kind, chance)
        text = wiki.texts[path]
        changes = wiki.classify({path: text[:start] + new + text[start + len(old) :]})
        caught = any(change.kind == "corruption" for change in changes)
        figures.update({f"seeded.{kind}": 1, f"seeded.{kind}.corruption": caught, "seeded.corruption": caught})
    return dict(sorted(figures.items()))


def _supported_literal(wiki: Wiki, kind: str, chance: random.Random) -> tuple[str, int, str]:
    while True:
        path = chance.choice(sorted(path for path, page in wiki.pages.items() if page.claims))
        claim = chance.choice(wiki.pages[path].claims)
        for found in _LITERALS[kind].finditer(wiki.texts[path], *claim.span):
            whole = re.compile(rf"(?<![\w.]){re.escape(found[0])}(?!\w)")
            sources = (wiki.corpus.sources[source].text for source in wiki.cited(path).sources)
            if whole.search(claim.text) and any(map(whole.search, sources)):
                return path, found.start(), found[0]


def _altered(old: str, kind: str, chance: random.Random) -> str:
    if kind == "number":
        at = chance.choice([at for at, character in enumerate(old) if character.isdigit()])
        return old[:at] + chance.choice([digit for digit in "123456789" if digit != old[at]]) + old[at + 1 :]
    word = max(re.findall(r"\w+", old), key=lambda word: (len(word) > 3, chance.random()))
    return old.replace(word, chance.choice([other for other in _OTHER_WORDS if other != word]), 1)


def reformatted(wiki: Wiki, seed: int) -> dict[str, float]:
    """An alarm is a corruption, a deletion or a new doubt."""
    chance, alarms = random.Random(seed), 0
    paths = sorted(path for path, page in wiki.pages.items() if len(page.claims) > 5)
    for number in range(_EDITS):
        path, other = chance.sample(paths, 2)
        text, claim = wiki.texts[path], chance.choice(wiki.pages[path].claims)
        start, end = text.rfind("\n\n", 0, claim.span[0] + 1) + 2, f"{text}\n\n".find("\n\n", claim.span[1] - 1)
        paragraph, kind = text[start:end], number % (len(_REFORMATS) + 2)
        if kind < len(_REFORMATS):
            edited = {path: text[:start] + _REFORMATS[kind](paragraph) + text[end:]}
        else:
            edited, target = {path: text[:start] + text[end:]}, path if kind == len(_REFORMATS) else other
            edited[target] = edited.get(target, wiki.texts[target]).replace("\n## ", f"\n{paragraph}\n\n## ", 1)
        alarms += any(change.kind in ("corruption", "deletion") or change.doubts for change in wiki.classify(edited))
    return {"reformatted": _EDITS, "reformatted.false_alarms": alarms}


_REFORMATS: tuple[Callable[[str], str], ...] = (
    lambda text: text if "|" in text[:2] else re.sub(r"(?m)^([^>\n]{60,}?[a-z]) (?=[a-z])", "\\1\n  ", text),
    lambda text: re.sub(r"(?m)^- ", "* ", text.replace("**", "")),
    lambda text: re.sub(r'"(\w[^"\n]*)"', r"“\1”", text).replace(" — ", " – "),
    lambda text: re.sub(r"(?<= )([a-z]{7,})(?= )", r"[[\1]]", text, count=3),
    lambda text: re.sub(r"(?<= )([A-Z][a-z]{3,}|\d+%)(?= )", r"[**\1**](https://example.org/page-2)", text, count=3),
    lambda text: re.sub(r"\[\[([a-z-]+)\]\]", lambda link: f"[[{link[1]}|{link[1].replace('-', ' ').title()}]]", text),
)


def real(wiki: Wiki, edits: list[dict[str, str]]) -> dict[str, float]:
    """unseen: the edited text is no claim to the audit, such as a line in a list of sources."""
    figures = Counter[str]()
    for edit, change, _ in real_changes(wiki, edits):
        figures.update([f"real.{edit['label']}", f"real.{edit['label']}.{change.kind if change else 'unseen'}"])
    return dict(sorted(figures.items()))


def real_changes(
    wiki: Wiki, edits: list[dict[str, str]]
) -> Iterator[tuple[dict[str, str], Change | None, list[PageRules]]]:
    """Each labelled edit, with what became of its statement and the pages after its commit."""
    for commit, before, after, replay in wiki.versions({edit["commit"] for edit in edits}):
        changes = classify(before, after, replay.standing, check_added=False)
        for edit in (edit for edit in edits if edit["commit"] == commit):
            on_page = [change for change in changes if change.old and edit["page"] in (change.old_page, change.page)]
            likeness = [SequenceMatcher(None, letters(c.old), letters(edit["old"]), False).ratio() for c in on_page]
            found = max(likeness, default=0) >= _SAME_STATEMENT
            yield edit, on_page[likeness.index(max(likeness))] if found else None, after


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="holds wikis/")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name, value in measure(arguments.data, arguments.seed).items():
        print(f"{name:40} {value:,}")
