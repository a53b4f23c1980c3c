import io

import pytest
from bases import make_base, pages, wiki_text, write
from PIL import Image, ImageDraw, ImageFont

from kbc.readers import ocr

LINES = ["The dome shutter opens in 40 seconds and", "closes when the rain sensor is wet."]
SENTENCE = " ".join(LINES)

pytestmark = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")


def scan(kind, angle=1):
    picture = Image.new("RGB", (900, 300), "white")
    for at, line in enumerate(LINES):
        ImageDraw.Draw(picture).text((60, 100 + 42 * at), line, "black", ImageFont.load_default(32))
    picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(stream := io.BytesIO(), kind)
    return stream.getvalue()


def test_a_scanned_pdf_is_read_and_cited_as_ocr(read, refusal, monkeypatch):
    document = read("a.pdf", scan("PDF"))
    assert [(s.text, s.place, s.anchor) for s in document.sentences] == [(SENTENCE, " p. 1 (OCR)", "page=1")]
    assert "read by OCR" in document.warnings[0]
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert "is scanned" in refusal("a.pdf", scan("PDF"))


def test_a_picture_on_its_side_is_read_upright(texts):
    assert texts("a.png", scan("PNG", 90)) == [SENTENCE]


def test_a_picture_is_a_source_only_when_asked_and_stays_one_without_ocr(tmp_path, monkeypatch):
    base = make_base(tmp_path, {"note.md": "The gate is green.\n"}, compile=False)
    for name in ("sign.png", "illustration.jpg"):
        (tmp_path / "raw" / name).write_bytes(scan("PNG" if name.endswith("png") else "JPEG"))
    assert (base.compile().attachments, base.raw_reread("raw").compiled) == (2, ["raw/note.md"])
    assert base.raw_reread("sign.png").compiled == ["raw/sign.png"]
    assert SENTENCE in wiki_text(base)
    assert "sign.png (OCR)" in wiki_text(base).replace("\\", "")

    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    before = pages(base)
    assert (base.compile().problems, base.rebuild(fresh=True).problems) == ([], [])
    assert pages(base) == before
    write(base, "schema/kbc.toml", '[raw]\nocr = ["*.jpg"]')
    assert "kbc[ocr]" in base.compile().problems[0].fix
