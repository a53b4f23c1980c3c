"""Reading, planning and writing, with a scripted writer and a judge that passes its test."""

import json
import re
import shutil

import pytest
import yaml
from article_bases import MIRROR, SETTINGS, SOURCES, article_base, jobs_asked, work_off_jobs
from bases import alter, append, broken_links, committed, make_base, page_status, pages, read, rounds, wiki_text, write
from scripted_author import LIE, WORDING
from scripted_model import error

from kbc import KnowledgeBase, UsageError

NEW_SOURCE = "# Cleaning\n\nA soft brush takes dust off the main mirror.\n"


@pytest.fixture
def base(tmp_path, model):
    base = article_base(tmp_path / "base")
    model.requests.clear()
    return base


def test_an_article_has_a_lead_sections_and_a_footnote_for_each_passage(base):
    page = read(base, MIRROR)
    assert f"# Main mirror\n\n{WORDING} the **main mirror** " in page
    assert re.findall("(?m)^## (.*)", page) == ["Features", "History", "Sources", "Notes"]
    [fact] = re.findall(r"weighs 48 kg\.\[\^(\w+)\]", page)
    quote = "“The main mirror weighs 48 kg.” — Ines Marlowe, Handbook, 2024-02-10"
    assert f"[^{fact}]: {quote} ([handbook.md:10](../../raw/handbook.md#L10))" in page
    assert base.show(fact).quote == "The main mirror weighs 48 kg."
    assert (broken_links(base), base.lint().findings) == ([], [])


def test_obsidian_gets_flat_properties_to_filter_on(base):
    properties = yaml.safe_load(read(base, MIRROR).split("---\n")[1])
    flat = {"page_kind": "concept", "source_authors": ["Ines Marlowe"], "source_dates": ["2024-02-10"]}
    assert {key: properties[key] for key in flat} == flat


def test_a_source_opens_with_its_summary_and_the_front_page_with_the_subjects(base):
    assert f"2024-02-10\n\n{WORDING}" in read(base, "wiki/sources/handbook.md")
    assert "- [Main mirror](../concepts/main-mirror.md)" in read(base, "wiki/sources/workshop.md")
    assert f"- [Main mirror](concepts/main-mirror.md): {WORDING}" in read(base, "wiki/index.md")


def test_a_clone_rebuilds_the_same_bytes_with_no_call(base, model, tmp_path):
    clone = shutil.copytree(base.root, tmp_path / "clone", ignore=shutil.ignore_patterns("local", "cache"))
    clone, before = KnowledgeBase(clone), committed(base)
    assert (clone.compile().written, committed(clone)) == ([], before)
    assert clone.rebuild().published
    shutil.rmtree(clone.root / ".kbc/articles")
    clone.compile()
    assert (pages(clone), jobs_asked(model)) == (pages(base), [])


def test_a_new_source_has_only_its_articles_written_again_and_their_other_sections_keep_their_bytes(base, model):
    before = pages(base)
    write(base, "raw/cleaning.md", NEW_SOURCE)
    base.compile()
    [prompt] = [request.prompt for request in model.requests if request.job == "article"]
    assert WORDING not in prompt
    after = pages(base)
    assert after["wiki/concepts/dome.md"] == before["wiki/concepts/dome.md"]
    old_sections = before[MIRROR].partition("# Main mirror\n")[2].partition("## Sources")[0]
    assert f"{old_sections}## Effects\n\n{WORDING} a soft brush" in after[MIRROR]


def test_a_removed_source_takes_its_sentences_with_it(base):
    base.raw_remove("workshop.md")
    assert "nine pads" not in wiki_text(base)
    assert (broken_links(base), base.rebuild().published) == ([], True)


def test_a_refused_sentence_goes_back_once_with_the_reason(tmp_path, model, author):
    author.lies = lambda text: "48 kg" in text
    base = article_base(tmp_path)
    [prompt] = [request.prompt for request in model.requests if request.job == "revise"]
    assert re.findall("fault: (.*)", prompt) == ["the passages do not say so"]
    assert f"{WORDING} the main mirror weighs 48 kg.[^" in read(base, MIRROR)
    model.requests.clear()
    assert (base.rebuild().published, jobs_asked(model)) == (True, [])


def test_refused_again_it_is_dropped_or_gives_way_to_the_sources_words(tmp_path, model, author):
    author.lies, author.mends = lambda text: "nine pads" in text or "a disc" in text, False
    base = article_base(tmp_path)
    page = read(base, MIRROR).partition("\n[^")[0]
    assert LIE not in wiki_text(base)
    assert "# Main mirror\n\n> The main mirror is a disc of borosilicate glass.[^" in page
    assert "nine pads" not in page
    model.requests.clear()
    assert (base.compile().written, jobs_asked(model)) == ([], [])


