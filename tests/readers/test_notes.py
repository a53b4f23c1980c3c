"""Markdown as note apps, clippers and site generators write it."""

import pytest

from kbc.raw.ignore import load_ignore
from kbc.readers.markdown import parsing

STATED = [
    ("It is used by over[60 mills](https://e.org)today.", ["It is used by over 60 mills today."]),
    ("Two [mill](https://e.org)s turn.", ["Two mills turn."]),
    ('It opened in 1821<sup><a href="#n1">1</a></sup> here.', ["It opened in 1821 here."]),
    ("It opened in 1821<sup>[1](#n1)</sup> here.", ["It opened in 1821 here."]),
    ("It opened in 1821[[1]](https://e.org/Mill_(old)#n) here.", ["It opened in 1821 here."]),
    ("It opened in 1821[\\[1\\]](#n) here.", ["It opened in 1821 here."]),
    ("It opened in 1821^[Or so.] here.", ["It opened in 1821 (Or so.) here."]),
    ("So $a*b*c$ is \\(x_1\\) and costs $5 or $6.", ["So $a*b*c$ is $x_1$ and costs $5 or $6."]),
    ("The flow is\n\n$$\nq\n=\na\n- b\n$$\n\nwhere $a$ is big.", ["The flow is $q = a - b$ where $a$ is big."]),
    ("- It is\n  $$\n  x = 1. Y\n  $$\n- Next", ["It is $x = 1. Y$", "Next"]),
    ("> It is\n> $$\n> x^2\n> $$", ["It is $x^2$"]),
    (
        "Built \\(2019\\) by \\[the mill\\]. One is $$ and one $$.",
        ["Built (2019) by [the mill].", "One is $$ and one $$."],
    ),
    ("```sh\necho $$\n- a\necho $$\n```", ["echo $$\n- a\necho $$"]),
    (
        "3. Open it. Wait.\n3. Fill it.\n   1) Slowly\n3. Shut it.",
        ["3. Open it.", "Wait.", "4. Fill it.", "1) Slowly", "5. Shut it."],
    ),
    (
        "- [/] Paint 📅 2025-05-01\n- [-] Sell\n- DONE Sweep\n- [ ] ",
        ["In progress: Paint (due 2025-05-01)", "Cancelled: Sell", "Done: Sweep"],
    ),
    ("- The wheel turns.\n  id:: 64f0-aa\n  collapsed:: true", ["The wheel turns."]),
    ("fuel:: coal\n\nIt ran [hours:: 4] well. #mills/old", ["fuel: coal", "It ran (hours: 4) well."]),
    ("![[Log#^a1]]\n\n```dataview\nLIST FROM #mills\n```\n\nIt has `= this.size` stones.", []),
    ("Open.\n\n%%\nSecret.\n\n# Also secret\n%%\n\nShut.\n\n%%\nTo the end.", ["Open.", "Shut."]),
    ("Write `%%` twice, as in `%%`.\n\n```\n%%time\n%%\n```", ["Write `%%` twice, as in `%%`.", "%%time\n%%"]),
    ("Made on <% tp.date.now() %> by hand. {% include a.html %}", ["Made on by hand."]),
    (":::danger[Never]\nRun it dry. Leave it.\n:::\n\nOil it.", ["Never: Run it dry.", "Never: Leave it.", "Oil it."]),
    (
        '!!! warning\n\n    It is hot.\n\n=== "Small"\n    Use 2 l.\n\nDone.',
        ["Warning: It is hot.", "Small: Use 2 l.", "Done."],
    ),
    ("import A from 'a';\n\n<Tabs>\n    <Tab title=\"Big\">\n        Use 9 l.\n    </Tab>\n</Tabs>", ["Big: Use 9 l."]),
    ("import duties from the port were high.", ["import duties from the port were high."]),
]


@pytest.mark.parametrize(("source", "expected"), STATED)
def test_what_a_note_states(read, source, expected):
    assert [sentence.text for sentence in read("a.md", source).sentences if sentence.is_content] == expected


def test_not_even_a_quote_holds_a_private_comment(read):
    assert "bribe" not in repr(read("a.md", "The lease %%a bribe%% was signed. %%the bribe%% It holds."))


def test_properties_can_be_searched_and_template_code_is_no_title(read):
    document = read("a.md", '---\ntitle: "{{title}}"\nowner: "[[Ines]]"\ncssclasses: wide\n---\n# Mill\n\nIt turns.')
    assert document.title == "Mill"
    assert [(s.text, s.place, s.is_content) for s in document.sentences] == [
        ("owner: Ines", ":3", False),
        ("It turns.", ":8", True),
    ]


def test_a_drawing_gives_its_words_under_its_name(read):
    source = "---\nexcalidraw-plugin: parsed\n---\nBanner\n\n%%\n"
    source += "## Text Elements\nThe race feeds it ^aB3dE9xQ\n\n## Drawing\nAAAA\n%%"
    document = read("Wheel.excalidraw.md", source)
    assert (document.title, [sentence.text for sentence in document.sentences]) == ("Wheel", ["The race feeds it"])


def test_only_local_pictures_are_listed(read):
    source = "![A wheel](<pics/a b.png>) ![[c.jpg|200]] ![x](https://e.org/d.png) `![e](e.png)` ![](f%20g.gif)"
    assert read("a.md", source).images == [("pics/a b.png", "A wheel"), ("c.jpg", ""), ("f g.gif", "")]


def test_a_paper_with_headings_keeps_its_byline_and_references_off_the_pages(read):
    document = read(
        "a.md",
        "# Tide Mills\n\nInes Varga, Olek Brun\n\nUniversity of Lowtide\n\n## Abstract\n\nWe count the mills.\n\n"
        "## References\n\n- Weir, A. Ponds are all silted. 1999.",
    )
    assert document.author == "Ines Varga, Olek Brun"
    assert [sentence.text for sentence in document.sentences if sentence.is_content] == ["We count the mills."]


def test_a_long_file_reads_the_same_in_parts(read, monkeypatch):
    source = (
        "# A\n\nSee [it][r].\n\n- one\n  - two\n\n  more\n- three\n\n```\na\n\nb\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n" * 5
    )
    source += "1. a\n1. b\n1. c\n1. d\n1. e\n1. f\n1. g\n1. h\n1. i\n\n[r]: https://e.org"
    whole = read("a.md", source)
    monkeypatch.setattr(parsing, "_PART", 20)
    assert read("a.md", source) == whole


def test_too_many_sentences_are_refused_before_they_are_parsed(refusal, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_SENTENCES", 10)
    assert "over the limit of 10 sentences" in refusal("a.md", "- pump red\n" * 20)


def test_a_note_apps_own_files_are_no_sources(tmp_path):
    own = ["logseq/config.edn", "vault/logseq/bak/"]
    assert list(filter(load_ignore(tmp_path), [*own, "b.excalidraw.md", "logseq/notes.md"])) == own
