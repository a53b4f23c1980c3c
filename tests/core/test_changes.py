import json
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from bases import (
    HANDBOOK,
    HANDBOOK_QUESTIONS,
    alter,
    append,
    broken_links,
    committed,
    line_with,
    page_status,
    pages,
    read,
    rounds,
    wiki_text,
    write,
)
from scripted_model import ScriptedModel

from kbc import GuardError, UsageError

WIND = "The dome must stay closed when the wind exceeds 45 km/h."
REWORDED = "When the wind exceeds 45 km/h, the dome must stay closed."


def test_an_edit_changes_only_its_own_bytes_and_is_a_round(base):
    before = "\ufeff" + read(base, HANDBOOK).replace("\n", "\r\n") + "a note\n"
    write(base, HANDBOOK, before)
    result = base.edit(HANDBOOK, WIND, REWORDED, hash=base.show(HANDBOOK).hash)
    assert (result.applied, result.rounds, result.hash) == (True, 1, base.show(HANDBOOK).hash)
    assert read(base, HANDBOOK) == before.replace(WIND, REWORDED).replace("rounds: 0", "rounds: 1")
    assert base.compile().written == []
    assert (page_status(base, HANDBOOK).fidelity, page_status(base, HANDBOOK).pending_edit) == (1, False)


def test_wording_lasts_until_the_rebuild_and_its_span_for_good(base):
    base.edit(HANDBOOK, "## Closing down\n\n", "## Closing down\n\n- For adults, a ticket costs £8.\n")
    assert "faq.md" in line_with(base, HANDBOOK, "For adults, a ticket")
    base.query(HANDBOOK_QUESTIONS[0], file_back=True)
    above_footnotes = read(base, HANDBOOK).partition("\n[^")[0]
    assert above_footnotes.count("£8") == above_footnotes.count("For adults") == 1
    assert base.rebuild().published
    assert line_with(base, HANDBOOK, "A ticket costs £8 for adults.")
    assert [(item.reason, item.text) for item in base.review().items] == [
        ("reworded", "For adults, a ticket costs £8.")
    ]


@pytest.mark.parametrize(
    ("old", "message"), [("no such words", "is not in"), ("dome", r"occurs \d+ times"), ("", "is not in")]
)
def test_the_old_text_must_match_exactly_once(base, old, message):
    with pytest.raises(UsageError, match=message):
        base.edit(HANDBOOK, old, "x")


def test_an_edit_from_a_stale_read_is_refused(base):
    stale = base.show(HANDBOOK).hash
    append(base, HANDBOOK, "Mine.\n")
    with pytest.raises(GuardError, match="changed since"):
        base.edit(HANDBOOK, WIND, REWORDED, hash=stale)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("200 g", "800 g"),
        ("must not touch", "must touch"),
        ("must not touch", "must %%not%% touch"),
        ("the gate.", "the [gate](https://example.org)."),
        ("## Closing down", "## Closing down\n\nThe founder was a pirate."),
        ("## Closing down", "## The dome is unsafe"),
    ],
)
def test_unsupported_text_is_held(base, old, new):
    before = pages(base)
    result = base.edit(HANDBOOK, old, new)
    assert (result.applied, result.exit_code) == (False, 3)
    assert pages(base) == before
    assert [item.id for item in base.review().items] == result.held
    with pytest.raises(UsageError, match="does not apply"):
        base.review(*result.held, action="approve")


def test_a_large_removal_is_held_until_approved_and_a_small_one_is_not(base):
    two = line_with(base, HANDBOOK, "Park the") + line_with(base, HANDBOOK, "locks the gate")
    held = base.edit(HANDBOOK, two, "")
    assert (held.exit_code, rounds(base)) == (3, {})
    base.review(*held.held, action="approve")
    assert "locks the gate" not in read(base, HANDBOOK)
    base.rebuild()
    assert base.edit(HANDBOOK, line_with(base, HANDBOOK, "locks the gate"), "").applied


def test_instruct_has_the_model_propose_edits_that_are_checked(base, monkeypatch):
    with pytest.raises(UsageError, match="needs a model"):
        base.edit(HANDBOOK, instruct="Tidy it")
    with ScriptedModel() as model:
        model.use(monkeypatch)
        assert base.edit(HANDBOOK, instruct=f'Replace "{WIND}" with "{REWORDED}"').applied
        assert base.edit(HANDBOOK, instruct='Replace "200 g" with "800 g"').exit_code == 3
    assert REWORDED in read(base, HANDBOOK)
    assert "800 g" not in wiki_text(base)


def test_review_writes_holds_file_backs_and_edits(base):
    write(base, "schema/kbc.toml", "[guard]\nreview_writes = true")
    before = pages(base)
    held = [base.query(HANDBOOK_QUESTIONS[0], file_back=True), base.edit(HANDBOOK, WIND, REWORDED)]
    assert [result.exit_code for result in held] == [3, 3]
    assert pages(base) == before
    assert not base.review(*(result.held[0] for result in held), action="approve").items
    assert rounds(base)[HANDBOOK] == 2


@pytest.fixture
def corrected(base):
    alter(base, HANDBOOK, "takes 90 seconds", "takes 75 seconds")
    base.rebuild()
    [item] = base.review().items
    assert "90 seconds" in item.evidence[0].quote
    return item


