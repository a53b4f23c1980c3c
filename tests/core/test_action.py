"""The GitHub Action, with real git repositories and an imitation of GitHub's API on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from bases import alter, commit, git, make_base, write
from scripted_model import ScriptedModel

from kbc.guard.reports import write_report
from kbc.results import FactChange
from kbc.results.guard import Check, RebuildResult

PAGE = "wiki/sources/camera.md"


class Api(BaseHTTPRequestHandler):
    def answer(self):
        hub, address = self.server.hub, urlsplit(self.path)
        kind, *rest = address.path.removeprefix("/repos/owl/notes/").split("/")
        items, query = hub.pulls if kind == "pulls" else hub.comments, dict(parse_qsl(address.query))
        fields = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.headers["Authorization"] != "Bearer token" or (hub.read_only and self.command != "GET"):
            return 403, {"message": "Resource not accessible by integration"}
        if self.command == "GET" and kind == "pulls":
            return 200, [pull for pull in items if (pull["state"], f"owl:{pull['head']}") == ("open", query["head"])]
        if self.command == "GET":
            return 200, items[(int(query["page"]) - 1) * int(query["per_page"]) :][: int(query["per_page"])]
        if self.command == "PATCH":
            items[int(rest[-1])].update(fields)
        else:
            items.append(fields | {"id": len(items), "number": len(items), "state": "open"})
            items[-1]["base"] = {"ref": fields.get("base")}
        return 200, {}

    def do_GET(self):
        status, body = self.answer()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


class Hub:
    """A repository with its base in a folder, a member's clone of it, and workflow runs in fresh shallow checkouts."""

    def __init__(self, folder, port):
        self.folder, self.port, self.runs = folder, port, 0
        self.pulls, self.comments, self.read_only = [], [], False
        git(folder, "init", "--bare", "origin")
        git(folder, "clone", "origin", "member")
        sources = {"camera.md": "The camera weighs 200 g.\n\nThe camera is black.\n"}
        self.base = make_base(folder / "member/my kb", sources)
        self.push()

    def push(self):
        commit(self.base)
        git(self.base.root, "push", "origin", "HEAD")

    def origin(self, *arguments):
        return git(self.folder / "origin", *arguments).stdout.strip()

    def run(self, event="schedule", branch="main", payload=None):
        self.runs += 1
        checkout = self.folder / f"run-{self.runs}"
        git(self.folder, "clone", "--depth=1", "--branch", branch, (self.folder / "origin").as_uri(), checkout.name)
        (self.folder / "event.json").write_text(json.dumps(payload or {}), "utf-8")
        self.summary = self.folder / f"summary-{self.runs}.md"
        environment = {
            "GITHUB_API_URL": f"http://127.0.0.1:{self.port}",
            "GITHUB_REPOSITORY": "owl/notes",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_REF_NAME": branch,
            "GITHUB_REF_TYPE": "branch",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "KBC_ACTION_BASE": "my kb",
            "KBC_ACTION_TOKEN": "token",
            "NO_PROXY": "127.0.0.1",
        }
        command = [sys.executable, "-X", "utf8", "-m", "kbc.action"]
        done = subprocess.run(
            command, cwd=checkout, env=os.environ | environment, capture_output=True, encoding="utf-8"
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def review(self):
        """Runs on the trial merge of the member's branch, after main has moved on."""
        start = self.origin("rev-parse", "main")
        self.push()
        head = self.origin("rev-parse", "work")
        git(self.base.root, "switch", "main")
        write(self.base, "wiki/other.md", f"Somebody else wrote this on day {self.runs}.")
        self.push()
        git(self.base.root, "switch", "--detach")
        git(self.base.root, "merge", "--no-ff", "-m", "Trial", "work")
        git(self.base.root, "push", "--force", "origin", "HEAD:refs/heads/trial")
        git(self.base.root, "switch", "work")
        pull_request = {"number": 7, "head": {"sha": head}, "base": {"sha": start}}
        return self.run("pull_request", "trial", {"pull_request": pull_request})


@pytest.fixture
def hub(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.hub = Hub(tmp_path, server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.hub
        server.shutdown()


def test_pushed_sources_go_into_one_pull_request_that_is_kept_up_to_date(hub):
    assert (hub.run().returncode, hub.pulls) == (0, [])
    write(hub.base, "raw/dome.md", "The dome is 9 m high.")
    hub.push()
    assert hub.run("push").returncode == 0
    proposed = hub.origin("rev-parse", "kbc/update")
    hub.run()
    assert hub.origin("rev-parse", "kbc/update") == proposed

    write(hub.base, "raw/gate.md", "The gate is green.")
    write(hub.base, "raw/broken.pdf", "%PDF-1.7 and no more")
    hub.push()
    assert hub.run("push").returncode == 4
    [pull] = hub.pulls
    assert all(text in pull["body"] for text in ("9 m high", "gate is green", "broken.pdf"))
    assert "green" in hub.origin("show", "kbc/update:my kb/wiki/sources/gate.md")

    (hub.base.root / "raw/broken.pdf").unlink()
    hub.base.compile()
    hub.push()
    assert (hub.run("push").returncode, pull["state"]) == (0, "closed")


def test_replies_that_wait_in_the_pull_request_are_not_paid_for_again(hub, monkeypatch):
    with ScriptedModel() as model:
        model.use(monkeypatch)
        assert hub.base.rebuild().published
        write(hub.base, "raw/dome.md", "The dome is 9 m high.")
        hub.push()
        counts = [len(model.requests)]
        for _ in range(2):
            assert hub.run().returncode == 0
            counts.append(len(model.requests))
    assert counts[0] < counts[1] == counts[2]


def test_a_persons_commit_on_the_branch_is_never_overwritten(hub):
    write(hub.base, "raw/dome.md", "The dome is 9 m high.")
    hub.push()
    git(hub.base.root, "push", "origin", "HEAD:refs/heads/kbc/update")
    done = hub.run()
    assert (done.returncode, "test@example.org" in done.stdout) == (2, True)
    assert hub.origin("rev-parse", "kbc/update") == hub.origin("rev-parse", "main")


def test_a_pull_request_gets_one_comment_on_its_own_changed_statements(hub):
    hub.comments += [{"id": number, "body": "Looks good."} for number in range(120)]
    git(hub.base.root, "switch", "-c", "work")
    alter(hub.base, PAGE, "200 g", "800 g")
    assert hub.review().returncode == 1
    [comment] = hub.comments[120:]
    assert "altered | The camera weighs 200 g. | The camera weighs 800 g." in comment["body"]
    assert "altered-statement" in comment["body"] and "Somebody else" not in comment["body"]
    alter(hub.base, PAGE, "800 g", "200 g")
    assert hub.review().returncode == 0
    assert hub.comments[120:] == [comment] and "changes no statement" in comment["body"]


def test_a_fork_gets_the_report_in_the_summary(hub):
    hub.read_only = True
    git(hub.base.root, "switch", "-c", "work")
    write(hub.base, "wiki/mine.md", "Ask @octocat about the dome.")
    done = hub.review()
    assert (done.returncode, "::warning::" in done.stdout) == (0, True)
    summary = hub.summary.read_text("utf-8")
    assert "about the dome" in summary and "@octocat" not in summary


def test_a_report_of_any_rebuild_fits_a_pull_request(tmp_path):
    text = "<鏡|*&amp;" * 200
    checks = [Check(text, verdict, text, text, "probe") for verdict in ["repaired"] * 300 + ["regressed"]]
    changes = [FactChange(text, "altered", text, text)] * 300
    write_report(tmp_path / "report.md", RebuildResult(id="1", checks=checks, changes=changes, objections=[text] * 300))
    report = (tmp_path / "report.md").read_bytes()
    assert 20_000 < len(report) < 65_536
    assert all(part in report for part in (b"| regressed |", b"300 facts changed", b"more."))
