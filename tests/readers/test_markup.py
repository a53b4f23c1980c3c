"""Markdown, reStructuredText and plain text, whose quotes are slices of the file."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbc.readers import read_document

MARKDOWN = [
    ("A **bold** and *soft*\nline with `a*b*c`.", ["A bold and soft line with `a*b*c`."]),
    ("**One here. Two** there.", ["One here.", "Two there."]),
    ("See [the map](a_(b).md 'x') and [more][m].\n\n[m]: https://example.org", ["See the map and more."]),
    ("Ask [[People/Ana|Ana]] about [[Dome]]. ![[dome.png]] ^abc123", ["Ask Ana about Dome."]),
    ("It returns List<int> or Vec<u> if a < b.", ["It returns List<int> or Vec<u> if a < b."]),
    ("It is 100%% sure %% really %% so.", ["It is 100%% sure so."]),
    ("Keep snake_case_name and 2*3*4 and \\*this\\*.", ["Keep snake_case_name and 2*3*4 and *this*."]),
    ("It costs ~~$5~~ $6 &amp; weighs 10<sup>3</sup> g.", ["It costs (struck out: $5) $6 & weighs 10³ g."]),
    ("Before <!-- hidden --> after.\n\n<!--\nall\n\nhidden\n-->", ["Before after."]),
    ("<!-- never closed\n\nStill text.", ["<!-- never closed", "Still text."]),
    ("<div align='center'>\nIn a <b>box</b>.\n</div>\n\n<script>x()</script>", ["In a box."]),
    ("> [!warning] Hot\n> Do not\n> touch it.", ["Hot", "Do not touch it."]),
    ("- [ ] Paint it\n- [x] Wash it", ["To do: Paint it", "Done: Wash it"]),
    ("It holds.[^1]\n\n[^1]: Tested in May.", ["It holds.", "Tested in May."]),
    ("It holds.[^1]\n\n[^1]: Untested.", ["It holds.", "Untested."]),
    ("**Owner:** Ana\n**Due:** Friday", ["Owner: Ana", "Due: Friday"]),
    ("| Part | Mass |\n|--|--|\n| [[M1|Mirror]] | 200 g | spare |", ["Part: Mirror; Mass: 200 g; spare"]),
    ("<table><tr><th>A</th><th>B</th></tr>\n<tr><td>1</td><td>2</td></tr></table>", ["A: 1; B: 2"]),
    ("- Run:\n  ```sh\n  make. Now\n\n  go\n  ```", ["Run:", "make. Now\n\ngo"]),
    ("---\nThis is prose between rules.\n\n---\nMore.", ["This is prose between rules.", "More."]),
    ("The lens weighs\n200 g, says Ana\nLind.", ["The lens weighs 200 g, says Ana Lind."]),
    ("Ana Lind\nDome Road 4\nOslo", ["Ana Lind", "Dome Road 4", "Oslo"]),
    ("# Only\n## Headings", ["Headings"]),
    (
        "この鏡はとても大きくて直径は六百\nミリです。重いです。",
        ["この鏡はとても大きくて直径は六百ミリです。", "重いです。"],
    ),
]
RST = [
    ("Use ``x``, *y* and **z** as in :pep:`8`.", ["Use `x`, y and z as in PEP 8."]),
    ("Call :func:`~os.path.join` or see `docs <https://e.org>`_ [1]_.", ["Call `join` or see docs."]),
    ("Pass *args and **kwargs to class_ or Dome_.\n\n.. _dome: x", ["Pass *args and **kwargs to class_ or Dome."]),
    ("Like this::\n\n    a = 1\n\n    b = 2\n\nDone.", ["Like this:", "a = 1\n\nb = 2", "Done."]),
    (".. code-block:: c\n   :linenos:\n\n   int a;", ["int a;"]),
    (
        ".. note::\n   :class: x\n\n   Mind it.\n\n.. a comment\n   goes on\n\n.. image:: a.png\n   :alt: b",
        ["Mind it."],
    ),
    (".. versionadded:: 3.2", ["Added in version 3.2."]),
    ("Dome\n   A roof that\n   turns.", ["Dome: A roof that turns."]),
    ("1. One\n   more.\n2. Two\n\nA. Lind was\nhere.", ["1. One more.", "2. Two", "A. Lind was here."]),
    ("The |s| works.\n\n.. |s| replace:: big *scope*", ["The big scope works."]),
    ("==== ====\nPart Mass\n==== ====\nLens 5 g\n==== ====", ["Part: Lens; Mass: 5 g"]),
    ("+---+---+\n| A | B |\n+===+===+\n| x | 1 |\n+   +---+\n|   | 2 |\n+---+---+", ["A: x; B: 1", "A: x; B: 2"]),
    (".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n   * -\n     - 2", ["B: 2"]),
    ('.. csv-table::\n   :header: A, B\n\n   "x, y", 2', ["A: x, y; B: 2"]),
]
TEXT = [
    (
        "The mirror was taken out in spring and sent to the\nLeeds workshop for a well-\nearned coat. It is back.",
        ["The mirror was taken out in spring and sent to the Leeds workshop for a well-earned coat.", "It is back."],
    ),
    ("Bring:\n- a *red* lamp\n  and tape\n2) rope", ["Bring:", "a *red* lamp and tape", "2) rope"]),
    ("Part    Mass  Bay\nLens    5 g   A\nMirror        B", ["Part: Lens; Mass: 5 g; Bay: A", "Part: Mirror; Bay: B"]),
    ("大きい桃《もも》の木。", ["大きい桃の木。"]),
]


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [(name, *case) for name, cases in (("a.md", MARKDOWN), ("a.rst", RST), ("a.txt", TEXT)) for case in cases],
)
def test_reading_text(texts, name, source, expected):
    assert texts(name, source) == expected


def test_markdown_structure(read):
    document = read("a.md", "# Dome\n\nIntro.\n\n## Care\n\n> One **big** [lens](x).\n> Two.\n\n### Tools\n\n- Rope\n")
    assert document.title == "Dome"
    assert [(s.quote, s.place, s.anchor, s.block, s.section, s.kind, s.marked) for s in document.sentences] == [
        ("Intro.", ":3", "L3", 0, (), "prose", ()),
        ("One **big** [lens](x).", ":7", "L7", 1, ("Care",), "prose", ("big", "lens")),
        ("Two.", ":8", "L8", 1, ("Care",), "prose", ()),
        ("Rope", ":12", "L12", 2, ("Care", "Tools"), "item", ()),
    ]


def test_a_last_row_without_a_line_end_is_quoted_whole(read):
    assert read("a.md", "> a | b\n> --|--\n> 1 | 2").sentences[0].quote == "1 | 2"


def test_two_top_headings_are_sections(read):
    document = read("a.md", "# One\nA.\n# Two\nB.")
    assert (document.title, [s.section for s in document.sentences]) == ("", [("One",), ("Two",)])


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (
            "clip.md",
            '\ufeff---\ntitle: "A: B"\nsource: "https://e.org/a"\n'
            'author:\n  - "[[Ana]]"\n  - Bo\npublished: 2024-03-05\n'
            "created: 2025-01-01\ncontent: x\n---\nText.",
            ("A: B", "Ana, Bo", "2024-03-05", "https://e.org/a", ["created: 2025-01-01", "content: x", "Text."]),
        ),
        ("bad.md", "---\ntitle: A: B\ndate: 01/02/2024\n---\nText.", ("A: B", "", "01/02/2024", "", ["Text."])),
        (
            "p.rst",
            "PEP: 9\nTitle: On ``x``\nAuthor: Ana <a@e.org>,\n  Bo\nStatus: Final\nCreated: 28-Feb-2018\n\nText.",
            ("PEP 9: On `x`", "Ana, Bo", "2018-02-28", "", ["Status: Final", "Text."]),
        ),
        ("t.rst", "====\nDome\n====\n\n:Author: Ana\n\nText.", ("Dome", "Ana", "", "", ["Text."])),
        ("m.txt", "Subject: Dome\nDate: March 5, 2024\n\nText.", ("Dome", "", "2024-03-05", "", ["Text."])),
    ],
)
def test_metadata(read, name, source, expected):
    found = read(name, source)
    assert (found.title, found.author, found.date, found.url, [s.text for s in found.sentences]) == expected


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize("cue", ["[{}] {}\n", "**{}** · {}\n\n", "{}\n{}\n", "- [{}](https://e.org?t=1) {}\n"])
def test_transcripts_are_joined_and_cited_by_time(read, name, cue):
    cues = [("0:02", "The mirror is"), ("0:05", "very wide. It was"), ("12:34", "cast in Leeds.")]
    sentences = read(name, "".join(cue.format(*parts) for parts in cues)).sentences
    assert [(s.text, s.place) for s in sentences] == [
        ("The mirror is very wide.", " 0:02"),
        ("It was cast in Leeds.", " 0:05"),
    ]


def test_an_agenda_keeps_its_times(texts):
    assert texts("a.md", "- **09:30** Coffee\n- **10:00** Talks") == ["09:30 Coffee", "10:00 Talks"]


PIECES = [
    *"*_`[]()<>|#-+=~:\\\t.。あ\xa0\x0c\u2028",
    *("\n", "\n\n", "  ", "    ", "> ", "- ", "1. ", "Word", "it is. The", "**", "``", "```", "---\n", "===\n", "::"),
    *(".. ", ".. note:: ", "[0:01] ", "[0:09] ", "[[", "]]", "<div>", "</div>", "<table><tr><td>", "</table>", "&amp;"),
    *("|a|b|\n|-|-|\n", "== ==\n", "+--+--+\n", ":pep:`8`", "Title: x\nDate: y\n", "- [ ] ", "[!note]", "$$"),
]


@settings(max_examples=300)
@given(st.sampled_from(["a.md", "a.rst", "a.txt"]), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_quote_is_at_its_place(name, source):
    sentences = read_document(name, source.encode()).sentences
    for sentence in sentences:
        assert sentence.text and sentence.quote
        assert source[sentence.start : sentence.start + len(sentence.quote)] == sentence.quote
        assert sentence.anchor == f"L{source.count(chr(10), 0, sentence.start) + 1}"
    for first, second in pairwise(sentences):
        if first.block == second.block:
            assert source[first.start + len(first.quote) : second.start] == second.gap
