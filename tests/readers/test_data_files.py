"""CSV, JSON, subtitles and HTML."""

import pytest

ROWS = ["part: Lens; mass: 3,5", "part: Dome; mass: 40"]


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.csv", 'part,mass\nLens,"3,5"\nDome,40', ROWS),
        ("a.csv", "part;mass\nLens;3,5\nDome;40\n", ROWS),
        ("a.csv", "sep=;\npart;mass\nLens;3,5\nDome;40\n", ROWS),
        ("a.CSV", "\n;;\n;part;mass\n;Lens;3,5\n;;\n\n;Dome;40\n", ROWS),
        ("a.tsv", "part\tmass\nLens\t3,5\npart\tmass\nDome\t40\n", ROWS),
        ("a.csv", "```csv\npart;mass\nLens;3,5\nDome;40\n```\n", ROWS),
        ("a.csv", "Stock, May\n\npart;mass\nLens;3,5\nDome;40\n", ["Stock, May", *ROWS]),
        ("a.csv", "mass\n3,5\n4,5\n", ["mass: 3,5", "mass: 4,5"]),
        ("a.csv", "Lens,3,4\nDome,5,6\n", ["Lens; 3; 4", "Dome; 5; 6"]),
        ("a.csv", "land,2023,2024\nPeru,5,6\n", ["land: Peru; 2023: 5; 2024: 6"]),
        ("a.csv", "part,mass\n,kg\nLens,3\n", ["part: Lens; mass (kg): 3"]),
        ("a.csv", "part,mass (kg)\n,kg\nLens,3\n", ["part: Lens; mass (kg): 3"]),
        ("a.csv", ",Old,,New,\nid,w,h,w,h\nA,1,2,3,4\n", ["id: A; Old w: 1; Old h: 2; New w: 3; New h: 4"]),
        ("a.csv", "part,mass\nLens,3\n\ncity,people\nLeeds,9\n", ["part: Lens; mass: 3", "city: Leeds; people: 9"]),
        ("a.csv", 'part,note\nLens,"says ""hi""\nand more"\n', ['part: Lens; note: says "hi" and more']),
        (
            "a.tsv",
            'part\tnote\nLens\t"big\nDome\t"Old" one\n',
            ['part: Lens; note: "big', 'part: Dome; note: "Old" one'],
        ),
        (
            "a.json",
            '[{"id": 1.10, "at": {"city": "Oslo"}, "x": null, "t": ["a", "b"]}]',
            ["id: 1.10; at.city: Oslo; t: a, b"],
        ),
        ("a.jsonl", '{"a": "caf\\u00e9"}\n\n{"a": true}\n', ["a: café", "a: true"]),
        ("a.json", '{// note\n"a": "http://x", "a": 2,}', ["a: http://x; a: 2"]),
        ("a.json", '[["part", "mass"], ["Lens", 3]]', ["part: Lens; mass: 3"]),
        (
            "a.html",
            "<p>A <b>big</b>\nlens<sup><a href='#n'>1</a></sup> of 10<sup>3</sup> g.<p>Two",
            ["A big lens of 10³ g.", "Two"],
        ),
        (
            "a.html",
            "<p>Shown.</p><p hidden>No.</p><script>no()</script></body></html><p>Late.</p>",
            ["Shown.", "Late."],
        ),
        ("a.html", "<title>T</title><main>No body tag.</main>", ["No body tag."]),
        ("a.html", "<dl><dt>Dome</dt><dd><p>A roof.</p></dd></dl>", ["Dome: A roof."]),
        ("a.html", "<pre>a &lt; b\n  <span>c</span></pre><p>Use <code>x</code>.", ["a < b\n  c", "Use `x`."]),
        ("a.html", "<table><tr><th>Born<td>1990<tr><th>Town<td>Oslo</table>", ["Born: 1990", "Town: Oslo"]),
        (
            "a.html",
            "<table><tr><th rowspan=2>Part<th colspan=2>Size<tr><th>w<th>h"
            "<tr><td rowspan=2>Lens<td>1<td>2<tr><td><td>4</table>",
            ["Part: Lens; Size w: 1; Size h: 2", "Part: Lens; Size h: 4"],
        ),
        ("a.html", "<meta charset=koi8-r><p>Да.".encode("koi8-r"), ["Да."]),
    ],
)
def test_reading_text(texts, name, source, expected):
    assert texts(name, source) == expected


