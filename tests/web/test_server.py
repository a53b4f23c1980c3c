"""What `kbc serve` answers, and to whom."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from bases import committed, kbc, make_base, write
from scripted_model import Liar, ScriptedModel, error, honest
from web.sites import crawl, select, serving

from kbc import KnowledgeBase

SECRET = "The safe opens with 7391."
WEIGHT = "How much does the guide camera weigh?"


def test_it_listens_on_loopback(viewer):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", viewer.address)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost", 200),
        ("LOCALHOST:9000", 200),
        ("[::1]:9000", 200),
        ("wiki.example", 403),
        ("localhost.wiki.example", 403),
        ("127.0.0.1.wiki.example:8522", 403),
        ("localhost:80@wiki.example", 403),
        ("", 403),
    ],
)
def test_the_host_header(viewer, host, status):
    for target in ("/", "/assets/style.css", "/search.html?q=mirror"):
        assert viewer.send(target, headers={"Host": host}).status == status


@pytest.mark.parametrize("headers", [{}, {"Origin": "null"}, {"Origin": "http://wiki.example"}])
def test_only_its_own_pages_may_ask(viewer, headers):
    assert viewer.send("/search.html", "POST", "q=mirror", headers).status == 403


@pytest.mark.parametrize(("use", "status"), [("document", 200), ("script", 403), ("iframe", 403)])
def test_other_sites_may_link_and_not_load(viewer, use, status):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
    assert viewer.send("/data/titles.js", headers=headers).status == status


def test_it_changes_no_committed_file(used, viewer):
    before = committed(used)
    crawl(viewer.read)
    assert viewer.ask(WEIGHT).status == 200
    for method in ("POST", "PUT", "DELETE"):
        assert viewer.send("/wiki/index.html", method, "x", {"Origin": viewer.address.rstrip("/")}).status == 405
    assert committed(used) == before


def test_only_pages_and_pinned_text_are_served(base):
    outside = base.root.parent / "secret.md"
    for path in ("../secret.md", "secret.md", "wiki/.hidden/secret.md", "wiki/secret.txt", "raw/secret.md"):
        write(base, path, SECRET)
    targets = ["/../secret.md", "/wiki/../../secret.html", "/wiki/%2e%2e/secret.html", "/wiki/..%2fsecret.html"]
    targets += ["/wiki/..%5csecret.html", "/assets/../server.py", "/assets/../templates/frame.html", "/wiki/%00.html"]
    targets += ["/wiki/.hidden/secret.html", "/wiki/secret.txt", "/raw/secret.md", "/raw/secret.html", "/wiki/%ff.html"]
    targets += ["/schema/kbc.toml", "/.kbc/ledger.jsonl", "/data/passages.js", "/" + outside.as_uri()[8:]]
    with serving(base) as viewer:
        assert {target: viewer.send(target).status for target in targets} == dict.fromkeys(targets, 404)


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege")
def test_symbolic_links_do_not_lead_out_of_the_base(base):
    write(base, "../elsewhere/secret.md", f"# {SECRET}")
    write(base, ".hidden/secret.md", f"# {SECRET}")
    elsewhere, wiki = base.root.parent / "elsewhere", base.root / "wiki"
    (wiki / "file.md").symlink_to(elsewhere / "secret.md")
    (wiki / "hidden.md").symlink_to(base.root / ".hidden/secret.md")
    (wiki / "folder").symlink_to(elsewhere)
    (wiki / "loop.md").symlink_to(wiki / "loop.md")
    (wiki / "topics/workshop.md").unlink()
    (wiki / "topics/workshop.md").symlink_to(elsewhere / "secret.md")
    with serving(base) as viewer:
        for name in ("file", "hidden", "folder/secret", "topics/workshop"):
            assert viewer.get(f"wiki/{name}.html").status == 404
        assert not any(SECRET in tree.text_content() for tree in crawl(viewer.read).values())
        wiki.rename(elsewhere / "wiki")
        wiki.symlink_to(elsewhere / "wiki")
        reply = viewer.get("wiki/index.html")
        assert (reply.status, b"outside the base" in reply.body) == (500, True)


def test_search_and_ask(viewer):
    hits = viewer.get("search.html", q="recoating mirrors").html
    assert "recoated" in select(hits, "//ol[@class='hits']/li[1]//mark")
    assert not select(hits, "answer-card")
    [answer] = select(viewer.ask(WEIGHT).html, "answer-card")
    assert "weighs 200 g" in answer
    assert "handbook.md:19" in answer
    assert "The sources do not say." in select(viewer.ask("Who won the world cup?").html, "answer-card")[0]


def test_search_and_ask_take_filters(articles, viewer):
    def sources(reply):
        return {place.partition(":")[0] for place in select(reply.html, "cite")}

    with serving(articles) as dated:
        assert sources(dated.get("search.html", q="mirror", source="", since="")) == {"handbook.md", "workshop.md"}
        for name, value in (("source", "handb"), ("author", "marlowe"), ("since", "2024"), ("until", "2024-02")):
            assert sources(dated.get("search.html", q="mirror", **{name: value})) == {"handbook.md"}
    assert "200 g" in select(viewer.ask(WEIGHT, source="handbook").html, "answer-card")[0]
    assert "200 g" not in select(viewer.ask(WEIGHT, source="workshop").html, "answer-card")[0]
    wrong = viewer.get("search.html", q="mirror", since="last year").html
    assert "is not a date" in select(wrong, "notice")[0]
    assert wrong.xpath("//input/@value") == ["mirror", "last year"]


def test_a_near_miss_is_not_shown_as_an_answer(viewer):
    [card] = viewer.ask("How tall is the dome?").html.find_class("answer-card")
    assert select(card, ".//h2") == ["No answer"]
    assert select(card, "hint")[0].startswith("The nearest passage does not give")
    assert "dome" in select(card, "nearest")[0]
    assert not card.xpath("*[@class='prose']//a")


@pytest.mark.parametrize("text", ["", "  ", "\0", '" OR * NEAR(', "???", "🔭", "mirror " * 280])
def test_any_text_can_be_searched_and_asked(viewer, text):
    assert (viewer.get("search.html", q=text).status, viewer.ask(text).status) == (200, 200)


def test_a_question_has_a_limit(viewer):
    assert viewer.ask("mirror " * 10_000).status == 413


def test_asking_a_model(base):
    with ScriptedModel(honest) as model, serving(base, **model.environment) as viewer:
        assert "passages to scripted" in select(viewer.get("search.html", q=WEIGHT).html, "hint")[0]
        assert not model.requests
        assert "weighs 200 g" in select(viewer.ask(WEIGHT).html, "answer-card")[0]
        assert len(model.requests) == 1

        model.script = Liar()
        [card] = viewer.ask("How long does the dome shutter take to open?").html.find_class("answer-card")
        lies = [line for line in card.xpath(".//div/p") if re.search("7091|Zarkov", line.text_content())]
        assert lies
        assert all(select(line, "badge")[0] in ("contradicted", "unverified") for line in lies)

        model.script = lambda request: error(401, "Bad key")
        failed = viewer.ask("When must the dome stay closed?").html
        assert "OPENAI_API_KEY" in select(failed, "notice")[0]
        assert failed.xpath("//input/@value") == ["When must the dome stay closed?"]
        assert "45 km/h" in select(failed, "hits")[0]


def test_it_follows_the_base_from_empty(tmp_path):
    base = KnowledgeBase.init(tmp_path)
    with serving(base) as viewer:
        assert "Nothing is compiled yet" in select(crawl(viewer.read)["index.html"], "notice")[0]
        write(base, "raw/owls.md", "# Owls\n\nThe barn holds 4 owls.\n")
        base.compile()
        assert "4 owls" in select(viewer.get("wiki/sources/owls.html").html, "//article")[0]
        write(base, "raw/owls.md", "# Owls\n\nThe barn holds 6 owls.\n")
        [source] = (tree for file, tree in crawl(viewer.read).items() if file.startswith("raw/"))
        assert "has changed" in select(source, "notice")[0]
        assert select(source, "block") == ["The barn holds 4 owls."]
        base.raw_accept("raw/owls.md")
        assert "6 owls" in select(viewer.get("wiki/sources/owls.html").html, "//article")[0]
        write(base, "schema/kbc.toml", "[guard]\nmax_page_round = 2")
        reply = viewer.get("")
        assert (reply.status, b"max_page_rounds" in reply.body) == (500, True)


def test_reading_during_rebuilds(base):
    files = ["", "guard.html", "wiki/sources/handbook.html", "wiki/topics/main-mirror.html"]
    with serving(base) as viewer, ThreadPoolExecutor(4) as pool:
        statuses = pool.map(lambda file: viewer.get(file).status, files * 10)
        assert all(base.rebuild().published for _ in range(3))
        assert set(statuses) == {200}


def test_what_stops_it_from_starting(viewer, tmp_path):
    def refusal(*arguments):
        done = kbc(tmp_path, "serve", *arguments, timeout=60)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    assert "kbc init" in refusal("--port", "0")
    base = make_base(tmp_path, {}, compile=False)
    assert "--port 0" in refusal("--port", str(viewer.port))
    write(base, "schema/kbc.toml", "modle = 'x'")
    assert "modle" in refusal("--port", "0")


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C cannot be sent to one process")
def test_ctrl_c_ends_it_cleanly(used, capfd):
    # A job in the background hands down an ignored SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with serving(used) as viewer:
            assert viewer.get("").status == 200
            viewer.process.send_signal(signal.SIGINT)
            assert viewer.process.wait(30) == 0
    finally:
        signal.signal(signal.SIGINT, before)
    assert "Traceback" not in capfd.readouterr().err