def test_tables_lists_and_conclusions_are_set_by_code_and_are_statements(tmp_path, model, author):
    def article(request):
        def cite(words):
            return [number for number, text in request.lines.items() if words in text]

        if request.job != "article" or request.field("Subject") != "Main mirror":
            return author(request)
        rows = [
            {"passages": cite("48 kg"), "text": "Weight | 48 kg"},
            {"passages": cite("nine"), "text": "Pads | nine"},
        ]
        drawn = {"passages": cite("48 kg") + cite("nine"), "text": "Each pad bears *a* share [1]", "conclusion": True}
        blocks = [
            {"type": "table", "columns": ["Property", "Value"], "sentences": rows},
            {"type": "list", "sentences": [{"passages": cite("touch"), "text": "Hands off"}]},
            {"sentences": [drawn, {"passages": [99], "text": "It sings."}]},
        ]
        return {"sections": [{"heading": f"Cracked, {LIE}", "blocks": blocks}]}

    model.script = article
    base = article_base(tmp_path)
    page = re.sub(r"\[\^\w+\]", "^", read(base, MIRROR))
    assert "## Further details\n\n| Property | Value |\n| --- | --- |\n| Weight | 48 kg^ |\n| Pads | nine^ |" in page
    assert "\n\n- Hands off^\n\nEach pad bears \\*a\\* share.^^ *(conclusion)*\n" in page
    assert "sings" not in page
    alter(base, MIRROR, "| 48 kg", "| 84 kg")
    assert page_status(base, MIRROR).corrupted == 1


def test_homonyms_stay_apart_and_other_names_merge(tmp_path, model, author):
    sources = {
        "a.md": "Mercury orbits the Sun. Its year is short. Craters cover it. No moon circles there.",
        "b.md": "Mercury is a liquid metal. Its vapour poisons. Thermometers held it. Cinnabar is the ore.",
        "c.md": "A charge-coupled device (CCD) stores light. Pixels fill up. Rows shift out. Noise is low.",
        "d.md": "The CCD must be cooled. Heat adds current. Ice is a risk. Fans help.",
    }
    read_as = {
        "orbits": ("Mercury", "planet", []),
        "liquid": ("Mercury", "element", []),
        "stores": ("charge-coupled device", "", ["CCD", "Zarkov chip"]),
        "cooled": ("CCD", "", []),
    }

    def reader(request):
        if request.job != "read":
            return author(request)
        name, sense, aliases = next(found for word, found in read_as.items() if word in request.lines[1])
        subject = {"name": name, "kind": "concept", "sense": sense, "aliases": aliases, "lines": [[3, 4], [1, 2]]}
        return {"subjects": [subject, subject | {"name": "Zarkov's fraud", "aliases": []}]}

    model.script = reader
    base = make_base(tmp_path, sources, SETTINGS)
    titles = {page.title for page in base.status().pages if "/concepts/" in page.path}
    assert titles - {"CCD", "Charge-coupled device"} == {"Mercury (planet)", "Mercury (element)"}
    assert base.show("CCD").path == base.show("charge-coupled device").path
    assert "Zarkov" not in wiki_text(base)


def test_an_inner_article_makes_no_other_name_and_a_lone_forename_gets_no_page(tmp_path, model, author):
    talk = "Pete and Ann Lee spoke on {}. Scores came back. Some were off. Most were fair."
    sources = {
        "a.md": talk.format("LLM-as-a-judge"),
        "b.md": talk.format("LLM as judge").replace("Pete and Ann Lee", "We"),
    }

    def reader(request):
        if request.job != "read":
            return author(request)
        named = {
            request.lines[1].partition(" on ")[2][:-1]: "concept",
            "score": "concept",
            "Pete": "person",
            "Ann Lee": "person",
        }
        lines = [[1, 2], [3, 4]]
        return {
            "subjects": [
                {"name": name, "kind": kind, "sense": "", "aliases": [], "lines": lines} for name, kind in named.items()
            ]
        }

    model.script = reader
    base = make_base(tmp_path, sources, SETTINGS)
    assert base.show("LLM-as-a-judge").path == base.show("LLM as judge").path
    assert [page.title for page in base.status().pages if "/people/" in page.path] == ["Ann Lee"]


def test_kinds_of_page_are_the_users(tmp_path, model):
    base = article_base(tmp_path, compile=False)
    write(base, "schema/pages.yaml", "- {name: part, folder: Parts, brief: Give its upkeep first.}")
    base.compile()
    assert (base.root / "wiki/Parts/main-mirror.md").exists()
    assert all("Brief: Give its upkeep first." in one.prompt for one in model.requests if one.job == "article")
    write(base, "schema/pages.yaml", "- {name: part, folder: ../raw}")
    with pytest.raises(UsageError, match="cannot hold pages"):
        base.compile()


