"""The viewer in headless Chromium, both served and opened from a folder."""

import os
import shutil
from urllib.parse import quote

import pytest
from bases import HANDBOOK_QUESTIONS, append, make_base, write
from playwright.sync_api import expect, sync_playwright
from web.sites import ODD_NOTES, crawl, serving

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
TELESCOPE = "wiki/topics/heron-telescope.html"
NARROW = {"width": 320, "height": 640}


# One module only: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("KBC_TEST_BROWSER") == "required" else pytest.skip
        stop(f"None of {', '.join(BROWSERS)} is on PATH.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def plain_page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        yield context.new_page()


@pytest.fixture
def page(plain_page):
    """Fails on any script error, missing file or breach of the page's policy."""
    faults = []
    plain_page.on("pageerror", lambda error: faults.append(str(error)))
    plain_page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield plain_page
    assert faults == []


@pytest.fixture(params=["served", "folder"])
def top(request, viewer, site):
    return viewer.address if request.param == "served" else f"{site.as_uri()}/"


@pytest.fixture(params=["served", "folder"])
def odd_top(request, odd_viewer, odd_site):
    return odd_viewer.address if request.param == "served" else f"{odd_site.as_uri()}/"


def quoted(page):
    return page.frame_locator(".panel iframe").locator(".quoted")


def colour(locator):
    return locator.evaluate("element => getComputedStyle(element).backgroundColor")


def is_dark(locator):
    return int(colour(locator).removeprefix("rgb(").split(",")[0]) < 128


def test_a_click_on_a_citation_shows_the_quote_in_its_source(page, top):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 1280, "height": 400})
    page.goto(top + TELESCOPE)
    page.get_by_role("link", name="handbook.md:32").click()
    expect(quoted(page)).to_have_text(["Park the Heron Telescope before you close the dome shutter."])
    expect(quoted(page)).to_be_in_viewport(ratio=1)
    assert colour(quoted(page)) != "rgba(0, 0, 0, 0)"
    assert page.url == top + TELESCOPE
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".panel")).to_be_hidden()
    assert all(url.startswith(top) for url in requests)


def test_by_keyboard_alone(page, top):
    page.goto(top + "guard.html")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the text")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("heron t")
    expect(page.get_by_role("option").first).to_contain_text("Heron Telescope")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(top + TELESCOPE)
    for key, words in (("j", "600 mm reflector"), ("j", "Park the"), ("k", "600 mm reflector")):
        page.keyboard.press(key)
        expect(quoted(page).first).to_contain_text(words)
    quoted(page).first.click()
    page.keyboard.press("Escape")
    expect(page.locator(".panel")).to_be_hidden()
    expect(page.locator("a.cite").first).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("o")
    expect(page.locator(".raw .quoted")).to_have_count(2)


def test_the_graph_leads_to_its_pages(page, top):
    page.goto(top + TELESCOPE)
    node = page.locator(".graph a", has_text="Dome shutter")
    node.focus()
    assert page.locator(".graph .lit").count() > 1
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Dome shutter")
    page.locator(".graph a", has_text="Heron Telescope").locator("circle").click()
    page.wait_for_url(top + TELESCOPE)


def test_search(page, top):
    page.goto(top + "index.html")
    page.locator("[name=q]").fill("guide camera weighs")
    page.keyboard.press("Enter")
    expect(page.locator(".hits li").first).to_contain_text("200 g")
    page.locator(".hits .cite").first.click()
    expect(quoted(page).first).to_contain_text("200 g")
    page.goto(top + "search.html?q=workshop")
    expect(page.locator("#titles a")).to_have_count(2)
    page.goto(top + "search.html?q=" + quote("xylophone (*["))
    expect(page.get_by_text("Nothing in the sources matches.")).to_be_visible()


def test_ask(page, viewer):
    page.goto(viewer.address)
    page.locator("[name=q]").fill("Who locks the gate?")
    page.keyboard.press("Control+Enter")
    page.locator(".answer-card .cite").first.click()
    expect(quoted(page)).to_have_text(["The last observer locks the gate."])


def test_the_top_box_searches_on_enter_and_asks_on_ctrl_enter(page, viewer):
    for key, cards in (("Enter", 0), ("Control+Enter", 1)):
        page.goto(viewer.address + TELESCOPE)
        page.locator("[name=q]").fill("Who locks the gate?")
        page.keyboard.press(key)
        expect(page.locator("#hits")).to_contain_text("locks the gate")
        expect(page.locator(".answer-card")).to_have_count(cards)


