"""Public files as users bring them. KBC_TEST_DOCUMENTS names their folder."""

import os
from functools import cache
from pathlib import Path

import pytest

from kbc.readers import read_document

FOLDER = Path(os.environ.get("KBC_TEST_DOCUMENTS", ""))
pytestmark = pytest.mark.skipif(not FOLDER.name or not FOLDER.is_dir(), reason="KBC_TEST_DOCUMENTS is not set")
REGISTER = "federal-register-three-column.pdf"


@cache
def document(name):
    return read_document(name, (FOLDER / name).read_bytes())


@pytest.mark.parametrize(
    ("name", "place", "words"),
    [
        (REGISTER, " p. 1", "from Soekarno-Hatta International Airport in Jakarta"),
        (REGISTER, " p. 1", "listed under the ADDRESSES section."),
        (REGISTER, " p. 2", "airspeed disagree alert, and altitude disagree alert"),
        (REGISTER, " p. 3", "The original design allowed MCAS commands"),
        (REGISTER, " p. 6", "Parts cost: Up to $3,790; Cost per product: Up to $10,505"),
        (REGISTER, " p. 6", "existing FAA-approved MEL takes an average of 90 work-hours"),
        (REGISTER, " p. 9", "replace the existing Runaway Stabilizer paragraph with"),
        ("table-warn-report.pdf", " p. 2", "Company: Minno, Inc.; City: San Francisco; No. Of: 255"),
        ("table-warn-report.pdf", " p. 16", "Total; Notices: 632; Employees Affected: 53,454"),
        ("google-doc.pdf", " p. 1", "Germany: EUR (€); Austria: EUR (€); France: EUR (€)"),
        ("handbook.docx", " para. 1413", "unpaid compensation may not."),
        ("tables.docx", " para. 3", "Header Col 1: Lorem ipsum; Header Col 2: A link example"),
        ("autogen.pptx", " slide 3", "ColA: 13; ColB: 14"),
        ("two-sheets.xlsx", " Sheet1 row 2", "Alpha: 89; Beta: 82"),
        ("utf-16.csv", ":5", "Team: Maple Leafs; Location: TOR; Stanley Cups: 13"),
        ("utf-16.txt", ":8", "Dogs are the best"),
        ("shift-jis.csv", ":4", "名前: 髙橋淳; 年齢: 35"),
        ("momotaro-shift-jis.txt", ":20", "大きい桃の木が一本あった。"),
        ("wikipedia-mozilla.html", ":176", "Founded: February 28, 1998"),
        ("v8-blog.html", ":71", "emcc -O3 add.c -o add.wasm"),
        ("winter-sports.epub", " § CHAPTER II RINKS AND SKATERS", "These rinks are used for two purposes"),
    ],
)
def test_what_a_reader_sees_is_at_its_place(name, place, words):
    assert place in [sentence.place for sentence in document(name).sentences if words in sentence.text]


@pytest.mark.parametrize(
    ("name", "furniture"),
    [
        (REGISTER, ["/ Proposed Rules", "VerDate", "DSKJLSW", "\ufffe"]),
        ("wikipedia-mozilla.html", ["Random article", "Privacy policy", "[edit]", "Jump to"]),
        ("v8-blog.html", ["Show navigation", "Edit this page"]),
        ("winter-sports.epub", ["Gutenberg License", "{23}"]),
    ],
)
def test_furniture_is_left_out(name, furniture):
    text = " ".join(sentence.text for sentence in document(name).sentences)
    assert [words for words in furniture if words in text] == []


@pytest.mark.parametrize(("name", "cause"), [("encrypted.pdf", "is encrypted"), ("scanned-no-text.pdf", "is scanned")])
def test_refusals(refusal, name, cause, monkeypatch):
    monkeypatch.setattr("kbc.readers.ocr.is_installed", lambda: False)
    assert cause in refusal(name, (FOLDER / name).read_bytes())
