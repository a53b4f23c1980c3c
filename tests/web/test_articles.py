"""Articles, maths, images and the user's own pages, as the viewer shows them."""

import os
import shutil

import pytest
from article_bases import MIRROR, SETTINGS, SOURCES
from bases import alter, make_base, write
from scripted_author import Author
from scripted_model import ScriptedModel, honest
from web.sites import PICTURE, crawl, parse, reader, select, serving, shown

from kbc import KnowledgeBase
from kbc.web.static_site import export_site
from kbc.wiki.statements import parse_statements

PAGE = MIRROR.replace(".md", ".html")
SMALL = {"owls.md": "# Owls\n\nThe barn holds 4 owls. The loft was built in 1990 by Ines Marlowe.\n"}


@pytest.fixture
def copy(articles, tmp_path):
    return KnowledgeBase(shutil.copytree(articles.root, tmp_path / "base"))


@pytest.fixture
def small(tmp_path):
    return make_base(tmp_path / "base", SMALL)


def note(base, text):
    write(base, "wiki/note.md", text)
    return shown(base, "wiki/note.html").xpath("//main")[0]


def test_each_sentence_has_its_marks_and_how_it_was_checked(articles):
    page = crawl(reader(articles))[PAGE]
    cited = [one for one in parse_statements(articles.show(MIRROR).text) if one.facts]
    sentences = page.xpath("//article//*[@data-standing]")
    assert [select(one, ".")[0].rstrip("0123456789") for one in sentences] == [one.text for one in cited]
    for sentence, statement in zip(sentences, cited, strict=True):
        [mark] = sentence.find_class("mark")
        quote = articles.show(statement.facts[0]).evidence
        assert mark.get("href").endswith(f"#{statement.facts[0]}")
        assert quote in page.get_element_by_id(mark.get("aria-details")).text_content()
        assert (sentence.get("data-standing") == "quote") == (statement.text == quote)
    assert "judge" in page.xpath("//*[@class='standings']/p/@data-standing")
    assert sum(map(int, select(page, "//*[@class='standings']//b"))) == len(cited)
    assert "[^" not in page.text_content()


def test_a_passage_of_several_sentences_is_found_in_its_source(tmp_path, monkeypatch):
    filler = " ".join(f"Probe p{number} reached {number + 10} m." for number in range(100))
    sources = SOURCES | {"a-log.md": f"The dome weighs 4 tonnes. Volunteers paint it in May. {filler}\n"}
    with Author(["dome"]).knowing_the_plants() as author, ScriptedModel(author) as model:
        model.use(monkeypatch)
        base = make_base(tmp_path, sources, SETTINGS)
    pages = crawl(reader(base))
    [address] = pages["wiki/concepts/dome.html"].xpath("//article//span[contains(., 'tonnes')]/a/@href")
    file, fact = address.lstrip("./").split("#")
    marked = select(pages[file], f"//span[contains(@data-facts, '{fact}')]")
    assert marked == ["The dome weighs 4 tonnes.", "Volunteers paint it in May."]


def test_the_front_page_gives_each_kind_s_main_subjects(articles):
    home = shown(articles, "index.html")
    assert select(home, "//header/nav/a")[0] == "Concepts"
    [card] = select(home, f"//*[@id='in-concepts']//a[@href='{PAGE}']/span")
    assert "borosilicate" in card


def test_an_outside_edit_is_marked_on_its_sentence_alone(copy):
    before = shown(copy, PAGE).xpath("//article//*[@data-standing]")
    edited = next(one for one in before if "48 kg" in one.text_content())
    assert len(edited.getparent().find_class("statement")) > 1
    alter(copy, MIRROR, "48 kg.[^", "84 kg.[^")
    page = shown(copy, PAGE)
    assert select(page, "edited") == [select(edited, ".")[0].replace("48", "84")]
    assert select(page, "remark")[0].endswith("The source has: The main mirror weighs 48 kg.")
    assert len(page.xpath("//article//*[@data-standing]")) == len(before) - 1