def test_the_static_search_finds_headings_and_titles(page, site):
    for query, words in (("closing down", "Closing down"), ("handbook", "Observer's handbook")):
        page.goto(f"{site.as_uri()}/search.html?q={query}")
        expect(page.locator(".hits .tail").first).to_contain_text(words)
        expect(page.locator("#no-hits")).to_be_hidden()


def test_the_panel_takes_the_focus_and_gives_it_back_in_view(page, viewer):
    page.set_viewport_size({"width": 1280, "height": 400})
    page.goto(viewer.address + "wiki/sources/handbook.html")
    page.locator("a.cite").first.click()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Previous citation")).to_be_focused()
    page.evaluate("scrollTo(0, 5000)")
    page.keyboard.press("Escape")
    expect(page.locator("a.cite").first).to_be_focused()
    expect(page.locator("a.cite").first).to_be_in_viewport()


def test_the_warning_that_a_source_has_changed_stays_beside_the_quote(page, base):
    append(base, "raw/handbook.md", "More.\n")
    page.set_viewport_size({"width": 1280, "height": 500})
    with serving(base) as viewer:
        page.goto(viewer.address + TELESCOPE)
        page.get_by_role("link", name="handbook.md:32").click()
        expect(quoted(page)).to_be_in_viewport(ratio=1)
        warning = page.frame_locator("iframe").get_by_text("The file has changed")
        expect(warning).to_be_in_viewport(ratio=1)
        assert warning.bounding_box()["y"] < quoted(page).bounding_box()["y"]


def test_a_citation_of_a_pdf_shows_its_page_s_text(page, tmp_path):
    filler = "".join(f"<p>Sheet {number} of the log is blank.</p>" for number in range(3))
    page.set_content(f"{filler}<p style='break-before: page'>The dome takes 90 seconds to open.</p>")
    base = make_base(tmp_path, {}, compile=False)
    page.pdf(path=base.root / "raw/dome.pdf")
    base.compile()
    with serving(base) as viewer:
        page.goto(viewer.address + "wiki/sources/dome.html")
        page.get_by_role("link", name="dome.pdf p. 2").click()
        expect(quoted(page)).to_have_text(["The dome takes 90 seconds to open."])


def test_a_click_on_a_sentence_of_the_user_s_shows_its_evidence(page, tmp_path):
    base = make_base(tmp_path, {"owls.md": "The old barn holds 4 owls. The gate is green.\n"}, compile=False)
    write(base, "wiki/barn.md", "---\nsources: [raw/owls.md]\n---\nThe old barn holds 4 owls. Nobody sings there.\n")
    base.adopt()
    with serving(base) as viewer:
        page.goto(viewer.address + "wiki/barn.html")
        page.get_by_text("Nobody sings there").click()
        expect(page.get_by_role("tooltip")).to_contain_text("Inherited")
        page.get_by_text("The old barn holds").click()
        expect(quoted(page).first).to_have_text("The old barn holds 4 owls.")


def test_an_article_with_its_quotes_maths_and_images(page, article_site):
    top = f"{article_site.as_uri()}/"
    page.goto(top + "graph.html")
    page.locator(".atlas svg a", has_text="Main mirror").locator("circle").click()
    sentence = page.locator("article .statement", has_text="48 kg")
    sentence.locator(".mark").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("“The main mirror weighs 48 kg.” — Ines Marlowe")
    expect(page.get_by_role("tooltip")).to_contain_text("Passed by the judge")
    sentence.locator(".mark").click()
    expect(quoted(page)).to_have_text(["The main mirror weighs 48 kg."])
    expect(page.locator(".panel .how")).to_contain_text("Passed by the judge")
    page.goto(top + "wiki/optics.html")
    above, below = (page.locator("mfrac mi").nth(at).bounding_box() for at in (0, 1))
    assert above["y"] < below["y"]
    expect(page.locator("article img")).to_have_js_property("naturalWidth", 1)
    page.goto(top + "search.html?q=pads")
    expect(page.locator(".hits li").first).to_contain_text("nine pads")


def test_the_whole_graph_has_every_page_and_can_leave_out_a_kind(page, used, viewer):
    page.goto(viewer.address + "graph.html")
    nodes, paths = page.locator(".atlas svg a"), [one.path for one in used.status().pages]
    expect(nodes).to_have_count(len(paths))
    page.get_by_label("Sources").uncheck()
    expect(nodes).to_have_count(sum("/sources/" not in path for path in paths))
    nodes.filter(has_text="Dome shutter").first.focus()
    assert 1 < page.locator(".atlas .near").count() < nodes.count()


