"""Kills, a full disk and eight writers, on a wiki of articles and on one that was adopted."""

import itertools
import json
import random
import shutil
import subprocess
import sys

import pytest
from article_bases import MIRROR, SOURCES, SUBJECTS, article_base, work_off_jobs
from bases import alter, append, pages, rounds
from crashing import at_call, at_change_of_a_file, calls_of, die, fill_the_disk, in_child, needs_fork
from scripted_author import Author
from user_wiki import ENGINES, FERRY, adopted_wiki

from kbc import KnowledgeBase

MINE = "Owls nest here."


def articles(root):
    base = article_base(root, 'model = "agent"\n[guard]\nmax_page_rounds = 9', compile=False)
    with Author(SUBJECTS).knowing_the_plants() as author:
        return work_off_jobs(base, author)


def stored_replies(root):
    written = articles(root.with_name("written")).root
    for name in ("raw", "schema", ".kbc/replies"):
        shutil.copytree(written / name, root / name)
    return KnowledgeBase.init(root)


def edited_articles(root):
    base = articles(root)
    alter(base, MIRROR, "48 kg.[", "84 kg.[")
    alter(base, MIRROR, "## History", f"{MINE}\n\n## History")
    append(base, MIRROR, "My note.\n")
    return base


def edited_user_pages(root):
    base = adopted_wiki(root)
    alter(base, FERRY, "170", "710")
    alter(base, FERRY, ENGINES, MINE)
    return base


WORK = {
    "compile articles": (stored_replies, KnowledgeBase.compile),
    "rebuild articles": (edited_articles, KnowledgeBase.rebuild),
    "check the user's pages": (edited_user_pages, KnowledgeBase.check),
    "rebuild the user's pages": (edited_user_pages, KnowledgeBase.rebuild),
}


def outcome(base, work):
    work(base)
    return pages(base), rounds(base), sorted(item.text + item.original for item in base.review().items)


@needs_fork
@pytest.mark.parametrize("name", WORK)
def test_work_that_is_killed_or_runs_out_of_disk_ends_the_same_when_it_is_run_again(tmp_path, name):
    make, work = WORK[name]
    original, names, chance = make(tmp_path / "original").root, itertools.count(), random.Random(name)

    def copy():
        return KnowledgeBase(shutil.copytree(original, tmp_path / str(next(names))))

    expected = outcome(copy(), work)
    assert name == "compile articles" or MINE in repr(expected)
    kills = [at_call(moment, die) for moment in chance.sample(range(calls_of(copy(), work)), 25)]
    steps = next(2**n for n in range(12) if in_child(copy(), work, at_change_of_a_file(2 ** (n + 1), die)) == 0)
    moments = chance.sample(range(2 * steps), min(steps, 6))
    codes = []
    for arrange in (*kills, *(at_change_of_a_file(at, happen) for at in moments for happen in (die, fill_the_disk))):
        codes.append(in_child(base := copy(), work, arrange))
        assert outcome(base, work) == expected
    assert sum(code < 0 for code in codes) >= 25
    assert {code for code in codes if code > 0} == {2}


def at_once(base, commands):
    kbc = [sys.executable, "-m", "kbc", "-C", base.root]
    writers = [subprocess.Popen([*kbc, *command, "--json"], stdout=subprocess.PIPE) for command in commands]
    return [json.loads(writer.communicate()[0]) for writer in writers]


def test_eight_processes_edit_one_article_at_once(tmp_path):
    base = articles(tmp_path)
    said = [line for text in SOURCES.values() for line in text.splitlines() if line.endswith(".")]
    added = [line for line in said if "mirror" not in line] + ["The main mirror weighs 48 kg."]
    results = at_once(
        base, [["edit", MIRROR, "--old", "## History", "--new", f"{text}\n\n## History"] for text in added]
    )
    assert [result["exit_code"] for result in results] == [0] * 8, results
    assert rounds(base)[MIRROR] == 8
    assert all(text in base.show(MIRROR).text for text in added)


def test_eight_processes_check_one_edit_of_the_users_page_and_count_it_once(tmp_path):
    base = edited_user_pages(tmp_path)
    results = at_once(base, [["check"]] * 8)
    assert all(result["findings"] == results[0]["findings"] != [] for result in results)
    assert rounds(base) == {FERRY: 1}
