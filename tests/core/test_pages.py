import re
import unicodedata

import pytest
import yaml
from bases import (
    HANDBOOK,
    append,
    broken_links,
    committed,
    links,
    make_base,
    pages,
    read,
    topics,
    wiki_text,
    write,
)
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbc import UsageError
from kbc.markdown.inline import escape, visible
from kbc.text.size import estimate_tokens


def front_matter(text):
    return yaml.safe_load(text.split("\n---\n")[0])


def long_source(sections=12, sentences=60):
    return "# Survey\n\n" + "".join(
        f"## Station {section}\n\n"
        + " ".join(
            f"Probe {section}-{n} measured a depth of {section * 100 + n} metres at dawn." for n in range(sentences)
        )
        + "\n\n"
        for section in range(sections)
    )


def test_topics_and_sources_link_both_ways_and_no_link_is_broken(base):
    assert not broken_links(base)
    kinds = {page.path: page.kind for page in base.status().pages}
    edges = {(base.root / path, target) for path in kinds for target in links(base, path)}
    folders = {"sources", "topics"}
    crossing = [(a, b) for a, b in edges if {path.relative_to(base.root).parts[1] for path in (a, b)} == folders]
    assert len(crossing) > 50
    assert all((b, a) in edges for a, b in crossing)


def test_a_topic_gathers_facts_with_their_authors_and_shows_a_disagreement(base):
    page = read(base, "wiki/topics/main-mirror.md")
    disagreement = page.split("## Where sources disagree")[1].split("\n## ")[0]
    assert re.search(r"every five years.*\(Ines Marlowe, 2024-02-10\)", disagreement)
    assert re.search(r"every three years.*\(Tomas Okafor, 2025-03-18\)", disagreement)
    assert "may put dew" in page


def test_aliases_merge_and_near_names_stay_apart(tmp_path):
    base = make_base(tmp_path, {
        "a.md": "The Program Counter (PC) holds the next address. The kernel is written in C. "
            "The shell is written in C++. "
        "Well mw-2 is dry. Well mw-3 is full. However, the bus is slow, as Figure 3 shows.",
        "b.md": "A jump changes the PC. Drivers are in C too. Tools are mostly in C++ now. "
        "We sampled mw-2 in May. We sampled mw-3 in June. However, nobody read Figure 3 twice.",
    })  # fmt: skip
    assert topics(base) == {"Program Counter", "C", "C++", "mw-2", "mw-3"}
    counter = base.show("PC").text
    assert "A jump changes" in counter
    assert front_matter(counter)["aliases"] == ["PC"]
    assert "shell" not in base.show("C").text
    assert "June" not in base.show("mw-2").text


def test_initials_dots_and_hyphens_make_no_second_topic(tmp_path):
    sources = {
        "a.md": "Grain went to the United States. Prices rose in the US. They like the Star Log. We met Paul Cook.",
        "b.md": "Oil left the U.S. in May. Ships left the United States. We lost the Star-Log. We met Paul Cook.",
        "c.md": "Both the Star Log and the Star-Log are kept on a PC by Paul Cook.",
    }
    base = make_base(tmp_path, sources)
    assert topics(base) == {"United States", "Star Log", "Paul Cook"}
    assert "Oil left" in read(base, "wiki/topics/united-states.md")
    assert "We lost" in read(base, "wiki/topics/star-log.md")
    assert "aliases" not in read(base, "wiki/topics/paul-cook.md")


def test_a_bare_surname_is_the_person_but_a_place_is_not_its_part(tmp_path):
    text = "We met Ada Okafor in the Peruvian Amazon. Later on Okafor mapped the Amazon. Rain fell on the Amazon."
    base = make_base(tmp_path, {"a.md": text, "b.md": text.replace("We met", "They saw")})
    assert topics(base) == {"Ada Okafor", "Peruvian Amazon", "Amazon"}
    assert "mapped" in read(base, "wiki/topics/ada-okafor.md")
    assert "Rain fell" not in read(base, "wiki/topics/peruvian-amazon.md")


def test_a_wanted_topic_takes_in_its_singular(tmp_path):
    base = make_base(
        tmp_path, {"a.md": "He was a Huguenot by birth.", "b.md": "They met a Huguenot and two Huguenots."}
    )
    write(base, "schema/topics.yaml", "topics: [Huguenots]\n")
    base.compile()
    assert topics(base) == {"Huguenots"}
    assert "by birth" in read(base, "wiki/topics/huguenots.md")


def test_an_abbreviation_with_two_meanings_follows_each_source(tmp_path):
    base = make_base(tmp_path, {
        "cpu.md": "The Program Counter (PC) holds an address. A jump changes the PC. Reset clears the PC.",
        "office.md": "A Personal Computer (PC) sits on each desk. Staff lock the PC at night. Dust harms the PC.",
    })  # fmt: skip
    assert "Staff" not in base.show("Program Counter").text
    assert "Staff" in base.show("Personal Computer").text


