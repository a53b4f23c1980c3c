"""One comment on a pull request: the statements that it changes, and what is wrong on their pages."""

from typing import Any

from kbc.action.changes import changed_pages, changed_statements
from kbc.action.github import ForbiddenError, GitHub, git, summarise
from kbc.errors import worst_exit_code
from kbc.guard.report_markdown import Table, changes_table, markdown_report
from kbc.knowledge_base import KnowledgeBase
from kbc.text.size import counted


def comment(base: KnowledgeBase, github: GitHub, pull_request: dict[str, Any]) -> int:
    """It calls no model and commits nothing, so it needs no secret and is safe on a fork's pull request."""
    start = _start_of(base, pull_request)
    pages, linted = changed_pages(base, start), base.lint()
    changes = changed_statements(base, start, pages)
    findings = [finding for finding in linted.findings if finding.page in pages]
    problems = [f"{problem.message} {problem.fix}" for problem in linted.problems]
    rows = [(f"{found.page}:{found.line}", found.rule, found.text, found.message) for found in findings]
    report = markdown_report(
        "kbc: changed statements",
        problems or ([] if changes or findings else ["This pull request changes no statement."]),
        [
            Table(counted(len(rows), "finding"), ("Place", "Rule", "Text", "Why"), rows),
            changes_table(changes, "statement"),
        ],
    )
    summarise(report)
    print(report)
    try:
        _post(base, github, pull_request["number"], report, has_news=bool(changes or findings or problems))
    except ForbiddenError:
        print("::warning::The token may not comment, as on a fork's pull request. The report is in the run's summary.")
    errors = any(finding.severity == "error" for finding in findings)
    return worst_exit_code((int(errors), linted.exit_code if problems else 0))


def _start_of(base: KnowledgeBase, pull_request: dict[str, Any]) -> str:
    """GitHub checks out a trial merge. Its first parent is the target branch as it now stands."""
    header = git(base.root, "cat-file", "commit", "HEAD").partition("\n\n")[0]
    parents = [line.removeprefix("parent ") for line in header.splitlines() if line.startswith("parent ")]
    start: str = parents[0] if parents[1:] == [pull_request["head"]["sha"]] else pull_request["base"]["sha"]
    if git(base.root, "rev-parse", "--is-shallow-repository").strip() == "true":
        git(base.root, "fetch", "--depth=1", "origin", start)
    return start


def _post(base: KnowledgeBase, github: GitHub, number: int, report: str, has_news: bool) -> None:
    # A repository may hold several bases, each with a comment of its own.
    mark = f"<!-- kbc /{git(base.root, 'rev-parse', '--show-prefix').strip()} -->\n"
    earlier = next((one for one in github.every(f"issues/{number}/comments") if one["body"].startswith(mark)), None)
    if earlier:
        github.send("PATCH", f"issues/comments/{earlier['id']}", body=mark + report)
    elif has_news:
        github.send("POST", f"issues/{number}/comments", body=mark + report)