def test_keep_moves_the_text_to_notes(base, corrected):
    assert not base.review(corrected.id[:6], action="keep").items
    assert "75 seconds" in read(base, HANDBOOK).split("## Notes")[1]
    assert rounds(base) == {}
    assert "75 seconds" not in base.query(HANDBOOK_QUESTIONS[2]).answer


def test_keep_finds_a_place_when_the_page_is_gone(base, corrected):
    base.raw_remove("handbook.md")
    base.review(corrected.id, action="keep")
    base.rebuild()
    assert "75 seconds" in wiki_text(base)


def test_promote_makes_a_source_that_is_cited_beside_what_it_corrects(base, corrected):
    base.review(corrected.id, action="promote")
    assert base.rebuild().published
    lines = read(base, HANDBOOK).splitlines()
    at = next(at for at, line in enumerate(lines) if "90 seconds" in line)
    assert "75 seconds" in lines[at + 1]
    assert "raw/notes/" in lines[at + 1]
    assert "The sources disagree" in base.query(HANDBOOK_QUESTIONS[2]).answer


def test_drop_and_suppress(base, corrected):
    base.review(corrected.id, action="drop")
    alter(base, HANDBOOK, line_with(base, HANDBOOK, "takes 90 seconds"), "")
    base.rebuild()
    [item] = base.review().items
    base.review(item.id, action="suppress")
    assert base.rebuild().published
    assert "90 seconds" not in wiki_text(base)
    assert "90 seconds" not in base.query(HANDBOOK_QUESTIONS[2]).answer


def test_diff_is_by_facts(base):
    alter(base, HANDBOOK, "200 g", "800 g")
    alter(base, HANDBOOK, line_with(base, HANDBOOK, "locks the gate"), "- Owls nest here.\n")
    changes = {change.change: change for change in base.diff().changes}
    assert "800 g" in changes["altered"].new
    assert (changes["deleted"].old, changes["added"].new) == ("The last observer locks the gate.", "Owls nest here.")
    assert not base.diff(page="Workshop").changes


def test_rollback_restores_text_and_rounds_and_pauses_rebuilds(base):
    base.query(HANDBOOK_QUESTIONS[0], file_back=True)
    alter(base, HANDBOOK, "takes 90 seconds", "takes 75 seconds")
    base.rebuild()
    later = base.query("What does a ticket cost?", file_back=True)
    append(base, HANDBOOK, "Mine.\n")
    base.rollback()
    page = read(base, HANDBOOK)
    assert "75 seconds" in page
    assert page.endswith("Mine.\n")
    assert rounds(base)[HANDBOOK] == 2
    assert (base.root / later.filed[0]).exists()
    assert not broken_links(base)
    assert base.history().events[0].type == "rollback"

    assert base.compile().rebuild is None
    assert not base.rebuild(if_due=True).published
    assert read(base, HANDBOOK) == page
    with pytest.raises(GuardError, match="paused"):
        base.query(HANDBOOK_QUESTIONS[1], file_back=True)
    assert base.rebuild().published
    assert "[What does a ticket cost?]" in read(base, "wiki/sources/visitors/faq.md")


def test_rollback_does_not_bring_back_a_claim_that_raw_has_lost(base):
    base.rebuild()
    alter(base, "raw/handbook.md", "200 g", "250 g")
    base.raw_accept("handbook.md")
    base.rollback()
    assert "200 g" not in wiki_text(base)


def test_snapshots_share_pages_and_are_pruned(base):
    def stored():
        with closing(sqlite3.connect(base.root / ".kbc/local/snapshots.sqlite")) as db:
            return db.execute("select count(*) from contents").fetchone()[0]

    write(base, "schema/kbc.toml", "[history]\nsnapshots = 2")
    first = stored()
    for _ in range(3):
        base.rebuild()
    assert len(base.history().snapshots) == 2
    assert stored() <= first + 1


def test_reports_by_extension(base, tmp_path):
    write(base, "schema/checks.yaml", '- {question: "Who | won <b>the</b> cup?", expect: Peru}')
    alter(base, HANDBOOK, "200 g", "800 g")
    for name in ("r.md", "r.json", "r.xml"):
        base.rebuild(dry_run=True, report=tmp_path / name)
    assert "| uncovered | Who \\| won &lt;b>" in (tmp_path / "r.md").read_text("utf-8")
    assert "repaired" in {check["verdict"] for check in json.loads((tmp_path / "r.json").read_bytes())["checks"]}
    assert ElementTree.parse(tmp_path / "r.xml").find("testsuite").get("failures") == "1"
    before = committed(base)
    with pytest.raises(UsageError, match=r"\.xml"):
        base.rebuild(report=tmp_path / "r.pdf")
    assert committed(base) == before


def test_a_brief_is_cited_and_never_enters_the_wiki(base, tmp_path):
    before = committed(base)
    alter(base, "wiki/topics/main-mirror.md", "48 kg", "84 kg")
    brief = base.write("main mirror", output=tmp_path / "brief.md")
    assert "weighs 48 kg.[^1]" in brief.text
    assert "Where sources disagree" in brief.text
    assert "[^1]: Ines Marlowe, Observer's handbook, 2024-02-10, raw/handbook.md:" in (tmp_path / "brief.md").read_text(
        "utf-8"
    )
    assert base.write("world cup").exit_code == 1
    with pytest.raises(UsageError, match="holds the base itself"):
        base.write("main mirror", output=base.root / "raw/brief.md")
    assert committed(base).keys() == before.keys()
