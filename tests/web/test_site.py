"""What the pages say."""

import re
import shutil
from urllib.parse import unquote

import pytest
from bases import HANDBOOK, HANDBOOK_QUESTIONS, alter, append, line_with, make_base, write
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_model import ScriptedModel, honest
from web.sites import ODD_NOTES, PRIVATE_QUESTION, crawl, parse, reader, select, shown

from kbc.browse.views import Browser
from kbc.web import wording

MIRROR = "wiki/topics/main-mirror"


def check_citations(base, pages):
    """Each leads to exactly the sentences that `kbc show` gives for its fact."""
    addresses = {address for tree in pages.values() for address in tree.xpath("//a[@class='cite']/@href")}
    cited = {tuple(address.lstrip("./").split("#")) for address in addresses}
    for file, fact in cited:
        marked = select(pages[file], f"//span[contains(@data-facts, '{fact}')]")
        assert " ".join(marked) == " ".join(base.show(fact).evidence.split())
    assert not any(tree.find_class("lost") for tree in pages.values())
    return cited


def test_every_page_is_reached_and_every_citation_leads_to_its_quote(used, viewer):
    pages = crawl(viewer.read)
    assert {page.path.removesuffix("md") + "html" for page in used.status().pages} <= pages.keys()
    assert len(check_citations(used, pages)) >= used.status().facts


def test_a_model_s_claims_lead_to_their_quotes(tmp_path, monkeypatch):
    text = "# Barn\n\nThe barn is red. It holds about 40 owls. In 1990, the farmer built the loft.\n"
    with ScriptedModel(honest) as model:
        model.use(monkeypatch)
        base = make_base(tmp_path, {"barn.md": text})
    pages = crawl(reader(base))
    assert "The barn holds approximately 40 owls." in select(pages["wiki/sources/barn.html"], "//article")[0]
    assert len(check_citations(base, pages)) == 3


def test_a_long_source_is_shown_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("kbc.browse.sources._SENTENCES_A_PART", 3)
    text = "\n\n".join(f"Probe p{n} reached {n + 10} m. It weighs {n + 2} kg." for n in range(7))
    base = make_base(tmp_path, {"probes.md": text})
    pages = crawl(reader(base))
    assert len({file for file, _ in check_citations(base, pages)}) > 3
    assert sum(file.startswith("raw/") for file in pages) == 5
    [second] = (tree for file, tree in pages.items() if file.endswith("-2.html"))
    assert select(second, "//*[@class='prose']/preceding-sibling::nav") == ["Previous Part 2 of 5 Next"]
    assert select(second, "//*[@class='prose']/following-sibling::nav") == ["Previous Part 2 of 5 Next"]


@pytest.mark.parametrize("part_size", [3, 2000])
def test_a_repeated_sentence_is_shown_each_time_and_marked_where_it_is_cited(tmp_path, monkeypatch, part_size):
    monkeypatch.setattr("kbc.browse.sources._SENTENCES_A_PART", part_size)
    lines = [f"Probe p{n} reached {n + 10} m." for n in (0, 1, 2, 3, 0, 1, 4, 0)]
    base = make_base(tmp_path, {"probes.md": "\n\n".join(lines)})
    pages = crawl(reader(base))
    parts = [pages[file] for file in sorted(pages, key=lambda file: (len(file), file)) if file.startswith("raw/")]
    assert [text for part in parts for text in select(part, "block")] == lines
    for file, fact in check_citations(base, pages):
        [line] = pages[file].xpath(f"//div[.//a[@id='{fact}']]/@data-place")
        assert base.show(fact).place == f"probes.md:{line}"
    [(_, searched)] = Browser(base.root).read(lambda views: list(views.passages()))
    assert [fact.label for fact in searched] == [f"probes.md:{line}" for line in (1, 3, 5, 7, 13)]


def test_backlinks_and_the_graph(used):
    page = shown(used, "wiki/topics/dome-shutter.html")
    backlinks = page.xpath("//*[@class='backlinks']//a/@href")
    assert "../../wiki/sources/handbook.html" in backlinks
    assert not any(address.endswith("index.html") for address in backlinks)
    around = page.xpath("//*[@class='graph']//a/@href")
    assert {*backlinks, "../../wiki/topics/heron-telescope.html"} <= set(around)
    assert "../../wiki/topics/comet-marlowe.html" not in around


def test_the_graph_of_a_hub_is_bounded(base):
    for number in range(30):
        write(base, f"wiki/note-{number}.md", "See [it](topics/workshop.md).")
    page = shown(base, "wiki/topics/workshop.html")
    assert len(page.xpath("//*[@class='graph']//a")) == 16
    assert len(page.xpath("//*[@class='backlinks']//a[@title='Note']")) == 30


