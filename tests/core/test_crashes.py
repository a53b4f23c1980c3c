"""Kills, full disks, damaged files and writers that run at once."""

import itertools
import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from bases import (
    HANDBOOK,
    HANDBOOK_QUESTIONS,
    alter,
    append,
    broken_links,
    committed,
    kbc_json,
    make_base,
    pages,
    read,
    rounds,
    wiki_text,
    write,
)
from crashing import at_call, at_change_of_a_file, calls_of, die, fill_the_disk, in_child, needs_fork

from kbc import KnowledgeBase
from kbc.store.journal import Journal
from kbc.store.lock import write_lock

WORK = {
    "compile": lambda base: base.compile(),
    "file-back": lambda base: base.query("How long is the rod?", file_back=True),
    "rebuild": lambda base: base.rebuild(),
}
PAGE = "wiki/sources/a.md"


@pytest.fixture
def busy(tmp_path):
    """Makes copies of a base with a round, a note, an added line and a source that waits."""
    sources = {
        "a.md": "The rod is 2 m long. We keep it in Oslo. The bolt weighs 40 g.",
        "b.md": "The depot is in Oslo.",
    }
    base = make_base(tmp_path / "original", sources)
    base.query("How much does the bolt weigh?", file_back=True)
    append(base, PAGE, "My note.\n")
    alter(base, PAGE, "## Topics", "Owls nest here.\n\n## Topics")
    write(base, "raw/c.md", "The ferry leaves Oslo at noon.")
    names = itertools.count()
    return lambda: KnowledgeBase(shutil.copytree(base.root, tmp_path / str(next(names))))


def assert_nothing_is_lost(base, name, expected):
    status = base.status()
    assert all(page.fidelity == 1 for page in status.pages)
    assert not broken_links(base)
    assert "My note." in read(base, PAGE)
    assert "40 g" in base.show("How much does the bolt weigh?").text
    assert "Owls" in read(base, PAGE) or any("Owls" in item.text for item in base.review().items)
    assert status.guard.total_rounds >= 1 or status.guard.rebuilds == 1
    WORK[name](base)
    assert (pages(base), rounds(base), len(base.review().items)) == expected


def undisturbed(busy, name):
    WORK[name](base := busy())
    return pages(base), rounds(base), len(base.review().items)


@needs_fork
@pytest.mark.parametrize("happen", [die, fill_the_disk])
@pytest.mark.parametrize("name", WORK)
def test_a_kill_or_a_full_disk_at_each_step(busy, name, happen):
    expected = undisturbed(busy, name)
    for step in itertools.count():
        base = busy()
        if in_child(base, WORK[name], at_change_of_a_file(step, die)) == 0:
            break
        if happen is not die:
            base = busy()
            assert in_child(base, WORK[name], at_change_of_a_file(step, happen)) in (0, 2)
        assert_nothing_is_lost(base, name, expected)
    assert step > 15


@needs_fork
@pytest.mark.parametrize("name", WORK)
def test_a_kill_at_random_moments(busy, name):
    expected, killed = undisturbed(busy, name), 0
    for moment in random.Random(name).sample(range(calls_of(busy(), WORK[name])), 40):
        killed += in_child(base := busy(), WORK[name], at_call(moment, die)) < 0
        assert_nothing_is_lost(base, name, expected)
    assert killed >= 34


@needs_fork
@pytest.mark.parametrize("limit", [0, 600, 3000, 40_000])
@pytest.mark.parametrize("name", WORK)
def test_writes_that_the_system_cuts_short(busy, name, limit):
    import resource

    expected, base = undisturbed(busy, name), busy()
    assert in_child(base, WORK[name], lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))) in (0, 2)
    assert_nothing_is_lost(base, name, expected)


def test_a_torn_last_ledger_line(base):
    base.query(HANDBOOK_QUESTIONS[0], file_back=True)
    append(base, ".kbc/ledger.jsonl", '{"v":1,"id":"0123456789ab","seq":99,"at":"20')
    base.query(HANDBOOK_QUESTIONS[1], file_back=True)
    assert rounds(base)[HANDBOOK] == 2


