import json
from subprocess import CalledProcessError

import pytest
from bases import alter, append, commit, committed, files, git, kbc, kbc_json, make_base, read, rounds, write
from scripted_model import ScriptedModel
from user_wiki import FERRY, FILES, LIGHT, PASSENGERS, adopted_wiki, told, write_wiki

from kbc import KnowledgeBase, UsageError

THEIRS = {path: text.encode() for path, text in FILES.items() if path.startswith("wiki/")}


@pytest.mark.parametrize(("inside", "arguments"), [("", ()), ("", ("wiki",)), ("wiki", ()), ("..", ("notes",))])
def test_one_command_adopts_a_wiki_and_changes_no_byte_of_it(tmp_path, inside, arguments):
    root = write_wiki(tmp_path / "notes")
    code, result = kbc_json(root / inside, "adopt", *arguments)
    assert (code, result["pages"], result["sources"], result["folder"]) == (0, 3, 2, "wiki")
    base = KnowledgeBase(root)
    assert files(base, "wiki") == THEIRS
    assert "index.md" not in read(base, ".gitattributes")
    assert "kbc check" in read(base, "schema/AGENTS.md")


def test_what_cannot_be_proved_is_counted_and_not_complained_about(base):
    status = base.status()
    assert {page.path: page.owner for page in status.pages} == dict.fromkeys(
        [FERRY, LIGHT, "wiki/sources/history.md"], "user"
    )
    assert next(page.inherited for page in status.pages if page.path == FERRY) == 2
    assert (status.next, base.check().exit_code, base.lint().findings) == ([], 0, [])


def test_adopting_or_checking_again_changes_nothing(base):
    before = committed(base)
    assert (base.adopt().adopted, base.check().changed) == ([], [])
    assert committed(base) == before


def test_no_later_command_writes_a_second_wiki_or_pays_a_model_to_read(base, monkeypatch):
    with ScriptedModel() as model:
        model.use(monkeypatch)
        write(base, "raw/buoys.md", "# Buoys\n\nSeven red buoys mark the channel to the harbour.\n")
        assert base.rebuild().published
        write(base, "raw/tides.md", "# Tides\n\nThe tide rises by two metres at the slipway.\n")
        assert base.compile().compiled == ["raw/tides.md"]
        assert base.rebuild(fresh=True).published
    assert (files(base, "wiki"), model.requests) == (THEIRS, [])


def test_a_filed_answer_is_the_only_page_that_a_file_back_writes(base):
    mine = "wiki/answers/how-long-does-a-crossing-take.md"
    write(base, mine, "# Mine\n\nI asked the captain myself one morning.\n")
    [filed] = base.query("How long does a crossing take?", file_back=True).filed
    assert files(base, "wiki").keys() - THEIRS.keys() == {mine, filed}
    assert "myself" in read(base, mine)
    assert base.rebuild().published
    assert "45 minutes" in read(base, filed)
    assert base.lint().findings == []


def test_status_does_not_call_the_guard_clear_while_pages_go_unwatched(tmp_path):
    base = KnowledgeBase.init(write_wiki(tmp_path), wiki="compiled")
    base.compile()
    assert FERRY in base.status().unwatched
    said = kbc(tmp_path, "status").stdout
    assert "clear" not in said
    assert "kbc adopt" in said
    assert "kbc adopt" in base.check().notices[0]
    base.adopt()
    status = base.status()
    assert (status.unwatched, {page.owner for page in status.pages}) == ([], {"kbc", "user"})


def test_an_automatic_rebuild_of_kbc_s_pages_leaves_the_user_s_and_their_rounds(tmp_path):
    base = make_base(tmp_path, {"ferry-report.md": FILES["raw/ferry-report.md"]})
    write(base, FERRY, FILES[FERRY])
    base.adopt()
    append(base, FERRY, "\n")
    alter(base, "wiki/sources/ferry-report.md", "170", "710")
    assert told(base.check())[0][0] == "altered-statement"
    assert base.compile().rebuild.published
    assert (rounds(base), read(base, FERRY)) == ({FERRY: 1}, FILES[FERRY] + "\n")