def test_a_sentence_typed_into_a_paragraph_leaves_its_markup_whole(small):
    typed = "\n\n**It has 9 bats. It has 7 *grey mice.*** It has 3 cats.\n\n| Rats |\n|---|\n| 12 rats |\n\n## Notes"
    alter(small, "wiki/sources/owls.md", "\n\n## Notes", typed)
    page = shown(small, "wiki/sources/owls.html")
    assert select(page, "edited")[:3] == ["It has 9 bats.", "It has 7 grey mice.", "It has 3 cats."]
    assert select(page, "//article//strong") == ["It has 9 bats.", "It has 7 grey mice."]
    assert select(page, "//td/*[contains(@class, 'edited')]") == ["12 rats"]


def test_a_conclusion_is_told_from_evidence(articles):
    page = shown(articles, "wiki/essays/weights.html")
    assert page.xpath("//article//@data-standing") == ["quote", "conclusion"]
    assert select(page, "kicker") == ["Essays"]


def test_a_reworded_line_of_a_list_has_its_quote_on_the_page(tmp_path, monkeypatch):
    with ScriptedModel(honest) as model:
        model.use(monkeypatch)
        base = make_base(tmp_path / "base", {"barn.md": "# Barn\n\nThe barn is red. It holds about 40 owls.\n"})
    lines = base.show("wiki/sources/barn.md").text.split("\n")
    verbatim, reworded, footnote = (line for line in lines if "raw/barn.md#L3" in line)
    mark = footnote.partition(":")[0]
    assert ("[^" in verbatim, mark in reworded, "It holds about 40 owls.”" in footnote) == (False, True, True)
    assert base.lint().findings == []
    assert shown(base, "wiki/sources/barn.html").xpath("//article//@data-standing") == ["quote", "rules"]
    base.export("okf", tmp_path / "bundle")
    assert (tmp_path / "bundle/sources/barn.md").read_text(encoding="utf-8").count(mark) == 2


def test_a_reader_s_own_footnotes(small):
    page = note(small, "One[^b] two[^a] three[^b] four[^none].\n\n[^a]: Aye.\n[^b]: Bee.\n[^c]: Unused.\n")
    assert select(page, "//article/p") == ["One1 two2 three1 four[^none]."]
    assert select(page, "//*[@id='footnotes']//li") == ["Bee.", "Aye.", "Unused."]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"The loss is $\alpha^2 < 1$ here.", ["α2<1"]),
        ("GitHub writes $`a*b*c`$ so.", ["a*b*c"]),
        ("$$\n\\frac{a}{b}\n$$", ["ab"]),
        ("It costs $5 or $10, and US$ 7 ($3/$4).", []),
        ("`$x$` and \\$y\\$", []),
        (r"$\frac{a}{b}^^$ $\def\a{x}\a$", []),
    ],
)
def test_maths(small, text, formulas):
    assert [formula.replace("∗", "*") for formula in select(note(small, text), "//math")] == formulas


def test_a_formula_s_markup_stays_text(small):
    page = note(small, r"$\text{<img src=x>}$ $\href{javascript:x}{y}$ $\style{color:red}{z}$")
    assert "<img" in select(page, "//math")[0]
    assert not page.xpath(".//img | .//math//@href | .//@style")


