import json
import re
import shlex
import sys

import pytest
from bases import kbc_json

from kbc import KnowledgeBase, UsageError
from kbc.models.jobs import pending_jobs

OVERSTATED = "Captain Brekke says that nobody ever cancels a sailing, whatever the weather."
PAGE = f"The company keeps engineers at its yard.\n\n{OVERSTATED}\n\nThe timetable changes twice a year."


@pytest.fixture
def base(wiki, monkeypatch):
    wiki.page(PAGE)
    KnowledgeBase.init(wiki.root, wiki="compiled")
    monkeypatch.setenv("KBC_MODEL", "agent")
    return wiki


def answer_honestly(wiki):
    """Knows the planted items from the job's own record, and refuses the overstatement."""
    [job] = pending_jobs(wiki.root)
    [file] = (wiki.root / ".kbc/local/jobs").glob("*.json")
    marks = json.loads(file.read_bytes())["prompt"]["payload"]["items"]
    [wrong] = re.findall(rf"(?m)^(\d+)\. \[.*\] {re.escape(OVERSTATED)}$", job.prompt)
    refused = {int(wrong), *(number for number, mark in enumerate(marks, 1) if mark is False)}
    verdicts = [
        {"item": n, "fault": "he only sails when gulls fly", "verdict": "contradicted" if n in refused else "supported"}
        for n in range(1, len(marks) + 1)
    ]
    KnowledgeBase(wiki.root).jobs(job.id, reply=json.dumps({"verdicts": verdicts}))


def test_an_agent_s_verdicts_become_findings_at_the_next_audit(base):
    first = base.audit(judge=True)
    assert (first.judged.waiting, first.findings, first.exit_code) == (2, [], 0)
    assert "kbc jobs" in first.notices[0]
    answer_honestly(base)
    code, found = kbc_json(base.root, "audit", "--judge")
    [finding] = found["findings"]
    assert (code, finding["rule"], finding["line"], finding["text"]) == (1, "contradicted", 6, OVERSTATED)
    assert (found["judged"]["upheld"], found["judged"]["refused"], found["claims"]["flagged"]) == (1, 1, 1)


def test_the_budget_goes_to_the_worst_claim_with_its_passage_and_neighbours(base):
    assert base.audit(judge=True, budget=1).judged.waiting == 1
    [job] = pending_jobs(base.root)
    assert "keeps engineers at its yard" not in job.prompt
    for text in (OVERSTATED, "that the gulls will fly in", "The timetable changes", "The Skarvik ferry"):
        assert text in job.prompt


def test_a_judge_that_approves_everything_counts_for_nothing(wiki, tmp_path, monkeypatch):
    script = tmp_path / "judge.py"
    script.write_text(
        "import json, re, sys\n"
        "items = re.findall(r'(?m)^(\\d+)\\. \\[', sys.stdin.buffer.read().decode())\n"
        "print(json.dumps({'verdicts': [{'item': int(n), 'fault': '', 'verdict': 'supported'} for n in items]}))\n",
        "utf-8",
    )
    monkeypatch.setenv("KBC_MODEL_COMMAND", shlex.join([sys.executable.replace("\\", "/"), script.as_posix()]))
    wiki.page(PAGE)
    before = wiki.files()
    result = wiki.audit(judge=True)
    assert (result.judged.upheld, result.judged.void, result.exit_code) == (0, 2, 5)
    assert wiki.files() == before


@pytest.mark.parametrize(
    ("model", "budget", "said"), [("", 5, "needs a model"), ("agent", 5, "kbc init"), ("agent", 0, "from 1 up")]
)
def test_a_judge_that_cannot_work_is_refused_at_once(wiki, monkeypatch, model, budget, said):
    monkeypatch.setenv("KBC_MODEL", model)
    wiki.page(PAGE)
    with pytest.raises(UsageError, match=said):
        wiki.audit(judge=True, budget=budget)
