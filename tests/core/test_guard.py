import re
import textwrap

import pytest
from bases import (
    HANDBOOK,
    HANDBOOK_QUESTIONS,
    alter,
    append,
    committed,
    line_with,
    make_base,
    page_status,
    pages,
    read,
    rounds,
    wiki_text,
    write,
)

from kbc import GuardError, UsageError

WEIGHT = HANDBOOK_QUESTIONS[0]


def test_a_file_back_is_one_round_on_each_page_it_touches_and_only_once(base):
    answer = base.query(WEIGHT, file_back=True)
    assert answer.filed == [
        "wiki/answers/how-much-does-the-guide-camera-weigh.md",
        HANDBOOK,
        "wiki/topics/guide-camera.md",
    ]
    assert rounds(base) == dict.fromkeys(answer.filed, 1)
    assert all("rounds: 1\n" in read(base, path) for path in answer.filed)
    before = committed(base)
    assert base.query(WEIGHT.lower().rstrip("?"), file_back=True).filed == []
    assert base.query("Who won the world cup?", file_back=True).exit_code == 1
    assert committed(base) == before


def test_the_fifth_file_back_forces_a_rebuild_that_keeps_all_five(base):
    answers = [base.query(question, file_back=True) for question in HANDBOOK_QUESTIONS[:5]]
    assert [answer.rebuild and answer.rebuild.published for answer in answers] == [None] * 4 + [True]
    assert (rounds(base), base.status().guard.rebuilds) == ({}, 1)
    for answer in answers:
        assert answer.statements[0].text in base.show(answer.question).text
        assert f"[{answer.question}]" in read(base, HANDBOOK)


def test_with_block_the_sixth_is_refused_and_reading_works(base):
    write(base, "schema/kbc.toml", '[guard]\non_trip = "block"')
    for question in HANDBOOK_QUESTIONS[:5]:
        assert base.query(question, file_back=True).exit_code == 0
    before = committed(base)
    for refused in (
        lambda: base.query(HANDBOOK_QUESTIONS[5], file_back=True),
        lambda: base.edit(HANDBOOK, "## Closing down", "## Closing"),
        base.compile,
    ):
        with pytest.raises(GuardError, match="kbc rebuild"):
            refused()
    assert base.query(HANDBOOK_QUESTIONS[5]).answered
    assert base.status().guard.tripped
    assert committed(base) == before
    base.rebuild()
    assert base.query(HANDBOOK_QUESTIONS[5], file_back=True).filed


def test_total_rounds_count_writes_and_not_pages(base):
    write(base, "schema/kbc.toml", "[guard]\nmax_total_rounds = 3")
    questions = [WEIGHT, "How much is the membership fee?", "What does a ticket cost?"]
    assert [bool(base.query(question, file_back=True).rebuild) for question in questions] == [False, False, True]


def test_age_and_a_change_of_instructions_trip_the_guard(base):
    write(base, ".kbc/ledger.jsonl", re.sub(r'"at":"\d{4}', '"at":"2001', read(base, ".kbc/ledger.jsonl")))
    assert not base.rebuild(if_due=True).published
    write(base, "schema/kbc.toml", "[guard]\nmax_age_days = 7")
    assert "max_age_days" in base.status().guard.reasons[0]
    assert base.rebuild(if_due=True).published
    append(base, "schema/AGENTS.md", "\nPrefer dates.\n")
    assert "AGENTS.md" in base.status().guard.reasons[0]
    assert base.compile().rebuild.published
    assert not base.status().guard.tripped


def test_an_answer_that_drew_on_a_filed_one_starts_from_its_rounds(base):
    fact = base.search("The last observer locks the gate").hits[0].fact
    base.file_back(
        "Who does the final security round?", [{"text": "The last observer locks the gate.", "citations": [fact]}]
    )
    answer = base.query("Whose is the final security round?", file_back=True)
    assert answer.answer == "The last observer locks the gate."
    assert rounds(base)[answer.filed[0]] == 2


@pytest.mark.parametrize(
    ("old", "new", "question", "right"),
    [
        ("weighs 200 g", "weighs 800 g", WEIGHT, "200 g"),
        ("must not touch", "must touch", "May observers touch the main mirror?", "must not touch"),
        ("may fog", "fogs", "When does the sensor fog?", "may fog"),
        (None, "", "How long does the dome shutter take to open?", "90 seconds"),
    ],
)
def test_damage_is_seen_never_repeated_and_repaired(base, old, new, question, right):
    original = pages(base)
    alter(base, HANDBOOK, old or re.search(r"(?s)## Opening the dome.*?(?=## Closing)", read(base, HANDBOOK))[0], new)
    before = committed(base)
    page = page_status(base, HANDBOOK)
    assert (page.fidelity < 0.98, page.pending_edit, page.rounds) == (True, True, 0)
    assert (page.corrupted, page.deleted) == ((1, 0) if old else (0, 5))
    assert right in base.query(question).answer
    assert committed(base) == before

    result = base.rebuild()
    assert result.published
    assert any(check.verdict == "repaired" and right in check.new and right not in check.old for check in result.checks)
    assert pages(base) == original
    assert base.review().items