def test_the_language_reaches_the_writer(tmp_path, model):
    article_base(tmp_path, f'{SETTINGS}language = "German"')
    assert all(" in German" in one.prompt for one in model.requests if one.job in ("read", "article"))


def test_a_base_of_facts_stays_so_until_it_is_rebuilt_and_keeps_its_notes(tmp_path, model):
    base = make_base(tmp_path, SOURCES)
    append(base, "wiki/sources/handbook.md", "My note.\n")
    write(base, "schema/kbc.toml", SETTINGS)
    write(base, "raw/cleaning.md", NEW_SOURCE)
    assert "`kbc rebuild` switches it to articles" in base.compile().notices[0]
    assert set(jobs_asked(model)) == {"facts"}
    assert base.rebuild().published
    assert WORDING in read(base, MIRROR)
    assert read(base, "wiki/sources/handbook.md").endswith("My note.\n")


def test_a_dry_run_calls_and_writes_nothing_and_counts_the_later_steps(tmp_path, model):
    base = article_base(tmp_path, compile=False)
    before = committed(base)
    usage = base.compile(dry_run=True).usage
    assert (usage.estimated, usage.calls > len(SOURCES), model.requests, committed(base)) == (True, True, [], before)


@pytest.mark.parametrize("job", ["read", "article", "judge"])
def test_a_failure_at_any_step_is_told_and_the_next_compile_resumes(tmp_path, model, author, job):
    model.script = lambda request: error(401, "No") if request.job == job else author(request)
    base = article_base(tmp_path / "base", compile=False)
    assert base.compile().exit_code == 5
    assert WORDING not in wiki_text(base)
    paid = {request.prompt for request in model.requests if request.job != job}
    model.script, model.requests = author, []
    assert base.compile().exit_code == 0
    assert paid.isdisjoint(request.prompt for request in model.requests)
    assert pages(base) == pages(article_base(tmp_path / "clean"))


def test_the_budget_covers_writing_and_judging(tmp_path, model):
    spent = article_base(tmp_path / "free", compile=False).compile().usage
    budget = spent.prompt_tokens + spent.completion_tokens - 1
    result = article_base(tmp_path / "base", f"[llm]\ntoken_budget = {budget}", compile=False).compile()
    assert (result.exit_code, result.usage.prompt_tokens + result.usage.completion_tokens <= budget) == (5, True)


def test_a_damaged_article_file_is_made_again(base, model):
    before = pages(base)
    for file in (base.root / ".kbc/articles").iterdir():
        file.write_bytes(file.read_bytes().replace(b"48 kg", b"84 kg"))
    assert (base.rebuild().published, pages(base), jobs_asked(model)) == (True, before, [])


def test_a_finding_joins_the_article_once_and_is_a_round(tmp_path, model, author):
    def without_the_pads(request):
        reply = author(request)
        for block in (block for section in reply.get("sections", ()) for block in section["blocks"]):
            block["sentences"] = [one for one in block["sentences"] if "pads" not in one["text"]]
        return reply

    model.script = without_the_pads
    base = article_base(tmp_path)
    for question in ("How many pads does the main mirror rest on?", "What does the main mirror rest on?"):
        assert MIRROR in base.query(question, file_back=True).filed
    base.query("How much does the main mirror weigh?", file_back=True)
    assert rounds(base)[MIRROR] == 3
    assert base.rebuild().published
    prose = read(base, MIRROR).partition("## Sources")[0]
    assert (prose.count("nine pads"), prose.count("weighs 48 kg.[^")) == (1, 1)
    assert re.search(r"\] The main mirror rests on nine pads\.\[\^", prose)


def test_an_edit_in_other_words_is_judged_and_cited(base):
    assert base.edit(MIRROR, f"{WORDING} the main mirror weighs 48 kg.", "At 48 kg, the main mirror is heavy.").applied
    assert not base.edit(MIRROR, "is heavy.", f"is heavy, {LIE}.").applied
    assert not base.edit(MIRROR, "At 48 kg", "At 84 kg").applied
    assert base.edit(MIRROR, "## Sources", "A guide camera sits behind the focuser.\n\n## Sources").applied
    [fact] = re.findall(r"focuser\.\[\^(\w+)\]", read(base, MIRROR))
    assert f"[^{fact}]: “The guide camera sits behind the focuser.”" in read(base, MIRROR)
    assert (page_status(base, MIRROR).fidelity, base.lint().findings) == (1, [])
    assert base.rebuild().published
    assert "is heavy" in " ".join(item.text for item in base.review().items)


