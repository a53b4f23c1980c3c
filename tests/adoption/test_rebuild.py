import pytest
from bases import alter, append, committed, page_status, read, rounds, write
from user_wiki import ENGINES, FERRY, FILES, INVENTED, LIGHT, PASSENGERS, TICKETS, told

from kbc import GuardError
from kbc.guard import opening
from kbc.guard.limits import inspect
from kbc.progress import no_progress
from kbc.store.journal import Journal

WRONG = PASSENGERS.replace("170", "710")


def items(base):
    return {item.reason: item for item in base.review().items}


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_rebuild_puts_back_corrupted_statements_and_no_other_byte(base, saved):
    kept = FILES[FERRY].replace("- Captain", "* Captain").replace("## Crew", "## The crew") + "\n<!-- mine -->\n"
    write(base, FERRY, saved(kept.replace("170", "710").replace("2011", "2017").replace("**45", "**54")))
    result = base.rebuild()
    assert read(base, FERRY) == saved(kept)
    assert [check.verdict for check in result.checks] == ["repaired"] * 3 + ["same"]
    assert (result.exit_code, rounds(base), base.check().findings) == (0, {}, [])


def test_what_a_rebuild_displaces_or_finds_deleted_waits_in_review_and_can_go_back(base):
    alter(base, FERRY, "170", "710")
    alter(base, FERRY, f"\n\n{ENGINES}", "")
    alter(base, FERRY, TICKETS, f"{TICKETS} {INVENTED}")
    edited = read(base, FERRY)
    base.rebuild()
    assert read(base, FERRY) == edited.replace("710", "170")
    waiting = items(base)
    assert (waiting["altered"].text, waiting["unsupported"].text) == (WRONG, INVENTED)
    assert (waiting["deleted"].original, waiting["deleted"].evidence[0].quote) == (ENGINES, ENGINES)
    base.review(waiting["altered"].id, waiting["deleted"].id, action="keep")
    assert read(base, FERRY) == FILES[FERRY].replace("170", "710").replace(TICKETS, f"{TICKETS} {INVENTED}")
    assert base.check().findings == []
    base.review(waiting["unsupported"].id, action="promote")
    assert base.search("dolphins").hits[0].text == INVENTED


def test_a_dry_run_says_what_would_go_back(base):
    alter(base, FERRY, "170", "710")
    before = committed(base)
    assert [(change.old, change.new) for change in base.rebuild(dry_run=True).changes] == [(WRONG, PASSENGERS)]
    assert committed(base) == before


def test_the_fixed_questions_are_put_to_the_user_s_pages(base):
    write(base, "schema/checks.yaml", "- question: How many passengers does the ferry carry?\n  expect: '170'\n")
    alter(base, FERRY, "170", "710")
    result = base.rebuild()
    assert [check.verdict for check in result.checks if check.origin == "checks.yaml"] == ["repaired"]
    assert result.exit_code == 0


def test_a_save_that_comes_during_a_rebuild_wins(base, monkeypatch):
    alter(base, FERRY, "170", "710")
    late, commit = read(base, FERRY) + "\nTyped at the last moment.\n", Journal.commit
    monkeypatch.setattr(Journal, "commit", lambda *arguments: (commit(*arguments), write(base, FERRY, late)))
    assert "stays as it was saved" in " ".join(base.rebuild().notices)
    monkeypatch.setattr(Journal, "commit", commit)
    assert read(base, FERRY) == late
    assert ("altered-statement", WRONG) in told(base.check())


def test_diff_history_and_rollback_cover_the_user_s_pages(base):
    alter(base, FERRY, "170", "710")
    assert [(change.old, change.new) for change in base.diff(page="ferry").changes] == [(PASSENGERS, WRONG)]
    base.rebuild()
    assert [event.type for event in base.history("ferry").events] == ["rebuild", "outside", "adopt"]
    append(base, LIGHT, "\nA line that came later.\n")
    assert base.rollback().written == [FERRY, LIGHT]
    assert (told(base.check()), rounds(base)) == ([("altered-statement", WRONG)], {FERRY: 1})
    assert (read(base, LIGHT), items(base)["added"].text) == (FILES[LIGHT], "A line that came later.")


def test_an_edit_is_applied_as_typed_or_held_with_what_raw_says(base):
    stale = base.show("ferry").hash
    done = base.edit("ferry", "on each crossing", "on every crossing", hash=stale)
    assert (done.applied, done.rounds, done.hash) == (True, 1, base.show(FERRY).hash)
    assert read(base, FERRY) == FILES[FERRY].replace("on each", "on every")
    with pytest.raises(GuardError, match="has changed"):
        base.edit("ferry", "170", "710", hash=stale)
    held = base.edit("ferry", "170", "710")
    assert (held.exit_code, "710" in read(base, FERRY)) == (3, False)
    assert "170 passengers" in held.reasons[0]
    base.review(*held.held, action="approve")
    assert ("710" in read(base, FERRY), rounds(base), base.check().findings) == (True, {FERRY: 2}, [])


def test_a_page_that_is_handed_over_keeps_its_path_and_its_old_text(base):
    result = base.hand_over("ferry")
    assert (result.page, page_status(base, FERRY).owner) == (FERRY, "kbc")
    assert "170 passengers" in result.text
    assert "fishermen" not in result.text
    assert items(base)["handed over"].typed == FILES[FERRY]
    assert base.rebuild().published
    assert sorted(file.name for file in (base.root / "wiki/concepts").iterdir()) == ["ferry.md", "lighthouse.md"]
    assert (base.check().adopted, base.lint().findings) == ([], [])


def test_each_statement_has_its_offsets_standing_and_evidence(base):
    def statements(ws):
        wiki = inspect(ws).user_wiki
        return next(wiki.statements([page for page in wiki.pages if page.path == FERRY]))

    alter(base, FERRY, "170", "710")
    found = {read(base, FERRY)[one.start : one.end]: one for one in opening.read(base.root, no_progress, statements)}
    typed = (WRONG, ENGINES, "- The company was founded by 12 fishermen.")
    assert [found[text].standing for text in typed] == ["corrupted", "quoted", "inherited"]
    assert "170 passengers" in base.show(found[WRONG].facts[0]).text
    assert base.show(FERRY).owner == "user"