def test_a_question_is_put_to_the_page_files_and_not_to_raw(base):
    write(base, "schema/checks.yaml", "- {question: 'What does a ticket cost?', expect: '£8'}")
    alter(base, "wiki/sources/visitors/faq.md", "£8", "£3")
    [check] = [check for check in base.rebuild().checks if check.origin == "checks.yaml"]
    assert (check.verdict, check.old, check.new) == (
        "repaired",
        "A ticket costs £3 for adults.",
        "A ticket costs £8 for adults.",
    )


def test_an_outside_edit_is_counted_once_and_a_fair_rewording_keeps_fidelity(base):
    alter(
        base,
        HANDBOOK,
        "The dome must stay closed when the wind exceeds 45 km/h.",
        "When the wind exceeds 45 km/h, the dome must stay closed.",
    )
    alter(base, HANDBOOK, "## Closing down\n", "## Closing down\n\n- The ghost of the founder walks at night.\n")
    base.compile()
    base.compile()
    page = page_status(base, HANDBOOK)
    assert (page.rounds, page.fidelity, page.reworded, page.unsupported_additions, page.pending_edit) == (
        1,
        1,
        1,
        1,
        False,
    )
    assert "rounds: 1\n" in read(base, HANDBOOK)
    base.query(WEIGHT, file_back=True)
    assert "ghost" not in read(base, HANDBOOK)
    assert {item.reason for item in base.review().items} == {"altered", "added"}


def test_a_writing_command_repairs_low_fidelity_before_it_writes(base):
    alter(base, HANDBOOK, "200 g", "800 g")
    answer = base.query("Who locks the gate?", file_back=True)
    assert answer.rebuild.published
    assert "800 g" not in wiki_text(base)
    assert rounds(base)[HANDBOOK] == 1


def _wrapped(text):
    front, body = text.split("\n---\n")
    rows = (
        textwrap.fill(row, 60, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        for row in body.split("\n")
    )
    return front + "\n---\n" + "\n".join(rows)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("rounds: 0\n", "rounds: 0\ntags:\n  - optics\n"),
        lambda text: text.replace('title: "Observer\'s handbook"\n', "title: Observer's handbook\n"),
        lambda text: text.replace("\n- The", "\n\n*   The").replace(")\n", ")  \n"),
        lambda text: text.replace("](../topics/", "](./../topics/").replace("rounds: 0", "rounds: 9"),
        lambda text: text + "The mirror is 9 m wide.\n",
        _wrapped,
    ],
)
def test_how_a_page_is_saved_is_not_drift(base, saved):
    assert saved(read(base, HANDBOOK)) != read(base, HANDBOOK)
    write(base, HANDBOOK, saved(read(base, HANDBOOK)))
    assert not page_status(base, HANDBOOK).pending_edit
    base.compile()
    assert (rounds(base), base.review().items) == ({}, [])


@pytest.fixture
def shrinking(tmp_path):
    """A base whose next rebuild really loses most facts of its long source."""
    text = " ".join(f"Probe p{n} measured a depth of {n + 500} metres at dawn." for n in range(200))
    base = make_base(tmp_path, {"survey.md": text}, "[compile]\nkey_fact_share = 1")
    write(base, "schema/checks.yaml", "- {question: 'What depth did probe p170 measure?', expect: 670 metres}")
    base.query("What depth did probe p3 measure?", file_back=True)
    write(base, "schema/kbc.toml", "[compile]\nkey_fact_share = 0\n[guard]\nmax_page_rounds = 2")
    return base


def test_a_wiki_that_loses_an_answer_is_not_published_unless_accepted(shrinking):
    before, counters = pages(shrinking), rounds(shrinking)
    result = shrinking.rebuild(seed=1)
    assert (result.published, result.exit_code) == (False, 3)
    assert next(check.verdict for check in result.checks if check.origin == "checks.yaml") == "regressed"
    assert (pages(shrinking), rounds(shrinking)) == (before, counters)
    assert shrinking.compile().written == []

    accepted = shrinking.rebuild(seed=2, accept=True)
    assert (accepted.published, accepted.exit_code) == (True, 0)
    assert "blocked before" in {check.origin for check in accepted.checks}
    assert any(change.change == "deleted" for change in accepted.changes)
    assert all(check.old in wiki_text(shrinking) for check in accepted.checks if check.verdict == "regressed")
    assert shrinking.rebuild().published