def test_wikilinks_in_notes(base):
    notes = "[[Workshop]] [[sources/workshop|the barn]] [[Observer's handbook#Closing down]] [[Nobody]] `[[Workshop]]`"
    write(base, "wiki/plans.md", f"{notes} \\[[Workshop]]\n\n```\n[[Instruments]]\n```\n")
    page = shown(base, "wiki/plans.html")
    assert [(link.text, link.get("href")) for link in page.xpath("//article//a")] == [
        ("Workshop", "../wiki/topics/workshop.html"),
        ("the barn", "../wiki/sources/workshop.html"),
        ("Observer's handbook", "../wiki/sources/handbook.html#closing-down"),
    ]
    assert "[[Nobody]] [[Workshop]] [[Workshop]] [[Instruments]]" in select(page, "//article")[0]
    assert "plans" in select(shown(base, "wiki/topics/workshop.html"), "backlinks")[0]
    assert "plans" not in select(shown(base, "wiki/topics/instruments.html"), "backlinks")[0]


def test_a_link_to_a_repeated_heading_leads_to_the_first(base):
    write(base, "wiki/plans.md", "# Plans\n\n## Next\n\n## Main\n\n## Next\n")
    assert shown(base, "wiki/plans.html").xpath("//article/h2/@id") == ["next", "main-", "next-"]


def test_outside_edits_are_marked_and_notes_are_set_apart(base):
    alter(base, f"{MIRROR}.md", line_with(base, f"{MIRROR}.md", "must not touch"), "- The mirror cost 900 euros.\n")
    page = shown(base, f"{MIRROR}.html")
    altered, added = select(page, "remark")
    assert altered.startswith("Edited outside kbc, not supported")
    assert altered.endswith("The source has: The main mirror is recoated every five years.")
    assert added.startswith("Added outside kbc, not supported")
    assert "1 statement deleted Observers must not touch" in select(page, "notice")[0]
    assert select(page, "//*[@id='notes']//em") == ["spare"]
    assert select(page, "//*[@class='wear']//b") == ["1 of 5", "60%"]
    assert not select(shown(base, "wiki/sources/handbook.html"), "remark")


def test_a_renamed_page_keeps_its_counters_and_a_copy_is_a_note(base):
    (base.root / f"{MIRROR}.md").rename(base.root / "wiki/mirror.md")
    shutil.copy(base.root / HANDBOOK, base.root / "wiki/copy.md")
    assert select(shown(base, "wiki/mirror.html"), "//*[@class='wear']//b") == ["1 of 5", "80%"]
    assert "not evidence" in select(shown(base, "wiki/copy.html"), "kicker")[0]


def test_the_dashboard(used):
    guard = shown(used, "guard.html")
    assert select(guard, "//h1") == ["A rebuild is due"]
    assert select(guard, "//*[@class='figures']//p") == ["3 of 50", "2 of 5", "80%", "1"]
    assert select(guard, "//table[contains(@class, 'with_rounds')]/tbody/tr")[:2] == [
        "Main mirror topic 1 corrupted edited outside kbc 1 of 5 80%",
        "Observer's handbook source 2 of 5 100%",
    ]
    [measured] = (event.fidelity for event in used.history().events if event.type.startswith("outside"))
    assert measured < 0.98
    readings = [title.split(" · ")[:2] for title in select(guard, "//figure//circle/title")]
    assert readings == [
        ["100%", "compile"],
        [wording.percent(measured), f"outside edit {HANDBOOK}"],
        ["100%", "rebuild"],
        ["80%", f"now {MIRROR}.md"],
    ]
    rebuild = shown(used, guard.xpath("//a[starts-with(@href, 'rebuilds/')]/@href")[0])
    [check] = rebuild.xpath("//details[@open]")
    assert [select(check, part) for part in ("badge", ".//del", ".//ins")] == [["repaired"], ["84"], ["48"]]
    assert PRIVATE_QUESTION in select(rebuild, "//h3")


def test_the_chart_takes_no_page_s_reading_for_another_s_recovery(tmp_path):
    sources = {"owls.md": "The barn holds 4 owls.\n", "bats.md": "The loft holds 9 bats. The loft is dry.\n"}
    base = make_base(tmp_path, sources, "[guard]\nmin_fidelity = 0.0")
    for name, old, new in (("owls", "4 owls. [", "5 owls. ["), ("bats", "9 bats. [", "8 bats. [")):
        alter(base, f"wiki/sources/{name}.md", old, new)
        base.compile()
    [chart] = shown(base, "guard.html").find_class("chart")
    assert [title.split(" · ")[0] for title in select(chart, ".//circle/title")] == ["100%", "0%", "50%", "0%"]
    assert re.findall(r"V(\d+)", chart.xpath(".//path/@d")[0]) == ["0", "100", "100", "100"]


def test_the_dashboard_says_when_the_wiki_is_gone(base):
    shutil.rmtree(base.root / "wiki")
    guard = shown(base, "guard.html")
    assert select(guard, "//h1") == ["The wiki’s pages are missing"]
    assert "100%" not in select(guard, "figures")[0]
    assert "are missing" in select(shown(base, "index.html"), "notice")[0]


