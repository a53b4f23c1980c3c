"""Stored replies, usage, the budget and the agent's jobs."""

import json
import shutil
import subprocess
import sys
import threading

import pytest
from scripted_model import completion

from kbc.config import LlmSettings
from kbc.errors import ModelError, StorageError, UsageError
from kbc.models.jobs import clear_jobs, pending_jobs, submit_reply
from kbc.models.llm import Llm
from kbc.models.prompt import NoReply, Prompt
from kbc.models.usage import Usage

SETTINGS = LlmSettings()


def prompt(number=0):
    return Prompt("answer", f"Answer the question {number} in JSON.", 100, 20, numbered=2)


def saying(text, cited=(1,)):
    return {"statements": [{"passages": list(cited), "statement": text}]}


def places(root):
    return sorted(path.parent.parent.relative_to(root).as_posix() for path in root.rglob("*.jsonl"))


def test_a_reply_is_stored_by_prompt_and_model(model, tmp_path):
    first, again = Llm("a", SETTINGS, tmp_path), Llm("a", SETTINGS, tmp_path)
    assert first.ask_all([prompt(), prompt()]) == [again.ask(prompt())] * 2
    assert (first.usage.calls, again.usage) == (1, Usage(reused=1))
    Llm("b", SETTINGS, tmp_path).ask(prompt())
    again.ask(prompt(1))
    assert len(model.requests) == 3
    assert places(tmp_path) == [".kbc/replies"] * 3


def test_fresh_asks_once_more_and_replaces_the_reply(model, tmp_path):
    Llm("a", SETTINGS, tmp_path).ask(prompt())
    model.script = lambda _: saying("New.")
    fresh = Llm("a", SETTINGS, tmp_path, fresh=True)
    assert fresh.ask(prompt()) == fresh.ask(prompt()) == Llm("a", SETTINGS, tmp_path).ask(prompt()) == saying("New.")
    assert len(model.requests) == 2


def test_a_private_reply_is_committed_only_when_a_filed_question_uses_it(model, tmp_path):
    Llm("a", SETTINGS, tmp_path, private=True).ask(prompt())
    Llm("a", SETTINGS, tmp_path, dry_run=True).ask(prompt())
    assert places(tmp_path) == [".kbc/local/replies"]
    Llm("a", SETTINGS, tmp_path).ask(prompt())
    Llm("a", SETTINGS, tmp_path, private=True).ask(prompt())
    assert places(tmp_path) == [".kbc/replies"]
    assert len(model.requests) == 1


def test_replies_to_wiki_prose_are_never_committed(model, tmp_path):
    for _ in range(2):
        llm = Llm("a", SETTINGS, tmp_path)
        assert llm.ask(Prompt("text", "Rewrite this.\n\n{A page}", 100, 20)) == {"text": "{A page}"}
        llm.ask(Prompt("edits", "Change a wiki page, in JSON.", 100, 20))
    assert places(tmp_path) == [".kbc/local/replies"] * 2
    assert [request.json_mode for request in model.requests] == [None, "json_schema"]


@pytest.mark.parametrize("damage", [b"", b"{", b"\xff\xfe", b"7", b'{"reply": {"statements": 3}}'])
def test_a_damaged_reply_is_asked_for_again(model, tmp_path, damage):
    expected = Llm("a", SETTINGS, tmp_path).ask(prompt())
    next(tmp_path.rglob("*.jsonl")).write_bytes(damage)
    assert Llm("a", SETTINGS, tmp_path).ask(prompt()) == expected
    assert len(model.requests) == 2


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_two_clones_that_got_different_replies_merge_and_agree(model, tmp_path):
    def git(clone, *arguments):
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", "-C", tmp_path / clone, *identity, *arguments], check=True, capture_output=True)

    git(".", "init", "-b", "main", "ours")
    git("ours", "commit", "--allow-empty", "-m", "Start")
    git(".", "clone", "ours", "theirs")
    for clone in ("ours", "theirs"):
        model.script = lambda _, clone=clone: saying(clone)
        Llm("a", SETTINGS, tmp_path / clone).ask(prompt())
        git(clone, "add", ".")
        git(clone, "commit", "-m", "Ask")
        git(clone, "tag", clone)
    for clone, other in (("ours", "theirs"), ("theirs", "ours")):
        git(clone, "pull", "--no-rebase", "--no-edit", str(tmp_path / other), other)
        assert Llm("a", SETTINGS, tmp_path / clone).ask(prompt()) == saying("ours")
    assert len(model.requests) == 2


def test_a_dry_run_estimates_and_touches_nothing(model, tmp_path):
    llm = Llm("a", LlmSettings(input_price=2, output_price=10), tmp_path, dry_run=True)
    assert llm.ask_all([prompt(1), prompt(2), prompt(2)]) == [NoReply.PENDING] * 3
    assert llm.usage == Usage(2, 0, 16, 40, (16 * 2 + 40 * 10) / 1e6, estimated=True)
    assert model.requests == list(tmp_path.iterdir()) == []