def test_rows_are_cited_by_the_line_they_start_on(read):
    assert [s.place for s in read("a.csv", 'a,b\n"x\ny",1\n\nz,2').sentences] == [":2", ":5"]


def test_a_row_with_too_many_values_is_reported(read):
    assert "Line 3" in read("a.csv", "name,age\nAna,3\nLind, Bo,4\nCy,5\n").warnings[0]


def test_json_keeps_inner_records_under_their_owner(read):
    source = '{"title": "Stock",\n"bays": [\n{"name": "North", "parts": [\n{"mass": 3}]},\n{"name": "South"}]}'
    document = read("a.json", source)
    assert document.title == "Stock"
    assert [(s.text, s.place, s.section) for s in document.sentences[-2:]] == [
        ("mass: 3", ":4", ("bays", "North", "parts")),
        ("name: South", ":5", ("bays",)),
    ]


def test_long_json_strings_are_sentences(texts):
    assert texts("a.json", '{"body": "%s"}' % ("The dome turns. " * 20)) == ["The dome turns."] * 20


def test_a_page_without_its_furniture(read):
    document = read(
        "a.html",
        """<head><title>Domes | Sky News</title><meta name=author content=Ana><link rel=canonical href=https://e.org/d>
        <meta property=article:published_time content=2024-03-05T10:00:00Z></head>
        <header><a href=/>Sky News</a></header><nav>Home</nav><div class=cookie-banner>We use cookies.</div>
        <h1>Domes</h1><p>A dome keeps the <a href=r>rain</a> off the telescope.
        It turns on a rail.</p><section id=menu><h2>Menu</h2><ul><li>Tea is served in the dome.</ul></section>
        <ul><li><a href=a>About</a><li><a href=b>Jobs</a><li><a href=c>Help</a></ul><footer>© Sky</footer>""",
    )
    assert (document.title, document.author, document.date, document.url) == (
        "Domes",
        "Ana",
        "2024-03-05",
        "https://e.org/d",
    )
    assert [(s.text, s.place, s.section, s.kind, s.marked) for s in document.sentences] == [
        ("A dome keeps the rain off the telescope.", ":4", (), "prose", ("rain",)),
        ("It turns on a rail.", ":5", (), "prose", ()),
        ("Tea is served in the dome.", ":5", ("Menu",), "item", ()),
    ]


def test_lines_of_a_long_page(read):
    assert read("a.html", "<p>First.</p>" + "\n" * 70_000 + "<p>Last.</p>").sentences[-1].place == ":70001"


def test_a_page_that_only_a_script_fills(refusal):
    assert "script" in refusal("a.html", "<div id=app></div><script src=a.js></script>")


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (
            "a.srt",
            "1\n00:00:02,000 --> 00:00:04,000\nThe <i>mirror</i> weighs\n\n2\n00:00:04,000 --> 00:00:06,000\n"
            "200\n"
            "kilos. It is\n\n3\n00:00:06,000 --> 00:00:07,000\nold.\n\n4\n01:02:03,000 --> 01:02:04,000\nBye.",
            [("The mirror weighs 200 kilos.", " 0:02"), ("It is old.", " 0:04"), ("Bye.", " 1:02:03")],
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE not speech\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ana>It is\n\n"
            "00:02.000 --> 00:03.000\n<v Ana>wide &amp; flat\n\n00:03.000 --> 00:04.000\n<v Bo>Yes.",
            [("It is wide & flat", " 0:01"), ("Yes.", " 0:03")],
        ),
        (
            "rolling.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n \nthe<00:01.500><c> dome</c>\n\n00:02.000 --> 00:02.010\nthe dome\n \n"
            "\n00:02.010 --> 00:04.000\nthe dome\nturns slowly\n",
            [("the dome turns slowly", " 0:01")],
        ),
    ],
)
def test_subtitles(read, name, source, expected):
    assert [(s.text, s.place) for s in read(name, source).sentences] == expected


@pytest.mark.parametrize(("name", "module", "row"), [("a.csv", "delimited", "a,1"), ("a.jsonl", "json_records", "{}")])
def test_too_many_rows_are_refused_before_they_are_kept(refusal, monkeypatch, name, module, row):
    monkeypatch.setattr(f"kbc.readers.{module}.MAX_SENTENCES", 10)
    assert "10 sentences and rows" in refusal(name, f"{row}\n" * 13)
