"""Connecting coding agents, and what their hook tells them."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from bases import HANDBOOK, alter, files, kbc, kbc_json, make_base, read, rounds, write

from kbc.clients.known import CLIENTS
from kbc.errors import UsageError

each_client = pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)
THEIR_SERVERS = {"mcpServers": {"café": {"command": "other", "env": {"TOKEN": "their-secret"}}}}
THEIR_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "prettier --write ."}]}
THEIR_TOML = '# Mine.\nmodel = "big"  # for now\n\n[mcp_servers.other]\ncommand = "other"\n\n[tui]\ntheme = "dark"\n'


@pytest.fixture(autouse=True)
def kbc_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.fixture
def empty(tmp_path):
    return make_base(tmp_path, {}, compile=False)


def hook_command(folder, client):
    [entry] = json.loads((folder / client.hook_file).read_bytes())["hooks"][client.hook_event]
    return entry.get("hooks", [entry])[0]["command"]


def told(folder, client, session="one", cwd=None):
    """Runs the hook as the client would, and returns the text that reaches the agent."""
    event = json.dumps({"session_id": session, "tool_name": "Edit"})
    done = subprocess.run(
        hook_command(folder, client), shell=True, cwd=cwd or folder, input=event, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout)
    if client.name == "cursor" or not reply:
        return reply.get("additional_context", "")
    assert reply["hookSpecificOutput"]["hookEventName"] == client.hook_event
    return reply["hookSpecificOutput"]["additionalContext"]


@each_client
def test_setup_can_be_tried_repeated_and_undone_and_writes_no_key(empty, client, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-never-written")
    before, paths = files(empty, "."), set(empty.root.rglob("*"))
    planned = empty.setup(client.name, dry_run=True).changes
    assert files(empty, ".") == before
    assert empty.setup(client.name).changes == planned
    assert [change.part for change in planned] == ["MCP server", "hook", "skill"]
    after = files(empty, ".")
    assert b"OPENAI_API_KEY" in after[client.server_file] and b"sk-never" not in b"".join(after.values())
    again = empty.setup(client.name)
    assert (again.changes, again.notices, files(empty, ".")) == ([], [], after)
    assert len(empty.setup(client.name, undo=True).changes) == 3
    assert (files(empty, "."), set(empty.root.rglob("*"))) == (before, paths)
    assert empty.setup(client.name, undo=True).changes == []


@pytest.mark.parametrize(
    "saved",
    [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.replace("    ", "\t")],
    ids=["plain", "from Notepad", "with tabs"],
)
def test_what_is_there_stays_and_undo_gives_the_same_bytes(empty, saved):
    for name, value in {
        ".mcp.json": THEIR_SERVERS,
        ".claude/settings.json": {"hooks": {"PostToolUse": [THEIR_HOOK]}},
    }.items():
        write(empty, name, saved(json.dumps(value, indent=4, ensure_ascii=False) + "\n"))
    write(empty, ".codex/config.toml", saved(THEIR_TOML))
    before = files(empty, ".")
    assert "their-secret" not in str([empty.setup("claude-code"), empty.setup("codex")])
    assert list(json.loads((empty.root / ".mcp.json").read_bytes())["mcpServers"]) == ["café", "kbc"]
    assert json.loads((empty.root / ".claude/settings.json").read_bytes())["hooks"]["PostToolUse"][0] == THEIR_HOOK
    assert list(tomllib.loads(read(empty, ".codex/config.toml").lstrip("\ufeff"))["mcp_servers"]) == ["other", "kbc"]
    for client in ("claude-code", "codex"):
        empty.setup(client, undo=True)
    assert files(empty, ".") == before


def test_a_server_or_skill_that_the_user_changed_is_left_alone(empty):
    empty.setup("claude-code")
    write(empty, ".mcp.json", read(empty, ".mcp.json").replace('"mcp"', '"mcp", "--read-only"'))
    write(empty, ".claude/skills/kbc/SKILL.md", read(empty, ".claude/skills/kbc/SKILL.md") + "Answer in Dutch.\n")
    for undo in (False, True):
        assert len(empty.setup("claude-code", undo=undo).notices) == 2
    assert "--read-only" in read(empty, ".mcp.json") and "Dutch" in read(empty, ".claude/skills/kbc/SKILL.md")


def test_the_hook_from_the_first_manual_is_replaced(empty):
    old = {"type": "command", "command": 'kbc -C "$CLAUDE_PROJECT_DIR" compile >&2 || exit 2'}
    group = THEIR_HOOK | {"hooks": [*THEIR_HOOK["hooks"], old]}
    write(empty, ".claude/settings.json", json.dumps({"hooks": {"PostToolUse": [group]}}))
    empty.setup("claude-code")
    theirs, ours = json.loads(read(empty, ".claude/settings.json"))["hooks"]["PostToolUse"]
    assert (theirs, ours["hooks"][0]["command"]) == (THEIR_HOOK, "kbc hook claude-code")


@pytest.mark.parametrize("text", ["{ // mine\n}", "[]", '{"hooks": []}', '{"hooks": {"PostToolUse": {}}}'])
def test_a_file_that_cannot_be_merged_stops_the_whole_setup(empty, text):
    write(empty, ".claude/settings.json", text)
    before = files(empty, ".")
    with pytest.raises(UsageError, match=r"settings\.json.*Nothing was changed"):
        empty.setup("claude-code")
    assert files(empty, ".") == before


def test_the_command_shows_what_it_changed_and_names_the_clients(empty):
    assert ".cursor/hooks.json: hook added" in kbc(empty.root, "setup", "cursor").stdout
    code, refused = kbc_json(empty.root, "setup", "emacs")
    assert (code, "claude-code, codex" in refused["fix"]) == (2, True)


@each_client
def test_the_agent_is_told_of_a_wrong_edit_and_of_nothing_else(base, client):
    base.setup(client.name)
    assert told(base.root, client) == ""
    alter(base, HANDBOOK, "200 g", "800 g")
    assert "the source says 200 g" in told(base.root, client)
    assert told(base.root, client) == ""


def test_each_edit_is_a_round_and_a_fault_is_told_again_until_it_is_mended(base):
    client = CLIENTS[0]
    base.setup(client.name)
    for old, new, is_wrong in [
        ("200 g", "800 g", True),
        ("## Closing down", "## Closing", True),
        ("800 g", "200 g", False),
    ]:
        alter(base, HANDBOOK, old, new)
        assert ("the source says 200 g" in told(base.root, client)) == is_wrong
    assert rounds(base)[HANDBOOK] >= 2


def test_the_agent_is_told_of_a_wrong_edit_to_a_page_of_the_users(base):
    write(base, "notes/camera.md", "# Camera\n\nThe guide camera weighs 200 g.\n")
    base.adopt("notes")
    base.setup("claude-code")
    alter(base, "notes/camera.md", "200 g", "800 g")
    assert "notes/camera.md:3" in told(base.root, CLIENTS[0])


def test_a_corrupt_source_is_told_once_in_each_conversation_and_hides_no_edit(base):
    client = CLIENTS[0]
    base.setup(client.name)
    write(base, "raw/broken.pdf", "%PDF-1.7 and no more")
    assert ["broken.pdf" in told(base.root, client, session) for session in "aab"] == [True, False, True]
    alter(base, HANDBOOK, "200 g", "800 g")
    message = told(base.root, client, "b")
    assert HANDBOOK in message and "broken.pdf" not in message


def test_a_base_below_the_project_is_found_from_anywhere(tmp_path, monkeypatch):
    base = make_base(tmp_path / "project/my notes", {"a.md": "The dome opened in 1990."})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(base.root.parent))
    base.setup("claude-code", project=base.root.parent)
    assert json.loads(read(base, "../.mcp.json"))["mcpServers"]["kbc"]["args"] == ["-C", "my notes", "mcp"]
    write(base, "schema/kbc.toml", "wiki = 3")
    assert "could not run: schema/kbc.toml" in told(base.root.parent, CLIENTS[0], cwd=tmp_path)
    assert len(base.setup("claude-code", project=base.root.parent, undo=True).changes) == 3