def test_the_dashboard_of_a_blocked_rebuild_and_in_a_clone(base, monkeypatch):
    write(base, "schema/checks.yaml", f"- question: {HANDBOOK_QUESTIONS[0]}")
    with monkeypatch.context() as patch:
        patch.setattr("kbc.wiki.typesetting.escape", lambda text, links=(): text.replace("200 g", "800 g"))
        assert not base.rebuild().published
    assert base.rebuild().published

    def rebuilds():
        guard = shown(base, "guard.html")
        assert select(guard, "//h1") == ["Within its limits"]
        return [shown(base, file) for file in guard.xpath("//a[starts-with(@href, 'rebuilds/')]/@href")]

    outcomes = [["Published"], ["Blocked: the old wiki was kept"], ["Published"]]
    assert [select(page, "//h1") for page in rebuilds()] == outcomes
    worst = rebuilds()[1].xpath("//details")[0]
    assert (select(worst, "badge"), select(worst, ".//ins")[0]) == (["regressed"], "800")
    shutil.rmtree(base.root / ".kbc/local")
    assert [select(page, "//h1") for page in rebuilds()] == outcomes
    assert "only on the machine" in select(rebuilds()[0], "hint")[0]


@pytest.mark.parametrize("served", [True, False])
def test_odd_names_and_markup(odd_viewer, odd_site, markup, served):
    pages = crawl(odd_viewer.read if served else lambda file: (odd_site / file).read_bytes())
    assert {f"wiki/my notes/{name}.html" for name in ODD_NOTES} <= pages.keys()
    assert "wiki/sources/天文台/望遠鏡の手引き.html" in pages
    sign = pages["wiki/sources/markup.html"]
    assert len(sign.xpath("//*[@id='notes']//a")) == len(ODD_NOTES) + 1
    assert "{{ 7 * 7 }}" in select(sign, "//article")[0]
    holders = {file.partition("/")[0] for file, tree in pages.items() if markup in tree.text_content()}
    assert holders >= {"index.html", "guard.html", "wiki", "raw", "rebuilds"}
    for file, tree in pages.items():
        assert not tree.xpath("//img | //script[not(@src)] | //@*[starts-with(name(), 'on')]"), file
        assert all(unquote(url).startswith("http://") for url in tree.xpath("//a[@class='outside']/@href"))


PIECES = ["\n", "\n\n", "# ", "## Notes\n", "- ", "> ", "```", "`", "[", "]", "(", ")", "[[", "]]", "![", "|", "|-|\n"]
PIECES += ["<b>", '"', "\\", "*", "x", " ", "\0", "%ff", "#", "---\n", "title: ", '"\\ud800"', "[a]: ", "workshop"]
PIECES += ['[c](x "0123456789ab")', "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "    ", "<script>"]
PIECES += ["$", "$$", "[^a]", "[^a]: ", "[^0123456789ab]", "> [!note] ", "It is. So", "**", "\ufdd07\ufdd1", "~~"]


def test_any_text_in_a_page_is_shown_and_exported(tmp_path):
    base = make_base(tmp_path / "base", {"workshop.md": "The workshop is a barn."})
    page, read = (base.root / "wiki/sources/workshop.md").read_text(encoding="utf-8"), reader(base)
    write(base, "wiki/note.md", '---\ntitle: "\\ud800"\n---\n')
    assert b"Note" in read("data/titles.js")

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=30).map("".join))
    def check(text):
        write(base, "wiki/note.md", text)
        write(base, "wiki/sources/workshop.md", page.replace("\n## Notes", f"{text}\n## Notes"))
        append(base, "wiki/sources/workshop.md", text)
        for file in ("wiki/note.html", "wiki/sources/workshop.html"):
            assert not parse(read(file)).xpath("//main//script | //main//img")
        assert base.export("okf", tmp_path / "bundle").files

    check()


def test_wording():
    assert [wording.percent(share) for share in (1, 0.99999, 0.98, 0)] == ["100%", "99.9%", "98%", "0%"]
    assert wording.compared("a <b> c", "a c d") == ("a <del>&lt;b&gt;</del> c", "a c <ins>d</ins>")
    assert wording.with_matches("主鏡の直径", "直径") == "主鏡の<mark>直</mark><mark>径</mark>"
    assert wording.with_matches("Use `<b> dome`.", "domes") == "Use <code>&lt;b&gt; <mark>dome</mark></code>."
    places = {"12": "12", "p. 3": "p. 3", "Sheet 1 row 7": "row 7", "slide 4 notes": "slide 4", "§ Part 2": ""}
    assert {place: wording.in_margin(place) for place in places} == places
    assert [wording.fitted(text, 10) for text in ("Dome", "望遠鏡の手引き")] == ["Dome", "望遠鏡の…"]
