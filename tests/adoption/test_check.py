from threading import Event

import pytest
from bases import alter, append, kbc, page_status, read, rounds, write
from user_wiki import ENGINES, FERRY, FILES, INVENTED, LIGHT, PASSENGERS, TICKETS, told

from kbc import GuardError, UsageError

LENIENT = "[guard]\nmin_fidelity = 0\nmax_page_rounds = 20\n"


@pytest.mark.parametrize(
    ("old", "new", "rule", "raw_says"),
    [
        ("170", "710", "altered-statement", "170 passengers"),
        ("Ingrid Brekke", "Olav Strand", "altered-statement", "Ingrid Brekke"),
        ("reduces", "increases", "altered-statement", "reduces the loading time"),
        ("the gulls will", "the eagles will", "altered-statement", "the gulls will"),
        (f"## Tickets\n\n{TICKETS}\n", "", "deleted-statement", "harbour office"),
        (ENGINES, f"{ENGINES} {INVENTED}", "unsupported-statement", "(inferred)"),
    ],
)
def test_damage_is_reported_with_what_raw_says(base, old, new, rule, raw_says):
    write(base, "schema/kbc.toml", LENIENT)
    alter(base, FERRY, old, new)
    assert [finding.rule for finding in base.lint().findings] == [rule]
    result = base.check()
    [finding] = result.findings
    assert (result.exit_code, finding.page, finding.rule, rounds(base)) == (1, FERRY, rule, {FERRY: 1})
    assert raw_says in finding.message
    assert rule == "unsupported-statement" or "raw/ferry-report.md:" in finding.message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("**45 minutes**", "45\nminutes"),
        ("- Captain Ingrid Brekke", "* Captain [[ingrid-brekke|Ingrid Brekke]]"),
        (PASSENGERS, "On each crossing of the sound, the ferry carries 170 passengers."),
        ("- The company was founded by 12 fishermen.\n", ""),
        (TICKETS, f"{TICKETS} The timetable changes twice a year."),
        (TICKETS, f"{TICKETS} {INVENTED} (inferred)"),
    ],
)
def test_a_harmless_edit_is_a_round_and_no_finding(base, old, new):
    alter(base, FERRY, old, new)
    result = base.check()
    assert (result.findings, result.exit_code, result.changed) == ([], 0, [FERRY])


def test_a_citation_is_followed_through_a_source_page(base):
    write(base, LIGHT, FILES[LIGHT].replace("1887", "1878"))
    assert "raw/lighthouse-history.md:3" in base.check().findings[0].message


def test_a_page_that_cites_nothing_is_held_against_the_source_that_it_repeats(base):
    write(base, "wiki/tower.md", FILES[LIGHT].partition("Source:")[0])
    base.check()
    write(base, "wiki/tower.md", read(base, "wiki/tower.md").replace("22 miles", "52 miles"))
    assert told(base.check()) == [("altered-statement", "Its lamp can be seen from 52 miles away.")]


@pytest.mark.parametrize("order", [("cut", "paste"), ("paste", "cut")])
def test_a_move_to_another_page_is_harmless_even_in_two_steps(base, order):
    for step in order:
        alter(base, FERRY, ENGINES, "") if step == "cut" else append(base, LIGHT, f"\n{ENGINES}\n")
        result = base.check()
    assert (result.findings, page_status(base, FERRY).fidelity) == ([], 1)


def test_a_fault_lasts_through_rewordings_until_it_is_put_right(base):
    alter(base, FERRY, "170", "710")
    base.check()
    alter(base, FERRY, "710 passengers on each", "710 passengers on every")
    assert [finding.rule for finding in base.check().findings] == ["altered-statement"]
    assert [finding.rule for finding in base.check().findings] == ["altered-statement"]
    alter(base, FERRY, "710", "170")
    assert base.check().exit_code == 0


def test_a_sentence_that_was_added_later_is_guarded_too(base):
    append(base, LIGHT, "\nThe lamp was automated in 1974.\n")
    assert base.check().findings == []
    write(base, LIGHT, read(base, LIGHT).replace("automated in 1974", "automated in 1947"))
    base.rebuild()
    assert "automated in 1974" in read(base, LIGHT)


def test_the_fifth_edit_trips_the_guard_and_blocks_until_a_rebuild(base):
    codes = []
    for _ in range(5):
        append(base, LIGHT, "\n")
        codes.append(base.check().exit_code)
    assert codes == [0, 0, 0, 0, 3]
    assert base.compile().rebuild is None
    with pytest.raises(GuardError, match="5 rounds"):
        base.query("How long does a crossing take?", file_back=True)
    assert base.rebuild(if_due=True).rounds_cleared == 5
    assert base.check().exit_code == 0


def test_a_new_page_and_its_new_source_are_taken_in_together(base):
    write(base, "raw/buoys.md", "# Buoys\n\nThe harbour channel is marked by 17 red buoys of steel.\n")
    wrong = "The harbour channel is marked by 71 red buoys of steel."
    write(base, "wiki/buoys.md", f"# Buoys\n\n{wrong} {INVENTED}\n\nSource: raw/buoys.md\n")
    result = base.check()
    assert (result.adopted, result.compiled, rounds(base)) == (["wiki/buoys.md"], ["raw/buoys.md"], {})
    assert told(result) == [("unsupported-statement", wrong)]


def test_an_unreadable_file_does_not_fail_it_and_a_changed_source_does(base):
    (base.root / "raw/broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    assert [base.check().exit_code for _ in range(2)] == [0, 0]
    append(base, "raw/ferry-report.md", "More.\n")
    assert told(base.check()) == [("changed-raw", "changed")]
    assert base.check(FERRY).exit_code == 0


def test_named_pages_narrow_the_findings(base):
    write(base, "schema/kbc.toml", LENIENT)
    alter(base, FERRY, "170", "710")
    assert [base.check(name).exit_code for name in ("lighthouse", "Skarvik boat", base.root / FERRY)] == [0, 1, 1]
    assert "not a page" in base.check("wiki/index.md").notices[0]
    with pytest.raises(UsageError, match="The ferry"):
        base.check("The fery")


def test_a_deleted_page_shows_what_raw_supported_and_is_let_go_by_a_rebuild(base):
    (base.root / FERRY).unlink()
    assert ("deleted-statement", PASSENGERS) in told(base.check())
    assert (base.check().changed, base.rebuild().published) == ([], True)
    assert PASSENGERS in [item.original for item in base.review().items]
    assert FERRY not in [page.path for page in base.status().pages]
    assert not (base.root / FERRY).exists()


def test_the_command_prints_the_sentence_the_source_and_the_way_out(base):
    alter(base, FERRY, "170", "710")
    done = kbc(base.root, "check")
    said = " ".join(done.stdout.split())
    assert done.returncode == 3
    for text in (f"{FERRY}:10", "710 passengers", "raw/ferry-report.md:3", "kbc rebuild"):
        assert text in said


def test_watch_tells_of_damage_once_the_page_is_quiet_and_rewrites_nothing(base):
    write(base, "schema/kbc.toml", "[watch]\nsettle_seconds = 0\nquiet_seconds = 0\n")
    outcomes = base.watch(poll=True, stop=Event())
    next(outcomes)
    alter(base, FERRY, "170", "710")
    assert "170 became 710" in next(outcomes).notices[0]
    outcomes.close()
    assert (rounds(base), "710" in read(base, FERRY)) == ({FERRY: 1}, True)
