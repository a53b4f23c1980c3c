"""A page is statements, wherever in its file they stand."""

import json
import random
import re

import pytest
from bases import HANDBOOK, alter, line_with, page_status, pages, read, rounds, wiki_text, write
from hypothesis import given
from hypothesis import strategies as st

from kbc.store import journal
from kbc.wiki.statements import parse_statements

A, B = "a" * 12, "b" * 12
TOPIC = "wiki/topics/main-mirror.md"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (f"One.[^{A}] Two.[^{A}][^{B}]", [("sentence", "One.", (A,)), ("sentence", "Two.", (A, B))]),
        (f'One. It holds. [a:1](a "{A}") Mine.', [("sentence", "One. It holds.", (A,)), ("sentence", "Mine.", ())]),
        (f"It weighs[^{A}] 4 kg.", [("sentence", "It weighs 4 kg.", (A,))]),
        (f"It is\n**big**.[^{A}] *(conclusion)*", [("sentence", "It is big.", (A,))]),
        (f"In C:\\\\[^{A}] Two.[^{B}]", [("sentence", "In C:\\", (A,)), ("sentence", "Two.", (B,))]),
        ("#safety Stay in.", [("sentence", "#safety Stay in.", ())]),
        ("> [!note] Take 2\n> Go.", [("callout", "Take 2", ()), ("sentence", "Go.", ())]),
        ("![The dome](a.png)", [("caption", "The dome", ())]),
        (f"| a |\n|---|\n| 1[^{A}] |", [("columns", "a", ()), ("unseen", "", ()), ("row", "1", (A,))]),
        (f"<!--\nOne.[^{A}]\n-->", [("unseen", "", ())]),
        (f"<div hidden>\n\nOne.[^{A}]\n\n</div>", [("unseen", "", ())]),
        ("Do ~~not~~ go %%yet%%.", [("sentence", "Do go .", ())]),
        ("See `<!-- a. B -->` now.", [("sentence", "See `<!-- a. B -->` now.", ())]),
        ("Year\n====", [("heading", "Year", ())]),
    ],
)
def test_what_a_reader_sees(markdown, expected):
    assert [(one.kind, one.text, one.facts) for one in parse_statements(markdown)] == expected