def test_light_and_dark(page, top):
    page.goto(top + TELESCOPE)
    page.keyboard.press("j")
    expect(quoted(page).first).to_be_visible()
    body, framed = page.locator("body"), page.frame_locator("iframe").locator("html")
    assert not is_dark(body)
    page.keyboard.press("t")
    expect(framed).to_have_attribute("data-theme", "dark")
    assert is_dark(framed.locator("body"))
    page.goto(top + "guard.html")
    assert is_dark(body)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    assert not is_dark(body)
    page.emulate_media(color_scheme="dark")
    assert is_dark(body)


def test_old_and_new_stand_side_by_side_until_the_screen_is_narrow(page, viewer):
    page.goto(viewer.address + "guard.html")
    page.locator("a[href^=rebuilds]").click()
    old, new = (page.locator("details[open] .sides > div").nth(at) for at in (0, 1))
    expect(old).to_contain_text("84 kg")
    assert old.bounding_box()["y"] == new.bounding_box()["y"]
    page.set_viewport_size(NARROW)
    assert old.bounding_box()["y"] < new.bounding_box()["y"]


def test_a_blocked_rebuild_shows_the_answer_that_got_worse(page, base, monkeypatch):
    write(base, "schema/checks.yaml", f"- question: {HANDBOOK_QUESTIONS[0]}")
    monkeypatch.setattr("kbc.wiki.typesetting.escape", lambda text, links=(): text.replace("200 g", "800 g"))
    assert not base.rebuild().published
    with serving(base) as viewer:
        page.goto(viewer.address + "guard.html")
        page.locator("tr", has_text="blocked").get_by_role("link").click()
        expect(page.locator("h1")).to_have_text("Blocked: the old wiki was kept")
        expect(page.locator("details[open] ins").first).to_have_text("800")


def test_on_a_narrow_screen_the_panel_leaves_its_citation_in_view(page, viewer):
    page.set_viewport_size(NARROW)
    page.goto(viewer.address + TELESCOPE)
    citation = page.locator("a.cite").last
    citation.click()
    expect(quoted(page).first).to_be_in_viewport()
    assert 0 < citation.bounding_box()["y"] < page.locator(".panel").bounding_box()["y"]


def test_no_page_runs_markup_or_overflows_a_narrow_screen(page, odd_viewer, markup, neighbour):
    page.set_viewport_size(NARROW)
    neighbour.asked.clear()
    files = [quote(file) for file in crawl(odd_viewer.read) if "my notes" not in file]
    look = """() => [window.ran ?? 0, document.documentElement.scrollWidth, [...document.querySelectorAll(".graph a")]
        .map((node) => node.getBoundingClientRect()).some((box) => box.left < 0 || box.right > innerWidth)]"""
    for file in (*files, f"search.html?q=zebra+{quote(markup)}"):
        page.goto(odd_viewer.address + file)
        assert page.evaluate(look) == [0, NARROW["width"], False], file
    assert neighbour.asked == []


def test_scripts_keep_markup_and_odd_names_as_text(page, odd_top, markup):
    page.goto(odd_top + "search.html?q=zebra")
    expect(page.locator(".hits")).to_contain_text(markup)
    expect(page.locator("#titles")).to_contain_text(markup)
    assert page.locator("img").count() == 0
    for query, words in (("直径", "600ミリ"), ("cafe", "café opens")):
        page.goto(f"{odd_top}search.html?q={quote(query)}")
        page.locator(".hits .cite").first.click()
        expect(quoted(page).first).to_contain_text(words)
    for name in ODD_NOTES[:5]:
        page.locator("[name=q]").fill(name)
        page.get_by_role("option").first.click()
        expect(page.locator("h1")).to_have_text(name)
        page.wait_for_load_state()


def test_markup_that_slipped_through_would_not_run(plain_page, top, markup, neighbour):
    neighbour.asked.clear()
    plain_page.goto(top + TELESCOPE)
    insert = """(html) => new Promise((done) => {
        document.body.insertAdjacentHTML("beforeend", html);
        document.querySelector("img").addEventListener("error", () => done(window.ran ?? 0));
    })"""
    assert plain_page.evaluate(insert, markup) == 0
    assert neighbour.asked == []


def test_another_site_cannot_read_the_titles(plain_page, viewer, neighbour):
    neighbour.page = f'<script src="{viewer.address}data/titles.js"></script><p>Here</p>'
    plain_page.goto(neighbour.address)
    expect(plain_page.get_by_text("Here")).to_be_visible()
    assert plain_page.evaluate("window.kbcTitles") is None


def test_without_javascript_a_citation_is_a_link(browser, top):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(top + TELESCOPE)
        page.get_by_role("link", name="handbook.md:32").click()
        sentence = page.get_by_text("Park the Heron Telescope")
        assert colour(sentence) != colour(page.get_by_text("The last observer locks the gate."))
