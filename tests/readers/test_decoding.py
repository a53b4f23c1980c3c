import subprocess
import sys

import pytest

from kbc.errors import SourceError
from kbc.readers import ReadOptions, is_attachment, read_document, reader_version

SAMPLES = {
    "a.md": "# Café\n\nZoë’s lens costs €5.\nIt is naïve.\n",
    "a.TXT": "Zoë’s lens costs €5.\n\nIt is naïve.\n",
    "a.csv": "name,price\nZoë’s,€5\n",
    "a.html": "<p>Zoë’s lens\ncosts €5.</p>\n<p>It is naïve.</p>",
    "a.json": '[\n{"name": "Zoë’s", "price": "€5"}]',
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nZoë’s lens costs €5.\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_same_content_gives_the_same_document(read, name, encoding, line_end):
    expected = read(name, SAMPLES[name])
    assert "Zoë’s" in expected.sentences[0].text
    assert expected.reader == reader_version(name)
    saved = SAMPLES[name].replace("\n", line_end).encode(encoding)
    assert read_document(name, saved, ReadOptions(encoding="cp1252")) == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("鏡の直径は六百ミリです。", "cp932"),
        ("東京 大阪 名古屋", "cp932"),
        ("鏡の直径は六百ミリです。", "euc_jp"),
        ("鏡の直径は六百ミリです。", "iso2022_jp"),
        ("Größe: 5 µm, “très” bien.", "cp1252"),
        ("The club’s new mirror isn’t here yet – it’s “on its way” and costs £40.", "cp1252"),
        ("Zażółć gęślą jaźń, proszę.", "cp1250"),
        ("Gözlemevinin yeni aynası geçen kış İzmir'de üretildi ve dağa taşındı.", "cp1254"),
        ("Le café est très apprécié.", "mac_roman"),
        ("Зеркало телескопа было изготовлено в прошлом году на заводе.", "cp1251"),
        ("Зеркало телескопа было изготовлено в прошлом году на заводе.", "koi8_r"),
        ("Το κάτοπτρο του τηλεσκοπίου κατασκευάστηκε πέρυσι στο εργοστάσιο.", "cp1253"),
        ("望远镜的镜片是去年在工厂里制造的。", "gb18030"),
        ("망원경의 거울은 작년에 공장에서 만들어졌습니다.", "cp949"),
        ("Zoë’s lens costs €5 and is the best that the club has.", "utf-16-le"),
    ],
)
def test_an_unstated_encoding_is_guessed_and_reported(read, text, encoding):
    document = read("a.txt", text.encode(encoding))
    assert [s.text for s in document.sentences] == [text]
    assert "guessed" in document.warnings[0]


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    document = read("a.html", '<meta charset="koi8-r"><p>Да.</p>'.encode("koi8_r"))
    assert (document.sentences[0].text, document.warnings) == ("Да.", [])


def test_a_file_that_is_not_in_the_named_encoding_is_refused():
    with pytest.raises(SourceError, match=r"not in euc_jp, which raw\.encodings names"):
        read_document("a.txt", b"caf\xe9 \xff", ReadOptions(encoding="euc_jp"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", bytes(range(256)), "binary"),
        ("a.txt", b"%PDF-1.7 ...", "a PDF"),
        ("a.txt", "abc".encode("utf-16")[:-1], "corrupt"),
        ("a.doc", b"x", "unsupported"),
        ("a.pdf", b"%PDF-1.7 cut off", "corrupt"),
        ("a.docx", b"PK\x03\x04 cut off", "corrupt"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.json", '{"a": 1,\n"b": }', "line 2"),
        ("a.csv", 'a,b\n1,"open\n2,3\n', "line 2"),
        ("a.srt", "Just words.", "no subtitle timings"),
        pytest.param("a.json", "[" * 100_000 + "]" * 100_000, "nest", id="deep json"),
        pytest.param("a.md", "> " * 500 + "Deep.", "nest", id="deep markdown"),
        pytest.param("a.html", "<div>" * 5000 + "Deep.", "nest", id="deep html"),
    ],
)
def test_refusals_name_the_cause(refusal, name, content, cause):
    assert cause in refusal(name, content)


def test_a_huge_text_file_is_refused(refusal):
    assert "50 MB" in refusal("a.txt", b"a" * ((50 << 20) + 1))


@pytest.mark.parametrize("name", [*SAMPLES, "a.rst"])
@pytest.mark.parametrize("content", ["", "\ufeff", " \n\n"])
def test_an_empty_file_has_no_sentences(texts, name, content):
    assert texts(name, content) == []


def test_attachments():
    assert [is_attachment(name) for name in ("a/b.PNG", "c.mp4", "d.pdf", "png")] == [True, True, False, False]


def test_format_libraries_are_imported_late():
    script = (
        "import sys, kbc.readers as readers, kbc.raw.ignore; readers.reader_version('a.pdf');"
        "print(*{'lxml', 'pypdfium2', 'openpyxl', 'docutils', 'markdown_it', 'pathspec'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""


def test_text_from_a_pdf_is_read_despite_stray_control_bytes():
    data = b"The valve opens at 3 bar in every trial.\n\nIts error is \x00x\x01 for the whole range of pressures.\n"
    document = read_document("paper.md", data)
    assert [sentence.text for sentence in document.sentences] == [
        "The valve opens at 3 bar in every trial.",
        "Its error is x for the whole range of pressures.",
    ]
    assert "NUL" in document.warnings[0]
