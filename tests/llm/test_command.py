"""A command as the model."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from bases import make_base, write

from kbc.config import LlmSettings
from kbc.errors import ModelError
from kbc.models.command import split_command
from kbc.models.doctor import check_endpoint
from kbc.models.jobs import pending_jobs
from kbc.models.llm import Llm
from kbc.models.prompt import NoReply, Prompt

GOOD = {"statements": [{"passages": [1], "statement": "Der Spiegel mißt 600 mm."}]}
REPLY = f"sys.stdout.buffer.write({json.dumps(GOOD, ensure_ascii=False).encode()!r})"
OPENING = """
import json, os, pathlib, subprocess, sys, time
prompt = sys.stdin.buffer.read().decode()
runs = pathlib.Path(__file__).parent / "runs"
earlier = len(list(runs.iterdir()))
seen = {"prompt": prompt, "folder": os.getcwd(), "files": os.listdir(), "arguments": sys.argv[1:]}
seen |= {name: os.environ.get(name) for name in ("KBC_MODEL", "KBC_MODEL_COMMAND")}
(runs / f"{time.time_ns()}-{os.getpid()}").write_text(json.dumps(seen))
"""
HONEST = f"""
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from scripted_model import Request, honest
print(json.dumps(honest(Request({{"messages": [{{"content": prompt}}]}}, {{}}))))
"""
HANGS_WITH_A_CHILD = """
beat = "import sys, time\\nfor _ in range(600): open(sys.argv[1], 'a').write('.'); time.sleep(0.05)"
subprocess.run([sys.executable, "-c", beat, runs.parent / "beats"])
"""


@pytest.fixture
def command(tmp_path_factory, monkeypatch):
    """Makes some Python the model, and returns a function that lists what its runs saw."""
    monkeypatch.setattr("kbc.models.caller._FIRST_PAUSE_SECONDS", 0.001)
    folder = tmp_path_factory.mktemp("my model")
    (folder / "runs").mkdir()

    def use(code, arguments=""):
        (folder / "model.py").write_text(OPENING + code, "utf-8")
        monkeypatch.setenv("KBC_MODEL_COMMAND", f'"{sys.executable}" "{folder / "model.py"}" {arguments}')
        return lambda: [json.loads(path.read_bytes()) for path in sorted((folder / "runs").iterdir())]

    use.beats = folder / "beats"
    return use


def prompt(text="Reply in JSON.", divisible=False):
    return Prompt("answer", text, 100, 20, numbered=1, divisible=divisible)


def llm(root=None, model="command", **settings):
    return Llm(model, LlmSettings(**settings), root)


def still_beats(path):
    time.sleep(0.2)
    before = path.read_bytes()
    time.sleep(0.3)
    return path.read_bytes() != before


def test_each_prompt_gets_a_new_process_in_an_empty_folder(command):
    runs = command(f"pathlib.Path('memory').touch()\n{REPLY}", "--tools '' $HOME")
    texts = ["鏡; $(echo hello)", "Another."]
    assert llm(model="big", concurrency=1).ask_all([prompt(text) for text in texts]) == [GOOD, GOOD]
    assert [(run["prompt"], run["files"]) for run in runs()] == [(text, []) for text in texts]
    assert not any(Path(run["folder"]).exists() for run in runs())
    assert [runs()[0][key] for key in ("arguments", "KBC_MODEL", "KBC_MODEL_COMMAND")] == [
        ["--tools", "", "$HOME"],
        "big",
        None,
    ]


def test_a_command_is_split_alike_on_every_system():
    line = r'"C:\Program Files\a.exe" -c web_search="off" C:\notes #1'
    assert split_command(line) == [r"C:\Program Files\a.exe", "-c", "web_search=off", r"C:\notes", "#1"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("agent 'open", "not closed"),
        ("agent | tail", "without a shell"),
        ("no-such-agent --key SECRET", "no such program"),
    ],
)
def test_a_line_that_cannot_run_is_explained(monkeypatch, line, said):
    monkeypatch.setenv("KBC_MODEL_COMMAND", line)
    with pytest.raises(ModelError, match=said) as raised:
        llm().ask(prompt())
    assert "SECRET" not in str(raised.value)


def test_a_clone_without_the_command_is_told_what_is_missing(model):
    with pytest.raises(ModelError, match="KBC_MODEL_COMMAND is not set"):
        llm().ask(prompt())
    assert model.requests == []


def test_replies_are_stored_and_usage_is_estimated(command, tmp_path):
    runs, first = command(REPLY), llm(tmp_path)
    assert first.ask(prompt()) == llm(tmp_path).ask(prompt()) == GOOD
    assert (len(runs()), first.usage.calls, first.usage.estimated) == (1, 1, True)


def test_the_budget_stops_the_command(command):
    runs = command(REPLY)
    outcomes = llm(token_budget=140).ask_all([prompt(f"JSON {n}") for n in range(5)])
    assert len(runs()) == outcomes.count(GOOD) == 2
    assert "budget of 140" in next(outcome for outcome in outcomes if outcome != GOOD).message


def test_runs_overlap(command):
    command(f"while len(list(runs.iterdir())) < 3: time.sleep(0.01)\n{REPLY}")
    assert llm(concurrency=3, retries=0, timeout_seconds=30).ask_all([prompt(f"{n}") for n in range(3)]) == [GOOD] * 3


@pytest.mark.parametrize("stumble", ["sys.exit('429 Too Many Requests')", "print('Gladly!'); sys.exit()"])
def test_a_failed_or_unusable_run_is_tried_again(command, stumble):
    runs = command(f"if not earlier: {stumble}\n{REPLY}")
    assert llm().ask(prompt()) == GOOD
    assert len(runs()) == 2


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("print('Not logged in'); sys.exit(1)", "exited with 1: Not logged in"),
        (f"{REPLY}; sys.exit('Crashed')", "Crashed"),
        ("", "blank"),
        ("while True: print('y' * 99999)", "printed over"),
        ("sys.exit(prompt)", "exited with 1: it printed nothing"),
    ],
)
def test_a_failure_is_explained_and_not_stored(command, tmp_path, code, said):
    command(code)
    with pytest.raises(ModelError, match=said):
        llm(tmp_path, retries=0).ask(prompt("A source says: the prompt is too long.", divisible=True))
    assert list(tmp_path.rglob("*.jsonl")) == []


def test_a_prompt_that_is_too_long_can_be_divided(command):
    command("print('Prompt is too long'); sys.exit(1)")
    assert llm().ask(prompt(divisible=True)) is NoReply.TOO_LONG


def test_a_time_out_ends_what_the_command_started(command):
    command(HANGS_WITH_A_CHILD)
    with pytest.raises(ModelError, match=r"no reply within 3 seconds.*timeout_seconds"):
        llm(timeout_seconds=3, retries=0).ask(prompt())
    assert not still_beats(command.beats)


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_ends_what_the_command_started(command, tmp_path):
    make_base(tmp_path, {"a.md": "The mirror is 600 mm wide.\n"}, 'model = "big"', compile=False)
    command(HANGS_WITH_A_CHILD)
    code = "import signal, kbc; signal.signal(2, signal.default_int_handler); kbc.KnowledgeBase('.').compile()"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, stderr=subprocess.DEVNULL) as compiling:
        while not command.beats.exists() and compiling.poll() is None:
            time.sleep(0.05)
        compiling.send_signal(signal.SIGINT)
    assert not still_beats(command.beats)


def test_a_command_finishes_the_jobs_that_an_agent_left(command, tmp_path):
    base = make_base(tmp_path, {"a.md": "The mirror is 600 mm wide.\n"}, 'model = "agent"')
    assert pending_jobs(tmp_path)
    runs = command(HONEST)
    write(base, "raw/b.md", "The dome is 9 m high.\n")
    assert base.compile().exit_code == 0
    assert pending_jobs(tmp_path) == []
    assert all(any(fact in run["prompt"] for run in runs()) for fact in ("600 mm", "9 m"))


def test_doctor_tries_the_command(command):
    command(HONEST)
    found = check_endpoint("agent", LlmSettings())
    assert [(d.name, d.ok) for d in found] == [("command", True), ("JSON mode", True), ("context size", True)]
    command("sys.exit('Please log in')")
    [failed] = check_endpoint("command", LlmSettings())
    assert not failed.ok and "Please log in" in failed.detail