PIECES = [
    *("\n", "\n\n", " ", "    ", "\t", "- ", "1. ", "> ", "# ", "|", "|---|", "```", "---", "<!--", "-->", "%%", "~~"),
    *("Ab.", " Cd", "(", ")", "[", "]", "*", "`", "\\", "[!x]", "[^n]:", f"[^{A}]", f'[a](b "{A}")', " ^id", "\xa0"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_every_character_belongs_to_one_statement(markdown):
    statements = parse_statements(markdown)
    assert all(markdown[one.start : one.end] == one.markdown for one in statements)
    assert "".join("".join(one.markdown for one in statements).split()) == "".join(markdown.split())


def test_statements_joined_into_a_paragraph_are_a_round_and_no_loss(base):
    write(base, HANDBOOK, re.sub(r"\n- (?=.*raw/)", " ", read(base, HANDBOOK).replace("\n\n- ", "\n\n")))
    status = page_status(base, HANDBOOK)
    assert (status.fidelity, status.pending_edit) == (1, True)
    assert [finding for finding in base.lint().findings if finding.severity == "error"] == []


TYPINGS = [
    *("{}", " {} ", "\n{}\n", "\n\n## {}\n\n", "<!-- {} -->", "%%{}%%", "~~{}~~", " # {}", "\n#{} ", "**{}**"),
    *("\n\n![]({}.png)\n\n", "\n- [a](https://example.org/{})\n", '[a](b.md "{}")', "[[{}|a]]", " ^{}\n"),
    *("\n\n[a]: {}\n\n", "\n\n```{}\n```\n\n", "\n> [!{}]\n", '<a title="{}">', "\n{}: 1\n", "\ntitle: {}\n"),
]


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_typed_anywhere_is_afterwards_on_a_page_or_in_review(base, seed):
    rng, words = random.Random(seed), []
    base.query("How much does the main mirror weigh?", file_back=True)
    for path in rng.sample(sorted([*pages(base), "wiki/log.md"]), 20):
        text = read(base, path)
        for place in sorted(rng.sample(range(len(text)), 3), reverse=True):
            words.append(f"zq{len(words)}x")
            text = text[:place] + rng.choice(TYPINGS).format(words[-1]) + text[place:]
        write(base, path, text)
    base.rebuild(accept=True)
    kept = wiki_text(base) + " ".join(item.typed for item in base.review().items)
    assert [word for word in words if word not in kept] == []


def visible_digits(text):
    unseen = re.compile(r"\]\([^()]*\)|\[\^\w+\]|^(?:id|rounds): .*|resource: \S+", re.M)
    return [found.start() for found in re.finditer(r"\d", unseen.sub(lambda found: " " * len(found[0]), text))]


@pytest.mark.parametrize("seed", range(6))
def test_any_change_to_a_visible_number_is_a_finding_and_lowers_fidelity(base, seed):
    rng = random.Random(seed)
    base.query("Was the Heron Telescope built in 1987?", file_back=True)
    changed = [path for path in sorted([*pages(base), "wiki/log.md"]) if visible_digits(read(base, path))]
    for path in changed:
        text = read(base, path)
        place = rng.choice(visible_digits(text))
        write(base, path, text[:place] + rng.choice("123456789".replace(text[place], "")) + text[place + 1 :])
    assert {page.path for page in base.status().pages if page.fidelity < 1} == set(changed)
    rules = ("altered-statement", "deleted-statement")
    assert {finding.page for finding in base.lint().findings if finding.rule in rules} == set(changed)


def test_front_matter_laid_out_anew_is_no_change(base):
    import yaml

    _, front, body = read(base, TOPIC).split("---\n", 2)
    write(base, TOPIC, f"---\n{yaml.safe_dump(yaml.safe_load(front), width=30)}---\n{body}")
    assert not page_status(base, TOPIC).pending_edit


@pytest.mark.parametrize("address", ["../topics/Mirror%20notes.md", "Mirror%20notes.md"])
def test_links_that_an_editor_changes_for_a_rename_are_nobodys_writing(base, address):
    (base.root / TOPIC).rename(base.root / "wiki/topics/Mirror notes.md")
    alter(base, HANDBOOK, "../topics/main-mirror.md", address)
    base.compile()
    assert (rounds(base), base.review().items) == ({}, [])


@pytest.mark.parametrize("correction", [" It takes 75 seconds now.", " (it takes 75 seconds now)"])
def test_promote_keeps_a_correction_typed_after_a_citation(base, correction):
    line = line_with(base, HANDBOOK, "takes 90 seconds")
    alter(base, HANDBOOK, line, f"{line.rstrip()}{correction}\n")
    base.rebuild()
    [item] = base.review().items
    base.review(item.id, action="promote")
    assert "raw/notes/" in line_with(base, HANDBOOK, "75 seconds now")


def test_a_save_at_the_moment_of_replacing_the_file_reaches_review(base, monkeypatch):
    move = journal._move

    def save_first(staged, target):
        if target == base.root / HANDBOOK:
            with target.open("a", encoding="utf-8") as page:
                page.write("Saved just in time.\n")
        move(staged, target)

    monkeypatch.setattr(journal, "_move", save_first)
    base.query("Who locks the gate?", file_back=True)
    assert [item.text for item in base.review().items] == ["Saved just in time."]


def test_a_record_with_an_unknown_key_stays_and_keeps_it(base):
    manifest = ".kbc/pages.jsonl"
    write(base, manifest, read(base, manifest).replace(f'"path":"{TOPIC}"', f'"colour":"red","path":"{TOPIC}"'))
    base.query("Who locks the gate?", file_back=True)
    alter(base, TOPIC, "48 kg", "84 kg")
    assert page_status(base, TOPIC).fidelity < 1
    assert [json.loads(row)["path"] for row in read(base, manifest).splitlines() if '"red"' in row] == [TOPIC]


def test_a_compile_that_sets_off_a_rebuild_names_what_it_compiled(base):
    alter(base, HANDBOOK, "200 g", "800 g")
    write(base, "raw/owls.md", "Owls nest under the roof.")
    result = base.compile()
    assert (result.rebuild.published, result.compiled) == (True, ["raw/owls.md"])
