"""`kbc export`: what each format holds, and what it leaves alone."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import unquote

import pytest
import yaml
from article_bases import SUBJECTS, article_base
from bases import HANDBOOK, alter, append, committed, kbc, kbc_json, line_with, make_base, write
from markdown_it import MarkdownIt
from scripted_author import WORDING, Author
from scripted_model import ScriptedModel
from web.sites import PRIVATE_QUESTION, crawl, parse, select

from kbc import KnowledgeBase
from kbc.errors import StorageError, UsageError
from kbc.markdown.metadata import with_front_matter


def held(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def split(data):
    front = re.match(r"(?s)---\n(.*?\n)---\n", text := data.decode())
    return (yaml.safe_load(front[1]), text[front.end() :]) if front else (None, text)


def as_html(markdown):
    markdown = re.sub(r"(?m)^\[\^\w+\]: ", "", markdown)
    return parse(f"<div>{MarkdownIt().render(markdown)}</div>".encode())


def rows(base, folder):
    base.export("jsonl", folder)
    return [json.loads(line) for line in (folder / "facts.jsonl").read_bytes().splitlines()]


def check_bundle(folder):
    """Conforms to the Open Knowledge Format, and needs no file outside itself."""
    files = {(folder / name): split(data) for name, data in held(folder).items() if name.endswith(".md")}
    trees = {path: as_html(body) for path, (_, body) in files.items()}
    trees[folder / "llms.txt"] = as_html((folder / "llms.txt").read_text("utf-8"))
    for path, (keys, body) in (files | {folder / "llms.txt": (None, "")}).items():
        if path == folder / "index.md":
            assert keys["okf_version"] == "0.3"
        elif path.name in ("index.md", "log.md", "llms.txt"):
            assert keys is None
        else:
            assert keys["type"].strip()
            ids = sorted(source["id"] for source in keys.get("sources", ()) if "id" in source)
            assert ids == sorted(re.findall(r"(?m)^\[\^([0-9a-f]{12})\]: ", body))
            assert set(ids) == set(re.findall(r"\[\^([0-9a-f]{12})\](?!:)", body))
        resources = [source["resource"] for source in (keys or {}).get("sources", ())]
        for address in (*trees[path].xpath("//a/@href"), *resources):
            if not re.match(r"\w+:|//", address):
                name, _, fragment = address.partition("#")
                target = (path.parent / unquote(name)).resolve() if name else path
                assert target in files, (path, address)
                assert not re.fullmatch("[0-9a-f]{12}", fragment) or fragment in trees[target].xpath("//@id")
    return {path.relative_to(folder).as_posix(): content for path, content in files.items()}


def test_the_static_site_is_whole_and_shares_no_private_question(used, site):
    files = held(site)
    pages = crawl(files.__getitem__)
    assert {name for name in files if name.endswith(".html")} == pages.keys()
    [rebuild] = (tree for name, tree in pages.items() if name.startswith("rebuilds/"))
    assert select(rebuild, "//details[@open]//ins") == ["48"]
    assert not any(PRIVATE_QUESTION.encode() in data or str(used.root).encode() in data for data in files.values())
    assert not any(tree.xpath("//*[@formmethod]") for tree in pages.values())


def test_json_lines_hold_every_fact_with_its_quote(used, tmp_path):
    facts = rows(used, tmp_path)
    assert len({fact["id"] for fact in facts}) == len(facts) >= used.status().facts
    for fact in facts:
        raw = (used.root / fact["source"]).read_bytes().decode()
        assert fact["quotes"]
        assert all(quote in raw for quote in fact["quotes"])
    [recoated] = (fact for fact in facts if fact["text"] == "The main mirror is recoated every five years.")
    assert (recoated["place"], recoated["author"]) == ("handbook.md:15", "Ines Marlowe")
    assert recoated["pages"] == [HANDBOOK, "wiki/topics/main-mirror.md"]
    assert not any("nine years" in fact["text"] for fact in facts)


def test_a_suppressed_fact_is_not_exported(base, tmp_path):
    alter(base, HANDBOOK, line_with(base, HANDBOOK, "locks the gate"), "")
    base.rebuild()
    [item] = (item for item in base.review().items if item.reason == "deleted")
    assert any("locks the gate" in fact["text"] for fact in rows(base, tmp_path / "out"))
    base.review(item.id, action="suppress")
    assert not any("locks the gate" in fact["text"] for fact in rows(base, tmp_path / "out"))


def test_a_fact_s_file_has_the_keys_of_its_line_and_shows_its_text(odd, tmp_path):
    facts = rows(odd, tmp_path / "lines")
    assert odd.export("markdown", tmp_path / "files").files == len(facts)
    for fact in facts:
        keys, body = split((tmp_path / "files" / f"{fact['id']}.md").read_bytes())
        assert keys == {"type": "Fact", **fact}
        assert select(as_html(body), "/*//div") == [" ".join(fact["text"].replace("`", "").split())]


def test_the_bundle(base, tmp_path):
    write(base, "wiki/references/mine.md", "---\ntype: Playbook\ntags: [a]\n---\nSee [[Workshop]].")
    write(
        base, "wiki/plans/index.md", "---\ntags: [unclosed\n---\n[Settings][s] ![scan](scan.png)\n\n[s]: ../../x.toml"
    )
    append(base, HANDBOOK, "See [the settings](../../schema/kbc.toml) and [the source](../../raw/workshop.md).\n")
    result = base.export("okf", tmp_path / "bundle")
    files = check_bundle(tmp_path / "bundle")
    assert result.files == len(files) + 1
    assert "wiki/plans/index.md" in result.notices[0]
    assert files["references/mine.md"] == (
        {"type": "Playbook", "title": "mine", "tags": ["a"]},
        "See [Workshop](../topics/workshop.md).\n",
    )
    assert "scan.png" not in files["plans/index-page.md"][1]
    assert "See the settings and [the source](../references-2/workshop.md)." in files["sources/handbook.md"][1]
    assert "The last observer locks the gate." in files["references-2/handbook.md"][1]
    keys, body = files["topics/main-mirror.md"]
    assert keys["status"] == "draft"
    assert re.search(r"nine years.*Edited outside kbc, not supported", body)
    assert "status" not in files["sources/handbook.md"][0]


def test_each_claim_has_a_footnote_and_only_a_page_that_kbc_stands_behind_is_verified(base, tmp_path):
    fact = base.search("guide camera weight").hits[0].fact
    write(base, "wiki/mine.md", f"It is light.[^{fact}] So I say.[^me]\n\n[^{fact}]: Made up.\n[^me]: A remark.\n")
    append(base, "wiki/sources/history.md", "I doubt this.\n")
    base.export("okf", tmp_path / "out")
    files = check_bundle(tmp_path / "out")
    keys, body = files["sources/instruments.md"]
    assert keys["generated"]["by"].startswith("kbc/")
    assert keys["verified"] == [{"by": "process:kbc-verifier", "at": keys["generated"]["at"]}]
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}Z", keys["generated"]["at"])
    assert re.search(r"one at a time\.\[\^\w{12}\]", body)
    for name in ("topics/main-mirror.md", "sources/history.md", "mine.md"):
        assert "verified" not in files[name][0]
    mine = files["mine.md"][1]
    assert ("Made up" in mine, "[^me]: A remark." in mine, "“The guide camera weighs 200 g" in mine) == (
        False,
        True,
        True,
    )


def test_an_article_is_exported_with_its_footnotes(tmp_path, monkeypatch):
    with Author(SUBJECTS).knowing_the_plants() as author, ScriptedModel(author) as model:
        model.use(monkeypatch)
        base = article_base(tmp_path / "base")
    base.export("okf", tmp_path / "out")
    keys, body = check_bundle(tmp_path / "out")["concepts/main-mirror.md"]
    assert "verified" in keys and WORDING in body and "raw/" not in body
    base.export("sqlite", tmp_path / "out")
    with closing(sqlite3.connect(tmp_path / "out/kbc.db")) as db:
        cited = db.execute("select fact, edited from citations where page = ?", [keys["id"]]).fetchall()
    assert set(cited) == {(source["id"], 0) for source in keys["sources"] if "id" in source}


def test_llms_txt_lists_every_page(used, site, tmp_path):
    used.export("okf", tmp_path)
    for folder in (tmp_path, site):
        text = (folder / "llms.txt").read_text("utf-8")
        assert text.startswith("# Knowledge base\n\n> It collects the facts")
        listed = as_html(text).xpath("//li/a/@href")
        assert len(listed) >= len(used.status().pages) and all((folder / unquote(name)).is_file() for name in listed)


def test_text_that_yaml_1_2_would_take_for_a_number_is_quoted():
    written = with_front_matter({"a": "123456789e12", "b": "012345678998", "c": 7, "d": 0.5}, "Text")
    assert written == b"---\na: '123456789e12'\nb: '012345678998'\nc: 7\nd: 0.5\n---\nText\n"


def test_the_database_joins_a_search_to_its_pages_and_sources(used, tmp_path):
    facts = rows(used, tmp_path)
    assert kbc_json(used.root, "export", "sqlite", str(tmp_path))[0] == 0
    with closing(sqlite3.connect(tmp_path / "kbc.db")) as db:
        assert db.execute("pragma foreign_key_check").fetchall() == []
        assert {row[2] for row in db.execute("pragma foreign_key_list(citations)")} == {"pages", "facts"}
        assert db.execute("select count(*) from facts").fetchone() == (len(facts),)
        found = db.execute(
            """select pages.path, sources.path, citations.line from facts_fts
            join facts on facts.rowid = facts_fts.rowid join sources on sources.id = facts.source
            join citations on citations.fact = facts.id join pages on pages.id = citations.page
            where facts_fts match 'locking gate'"""
        ).fetchall()
        assert (HANDBOOK, "raw/handbook.md") in [row[:2] for row in found]
        for page, _, line in found:
            assert "locks the gate" in (used.root / page).read_text("utf-8").splitlines()[line - 1]
        [(edited,)] = db.execute("select statement from citations where edited")
        assert "nine years" in edited
        assert db.execute("select count(*) from pages_fts where pages_fts match 'borosilicate'").fetchone()[0]
        pinned = db.execute("select count(distinct source) from events where json_extract(data, '$.type') = 'pin'")
        assert pinned.fetchone() == (used.status().sources,)
    assert PRIVATE_QUESTION.encode() not in (tmp_path / "kbc.db").read_bytes()


def test_a_bundle_of_odd_names_keeps_source_text_as_text(odd, tmp_path, markup):
    odd.export("okf", tmp_path)
    files = check_bundle(tmp_path)
    for name in ("references/markup.md", "references/front.md", "sources/front.md", "references/index.md"):
        tree = as_html(files[name][1])
        assert markup in tree.text_content()
        assert not tree.xpath("//script | //img")


@pytest.mark.parametrize("format", ["okf", "jsonl", "markdown", "sqlite"])
def test_a_clone_exports_the_same_bytes_and_the_base_is_unchanged(used, base, tmp_path, format):
    for folder in ("local", "cache"):
        shutil.rmtree(base.root / ".kbc" / folder)
    before = committed(base)
    base.export(format, tmp_path / "a")
    used.export(format, tmp_path / "b")
    assert held(tmp_path / "a") == held(tmp_path / "b")
    assert committed(base) == before


def test_a_wiki_folder_of_another_name(tmp_path):
    base = KnowledgeBase.init(tmp_path / "base", wiki="docs/my kb")
    write(base, "raw/owls.md", "The barn holds 4 owls.")
    base.compile()
    base.export("okf", tmp_path / "bundle")
    assert "sources/owls.md" in check_bundle(tmp_path / "bundle")
    assert kbc_json(base.root, "export", "site", "out")[1]["folder"] == str(base.root / "out")
    assert "wiki/sources/owls.html" in crawl(held(base.root / "out").__getitem__)


@pytest.mark.parametrize(
    ("format", "name"), [("site", "index.html"), ("site", "assets"), ("okf", "log.md"), ("jsonl", "facts.jsonl")]
)
def test_a_user_s_file_is_never_overwritten(used, tmp_path, format, name):
    (tmp_path / name).write_bytes(b"mine")
    code, result = kbc_json(used.root, "export", format, str(tmp_path))
    assert (code, "is in the way" in result["error"]) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert held(tmp_path) == {name: b"mine"}


def test_a_second_export_replaces_and_removes_only_its_own_unchanged_files(tmp_path):
    base = make_base(tmp_path / "base", {f"{name}.md": f"The barn holds 4 {name}." for name in ("owls", "bats")})
    out = tmp_path / "out"
    base.export("okf", out)
    for name in ("mine.md", "sources/bats.md"):
        (out / name).write_bytes(b"mine")
    before = held(out)
    with pytest.raises(UsageError, match="changed since"):
        base.export("okf", out)
    assert held(out) == before
    base.raw_remove("raw/bats.md")
    result = base.export("okf", out)
    assert (result.removed, len(result.notices)) == (1, 1)
    after = held(out)
    assert (after["mine.md"], after["sources/bats.md"], "references/bats.md" in after) == (b"mine", b"mine", False)
    assert b"bats" not in after["sources/index.md"]


def test_an_interrupted_export_is_finished_by_the_next(base, tmp_path, monkeypatch):
    base.export("okf", tmp_path / "out")
    base.rebuild()

    def fill_the_disk(source, target):
        if target.name == "index.md" and target.parent.name == "topics":
            raise OSError(28, "No space left on device")
        source.replace(target)

    with monkeypatch.context() as patch:
        patch.setattr("kbc.browse.destination.replace", fill_the_disk)
        with pytest.raises(StorageError, match="No space"):
            base.export("okf", tmp_path / "out")
    base.export("okf", tmp_path / "out")
    base.export("okf", tmp_path / "fresh")
    assert held(tmp_path / "out") == held(tmp_path / "fresh")


@pytest.mark.parametrize(
    ("folder", "message"),
    [
        ("raw/out", "raw/"),
        ("WIKI", "wiki/"),
        ("out/../.kbc/out", ".kbc/"),
        ("AGENTS.md", "is a file"),
        ("facts.jsonl", "a file's name"),
        ("-", "a file's name"),
        ("", "not a folder's name"),
    ],
)
def test_folders_that_are_refused(used, monkeypatch, folder, message):
    monkeypatch.chdir(used.root)
    before = sorted(used.root.iterdir()), committed(used)
    with pytest.raises(UsageError, match=re.escape(message)):
        used.export("jsonl", folder)
    assert (sorted(used.root.iterdir()), committed(used)) == before


def test_a_site_is_not_mixed_into_the_base(base):
    before = committed(base)
    done = kbc(base.root, "export", "site", ".")
    assert (done.returncode, "wiki/" in done.stderr) == (2, True)
    assert committed(base) == before
    assert not (base.root / "index.html").exists()


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege")
def test_nothing_is_written_through_a_symbolic_link(used, tmp_path):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/topics").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "out/facts.jsonl").symlink_to(tmp_path / "elsewhere/absent")
    for format in ("okf", "jsonl"):
        with pytest.raises(UsageError, match="in the way"):
            used.export(format, tmp_path / "out")
    assert held(tmp_path) == {}


def test_a_forged_list_removes_nothing_outside_the_folder(used, tmp_path):
    used.export("jsonl", tmp_path / "out")
    mine = shutil.copy(tmp_path / "out/facts.jsonl", tmp_path / "mine")
    record = tmp_path / "out/.kbc-export-jsonl.json"
    files = json.loads(record.read_bytes())["files"]
    forged = files | dict.fromkeys(("../mine", str(mine)), files["facts.jsonl"])
    record.write_bytes(json.dumps({"files": forged}).encode())
    assert used.export("jsonl", tmp_path / "out").removed == 0
    assert mine.exists()


def test_wrong_calls(used, tmp_path):
    with pytest.raises(UsageError, match="kbc export site"):
        used.export("site", tmp_path / "out")
    with pytest.raises(UsageError, match="kbc compile"):
        KnowledgeBase.init(tmp_path / "empty").export("okf", tmp_path / "out")
    assert not (tmp_path / "out").exists()
