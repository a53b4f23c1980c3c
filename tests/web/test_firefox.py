"""The static site in a stock Firefox, which Playwright cannot drive. Its own protocol, Marionette, is JSON on TCP."""

import json
import shutil
import socket
import subprocess
import time

import pytest


def eventually(attempt):
    deadline = time.monotonic() + 90
    while not (result := attempt()):
        assert time.monotonic() < deadline, "Firefox never got there."
        time.sleep(0.1)
    return result


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession")

    def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result and result.get("value")

    def find(self, selector):
        return eventually(lambda: self.evaluate("document.querySelector(arguments[0])", selector))

    def text(self, selector):
        return self.evaluate("arguments[0].textContent", self.find(selector))

    def click(self, selector):
        [element] = self.find(selector).values()
        self.send("ElementClick", id=element)

    def hover(self, selector):
        move = {"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0}
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [move]}])

    def evaluate(self, expression, *arguments):
        return self.send("ExecuteScript", script=f"return {expression}", args=arguments)

    def _receive(self):
        size = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(size)))


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox") or shutil.which("firefox-esr") or pytest.skip("Firefox is not on PATH.")
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);', encoding="utf-8")
    announced = tmp_path / "MarionetteActivePort"
    with subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]) as process:
        try:
            port = eventually(lambda: announced.exists() and announced.read_text(encoding="utf-8"))
            with socket.create_connection(("127.0.0.1", int(port)), 120) as server, server.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


def test_the_static_site(firefox, article_site):
    top = f"{article_site.as_uri()}/"
    firefox.send("Navigate", url=top + "graph.html")
    firefox.click(".atlas a[href$='concepts/main-mirror.html'] circle")
    firefox.hover("article .mark")
    assert "“The main mirror is a disc of borosilicate glass.”" in firefox.text(".card:not([hidden])")
    firefox.click("article .mark")
    assert "Passed by the judge" in firefox.text(".panel .how")
    firefox.send("SwitchToFrame", id=0)
    assert firefox.text(".quoted") == "The main mirror is a disc of borosilicate glass."

    firefox.send("Navigate", url=top + "wiki/optics.html")
    above, below = firefox.evaluate("[...document.querySelectorAll('mi')].map((one) => one.getBoundingClientRect().y)")
    assert above < below
    assert eventually(lambda: firefox.evaluate("document.images[0].naturalWidth")) == 1
    firefox.send("Navigate", url=top + "search.html?q=pads")
    assert "nine pads" in firefox.text(".hits li")
