"""Compiling what was pushed and rebuilding when due, in one pull request that is kept up to date."""

from kbc.action.changes import changed_pages, changed_statements
from kbc.action.github import GitHub, git, summarise
from kbc.errors import UsageError, worst_exit_code
from kbc.guard.report_markdown import changes_table, markdown_report
from kbc.guard.reports import checks_table, rebuild_points
from kbc.knowledge_base import KnowledgeBase
from kbc.store.layout import LEDGER
from kbc.text.size import counted

_TITLE = "Update the wiki"
_AUTHOR = "kbc@localhost"
_REPLIES = ".kbc/replies"


def update(base: KnowledgeBase, github: GitHub, target: str, branch: str) -> int:
    """What did compile is proposed even if something else failed, and the exit code tells of that."""
    if branch == target:
        raise UsageError(f"The action would overwrite {target}, on which it runs.", "Give it another `branch`.")
    waiting = next(iter(github.send("GET", "pulls", state="open", head=f"{github.owner}:{branch}")), None)
    if waiting and waiting["base"]["ref"] != target:
        raise UsageError(f"{branch} is proposed for {waiting['base']['ref']}.", f"Give {target} a `branch` of its own.")
    tip = _fetch(base, branch, waiting is not None)
    report, exit_code = _work(base)
    summarise(report)
    git(base.root, "add", "--all", "--", ".")
    if not git(base.root, "diff", "--cached", "--name-only"):
        if waiting and not exit_code:
            github.send("PATCH", f"pulls/{waiting['number']}", state="closed")
    elif not (waiting and _proposes_the_same(base, tip)):
        git(base.root, "-c", "user.name=kbc", "-c", f"user.email={_AUTHOR}", "commit", "--message", _TITLE)
        git(base.root, "push", f"--force-with-lease=refs/heads/{branch}:{tip}", "origin", f"HEAD:refs/heads/{branch}")
        if waiting:
            github.send("PATCH", f"pulls/{waiting['number']}", body=report)
        else:
            github.send("POST", "pulls", title=_TITLE, head=branch, base=target, body=report)
    print(report)
    return exit_code


def _fetch(base: KnowledgeBase, branch: str, is_proposed: bool) -> str:
    """The branch's last commit, if it has one. A model's replies in an open pull request are not paid for again."""
    if not git(base.root, "ls-remote", "origin", f"refs/heads/{branch}"):
        return ""
    git(base.root, "fetch", "origin", f"refs/heads/{branch}")
    tip, committer = git(base.root, "log", "-1", "--format=%H %ce", "FETCH_HEAD").strip().split(" ", 1)
    if committer != _AUTHOR:
        raise UsageError(
            f"{branch} has a commit by {committer}, which an update would overwrite.",
            "Merge or move that work, and delete the branch.",
        )
    if is_proposed and git(base.root, "ls-tree", tip, "--", _REPLIES):
        git(base.root, "checkout", tip, "--", _REPLIES)
        # Where both have a reply to one prompt, the target branch's stands.
        if git(base.root, "ls-tree", "HEAD", "--", _REPLIES):
            git(base.root, "checkout", "HEAD", "--", _REPLIES)
    return tip


def _work(base: KnowledgeBase) -> tuple[str, int]:
    compiled = base.compile()
    rebuild = compiled.rebuild or base.rebuild(if_due=True)
    points = [f"Compiled: {counted(len(compiled.compiled), 'source')}", f"Rebuild: {rebuild.outcome}"]
    points += [f"{problem.message} {problem.fix}" for problem in compiled.problems] + compiled.notices
    points = list(dict.fromkeys(points + rebuild_points(rebuild)))
    changes = changed_statements(base, "HEAD", changed_pages(base, "HEAD"))
    tables = [checks_table(rebuild), changes_table(changes, "statement")]
    return markdown_report("kbc update", points, tables), worst_exit_code((compiled.exit_code, rebuild.exit_code))


def _proposes_the_same(base: KnowledgeBase, tip: str) -> bool:
    """Apart from the ids and times of events. Pushing that again would dismiss the reviews."""
    on_this_commit = f"\nparent {git(base.root, 'rev-parse', 'HEAD')}" in git(base.root, "cat-file", "commit", tip)
    others = (".", f":!{LEDGER}", ":!*/log.md")
    return on_this_commit and not git(base.root, "diff", "--cached", "--name-only", tip, "--", *others)