def test_usage_is_the_endpoints_count_or_else_an_estimate(model):
    llm = Llm("a", LlmSettings(input_price=1, output_price=4), None)
    model.script = lambda _: completion('{"statements": []}', usage={"prompt_tokens": 30, "completion_tokens": 5})
    llm.ask(prompt())
    assert llm.usage == Usage(1, 0, 30, 5, 50 / 1e6)
    model.script = lambda _: completion('{"statements": []}')
    llm.ask(prompt(1))
    assert (llm.usage.prompt_tokens, llm.usage.estimated) == (38, True)


def test_calls_in_flight_together_stay_within_the_budget(model, tmp_path):
    model.script = lambda _: completion('{"statements": []}', usage={"prompt_tokens": 10, "completion_tokens": 100})
    llm = Llm("a", LlmSettings(token_budget=500, concurrency=8), tmp_path)
    outcomes = llm.ask_all([prompt(n) for n in range(10)])
    assert ["budget of 500" in outcome.message for outcome in outcomes if isinstance(outcome, ModelError)] == [True] * 6
    assert len(model.requests) == len(places(tmp_path)) == 4


def test_a_sibling_calls_its_own_model_out_of_the_same_budget(model, tmp_path):
    model.script = lambda _: completion('{"statements": []}', usage={"prompt_tokens": 10, "completion_tokens": 100})
    writer = Llm("writer", LlmSettings(token_budget=250), tmp_path, private=True)
    judge = writer.sibling("judge")
    writer.ask(prompt())
    judge.ask(prompt())
    with pytest.raises(ModelError, match="budget of 250"):
        judge.ask(prompt(1))
    assert [request.body["model"] for request in model.requests] == ["writer", "judge"]
    assert (writer.usage.calls, places(tmp_path)) == (2, [".kbc/local/replies"] * 2)


def test_as_many_calls_run_at_once_as_are_allowed(model):
    together = threading.Barrier(3, timeout=30)
    model.script = lambda _: saying(f"{together.wait()}")
    steps = []
    llm = Llm("a", LlmSettings(concurrency=3), None, progress=lambda _, done, total: steps.append((done, total)))
    llm.ask_all([prompt(n) for n in range(9)])
    assert model.most_at_once == 3
    assert steps == [(done, 9) for done in range(10)]


def test_a_reply_that_cannot_be_stored_is_an_error(model, tmp_path):
    (tmp_path / ".kbc").write_bytes(b"")
    with pytest.raises(StorageError, match="cannot be stored"):
        Llm("a", SETTINGS, tmp_path).ask(prompt())


def test_an_agents_reply_is_stored_like_any_other(model, tmp_path):
    assert Llm("agent", SETTINGS, tmp_path).ask(prompt()) is NoReply.PENDING
    [job] = pending_jobs(tmp_path)
    assert (job.job, job.prompt, job.schema["required"]) == ("answer", prompt().text, ["statements"])
    submit_reply(tmp_path, job.id, json.dumps(saying("Yes.")))
    assert Llm("agent", SETTINGS, tmp_path).ask(prompt()) == saying("Yes.")
    assert pending_jobs(tmp_path) == model.requests == []
    assert places(tmp_path) == [".kbc/replies"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("Yes.", "no complete JSON"),
        ('{"statements": [{"statement": "Yes."}]}', r"statements\.0\.passages: Field required"),
        (json.dumps(saying("Yes.", [3])), "lines 1 to 2"),
        (json.dumps(saying("Yes.", [])), "at least one"),
    ],
)
def test_a_wrong_reply_is_explained_and_the_job_stays(tmp_path, reply, said):
    Llm("agent", SETTINGS, tmp_path).ask(prompt())
    [job] = pending_jobs(tmp_path)
    with pytest.raises(UsageError, match=said):
        submit_reply(tmp_path, job.id, reply)
    assert pending_jobs(tmp_path) == [job]
    clear_jobs(tmp_path)
    assert pending_jobs(tmp_path) == []


@pytest.mark.parametrize("id", ["0123456789ab", "../../ledger", ""])
def test_an_unknown_job(tmp_path, id):
    with pytest.raises(UsageError, match="kbc jobs"):
        submit_reply(tmp_path, id, "{}")


@pytest.mark.parametrize("option", ["private", "dry_run"])
def test_no_job_is_made_of_a_private_question_or_a_dry_run(tmp_path, option):
    assert Llm("agent", SETTINGS, tmp_path, **{option: True}).ask(prompt()) is NoReply.PENDING
    assert list(tmp_path.iterdir()) == []


def test_the_agent_is_not_handed_wiki_prose(tmp_path):
    with pytest.raises(UsageError, match="--old"):
        Llm("agent", SETTINGS, tmp_path).ask(Prompt("text", "Rewrite this.", 100, 20))


def test_importing_loads_neither_openai_nor_pydantic():
    code = "import sys, kbc.compiler.model, kbc.models.doctor; print({'openai', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
