"""The manual's commands, code and links are run, not trusted."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from bases import HANDBOOK, REPOSITORY, alter, commit, git, sample_base

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md"))]
needs_a_shell = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")


@pytest.fixture(autouse=True)
def kbc_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def blocks(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (DOCS / page).read_text("utf-8"))
    assert found
    return found


def shell(command, folder):
    return subprocess.run(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


@needs_a_shell
def test_the_tutorial(tmp_path):
    shutil.copytree(REPOSITORY / "raw", tmp_path / "raw")
    folder = tmp_path
    for step in re.split(r"(?m)^\$ ", "".join(blocks("tutorial.md", "console")))[1:]:
        command, *shown = step.splitlines()
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            continue
        done = shell(command, folder)
        assert done.returncode == int(command.partition("# exits with ")[2] or 0), (command, done.stdout)
        assert [line for line in shown if line not in done.stdout] == [], done.stdout


def test_the_demo():
    done = subprocess.run([sys.executable, DOCS / "demo.py"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "repaired" in done.stdout


def test_the_library_example(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "raw", tmp_path / "raw")
    monkeypatch.chdir(tmp_path)
    exec(blocks("library.md", "python")[0], {})
    assert (tmp_path / "observatory/wiki/answers/camera-weight.md").exists()


def test_the_references_are_what_the_code_gives():
    for name, page in runpy.run_path(str(DOCS / "references.py"))["PAGES"].items():
        assert (DOCS / name).read_text("utf-8") == page(), "Run `make docs`."


def test_every_kind_of_event_is_specified():
    source = "".join(file.read_text("utf-8") for file in (REPOSITORY / "kbc").rglob("*.py"))
    written = set(re.findall(r'(?:ledger\.add|new_event)\(\s*"(\w+)"', source))
    ledger = (DOCS / "format.md").read_text("utf-8").partition("## The ledger")[2].partition("\n## ")[0]
    specified = set(re.findall(r"(?m)^\| `(\w+)` \|", ledger)) - {"type"}
    assert written == specified


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_and_the_action_pass_actionlint(tmp_path):
    git(tmp_path, "init")
    shutil.copytree(REPOSITORY / ".github", tmp_path / ".github")
    shutil.copy(REPOSITORY / "action.yml", tmp_path)
    workflow = blocks("nightly.md", "yaml")[0].replace("OWNER/kbc@main", "./")
    (tmp_path / ".github/workflows/wiki.yml").write_text(workflow, "utf-8")
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "")


def test_the_pre_commit_definition_runs_the_manuals_command():
    [hook] = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_bytes())
    assert f"id: {hook['id']}" in blocks("nightly.md", "yaml")[1]
    assert " ".join(["exec", hook["entry"], *hook["args"]]).replace("=", " ") in blocks("nightly.md", "sh")[-1]


@needs_a_shell
def test_the_pre_commit_hook_stops_an_altered_page(tmp_path):
    base = sample_base(tmp_path)
    git(base.root, "init")
    hook = base.root / ".git/hooks/pre-commit"
    hook.write_text(blocks("nightly.md", "sh")[-1], "utf-8")
    hook.chmod(0o755)
    commit(base)
    alter(base, HANDBOOK, "200 g", "800 g")
    refused = git(base.root, "commit", "-am", "Drift", check=False)
    assert (refused.returncode, "altered-statement" in refused.stderr) == (1, True)