@pytest.mark.parametrize("damage", ["deleted", "garbage", "truncated", "scribbled"])
def test_a_damaged_cache_is_rebuilt_unasked(base, damage):
    before = committed(base)
    for reader in (
        lambda: base.query(HANDBOOK_QUESTIONS[0]).answered,
        lambda: base.compile().written == [],
        lambda: base.status().facts,
    ):
        for file in (base.root / ".kbc/cache").iterdir():
            data = file.read_bytes()
            half = data[: len(data) // 2]
            file.write_bytes(
                {
                    "garbage": b"junk" * 999,
                    "truncated": half,
                    "scribbled": data[:4096] + b"\xff" * (len(data) - 4096),
                }.get(damage, b"")
            )
        if damage == "deleted":
            shutil.rmtree(base.root / ".kbc/cache")
        assert reader()
    assert committed(base) == before


def test_a_tampered_facts_file_is_never_believed(base):
    before = committed(base)
    [path] = [path for path, data in before.items() if path.startswith(".kbc/facts") and b"200 g" in data]
    write(base, path, read(base, path).replace("200 g", "800 g"))
    assert "800 g" not in base.query(HANDBOOK_QUESTIONS[0]).answer
    base.compile()
    assert committed(base) == before


def test_a_lost_record_of_pages_loses_no_note_or_added_line(base):
    append(base, HANDBOOK, "Mine.\n")
    before = pages(base)
    alter(base, HANDBOOK, "## Topics", "Owls nest here.\n\n## Topics")
    (base.root / ".kbc/pages.jsonl").unlink()
    base.compile()
    assert pages(base) == before
    assert [item.text for item in base.review().items] == ["Owls nest here."]


def test_a_page_saved_between_plan_and_publication_is_not_overwritten_unseen(base, monkeypatch):
    commit = Journal.commit

    def save_then_commit(journal, events):
        monkeypatch.undo()
        alter(base, HANDBOOK, "## Topics", "Owls nest here.\n\n## Topics")
        append(base, HANDBOOK, "A late note.\n")
        commit(journal, events)

    monkeypatch.setattr(Journal, "commit", save_then_commit)
    base.query(HANDBOOK_QUESTIONS[0], file_back=True)
    assert "A late note." in read(base, HANDBOOK)
    assert HANDBOOK_QUESTIONS[0] in read(base, HANDBOOK)
    assert [item.text for item in base.review().items] == ["Owls nest here."]
    assert rounds(base)[HANDBOOK] == 2


def test_eight_processes_file_back_at_once(tmp_path):
    text = " ".join(f"Probe p{n} measured a depth of {n + 500} metres." for n in range(8))
    base = make_base(tmp_path, {"a.md": text}, "[guard]\nmax_page_rounds = 20")
    commands = [
        [sys.executable, "-m", "kbc", "query", f"What depth did probe p{n} measure?", "--file-back", "--json"]
        for n in range(8)
    ]
    writers = [subprocess.Popen(command, cwd=base.root, stdout=subprocess.PIPE) for command in commands]
    while any(writer.poll() is None for writer in writers):
        assert not base.status().guard.tripped
    assert [len(json.loads(writer.communicate()[0])["filed"]) for writer in writers] == [2] * 8
    assert (rounds(base)[PAGE], base.status().guard.total_rounds) == (8, 8)
    assert wiki_text(base).count("file-back: ") == 8


@pytest.mark.parametrize("cache", ["warm", "deleted"])
def test_readers_are_not_blocked_by_a_writer(base, cache):
    from kbc.guard import opening

    if cache == "deleted":
        shutil.rmtree(base.root / ".kbc/cache")

    def read_while_writing(ws):
        with ThreadPoolExecutor(1) as pool, write_lock(base.root, wait=False) as held:
            assert not held
            return pool.submit(kbc_json, base.root, "query", HANDBOOK_QUESTIONS[0]).result(timeout=60)

    code, answer = opening.write(base.root, lambda *_: None, read_while_writing)
    assert (code, answer["answered"]) == (0, True)