def test_topics_yaml_adds_merges_and_ignores(base):
    append(base, "wiki/topics/workshop.md", "My visit was in May.\n")
    write(
        base,
        "schema/topics.yaml",
        "topics:\n  - {name: North dome, aliases: [dome]}\nignore: [Workshop, Comet Marlowe]\n",
    )
    base.compile()
    assert "must stay closed" in base.show("North dome").text
    assert "Comet Marlowe" not in topics(base)
    stub = read(base, "wiki/topics/workshop.md")
    assert "My visit was in May." in stub
    assert "stone barn" not in stub
    assert not broken_links(base)
    write(base, "schema/topics.yaml", "topcs: [Dome]")
    with pytest.raises(UsageError, match="topics"):
        base.compile()


def test_pronouns_rows_lists_and_code_keep_their_context(base):
    assert "Heron Telescope" in base.query("What was built in 1987 by the workshop?").answer
    assert "Mass: 11 kg" in read(base, "wiki/topics/plover-spectrograph.md")
    assert "always do these: Read the weather station" in read(base, "wiki/topics/weather-station.md")
    assert "```\ntcs park --close-dome\ntcs status\n```" in read(base, "wiki/sources/control-software.md")


def test_a_long_source_is_split_under_an_outline_and_the_index_has_every_sentence(tmp_path):
    base = make_base(tmp_path, {"survey.md": long_source()})
    parts = [path for path in pages(base) if "sources/survey" in path]
    assert len(parts) > 2
    assert {base.root / path for path in parts[:]} - links(base, "wiki/sources/survey.md") == {
        base.root / "wiki/sources/survey.md"
    }
    for path in parts:
        assert estimate_tokens(visible(read(base, path).split("\n---\n")[1])) <= 1600
    assert all(f"## Station {section}\n" in wiki_text(base) for section in range(12))
    assert "757 metres" not in wiki_text(base)
    assert "757 metres" in base.query("What depth did probe 7-57 measure?").answer


def test_parts_inherit_rounds_and_the_first_keeps_the_notes(tmp_path):
    base = make_base(tmp_path, {"survey.md": long_source(1, 5)})
    base.query("What depth did probe 0-3 measure?", file_back=True)
    append(base, "wiki/sources/survey.md", "\nMine.\n")
    page_id = base.show("wiki/sources/survey.md").id
    write(base, "raw/survey.md", long_source())
    base.raw_accept("survey.md")
    assert {page.rounds for page in base.status().pages if "sources/" in page.path} == {1}
    assert base.show("wiki/sources/survey.md").id == page_id
    append(base, "wiki/sources/survey.part-2.md", "\nAlso mine.\n")
    write(base, "raw/survey.md", long_source(1, 5))
    base.raw_accept("survey.md")
    assert read(base, "wiki/sources/survey.md").endswith("## Notes\n\nMine.\n\nAlso mine.\n")
    assert not (base.root / "wiki/sources/survey.part-2.md").exists()


def test_awkward_names_get_distinct_portable_pages(tmp_path):
    names = [
        "a/notes.md",
        "b/notes.md",
        "Index.md",
        "log.md",
        "con.txt",
        "Notes.md",
        "notes.md",
        "notes.txt",
        "梅雨.md",
    ]
    names += [
        "🔭.md",
        "🌙.md",
        "caf\u00e9.md",
        "cafe\u0301.md",
        "a:b?*|.md",
        "#[x]^ (1) 50%.md",
        "A/notes.md",
        "x" * 200 + ".md",
    ]
    base = make_base(tmp_path, {}, compile=False)
    for number, name in enumerate(names):
        try:
            write(base, f"raw/{name}", f"Specimen {number} weighs {number + 10} kg.")
        except OSError:
            continue  # this file system cannot hold the name
    on_disk = [path for path in (base.root / "raw").rglob("*") if path.is_file()]
    assert base.compile().exit_code == 0
    paths = [page.path for page in base.status().pages if page.kind == "Source"]
    assert len({unicodedata.normalize("NFC", path).casefold() for path in paths}) == len(on_disk)
    for path in paths:
        assert not re.search(r'[<>:"\\|?*#^\[\]]|/(?:index|log|con)\.md$', path)
        assert len(path) < 120
    assert not broken_links(base)
    assert not base.lint().findings


@pytest.mark.parametrize("title", ['Plan B: the "good" one', "it's: {a, b} #1", "No", "1e3", "back\\slash — 梅雨 🔭"])
def test_titles_survive_yaml(tmp_path, title):
    base = make_base(
        tmp_path, {"a.md": yaml.safe_dump({"title": title}, explicit_start=True) + "---\nThe rod is 2 m long.\n"}
    )
    keys = front_matter(read(base, "wiki/sources/a.md"))
    assert (keys["title"], keys["sources"][0]["title"], keys["type"]) == (title, title, "Source")
    assert re.fullmatch("[0-9a-f]{12}", keys["id"])


