import json

import pytest
from bases import alter, append, read, rounds, write
from scripted_author import Author
from scripted_model import ScriptedModel
from user_wiki import FERRY, FILES, told

from kbc.models.jobs import pending_jobs

OVERSTATED = "The new ramp greatly reduces the loading time for all lorries."


@pytest.fixture
def author(base):
    """Its judge refuses the planted faults, an overstatement, and any talk of storms."""
    write(base, "schema/kbc.toml", "[guard]\nmin_fidelity = 0\n")
    one = Author(judge=lambda text: text not in one.false and "greatly" not in text and "storms" not in text)
    with one.knowing_the_plants():
        yield one


@pytest.fixture
def model(author, monkeypatch):
    with ScriptedModel(author) as model:
        yield model.use(monkeypatch)


def overstate(base):
    alter(base, FERRY, "The new ramp reduces the loading time for lorries.", OVERSTATED)


def test_a_rewording_that_the_judge_refuses_is_corruption_on_any_machine(base, model, monkeypatch):
    overstate(base)
    result = base.check()
    assert told(result) == [("altered-statement", OVERSTATED)]
    assert result.usage.calls == len(model.requests) > 0
    monkeypatch.delenv("KBC_MODEL")
    append(base, FERRY, "\n")
    assert told(base.check()) == [("altered-statement", OVERSTATED)]
    base.rebuild()
    assert read(base, FERRY) == FILES[FERRY] + "\n"


def test_the_judge_sees_only_changed_words_and_may_uphold_what_code_cannot(base, model):
    alter(base, FERRY, "**45 minutes**", "45 minutes")
    assert (base.check().findings, model.requests) == ([], [])
    append(base, FERRY, "\nSailing schedules get revised biannually, as the timetable shows.\n")
    assert base.check().findings == []
    assert "fishermen" not in "".join(request.prompt for request in model.requests)


def test_a_judge_that_approves_everything_clears_nothing(base, author, model):
    author.judge = lambda text: True
    append(base, FERRY, "\nSailing schedules get revised biannually, as the timetable shows.\n")
    assert [finding.rule for finding in base.check().findings] == ["unsupported-statement"]


def test_a_rebuild_has_the_judge_read_the_pages_with_rounds_and_removes_nothing(base, model):
    inherited = "The timetable changes twice a year in storms."
    for name in ("edited", "untouched"):
        write(base, f"wiki/{name}.md", f"# {name}\n\n{inherited}\n\nSource: raw/ferry-report.md\n")
    assert base.check().findings == []
    append(base, "wiki/edited.md", "\n")
    assert base.rebuild().published
    assert [(item.page, item.text) for item in base.review().items] == [("wiki/edited.md", inherited)]
    assert inherited in read(base, "wiki/edited.md")


def test_an_agent_s_verdict_is_taken_up_by_the_next_check(base, author, monkeypatch):
    monkeypatch.setenv("KBC_MODEL", "agent")
    overstate(base)
    result = base.check()
    assert (result.findings, "kbc jobs" in result.notices[0]) == ([], True)
    for _ in range(2):
        [job] = pending_jobs(base.root)
        base.jobs(job.id, reply=json.dumps(author.answer_job(job)))
        result = base.check()
    assert (told(result), rounds(base)) == ([("altered-statement", OVERSTATED)], {FERRY: 1})


def test_a_deleted_paraphrase_is_a_deletion_once_the_judge_finds_it_true(base, author, monkeypatch):
    paraphrase = "Sailing schedules get revised biannually, as the timetable shows."
    write(base, "wiki/times.md", f"# Times\n\n{paraphrase}\n\nSource: raw/ferry-report.md\n")
    base.check()
    write(base, "wiki/times.md", "# Times\n\nSource: raw/ferry-report.md\n")
    assert base.lint().findings == []
    with ScriptedModel(author) as model:
        model.use(monkeypatch)
        assert told(base.check()) == [("deleted-statement", paraphrase)]
