import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from article_bases import SUBJECTS, article_base
from bases import HANDBOOK, HANDBOOK_QUESTIONS, alter, append, kbc, make_base, sample_base, write
from scripted_author import Author
from scripted_model import ScriptedModel
from web.sites import ODD_NOTES, PICTURE, PRIVATE_QUESTION, serving

from kbc import KnowledgeBase


@contextmanager
def embedded_engine():
    """A shared base is made before any one test's environment is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KBC_MODEL", raising=False)
        patch.setenv("KBC_LOCAL_MODELS", "off")
        yield


@pytest.fixture(scope="session")
def used(tmp_path_factory):
    """The sample after file-backs, an outside edit that a rebuild repaired, and one that is not yet counted."""
    with embedded_engine():
        base = sample_base(tmp_path_factory.mktemp("used") / "heron")
        base.query(PRIVATE_QUESTION)
        base.query(HANDBOOK_QUESTIONS[0], file_back=True)
        alter(base, HANDBOOK, "48 kg", "84 kg")
        assert base.query(HANDBOOK_QUESTIONS[1], file_back=True).rebuild.published
        base.query(HANDBOOK_QUESTIONS[2], file_back=True)
        alter(base, "wiki/topics/main-mirror.md", "every five years", "every nine years")
        append(base, "wiki/topics/main-mirror.md", "Ask about the *spare* mirror.\n")
        return base


@pytest.fixture(scope="session")
def articles(tmp_path_factory):
    """A scripted model's articles, a kept essay with a conclusion, and a note with a formula and an image."""
    author = Author(SUBJECTS).knowing_the_plants()
    with embedded_engine(), pytest.MonkeyPatch.context() as patch, author as script, ScriptedModel(script) as model:
        model.use(patch)
        base = article_base(tmp_path_factory.mktemp("articles") / "heron")
        mirror, camera = (base.search(f"{name} weighs").hits[0].fact for name in ("main mirror", "guide camera"))
        heavier = {
            "text": "The main mirror is heavier than the guide camera.",
            "citations": [mirror, camera],
            "conclusion": True,
        }
        statements = [{"text": "The guide camera weighs 200 g.", "citations": [camera]}, heavier]
        base.write("Weights", keep=True, kind="essay", statements=statements)
    (base.root / "wiki/dot.png").write_bytes(PICTURE)
    write(base, "wiki/optics.md", "The ratio is $\\frac{f}{D}$. ![[dot.png]]\n")
    return base


@pytest.fixture
def base(used, tmp_path):
    return KnowledgeBase(shutil.copytree(used.root, tmp_path / "base"))


@pytest.fixture(scope="session")
def neighbour():
    """Another site on loopback, which no page may contact. It serves `page`, and keeps the paths it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(server.page.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.page, server.address = [], "", f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def markup(neighbour):
    return f"\"'></title><script>window.ran=1</script><img src={neighbour.address}pixel onerror=window.ran=1>"


@pytest.fixture(scope="session")
def odd(tmp_path_factory, markup, neighbour):
    """Markup wherever a source, a question or a reader can put it, and names that a URL must escape."""
    said = markup.replace("'", "''")
    sources = {
        "markup.txt": f"Title: Zebra {markup}\nAuthor: {markup}\n\nThe zebra sign reads {markup} in red.\n\n"
        "A zebra link is [here](javascript:window.ran=1) and {{ 7 * 7 }} too.\n",
        "front.md": f"---\ntitle: '{said}'\nurl: javascript:window.ran=1\n---\n## `{markup}`\n\n"
        f"The okapi tag is `{markup}` today.\n\n```html\n</pre>{markup}\n```\n",
        "50% off #1 & more.md": "The kiosk sells 12 kinds of postcard.\n",
        "天文台/望遠鏡の手引き.md": "# 望遠鏡の手引きと観測者のための長い長い注意書きの一覧\n\n"
        "主鏡の直径は600ミリです。\n",
        "🔭.md": f"The café opens at noon. Its password is {'x' * 300} for now.\n",
    }
    with embedded_engine():
        base = make_base(tmp_path_factory.mktemp("odd") / "odd & #1", sources, "[guard]\nmin_fidelity = 0.0")
        assert base.query(f"What does the zebra sign read {markup}?", file_back=True).filed
        alter(base, "wiki/sources/markup.md", "in red", f"in 3 colours {markup}")
        assert base.rebuild().published
        alter(base, "wiki/sources/markup.md", "in red", f"in 4 colours {markup}")
    for name in ODD_NOTES:
        write(base, f"wiki/my notes/{name}.md", "See [the sign](../sources/markup.md) and [[望遠鏡の手引き]].\n")
    notes = [f"[{name}](../my%20notes/{quote(name)}.md)" for name in ODD_NOTES]
    notes += [markup, f"![picture]({neighbour.address}picture)", f"[elsewhere]({neighbour.address})"]
    notes += ["[a](javascript:window.ran=1)", "[b](JaVa&#x53;cript:window.ran=1)", "<data:text/html,x>"]
    notes += [f"[c]({neighbour.address.removeprefix('http:')})", "[d](../../schema/kbc.toml)", f"```{markup}\nx\n```"]
    append(base, "wiki/sources/markup.md", "\n\n".join(notes) + "\n")
    return base


@pytest.fixture(scope="session")
def viewer(used):
    with serving(used) as running:
        yield running


@pytest.fixture(scope="session")
def odd_viewer(odd):
    with serving(odd) as running:
        yield running


def exported_site(base):
    folder = base.root.parent / "site #1 é"
    with embedded_engine():
        done = kbc(base.root, "export", "site", str(folder))
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def site(used):
    return exported_site(used)


@pytest.fixture(scope="session")
def article_site(articles):
    return exported_site(articles)


@pytest.fixture(scope="session")
def odd_site(odd):
    return exported_site(odd)
