import json
import os
import subprocess
import sys
import time

import pytest
from bases import HANDBOOK, HANDBOOK_QUESTIONS, alter, append, committed, kbc, kbc_json, read, write

from kbc import KnowledgeBase, StorageError, UsageError
from kbc.cli import main


@pytest.fixture
def run(base, capsys):
    def call(*arguments):
        with pytest.raises(SystemExit) as end:
            main(["-C", str(base.root), *arguments])
        return end.value.code, *capsys.readouterr()

    return call


def test_the_fixed_json_keys(base):
    _, answer = kbc_json(base.root / "raw/notes", "query", HANDBOOK_QUESTIONS[0], "--file-back")
    assert (answer["answered"], answer["rebuild"], HANDBOOK in answer["filed"]) == (True, None, True)
    [statement] = answer["statements"]
    assert (statement["text"], statement["verdict"]) == (answer["answer"], "supported")
    assert statement["citations"][0]["quote"] in read(base, statement["citations"][0]["source"])
    assert {"text", "source"} <= kbc_json(base.root, "search", "mirror")[1]["hits"][0].keys()
    _, status = kbc_json(base.root, "status")
    assert (status["sources"], status["facts"] > 50) == (10, True)
    assert {"tripped", "reasons", "rebuilds"} <= status["guard"].keys()
    assert {"path", "rounds", "fidelity"} <= status["pages"][0].keys()
    _, rebuild = kbc_json(base.root, "rebuild", "--seed", "7")
    assert (rebuild["published"], rebuild["seed"], rebuild["model_calls"]) == (True, 7, 0)
    assert {"question", "verdict", "old", "new"} <= rebuild["checks"][0].keys()
    assert {"page", "line", "rule", "text", "message"} <= kbc_json(base.root, "lint")[1]["findings"][0].keys()


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["status"], 0, "Guard: clear"),
        (["query", "Who", "locks", "the", "gate?"], 0, "The last observer"),
        (["query", "Who won the world cup?"], 1, "The sources do not say."),
        (["query", " "], 2, "empty"),
        (["query", '"* AND (NEAR \udcff'], 1, "do not say"),
        (["search", "mirror", "-n", "0"], 2, "1 or more"),
        (["show", "Main miror"], 2, "Did you mean 'Main mirror'"),
        (["show", "index"], 0, "# Index"),
        (["write", "guide", "camera"], 0, "[^1]"),
        (["lint"], 1, "contradiction"),
        (["rebuild", "--if-due"], 0, "No rebuild is due"),
        (["rebuild", "--seed", "x"], 2, "rebuild --help"),
        (["edit", HANDBOOK, "--old", "200 g"], 2, "--old and --new"),
        (["edit", HANDBOOK, "--old", "200 g", "--new", "800 g"], 3, "kbc review"),
        (["review"], 0, "Nothing waits"),
        (["review", "keep", "abc"], 2, "kbc review"),
        (["history"], 0, "first compile"),
        (["diff"], 0, "0 facts changed"),
        (["rollback", "nope"], 2, "kbc history"),
        (["raw", "accept", "handbook.md"], 0, "nothing to accept"),
        (["compile", "--dry-run"], 0, "up to date"),
        (["jobs"], 0, "No job"),
        (["doctor"], 0, "embedded"),
        (["init"], 0, "already"),
        (["frobnicate"], 2, "kbc --help"),
    ],
)
def test_commands_speak_plainly_and_in_json(run, arguments, code, said):
    found, out, err = run(*arguments)
    assert (found, said in out + err) == (code, True)
    found, out, _ = run(*arguments, "--json")
    assert found == json.loads(out)["exit_code"] == code


def test_status_shows_the_worn_pages_and_the_way_out(base, run):
    base.query(HANDBOOK_QUESTIONS[1], file_back=True)
    alter(base, HANDBOOK, "200 g", "800 g")
    out = run("status")[1]
    assert all(text in out for text in ("tripped", "●○○○○ 1/5", "1 corrupted", "kbc rebuild"))
    run("rebuild")
    assert "[-200-]{+800+}" in run("review")[1]


def test_show_prints_a_quote_in_its_context(base, run):
    out = run("show", base.search("recoated every five years").hits[0].fact)[1]
    assert "weighs 48 kg. The main mirror is recoated every five years. Observers must not" in out
    assert "Observer's handbook › The telescope › Main mirror" in out