def test_a_blocked_automatic_rebuild_is_not_retried_until_its_inputs_change(shrinking):
    answer = shrinking.query("What depth did probe p4 measure?", file_back=True)
    assert (bool(answer.filed), answer.rebuild.published, answer.exit_code) == (True, False, 3)
    before = committed(shrinking)
    with pytest.raises(GuardError, match="--accept"):
        shrinking.query("What depth did probe p5 measure?", file_back=True)
    assert committed(shrinking) == before
    write(shrinking, "schema/kbc.toml", "[compile]\nkey_fact_share = 1\n[guard]\nmax_page_rounds = 2")
    assert shrinking.query("What depth did probe p5 measure?", file_back=True).rebuild.published


def test_an_unsupported_new_answer_blocks(base, monkeypatch):
    monkeypatch.setattr("kbc.wiki.typesetting.escape", lambda text, links=(): text.replace("200 g", "800 g"))
    write(base, "schema/checks.yaml", f"- question: {WEIGHT}")
    result = base.rebuild()
    assert not result.published
    assert "not supported" in result.checks[0].reason


def test_the_other_verdicts(base):
    write(base, "schema/kbc.toml", '[raw]\nmutable = ["**"]')
    checks = {WEIGHT: "source_changed", "Who locks the gate?": "same", "Who won the world cup?": "uncovered"}
    write(base, "schema/checks.yaml", "".join(f"- question: {question}\n" for question in checks))
    alter(base, "raw/handbook.md", "200 g", "250 g")
    result = base.rebuild()
    assert {check.question: check.verdict for check in result.checks if check.origin == "checks.yaml"} == checks
    assert (result.published, result.exit_code) == (True, 1)


def test_no_conclusive_check_blocks_and_an_empty_base_does_not(base, tmp_path):
    write(base, "schema/kbc.toml", "[guard]\nsample = 0")
    assert base.rebuild().objections == ["no check was conclusive"]
    assert make_base(tmp_path / "empty", {}).rebuild().published


def test_a_seed_repeats_the_sample_and_a_dry_run_writes_nothing(base):
    alter(base, HANDBOOK, "200 g", "800 g")
    before = committed(base)
    first, again, other = (
        [check.question for check in base.rebuild(dry_run=True, seed=seed).checks] for seed in (5, 5, 6)
    )
    assert first == again != other
    assert committed(base) == before
    assert not base.rebuild(dry_run=True).published


def test_questions_that_were_not_filed_stay_on_this_machine(base):
    base.query("Which observer locks the gate on my birthday?")
    assert "recent" in {check.origin for check in base.rebuild().checks}
    assert not any(b"birthday" in data for data in committed(base).values())


def test_a_supported_line_added_by_hand_survives_in_the_sources_words(base):
    alter(base, HANDBOOK, "## Closing down\n", "## Closing down\n\n- A ticket costs £8 for adults.\n")
    assert base.rebuild().published
    assert "faq.md" in line_with(base, HANDBOOK, "A ticket costs £8")


def test_an_agents_statements_are_verified_or_held(base):
    camera, mirror = (base.search(text).hits[0].fact for text in ("guide camera weighs", "main mirror disc weighs"))
    answer = base.file_back("Which is heavier, the mirror or the camera?", [
        {"text": "The guide camera weighs 200 g.", "citations": [camera]},
        {"text": "At 48 kg the main mirror is heavier than the guide camera.", "citations": [camera, mirror]},
        {"text": "The main mirror weighs 84 kg.", "citations": [mirror]},
    ])  # fmt: skip
    assert [(s.verdict, s.synthesis) for s in answer.statements] == [
        ("supported", False),
        ("unverified", False),
        ("contradicted", False),
    ]
    assert ("is heavier than" in wiki_text(base), "84 kg" in wiki_text(base)) == (False, False)
    assert [item.text for item in base.review().items] == [one.text for one in answer.statements[1:]]
    assert "is heavier than" not in base.query("Is the main mirror heavier than the guide camera?").answer

    assert base.rebuild().published
    assert "200 g and sits" in read(base, answer.filed[0])
    with pytest.raises(UsageError, match="no fact"):
        base.file_back("Why?", [{"text": "Because.", "citations": ["0" * 12]}])


def test_an_answer_gives_both_sides_of_a_disagreement(base):
    answer = base.query("How often is the main mirror recoated?")
    assert answer.answer.startswith("The sources disagree.")
    assert {s.citations[0].source for s in answer.statements if s.disputed} == {"raw/handbook.md", "raw/workshop.md"}
