"""Bases that are committed here: the sample, and one of each format that was ever released."""

import shutil

import pytest
from bases import REPOSITORY, alter, broken_links, committed, pages, read, rounds, wiki_text, write

from kbc import KnowledgeBase

NOTE = "Ask Ines about the spare key."


def test_the_committed_wiki_is_what_kbc_makes_of_the_sample(tmp_path):
    for name in ("raw", "schema", "wiki"):
        shutil.copytree(REPOSITORY / name, tmp_path / "clone" / name)
    shutil.copytree(REPOSITORY / ".kbc", tmp_path / "clone/.kbc", ignore=shutil.ignore_patterns("local", "cache"))
    clone = KnowledgeBase(tmp_path / "clone")
    before = committed(clone)
    for name in ("raw", "schema", ".kbc/replies"):
        shutil.copytree(REPOSITORY / name, tmp_path / "clean" / name)
    clean = KnowledgeBase.init(tmp_path / "clean")
    assert clean.compile().jobs == 0, "A prompt has changed. Answer the sample's jobs."
    assert pages(clone) == pages(clean), "Run `make docs`."
    assert clone.compile().exit_code == 0
    assert committed(clone) == before
    assert (clone.rebuild().exit_code, clone.status().jobs) == (0, 0)


@pytest.fixture
def first_format(tmp_path):
    """Never write tests/formats/1 again: it stands for the bases that users have."""
    return KnowledgeBase(shutil.copytree(REPOSITORY / "tests/formats/1", tmp_path / "base"))


def test_format_1_opens_whole(first_format):
    base, before = first_format, committed(first_format)
    status = base.status()
    assert (status.sources, status.model, status.exit_code) == (2, "agent", 0)
    assert (status.guard.rebuilds, status.guard.total_rounds, status.guard.tripped) == (2, 2, False)
    assert {page.fidelity for page in status.pages} == {1}
    assert rounds(base)["wiki/sources/manual.md"] == 2
    assert "84 kg" in " ".join(item.text for item in base.review().items)
    assert [snapshot.reason for snapshot in base.history().snapshots][-1] == "first compile"
    assert base.diff().changes
    assert base.search("guide camera").hits[0].source == "raw/handbook.md"
    assert committed(base) == before


def test_format_1_rebuilds_with_all_that_people_and_the_model_gave(first_format):
    base = first_format
    assert base.rebuild().exit_code == 0
    assert base.status().jobs == 0
    page = read(base, "wiki/sources/manual.md")
    assert NOTE in page
    assert "tags: [optics]" in page
    assert "The workshop built the [Heron Telescope](../topics/heron-telescope.md) in 1987." in page
    assert "90 seconds" in read(base, "wiki/answers/how-long-does-the-dome-shutter-take-to-open.md")
    assert "200 g" in read(base, "wiki/answers/camera-weight.md")
    assert "Owls nest" not in wiki_text(base)
    assert "barn burned" not in wiki_text(base)
    assert broken_links(base) == []


def test_format_1_restores_a_source_and_a_snapshot(first_format):
    base = first_format
    (base.root / "raw/handbook.md").unlink()
    assert base.raw_restore("raw/handbook.md").restored == ["raw/handbook.md"]
    assert base.rollback().exit_code == 0
    assert NOTE in read(base, "wiki/sources/manual.md")


def test_format_1_is_upgraded_by_a_write_with_its_rounds_and_its_hand_edits(first_format):
    base, page = first_format, "wiki/sources/manual.md"
    write(base, "schema/kbc.toml", 'model = "agent"\n[guard]\nmin_fidelity = 0')
    alter(base, page, "48 kg", "84 kg")
    items = [item.id for item in base.review().items]
    assert (base.compile().exit_code, base.status().jobs) == (0, 0)
    assert '"v":2' in read(base, ".kbc/ledger.jsonl")
    assert all('"format":2' in row for row in read(base, ".kbc/pages.jsonl").splitlines() if '"family"' in row)
    assert rounds(base)[page] == 3
    assert base.rebuild().published
    now = base.review().items
    assert ({item.id for item in now} >= set(items), sum("84 kg" in item.text for item in now)) == (True, 2)


def second_format(tmp_path, name):
    """Never write tests/formats/2 again either."""
    return KnowledgeBase(shutil.copytree(REPOSITORY / "tests/formats/2" / name, tmp_path / "base"))


def test_format_2_opens_and_rebuilds_with_its_articles_kept_page_answer_and_review(tmp_path):
    base, mirror = second_format(tmp_path, "articles"), "wiki/concepts/main-mirror.md"
    before, status = committed(base), base.status()
    assert (status.sources, status.jobs, status.exit_code, {page.fidelity for page in status.pages}) == (2, 0, 0, {1})
    assert rounds(base)["wiki/concepts/guide-camera.md"] == 1
    assert any("84 kg" in item.text for item in base.review().items)
    assert base.search("nine pads").hits[0].text == "The main mirror rests on nine pads."
    assert committed(base) == before
    assert (base.rebuild().published, base.status().jobs, broken_links(base)) == (True, 0, [])
    assert NOTE in read(base, mirror)
    for page in (mirror, "wiki/essays/care-of-the-main-mirror.md"):
        assert "It is on record that" in read(base, page)
    assert "200 g" in read(base, "wiki/answers/how-much-does-the-guide-camera-weigh.md")


def test_format_2_opens_with_an_adopted_pages_round_and_finding_and_puts_it_right(tmp_path):
    base, ferry = second_format(tmp_path, "adopted"), "wiki/concepts/ferry.md"
    assert ([finding.rule for finding in base.check().findings], rounds(base)) == (["altered-statement"], {ferry: 1})
    assert base.rebuild().published
    assert "170 passengers" in read(base, ferry)
