import json
import sys
import tomllib
import unicodedata

import pytest
from bases import REPOSITORY, alter, committed, kbc_json, line_with, make_base, pages, read, wiki_text, write
from scripted_model import ScriptedModel

from kbc import workers
from kbc.compiler import sources as compiling
from kbc.compiler.rewording import Matcher
from kbc.errors import UsageError
from kbc.readers import plugins, read_document

NOTES = "The dome shutter opens in 40 seconds.\n\nA ticket costs 9 euros.\n\nThe guide camera weighs 200 g.\n"


@pytest.fixture
def old_reader(monkeypatch):
    """Makes a base whose text was read by a worse reader, which shows `shown` for any .txt file."""

    def make(root, sources, shown):
        def worse(name, data, options):
            document = read_document(name, shown.encode() if name.endswith(".txt") else data)
            document.reader = document.reader.replace("/2", "/1", 1)
            return document

        with monkeypatch.context() as patch:
            patch.setattr(compiling, "read_document", worse)
            return make_base(root, sources)

    return make


def filed_page(base):
    return "".join(
        page.read_text("utf-8") for page in (base.root / "wiki").glob("answers/*.md") if page.stem != "index"
    )


def test_a_reread_keeps_a_filed_answer_whose_words_changed(tmp_path, old_reader):
    base = old_reader(tmp_path, {"a.txt": NOTES}, NOTES.replace("shutter opens in", "shut- ter, um, opens in"))
    base.query("How fast does the dome open?", file_back=True)
    assert any("kbc raw reread" in step for step in base.status().next)

    code, result = kbc_json(base.root, "raw", "reread")
    assert (code, result["compiled"], result["notices"]) == (0, ["raw/a.txt"], [])
    assert "The dome shutter opens in 40 seconds." in filed_page(base)
    assert not any("reread" in step for step in base.status().next)
    before = committed(base)
    assert base.raw_reread().compiled == []
    assert committed(base) == before
    assert base.rebuild().published
    assert "The dome shutter opens in 40 seconds." in filed_page(base)


def test_a_suppressed_fact_stays_off_the_pages_in_its_new_words(tmp_path, old_reader):
    base = old_reader(tmp_path, {"a.txt": NOTES}, NOTES.replace("ticket", "tick- et"))
    alter(base, "wiki/sources/a.md", line_with(base, "wiki/sources/a.md", "9 euros"), "")
    base.rebuild()
    base.review(base.review().items[0].id, action="suppress")
    assert base.raw_reread().compiled == ["raw/a.txt"]
    assert "200 g" in read(base, "wiki/sources/a.md")
    assert "9 euros" not in read(base, "wiki/sources/a.md")


def test_a_span_that_was_carried_over_is_still_lost_when_raw_changes_it(tmp_path, old_reader):
    base = old_reader(tmp_path, {"a.txt": NOTES}, NOTES.replace("camera", "cam- era"))
    base.query("What weighs 200 g?", file_back=True)
    base.raw_reread("a.txt")
    write(base, "raw/a.txt", NOTES.replace("The guide camera weighs 200 g.", ""))
    base.raw_accept("a.txt")
    assert "guide camera" not in wiki_text(base).replace(read(base, "wiki/log.md"), "")


def test_what_the_new_reader_leaves_out_is_reported_and_not_taken_for_its_neighbour(tmp_path, old_reader):
    base = old_reader(tmp_path, {"a.txt": NOTES}, f"A ticket costs 75 euros.\n\n{NOTES}")
    [hit] = [hit for hit in base.search("ticket").hits if "75" in hit.text]
    base.file_back("What was the price?", [{"text": hit.text, "citations": [hit.fact]}])
    assert "75 euros" in filed_page(base)
    assert "“A ticket costs 75 euros.”" in " ".join(base.raw_reread().notices)
    assert "euros" not in filed_page(base)
    assert "75 euros" in read(base, "wiki/log.md")


@pytest.mark.parametrize(
    ("old", "new", "successors"),
    [
        ("So um we we, you know, moved the whole archive to tape.", "So we moved the whole archive to tape.", [0]),
        ("It has over60k stars. It is old.", "It has over 60k stars. It is old.", [0]),
        ("Oil the gear. Test it.", "1. Oil the gear. Test it.", [0]),
        (
            "The mirror was ground by hand over Rain kept the dome closed for three long winters. most of April.",
            "The mirror was ground by hand over three long winters. Rain kept the dome closed for most of April.",
            [0, 1],
        ),
        ("id: 7f3a; status: done; parts: The belt is new today; weight: 1.0", "Hello. The belt is new today.", [1]),
        ("The gate shuts at nine. The gate shuts at ten, um, sharp.", "The gate shuts at ten sharp.", []),
        ("Perhaps we should use a chain. We chose a belt.", "We chose a belt.", []),
    ],
)
def test_a_sentence_is_followed_to_what_it_became(old, new, successors):
    before, after = (read_document("a.html", text.encode()).sentences for text in (old, new))
    assert Matcher(before, after).successors(0) == successors


