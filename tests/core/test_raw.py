import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from bases import HANDBOOK, alter, append, broken_links, commit, git, make_base, pages, read, wiki_text, write

from kbc import SourceError, UsageError

WEIGHT = "How much does the guide camera weigh?"


def test_a_changed_source_changes_no_fact_until_it_is_accepted(base):
    base.query(WEIGHT, file_back=True)
    alter(base, "raw/handbook.md", "200 g", "250 g")
    write(base, "raw/new.md", "The flagpole is 9 m high.")
    for result in (base.status(), base.compile(), base.rebuild(if_due=True), base.rebuild()):
        assert result.exit_code == 4
        assert "kbc raw accept raw/handbook.md" in result.problems[0].fix
    assert "flagpole" in wiki_text(base)
    assert "250 g" not in wiki_text(base)
    assert "200 g" in base.query(WEIGHT).answer

    assert base.raw_accept("raw/handbook.md").exit_code == 0
    assert "200 g" not in wiki_text(base)
    assert "250 g" in base.show(WEIGHT).text


def test_a_removed_source_leaves_no_claim_and_no_file_is_deleted(base):
    base.query(WEIGHT, file_back=True)
    append(base, HANDBOOK, "Mine.\n")
    base.raw_remove("handbook.md")
    base.compile()
    base.rebuild()
    assert "200 g" not in wiki_text(base)
    assert "no longer answer" in base.show(WEIGHT).text
    assert read(base, HANDBOOK).endswith("Mine.\n")
    assert not broken_links(base)

    base.raw_accept("handbook.md")
    assert "200 g" in base.show(WEIGHT).text
    assert read(base, HANDBOOK).endswith("Mine.\n")


@pytest.mark.parametrize("from_git", [False, True])
def test_restore_brings_the_pinned_text_back_and_saves_what_it_displaces(base, from_git):
    original = read(base, "raw/handbook.md")
    if from_git:
        git(base.root, "init")
        commit(base)
        shutil.rmtree(base.root / ".kbc/local")
    write(base, "raw/handbook.md", "Overwritten.")
    (base.root / "raw/workshop.md").unlink()
    if from_git:
        commit(base)
    assert {problem.kind for problem in base.compile().problems} == {"changed", "missing"}
    assert len(base.raw_restore("raw").restored) == 2
    assert read(base, "raw/handbook.md") == original
    assert [path.read_text("utf-8") for path in base.root.glob(".kbc/local/displaced/*/*")] == ["Overwritten."]
    assert base.compile().exit_code == 0


def test_restore_without_a_copy_says_so(base):
    shutil.rmtree(base.root / ".kbc/local")
    write(base, "raw/handbook.md", "Overwritten.")
    with pytest.raises(SourceError, match="kbc raw accept"):
        base.raw_restore("handbook.md")
    with pytest.raises(UsageError, match=r"Did you mean raw/handbook\.md"):
        base.raw_accept("handbok.md")


def test_a_move_keeps_the_page_its_rounds_and_notes(base):
    base.query(WEIGHT, file_back=True)
    append(base, HANDBOOK, "Mine.\n")
    before = base.show(HANDBOOK)
    (base.root / "raw/handbook.md").rename(base.root / "raw/notes/manual.md")
    assert base.compile().exit_code == 0
    after = base.show("wiki/sources/notes/manual.md")
    assert (after.id, after.rounds) == (before.id, 1)
    assert after.text.endswith("Mine.\n")
    assert not broken_links(base)


def test_living_notes_are_accepted_unasked(tmp_path):
    base = make_base(tmp_path, {"journal/a.md": "The rod is 2 m long."}, '[raw]\nmutable = ["journal/**"]')
    write(base, "raw/journal/a.md", "The rod is 3 m long.")
    assert base.compile().exit_code == 0
    assert "2 m" not in wiki_text(base)


def test_an_edit_that_keeps_size_and_time_is_still_seen(base):
    base.status()
    status = (base.root / "raw/handbook.md").stat()
    alter(base, "raw/handbook.md", "200 g", "800 g")
    os.utime(base.root / "raw/handbook.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert base.rebuild(if_due=True).exit_code == 4


def test_a_file_that_cannot_be_read_just_now_is_not_a_deleted_one(tmp_path, monkeypatch):
    base = make_base(tmp_path, {"journal/a.md": "The rod is 2 m long."}, '[raw]\nmutable = ["**"]')
    before, scandir = pages(base), os.scandir

    def refusing(path):
        if str(path).endswith("journal") and "raw" in str(path):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert [(problem.path, problem.kind) for problem in base.compile().problems] == [("raw/journal", "unreadable")]
    assert pages(base) == before


def test_unreadable_files_are_named_and_the_rest_compile(tmp_path):
    sources = {
        "a.md": "The rod is 2 m long.",
        "broken.pdf": "%PDF-1.4 no",
        "old.doc": "x",
        "p.PNG": "x",
        ".DS_Store": "x",
        "skip.md": "Secret.",
    }
    base = make_base(tmp_path / "base", sources, compile=False)
    write(base, ".kbcignore", "skip.md\n")
    (tmp_path / "outside.md").write_text("The outside is cold.", "utf-8")
    (base.root / "raw/link.md").symlink_to(tmp_path / "outside.md")
    for result in (base.compile(), base.status()):
        assert {problem.path for problem in result.problems} == {"raw/broken.pdf", "raw/old.doc", "raw/link.md"}
        assert (result.exit_code, result.sources, result.attachments) == (4, 1, 1)
    assert not base.status().pending_sources
    assert "outside" not in wiki_text(base)


def test_add_never_overwrites_and_notices_duplicates(base, tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    (folder / "Handbook.md").write_text("Another handbook.", "utf-8")
    shutil.copy(base.root / "raw/workshop.md", folder / "copy.md")
    result = base.add(folder / "Handbook.md", folder)
    assert result.added == ["raw/Handbook-2.md"]
    assert sorted(result.duplicates.values()) == ["raw/Handbook-2.md", "raw/workshop.md"]
    with pytest.raises(UsageError, match="no file or folder"):
        base.add(tmp_path / "absent.md")
    (folder / "bad.docx").write_bytes(b"not a zip")
    assert base.add(folder / "bad.docx").exit_code == 4
    assert not (base.root / "raw/bad.docx").exists()


def test_add_url_saves_the_page_with_its_address_and_date(base):
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/comet" else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<title>Comet news</title><p>The tail of the comet is 3 degrees long.</p>")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        result = base.add(f"{address}/comet", f"{address}/absent")
        server.shutdown()
    assert (len(result.added), result.exit_code) == (1, 4)
    base.compile()
    page = base.show("Comet news").text
    assert f"{address}/comet" in page
    assert "retrieved 20" in page


def test_text_from_another_reader_version_stays_until_a_fresh_rebuild(base, monkeypatch):
    from kbc.compiler import sources
    from kbc.readers import read_document

    def upgraded(name, data, options):
        return read_document(name, b"\n" + data if name.endswith(".txt") else data)

    monkeypatch.setattr(sources, "read_document", upgraded)
    monkeypatch.setattr(sources, "reader_version", lambda name: "next")
    before = pages(base)
    base.rebuild()
    assert pages(base) == before
    base.rebuild(fresh=True)
    assert pages(base) != before
