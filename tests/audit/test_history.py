import bases
import pytest
from bases import git, kbc

from kbc import UsageError

ROOM = "The ferry has room for 240 passengers."
DOGS = "Dogs are not allowed in the upper saloon."
REST = "The timetable changes twice a year.\n\nFog delays the first departure.\n\nTove Lindahl inspects the ramps."


@pytest.fixture
def rewritten(wiki):
    """Five commits: a page, a corruption, a deletion, a rename, and the deletion's repair."""
    git(wiki.root, "init")
    wrong = ROOM.replace("240", "420")
    for body in (f"{ROOM} {DOGS}\n\n{REST}", f"{wrong} {DOGS}\n\n{REST}", f"{wrong}\n\n{REST}"):
        wiki.page(body)
        bases.commit(wiki)
    (wiki.root / "wiki/concepts/crossing.md").rename(wiki.root / "wiki/fähre.md")
    bases.commit(wiki)
    wiki.page(f"{wrong}\n\n{REST}\n\n{DOGS}", "wiki/fähre.md")
    bases.commit(wiki)
    return wiki


def test_each_loss_has_its_commit_and_a_rename_keeps_the_count(rewritten):
    before = rewritten.files()
    history = rewritten.audit(history=True).history
    commits = [commit.commit for commit in history.commits]
    [page] = history.pages
    assert (page.page, page.rewrites) == ("wiki/fähre.md", 3)
    assert [(loss.kind, loss.old, loss.commit, loss.repaired_in) for loss in page.losses] == [
        ("corruption", ROOM, commits[1], ""),
        ("deletion", DOGS, commits[2], commits[4]),
    ]
    assert [commit.fidelity for commit in history.commits] == [1, 0.8, 0.6, 0.6, 0.8]
    assert rewritten.files() == before


def test_a_deleted_page_loses_its_facts(rewritten):
    rewritten.page(ROOM, "wiki/other.md")
    (rewritten.root / "wiki/fähre.md").unlink()
    bases.commit(rewritten)
    page = rewritten.audit(history=True).history.pages[0]
    assert (page.page, page.exists, page.unrepaired) == ("wiki/fähre.md", False, 4)


def test_the_command_tells_the_losses_and_plots_them(rewritten, tmp_path):
    said = kbc(tmp_path, "audit", "vault", "--history", "--report", "report.html").stdout
    assert "wiki/fähre.md 3 rewrites, 1 fact lost or corrupted" in said
    report = (tmp_path / "report.html").read_text("utf-8")
    assert (report.count("<polyline"), report.count("<rect")) == (1, 2)
    assert "240 became 420" in report


def test_a_wiki_outside_git_is_told_so(wiki):
    wiki.page(ROOM)
    with pytest.raises(UsageError, match="git cannot read"):
        wiki.audit(history=True)