def test_local_images_are_served_and_exported(tmp_path):
    base = make_base(tmp_path / "base", {}, compile=False)
    write(base, "raw/owls.md", SMALL["owls.md"] + "\n![The barn](figures/barn%20%231.png)\n")
    for path in ("raw/figures/barn #1.png", "files/plan.png", "raw/unused.png"):
        (base.root / path).parent.mkdir(exist_ok=True)
        (base.root / path).write_bytes(PICTURE)
    write(base, "files/map.svg", '<svg xmlns="http://www.w3.org/2000/svg"><script>window.ran=1</script></svg>')
    base.compile()
    plan, drawing = note(base, "![[plan.png|200]] ![Map](../files/map.svg) ![Gone](gone.png)").xpath(".//img/@src")
    assert (plan, drawing.partition(";")[0]) == ("../images/files/plan.png", "data:image/svg+xml")
    with serving(base) as viewer:
        [address] = viewer.get("wiki/sources/owls.html").html.xpath("//img[@alt='The barn']/@src")
        reply = viewer.send(address.removeprefix("../.."))
        assert (reply.body, reply.headers["content-type"]) == (PICTURE, "image/png")
        assert [viewer.get(f"images/{path}").status for path in ("raw/unused.png", "files/map.svg")] == [404, 404]
    export_site(base.root, tmp_path / "site", lambda *_: None)
    exported = {file.name: file.read_bytes() for file in (tmp_path / "site/images").rglob("*.*")}
    assert exported == {"barn #1.png": PICTURE, "plan.png": PICTURE}


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege")
def test_an_image_s_address_leads_to_no_other_file(small):
    for path in ("../outside.png", ".hidden/secret.png"):
        write(small, path, "secret")
    (small.root / "wiki/out.png").symlink_to(small.root.parent / "outside.png")
    (small.root / "wiki/settings.png").symlink_to(small.root / "schema/kbc.toml")
    addresses = ["../../outside.png", "../.hidden/secret.png", "out.png", "settings.png", "../schema/kbc.toml"]
    addresses += [(small.root.parent / "outside.png").as_posix(), "%00.png", "x" * 300 + ".png"]
    page = note(small, " ".join(f"![]({address})" for address in addresses) + " ![[secret.png]] ![[out.png]]")
    assert not page.xpath(".//img")
    for path in ("../outside.png", ".hidden/secret.png", "wiki/out.png", "wiki/settings.png", "schema/kbc.toml"):
        assert reader(small)(f"images/{path}") is None


BARN = """\
---
title: The barn
sources: [raw/owls.md]
---
# The barn

The barn holds 4 owls. Its roof is the envy of every [[Keeper|keeper]] around.

> [!warning] History
> The loft was built in 1990 by Ines Marlowe.

## Notes

See [[owls]], `raw/owls.md` and [[#Notes]].
"""


@pytest.mark.parametrize(("folder", "top"), [("wiki", "wiki"), ("notes", "pages/notes")])
def test_the_user_s_own_pages(tmp_path, folder, top):
    base = make_base(tmp_path, SMALL, compile=False)
    write(base, f"{folder}/places/barn.md", BARN)
    write(base, f"{folder}/people/ines.md", "---\naliases: [Keeper]\n---\nShe keeps [[barn]].\n")
    base.adopt(folder)
    file = f"{top}/places/barn.html"
    pages = crawl(reader(base))
    page = pages[file]
    assert not select(pages["index.html"], "notice")
    assert "never rewritten unasked" in select(pages["guard.html"], "lede")[0]
    assert select(page, "kicker") == ["Places · your own page"]
    assert select(page, "//*[@class='callout warn']/p") == ["History", "The loft was built in 1990 by Ines Marlowe."]
    assert page.xpath("//article//@data-standing")[:3] == ["quoted", "inherited", "quoted"]
    fact = page.xpath("//*[@data-standing='quoted']/a/@href")[0].partition("#")[2]
    assert "The barn holds 4 owls." in base.show(fact).evidence
    assert select(page, "//article//a[not(@class)]") == ["keeper", "owls", "raw/owls.md", "Notes"]
    assert (select(page, "//*[@class='cited']//a"), select(page, "//*[@class='backlinks']//a")) == (["Owls"], ["ines"])

    alter(base, f"{folder}/places/barn.md", "4 owls", "41 owls")
    page = parse(reader(base)(file))
    assert select(page, "edited") == ["The barn holds 41 owls."]
    assert select(page, "remark")[0].startswith("Changed away from its source")
    assert select(page, "//*[@class='wear']//b")[0] == "1 of 5"