def test_a_vault_with_raw_inside_it_is_adopted_whole(tmp_path):
    write_wiki(tmp_path, {path.removeprefix("wiki/"): text for path, text in FILES.items()})
    assert kbc_json(tmp_path, "adopt")[1]["pages"] == 3
    base = KnowledgeBase(tmp_path)
    alter(base, "concepts/ferry.md", "170", "710")
    assert told(base.check()) == [("altered-statement", PASSENGERS.replace("170", "710"))]
    assert not (tmp_path / "wiki").exists()


@pytest.mark.parametrize(("old", "new", "said"), [("raw/", "sources/", "Rename it"), ("raw/", "wiki/x/", "no raw/")])
def test_a_wiki_without_raw_is_refused_before_anything_is_made(tmp_path, old, new, said):
    if new == "sources/":
        (tmp_path / "raw").mkdir()  # of some other project
        tmp_path /= "mine"
    write_wiki(tmp_path, {path.replace(old, new): text for path, text in FILES.items()})
    code, result = kbc_json(tmp_path, "adopt")
    assert code == 2
    assert said in json.dumps(result)
    assert not (tmp_path / "schema").exists()


def test_a_base_without_pages_has_nothing_to_adopt(tmp_path):
    base = make_base(tmp_path, {"ferry-report.md": FILES["raw/ferry-report.md"]})
    with pytest.raises(UsageError, match="no Markdown pages of yours"):
        base.adopt()


@pytest.fixture
def clones(tmp_path):
    ours = adopted_wiki(tmp_path / "ours")
    git(ours.root, "init", "-q")
    commit(ours)
    git(tmp_path, "clone", "-q", "ours", "theirs")
    return ours, KnowledgeBase(tmp_path / "theirs")


def merge(ours, theirs):
    for base in (ours, theirs):
        base.check()
        commit(base)
    git(ours.root, "pull", "-q", "--no-rebase", str(theirs.root), "main")


def test_a_merge_of_a_rename_and_two_edits_keeps_rounds_and_faults(clones):
    ours, theirs = clones
    alter(ours, FERRY, "170", "710")
    git(ours.root, "mv", FERRY, "wiki/boat.md")
    alter(theirs, FERRY, "reduces", "increases")
    merge(ours, theirs)
    result = ours.check()
    assert (result.changed, result.adopted, rounds(ours)) == ([], [], {"wiki/boat.md": 2})
    assert [finding.page for finding in result.findings] == ["wiki/boat.md"] * 2
    ours.rebuild()
    assert read(ours, "wiki/boat.md") == FILES[FERRY]


def test_a_conflict_is_left_in_the_page_alone_and_reported(clones):
    ours, theirs = clones
    for base, wording in zip(clones, ("on every crossing", "on any crossing"), strict=True):
        alter(base, FERRY, "on each crossing", wording)
    with pytest.raises(CalledProcessError):
        merge(ours, theirs)
    assert git(ours.root, "diff", "--name-only", "--diff-filter=U").stdout.split() == [FERRY]
    assert "conflict-markers" in [finding.rule for finding in ours.lint().findings]
    git(ours.root, "checkout", "--theirs", FERRY)
    assert (ours.check().findings, rounds(ours)) == ([], {FERRY: 3})


def test_a_wiki_that_moves_is_followed_and_is_not_compiled_over(base):
    append(base, LIGHT, "\n")
    base.check()
    (base.root / "wiki").rename(base.root / "pages")
    write(base, "schema/kbc.toml", 'wiki = "pages"\n')
    with pytest.raises(UsageError, match="is gone"):
        base.compile()
    assert (base.adopt("pages").adopted, base.compile().written) == ([], [])
    assert rounds(base) == {"pages/concepts/lighthouse.md": 1}


def test_another_wiki_folder_in_the_settings_asks_for_a_compiled_wiki_as_well(base):
    write(base, "schema/kbc.toml", 'wiki = "compiled"\n')
    assert base.rebuild().published
    assert "170 passengers" in read(base, "compiled/sources/ferry-report.md")
    assert files(base, "wiki") == THEIRS


def test_an_edit_that_two_clones_both_check_is_one_round(clones):
    ours, theirs = clones
    for base in clones:
        append(base, LIGHT, "\n")
    merge(ours, theirs)
    assert rounds(ours) == {LIGHT: 1}


def test_a_checkout_with_other_line_ends_is_no_edit(base):
    write(base, FERRY, FILES[FERRY].replace("\n", "\r\n"))
    assert base.check().changed == []