def test_the_model_is_asked_only_about_text_that_changed(tmp_path, old_reader, monkeypatch):
    with ScriptedModel() as model:
        model.use(monkeypatch)
        sources = {"a.txt": NOTES, "b.md": "# Roof\n\nThe roof was tarred in 1998.\n"}
        base = old_reader(tmp_path, sources, NOTES.replace("camera", "cam- era"))
        model.requests.clear()
        assert sorted(base.raw_reread("raw").compiled) == ["raw/a.txt", "raw/b.md"]
    assert any("guide camera" in request.prompt for request in model.requests)
    assert not any("tarred" in request.prompt for request in model.requests)


def test_naming_an_encoding_mends_a_wrong_guess(tmp_path):
    base = make_base(tmp_path, {}, compile=False)
    (tmp_path / "raw/a.txt").write_bytes("The lens from Zoë costs 5 €.".encode("iso8859_16"))
    assert "guessed" in " ".join(base.compile().notices)
    base.query("What does the lens cost?", file_back=True)
    write(base, "schema/kbc.toml", '[raw]\nencodings = ["koi8-r", "*.txt=iso8859-16"]')
    assert any("kbc raw reread" in step for step in base.status().next)
    base.raw_reread()
    assert "The lens from Zoë costs 5 €." in filed_page(base)
    assert base.status().notices == []
    write(base, "schema/kbc.toml", '[raw]\nencodings = ["latin-99"]')
    with pytest.raises(UsageError, match="latin-99"):
        base.raw_reread("a.txt")


def test_fact_ids_outlive_gits_composing_of_a_name(tmp_path):
    decomposed, composed = (unicodedata.normalize(form, "café.md") for form in ("NFD", "NFC"))
    base = make_base(tmp_path, {decomposed: NOTES})
    before = base.search("camera").hits[0].fact
    (tmp_path / "raw" / decomposed).rename(tmp_path / "raw" / composed)
    assert base.compile().problems == []
    assert base.search("camera").hits[0].fact == before


@pytest.fixture
def plugin(tmp_path_factory, monkeypatch):
    """Installs the manual's example as pip would, and gives a function that removes it."""
    project = tomllib.loads((REPOSITORY / "docs/plugin/pyproject.toml").read_text("utf-8"))["project"]
    site = tmp_path_factory.mktemp("site")
    (info := site / "kbc_ini-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n", "utf-8")
    points = "".join(f"{name} = {target}\n" for name, target in project["entry-points"]["kbc.readers"].items())
    (info / "entry_points.txt").write_text(f"[kbc.readers]\n{points}", "utf-8")
    monkeypatch.syspath_prepend(site)
    monkeypatch.syspath_prepend(REPOSITORY / "docs/plugin")
    plugins.installed.cache_clear()

    def uninstall():
        sys.path.remove(str(site))
        plugins.installed.cache_clear()

    yield uninstall
    plugins.installed.cache_clear()


def test_a_plugins_facts_stand_in_a_clone_that_lacks_it(tmp_path, plugin):
    base = make_base(tmp_path, {"dome.ini": "[Shutter]\n# It closes in rain.\nspeed = 40\nstray\n"})
    hit = base.search("speed").hits[0]
    assert (hit.text, "Line 4" in base.status().notices[0]) == ("Setting: speed; Value: 40", True)
    assert "dome.ini:3" in wiki_text(base)

    plugin()
    before = pages(base)
    assert (base.compile().problems, base.status().problems) == ([], [])
    assert "kbc-ini" in " ".join(base.raw_reread("dome.ini").notices)
    assert base.rebuild(fresh=True).published
    assert pages(base) == before
    write(base, "raw/new.ini", "[Roof]\n")
    assert "unsupported" in base.compile().problems[0].message


def test_a_plugin_that_fails_costs_one_file(tmp_path, plugin, monkeypatch):
    monkeypatch.setattr("kbc_ini.read", lambda name, data: ["no block"])
    result = make_base(tmp_path, {"a.ini": "x", "b.md": NOTES}, compile=False).compile()
    assert result.compiled == ["raw/b.md"]
    assert "The plug-in kbc-ini could not read raw/a.ini" in result.problems[0].message


def test_any_number_of_workers_gives_the_same_bytes_and_a_killed_one_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "THRESHOLD_BYTES", 0)
    sources = {f"{n}.md": "".join(f"Night {n} had {m} clear hours in all.\n\n" for m in range(150)) for n in range(5)}
    sources["bad.json"] = json.dumps(sources)[:-5]
    made, here = [], []
    monkeypatch.setattr(compiling, "read_document", lambda name, *rest: here.append(name) or read_document(name, *rest))
    start_worker = workers.Workers._worker

    def killed(self):
        (worker := start_worker(self)).kill()
        return worker

    for count, start, read_here in [("1", start_worker, 6), ("2", start_worker, 1), ("3", killed, 6)]:
        monkeypatch.setenv("KBC_WORKERS", count)
        monkeypatch.setattr(workers.Workers, "_worker", start)
        here.clear()
        base = make_base(tmp_path / count, sources, compile=False)
        problems = base.compile().problems
        timeless = {
            path: data for path, data in committed(base).items() if not path.endswith(("ledger.jsonl", "log.md"))
        }
        made.append((problems, timeless))
        assert len(here) == read_here
    assert made[0] == made[1] == made[2]
    assert [problem.path for problem in problems] == ["raw/bad.json"]