def test_source_text_is_printed_as_text(base, run):
    write(base, "raw/odd.txt", "The flagpole is [bold red]tall[/] :smile: and old.")
    base.compile()
    assert "[bold red]tall[/] :smile:" in run("search", "flagpole")[1]


def test_a_refused_file_back_still_answers(base, run):
    write(base, "schema/kbc.toml", '[guard]\non_trip = "block"')
    alter(base, HANDBOOK, "200 g", "800 g")
    code, out, _ = run("query", HANDBOOK_QUESTIONS[0], "--file-back", "--json")
    assert (code, json.loads(out)["answered"], json.loads(out)["filed"]) == (3, True, [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[guard]\nmax_page_round = 3", r"max_page_rounds under \[guard\]"),
        ("on_trip = 'block'", r"on_trip under \[guard\]"),
        ("[guard]\nmodel = 'x'", "model at the top"),
        ("[guard]\nmin_fidelity = 98", "from 0 to 1"),
        ("[guard]\nmax_page_rounds = true", "whole number"),
        ("[guard]\non_trip = 'stop'", '"rebuild" or "block"'),
        ("base_url = 'x'", "OPENAI_BASE_URL"),
        ("wiki = '../out'", "inside the base"),
        ("[guard", "line 1|end of document"),
    ],
)
def test_bad_settings_name_the_fix(base, settings, message):
    write(base, "schema/kbc.toml", settings)
    with pytest.raises(UsageError, match=message):
        base.status()


def test_init_overwrites_nothing_and_outside_a_base_the_error_says_so(tmp_path):
    done = kbc(tmp_path, "status")
    assert (done.returncode, "kbc init" in done.stderr) == (2, True)
    (tmp_path / "CLAUDE.md").write_bytes(b"Mine.")
    (tmp_path / ".gitignore").write_bytes(b"*.tmp")
    assert kbc(tmp_path, "init").returncode == 0
    base = KnowledgeBase(tmp_path)
    assert (read(base, "CLAUDE.md"), read(base, ".gitignore")) == ("Mine.", "*.tmp\n.kbc/local/\n.kbc/cache/\n")
    assert "schema/AGENTS.md" in read(base, "AGENTS.md")


def test_a_newer_format_is_refused_untouched(base):
    append(base, ".kbc/ledger.jsonl", '{"v":3,"id":"x"}\n')
    before = committed(base)
    for command in (base.status, base.compile, base.rebuild, lambda: KnowledgeBase.init(base.root)):
        with pytest.raises(StorageError, match="Upgrade kbc"):
            command()
    assert committed(base) == before


@pytest.mark.parametrize("arguments", [["status"], ["compile"], ["query", "Who locks the gate?"]])
def test_everyday_commands_import_nothing_heavy(base, arguments):
    done = kbc(base.root, *arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"openai", "torch", "numpy", "mcp", "lxml", "watchdog", "jinja2"}


def test_a_long_lived_reader_sees_what_another_process_wrote(base):
    for _ in range(2):
        time.sleep(0.1)  # only files that have been still for a moment are remembered
        assert not base.query("What colour is the ladder?").answered
    write(base, "raw/ladder.md", "The colour of the ladder is green.")
    assert kbc(base.root, "compile").returncode == 0
    assert "green" in base.query("What colour is the ladder?").answer
    time.sleep(0.1)
    base.status()
    assert kbc(base.root, "query", "Who locks the gate?", "--file-back").returncode == 0
    assert base.status().guard.total_rounds == 1


def test_names_and_questions_are_utf_8_in_any_locale(base):
    write(base, "raw/café.md", "Müller built the café in 1990.")
    legacy = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert kbc(base.root, "compile", env=legacy).returncode == 0
    assert "Müller built" in kbc(base.root, "query", "Who built the café?", env=legacy).stdout


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_review_asks_about_each_item_at_a_terminal(base):
    import pty

    alter(base, HANDBOOK, "## Topics", "Owls nest here.\n\n## Topics")
    base.rebuild()
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "kbc", "review"], cwd=base.root, stdin=theirs, stdout=theirs
    ) as process:
        os.write(ours, b"x\nk\n")
        assert process.wait(timeout=60) == 0
    assert b"Type one of" in os.read(ours, 10_000)
    assert read(base, HANDBOOK).endswith("Owls nest here.\n")