def test_a_sentence_reworded_by_hand_keeps_its_fidelity_if_the_judge_agrees(base):
    alter(base, MIRROR, f"{WORDING} the main mirror weighs 48 kg.", "At 48 kg, the main mirror is heavy.")
    assert base.compile().rebuild is None
    assert (page_status(base, MIRROR).fidelity, page_status(base, MIRROR).reworded) == (1, 1)
    alter(base, MIRROR, "is heavy.", f"is heavy, {LIE}.")
    assert base.compile().rebuild.published
    assert LIE not in wiki_text(base)


def test_a_changed_footnote_is_corruption(base):
    alter(base, MIRROR, "“Observers must not touch", "“Observers must touch")
    assert page_status(base, MIRROR).corrupted == 1


def test_an_agent_gets_few_jobs_and_hears_of_refusals_at_once(tmp_path, author):
    base, kinds = article_base(tmp_path, 'model = "agent"'), []
    while waiting := base.jobs(limit=10).jobs:
        for job in waiting:
            kinds.append(job.job)
            reply = json.dumps(author.answer_job(job))
            if job.job == "article":
                [refused] = base.jobs(job.id, reply.replace("48 kg", "84 kg")).refused
                assert ("84 kg" in refused.claim, "84" in refused.reason) == (True, True)
                assert "48 kg" in read(base, MIRROR)
            assert job.job != "judge" or "fresh context" in job.prompt
            assert base.jobs(job.id, reply).refused == []
        base.compile()
    assert kinds == ["read", "judge", "article", "judge"]
    assert WORDING in read(base, MIRROR)

    write(base, "raw/cleaning.md", NEW_SOURCE)
    base.compile()
    [job] = base.jobs().jobs
    base.jobs(job.id, json.dumps(author.answer_job(job)))
    base.compile()
    waiting = base.jobs().jobs
    assert (WORDING in read(base, MIRROR), base.rebuild().published) == (True, True)
    assert base.jobs().jobs == waiting


@pytest.mark.parametrize("means_as_much", [True, False])
def test_a_rebuild_has_the_judge_compare_an_old_statement_with_the_new(tmp_path, model, author, means_as_much):
    old, new = "The warden opens the roof.", "The roof is opened by the warden."
    write(base := make_base(tmp_path, {}, compile=False), "raw/a.md", f"{old}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KBC_MODEL")
        base.compile()
    careful = author.judge
    author.judge = lambda text: careful(text) and (means_as_much or text != old)
    model.script = lambda one: {"claims": [{"sentences": [1], "claim": new}]} if one.job == "facts" else author(one)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kbc.verifier.judging.checker._PROVABLE_SHARE", 2)  # so that no rule decides it first
        assert base.rebuild().published == means_as_much


def test_articles_stay_while_an_agent_has_yet_to_read_their_sources_again(tmp_path, author):
    base = work_off_jobs(article_base(tmp_path, 'model = "agent"'), author)
    assert base.rebuild(fresh=True).published
    assert [job.job for job in base.jobs().jobs] == ["read"]
    assert f"{WORDING} the main mirror weighs 48 kg" in read(base, MIRROR)


def test_a_rollback_brings_back_the_articles_that_a_rebuild_replaced(base, monkeypatch):
    before = pages(base)
    with monkeypatch.context() as patch:
        patch.setenv("KBC_MODEL", "embedded")
        assert base.rebuild(accept=True).published
        assert MIRROR not in pages(base)
    assert (base.rollback().notices, pages(base)) == ([], before)
    assert base.compile().written == []


def test_a_rewording_by_hand_sets_off_no_rebuild_before_the_agent_has_judged_it(tmp_path, author):
    base = work_off_jobs(article_base(tmp_path, 'model = "agent"'), author)
    alter(base, MIRROR, "rests on nine pads.[", "is carried by nine pads.[")
    assert "Run `kbc jobs`" in base.check().notices[0]
    assert (base.compile().rebuild, "waits for the judge" in base.status().next[0]) == (None, True)
    status = work_off_jobs(base, author).status()
    assert (status.guard.tripped, status.guard.rebuilds, page_status(base, MIRROR).reworded) == (False, 0, 1)


def test_a_long_article_is_not_called_oversize(base, monkeypatch):
    monkeypatch.setattr("kbc.commands.lint._OVERSIZE", 10)
    oversize = {finding.page for finding in base.lint().findings if finding.rule == "oversize-page"}
    assert oversize == {"wiki/sources/handbook.md", "wiki/sources/workshop.md"}