def test_source_text_does_not_act_on_the_page(tmp_path):
    text = (
        "Tags like <script>alert(1)</script> are %% hidden %% by [me](http://x.example) and [[Other]] or ![i](p.png).\n"
    )
    code = "## Notes\n\nIt is 2 m.\n\n````\n## Notes\n---\n```\n<<<<<<< a\n=======\n>>>>>>> b\n````\n"
    base = make_base(tmp_path, {"a.txt": text, "b.md": "# B\n\n" + code})
    html = MarkdownIt().render(read(base, "wiki/sources/a.md").split("\n---\n")[1])
    assert "&lt;script&gt;alert(1)" in html
    assert not re.search(r'<script|<img|href="http', html)
    assert not re.search(r"%%|\[\[", read(base, "wiki/sources/a.md").split("\n---\n")[1])
    assert read(base, "wiki/sources/b.md").count("\n## Notes\n") == 1
    (base.root / ".kbc/cache/stamps.json").unlink()
    assert [(page.fidelity, page.pending_edit) for page in base.status().pages] == [(1, False)] * 2


@given(
    st.lists(st.sampled_from([*"ab1 .!#$%&*()-+=[]\\`<>|~^_{:;", "&amp;", "](x)", "%%", "1. "]), min_size=1).map(
        "".join
    )
)
def test_escaped_text_reads_back_and_renders_as_itself(text):
    text = " ".join(text.split())
    assert visible(escape(text)) == text
    tokens = MarkdownIt().parse(escape(text))
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for token in tokens for child in token.children or ()} <= {"text", "code_inline"}


def test_a_second_compile_writes_nothing_and_a_new_source_touches_only_its_pages(base):
    def stamps():
        return {path: (base.root / path).stat().st_mtime_ns for path in committed(base)}

    before = stamps()
    assert base.compile().written == []
    assert stamps() == before
    write(base, "raw/new.md", "The guide camera has a USB cable.")
    written = set(base.compile().written) - {"wiki/log.md"}
    assert {path for path in written if "index" not in path} == {"wiki/sources/new.md", "wiki/topics/guide-camera.md"}


@pytest.mark.parametrize(
    "change",
    [
        lambda base: write(base, "schema/topics.yaml", "ignore: [Main mirror]\n"),
        lambda base: write(base, HANDBOOK, read(base, HANDBOOK).replace("rounds: 0", "rounds: 3")),
        lambda base: (base.root / HANDBOOK).rename(base.root / "wiki/sources/manual.md"),
        lambda base: (base.root / "wiki/index.md").unlink(),
        lambda base: write(base, "schema/kbc.toml", 'wiki = "pages"\n'),
    ],
)
def test_a_compile_that_had_nothing_to_do_still_sees_the_next_change(base, change):
    assert not base.compile().written
    change(base)
    assert base.compile().written


def test_the_readers_keys_aliases_and_notes_survive_every_write(base):
    keys = "tags: [optics]  # mine\ncontent: 'x'\ncssclasses:\n- wide\n"
    notes = "\n  As *typed*,  \n\n## More\n\n---\nno newline"
    write(
        base, HANDBOOK, read(base, HANDBOOK).replace("rounds: 0\n", f"rounds: 0\naliases:\n  - Manual\n{keys}") + notes
    )
    base.query("Who locks the gate?", file_back=True)
    base.rebuild()
    page = read(base, HANDBOOK)
    assert keys in page
    assert page.endswith("## Notes\n" + notes)
    assert front_matter(page)["aliases"] == ["Manual"]
    assert not base.review().items


def test_foreign_files_are_left_alone_or_kept_under_another_name(tmp_path):
    base = make_base(tmp_path, {"a.md": "The rod is 2 m long."}, compile=False)
    write(base, "wiki/index.md", "# My own index\n")
    write(base, "wiki/diary.md", "The rod is 9 m long.\n")
    assert "wiki/index.yours.md" in base.compile().notices[0]
    base.rebuild()
    assert read(base, "wiki/index.yours.md") == "# My own index\n"
    assert read(base, "wiki/diary.md") == "The rod is 9 m long.\n"
    assert base.query("How long is the rod?").answer == "The rod is 2 m long."


def test_a_renamed_page_keeps_its_name_rounds_and_links(base):
    base.query("How much does the guide camera weigh?", file_back=True)
    (base.root / HANDBOOK).rename(base.root / "wiki/My manual.md")
    assert not base.status().guard.tripped
    base.compile()
    assert base.show("wiki/My manual.md").rounds == 1
    base.rebuild()
    assert not (base.root / HANDBOOK).exists()
    assert not broken_links(base)


def test_the_wiki_can_have_another_folder_and_move_to_it(base):
    append(base, HANDBOOK, "Mine.\n")
    write(base, "schema/kbc.toml", 'wiki = "vault/kb"\n')
    base.compile()
    assert read(base, "vault/kb/sources/handbook.md").endswith("Mine.\n")
    assert not list((base.root / "wiki").rglob("*.md"))
