"""Seeded walks over everything that a user can do."""

import random
import re
import shutil

import pytest
from bases import append, broken_links, committed, compiled_from_nothing, make_base, pages, read, wiki_text, write

import kbc
from kbc.wiki.page import read_page
from kbc.wiki.statements import parse_statements

NAMES = [
    "Ardent Optics",
    "the Program Counter (PC)",
    "the PC",
    "a Personal Computer (PC)",
    "Mira Sandoval",
    "Sandoval",
    "the flux valve",
    "C++",
    "Oslo",
]
FOLDERS = ["", "a/", "A b/"]


def document(rng):
    def sentence():
        form = rng.choice(["We sent {} crates to {}.", "Lot {} was checked by {}.", "It cost {} crowns at {}."])
        return form.format(rng.randrange(100, 100_000), rng.choice(NAMES))

    sections = [
        f"## {rng.choice(['Flux valve', 'Notes', 'Stock', 'Oslo'])}\n\n"
        + " ".join(sentence() for _ in range(rng.choice([2, 3, 3, 120])))
        for _ in range(rng.randint(1, 3))
    ]
    return f"# {rng.choice(['Flux valve', 'Report', 'Ardent Optics'])}\n\n" + "\n\n".join(sections) + "\n"


def sources(base):
    return sorted(path.relative_to(base.root).as_posix() for path in (base.root / "raw").rglob("*.md"))


def change_raw(base, rng):
    path, action = rng.choice(sources(base) or [None]), rng.choice(["add", "add", "move", "accept", "remove"])
    free = f"raw/{rng.choice(FOLDERS)}{rng.choice(['notes', 'log', 'x'])}{rng.choice(['', '-2', ' 2'])}.md"
    if path and action == "accept":
        write(base, path, rng.choice([document(rng), read(base, path) + "\nLot 7 was checked by Oslo.\n"]))
        base.raw_accept(path)
    elif path and action == "remove":
        (base.root / path).unlink()
        base.raw_remove(path)
    elif not (base.root / free).exists():
        write(base, free, read(base, path) if path and action == "move" else document(rng))
        if path and action == "move":
            (base.root / path).unlink()
        assert not base.compile().problems


def some_question(base, rng):
    lots = re.findall(r"Lot (\d+)", " ".join(read(base, path) for path in sources(base)))
    return f"Who checked lot {rng.choice(lots or ['1'])}?"


def statements(base):
    for page in base.status().pages:
        file = read_page((base.root / page.path).read_bytes())
        yield from ((page.path, line) for line in parse_statements(file.body) if line.facts)


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_changes_gives_the_wiki_of_a_clean_compile(tmp_path, seed):
    rng, base = random.Random(seed), make_base(tmp_path / "base", {})
    for step in range(10):
        change_raw(base, rng)
        if seed % 2 and rng.random() < 0.5:
            base.query(some_question(base, rng), file_back=True)
        assert pages(base) == compiled_from_nothing(base, tmp_path / f"clean-{step}")
    before = committed(base)
    assert base.compile().written == []
    assert committed(base) == before
    assert not broken_links(base)

    if not seed % 2:
        # With no ledger either, only the ids of pages whose source moved can differ.
        shutil.copytree(base.root / "raw", tmp_path / "new/raw")
        new = pages(make_base(tmp_path / "new", {}))
        assert {path: re.sub("\nid: .*", "", text) for path, text in pages(base).items()} == {
            path: re.sub("\nid: .*", "", text) for path, text in new.items()
        }
    for fact_id in rng.sample(found := sorted({line.facts[0] for _, line in statements(base)}), min(len(found), 25)):
        fact = base.show(fact_id)
        assert fact.quote in read(base, fact.source).split("\n")[int(fact.place.rpartition(":")[2]) - 1]


class User:
    """Does things at random, and remembers every word that they typed."""

    def __init__(self, base, rng):
        self.base, self.rng, self.typed = base, rng, []

    def word(self):
        self.typed.append(f"zq{len(self.typed)}x")
        return self.typed[-1]

    def statement(self):
        return self.rng.choice(
            [(path, line) for path, line in statements(self.base) if "zq" not in line.text] or [(None, None)]
        )

    def compile(self):
        self.base.compile()

    def file_back(self):
        self.base.query(some_question(self.base, self.rng), file_back=True)

    def edit(self):
        path, line = self.statement()
        if path and read(self.base, path).count(line.markdown) == 1:
            lot = re.search(
                r"Lot (\d+) was checked by (Oslo|Ardent Optics)",
                " ".join(read(self.base, path) for path in sources(self.base)),
            )
            new = f"{line.markdown}\n- {lot[2]} checked lot {lot[1]}." if lot else ""
            new = self.rng.choice([new, "", f"{line.markdown}\n- Owls like zq{len(self.typed)}x."])
            if self.base.edit(path, line.markdown, new).held and "Owls" in new:
                self.word()

    def outside_edit(self):
        path, line = self.statement()
        if path:
            added = self.rng.choice([f"{line.markdown}\n\nOwls like {{}}.", "{} " + line.markdown.lstrip("- ")])
            write(self.base, path, read(self.base, path).replace(line.markdown, added.replace("{}", self.word()), 1))

    def note(self):
        if path := self.statement()[0]:
            append(self.base, path, f"\n{self.word()}\n")

    def rename(self):
        if path := self.statement()[0]:
            (self.base.root / path).rename((self.base.root / path).with_name(f"Mine {self.rng.randrange(10**6)}.md"))

    def change_raw(self):
        change_raw(self.base, self.rng)

    def rebuild(self):
        self.base.rebuild(accept=True, seed=self.rng.randrange(100))

    def rollback(self):
        self.base.rollback(self.rng.choice(self.base.history().snapshots).id)


@pytest.mark.parametrize("seed", range(16))
def test_what_kbc_wrote_is_supported_and_what_people_typed_is_kept(tmp_path, seed):
    rng = random.Random(seed)
    base = make_base(tmp_path, {"first.md": document(rng), "second.md": document(rng)}, "[guard]\nmax_page_rounds = 3")
    user = User(base, rng)
    actions = [
        "compile",
        "file_back",
        "file_back",
        "edit",
        "edit",
        "outside_edit",
        "note",
        "rename",
        "change_raw",
        "rebuild",
        "rollback",
    ]
    done = []
    for _ in range(25):
        done.append(rng.choice(actions))
        try:
            getattr(user, done[-1])()
        except kbc.GuardError:
            assert base.status().guard.tripped
        except kbc.UsageError as error:
            # A rebuild ahead of the edit may have replaced the text or the page.
            assert done[-1] == "edit", error
        kept = wiki_text(base) + " ".join(item.typed for item in base.review().items)
        assert [word for word in user.typed if word not in kept] == [], done
        raw = " ".join(read(base, path) for path in sources(base))
        for path, line in statements(base):
            if "zq" not in line.text and line.text.rpartition(": ")[2] not in raw:
                fact = base.show(line.facts[0])
                assert fact.quote in raw, (done, path)
                assert kbc.verify(line.text.rpartition(": ")[2], fact.evidence).verdict == "supported", (done, path)
    user.rebuild()
    assert not broken_links(base)
    assert all((page.rounds, page.fidelity) == (0, 1) for page in base.status().pages)
