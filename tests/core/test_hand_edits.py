"""Changes that leave a page's statements as they were, and ways in which typed text could be lost."""

import pytest
import yaml
from bases import HANDBOOK, alter, append, committed, line_with, make_base, page_status, pages, read, wiki_text, write

from kbc import StorageError, UsageError
from kbc.wiki.page import read_page

GATE = "Who locks the gate?"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[handbook.md:19]", "[handbook.md:19, in summer]"),
        ("../topics/guide-camera.md) weighs", '../topics/guide-camera.md "Mine") weighs'),
        ("../topics/guide-camera.md) weighs", "../topics/main-mirror.md) weighs"),
        ("the focuser", "the [focuser](https://example.org/f)"),
        ("the focuser", "the [[focuser]]"),
        ("../topics/guide-camera.md) weighs", "https://example.org/camera) weighs"),
    ],
)
def test_a_changed_link_is_a_round_and_goes_to_review(base, old, new):
    before = pages(base)
    alter(base, HANDBOOK, old, new)
    status = page_status(base, HANDBOOK)
    assert (status.pending_edit, status.fidelity) == (True, 1)
    assert base.rebuild().rounds_cleared == 1
    assert pages(base) == before
    [item] = base.review().items
    assert new in item.note


def test_a_statement_under_another_heading_is_a_round_and_moves_back(base):
    before, line = pages(base), line_with(base, HANDBOOK, "200 g")
    alter(base, HANDBOOK, line, "")
    alter(base, HANDBOOK, "## Closing down\n", f"## Closing down\n\n{line}")
    assert page_status(base, HANDBOOK).pending_edit
    base.rebuild()
    assert pages(base) == before


def test_a_rebuild_repairs_a_citation_that_leads_elsewhere(base):
    before = pages(base)
    alter(base, HANDBOOK, "raw/handbook.md#L19", "raw/gone.md")
    base.rebuild()
    assert pages(base) == before


def test_emphasis_is_no_loss_and_code_keeps_its_underscores(tmp_path):
    base = make_base(tmp_path, {"a.md": "A docstring becomes the `__doc__` attribute of that object."})
    alter(base, "wiki/sources/a.md", "docstring", "**docstring**")
    assert page_status(base, "wiki/sources/a.md").fidelity == 1


def test_a_block_id_is_no_drift_and_stays_on_its_line(base):
    line = line_with(base, HANDBOOK, "200 g")
    alter(base, HANDBOOK, line, marked := line.replace("\n", " ^a1b2c3\n"))
    assert not page_status(base, HANDBOOK).pending_edit
    base.query(GATE, file_back=True)
    base.rebuild()
    assert (line_with(base, HANDBOOK, "200 g"), base.review().items) == (marked, [])


def test_a_deleted_answer_can_be_withdrawn_without_its_facts(base):
    before = pages(base)
    (base.root / base.query(GATE, file_back=True).filed[0]).unlink()
    base.compile()
    [item] = base.review().items
    base.review(item.id, action="suppress")
    assert base.rebuild().published
    assert pages(base) == before
    assert base.query(GATE).answered


@pytest.mark.parametrize(
    ("ours", "theirs", "keys", "note"),
    [
        ("tags: [a, b]\n", "tags: [b, c]\n", {"tags": ["a", "b", "c"]}, ""),
        ("tags:\n  - a\n", "tags:\n  - b\n", {"tags": ["a", "b"]}, ""),
        ("state: open\n", "state: done\nowner: Ines\n", {"state": "open", "owner": "Ines"}, "state: done"),
    ],
)
def test_both_sides_keys_merge_into_valid_yaml(ours, theirs, keys, note):
    page = read_page(f"---\ntype: Topic\n<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> b\n---\n# A\n".encode())
    assert yaml.safe_load(page.reader.keys) == keys
    assert note in page.reader.notes


@pytest.mark.parametrize("file", [HANDBOOK, "raw/handbook.md", "schema/AGENTS.md", ".kbc/report.json"])
def test_a_report_cannot_overwrite_the_base(base, file):
    before = committed(base)
    with pytest.raises(UsageError, match="holds the base itself"):
        base.rebuild(report=base.root / file)
    assert committed(base) == before
    assert base.rebuild(report=base.root / ".kbc/local/report.md").published


@pytest.mark.parametrize("path", [HANDBOOK, "wiki"])
def test_the_wiki_cannot_be_added_as_a_source(base, path):
    with pytest.raises(UsageError, match="never evidence"):
        base.add(base.root / path)


def test_a_lost_ledger_stops_writers_until_the_user_decides(base):
    base.query(GATE, file_back=True)
    (base.root / ".kbc/ledger.jsonl").unlink()
    with pytest.raises(StorageError, match="Restore it"):
        base.compile()
    assert (base.root / "wiki/answers/who-locks-the-gate.md").exists()
    assert base.init(base.root).compile().sources == 10


def test_a_living_note_is_not_accepted_with_conflict_markers(base):
    write(base, "schema/kbc.toml", '[raw]\nmutable = ["*.md"]\n')
    alter(base, "raw/handbook.md", "## Closing down\n", "<<<<<<< HEAD\nOwls.\n=======\nBats.\n>>>>>>> 3fa9c1e\n")
    assert [(problem.path, problem.kind) for problem in base.compile().problems] == [("raw/handbook.md", "changed")]
    assert "Bats" not in wiki_text(base)


def test_an_edit_cannot_erase_a_note(base):
    append(base, HANDBOOK, "My precious note.\n")
    assert base.edit(HANDBOOK, "My precious note.", "").applied
    [item] = base.review().items
    base.review(item.id, action="keep")
    assert read(base, HANDBOOK).endswith("My precious note.\n")
