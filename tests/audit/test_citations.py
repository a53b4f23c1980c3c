import pytest

CLAIMS = "The ferry has room for 420 passengers.\n\nCider is pressed from windfall apples in a granite mill.\n"
"""The second is a finding only on a page that is known to cite the ferry and nothing else."""
FAULT = "The ferry has room for 420 passengers."


@pytest.mark.parametrize(
    "front",
    [
        "sources:\n  - raw/articles/ferry.md",
        "sources:\n- ../../raw/articles/ferry.md",
        "sources: [raw/articles/ferry.md]",
        'sources: ["ferry.md"]',
        "sources: ferry",
        "sources: [ferry.pdf]",
        "source: raw/articles/ferry.md#L6",
        "sources: [raw/articles/]",
        "sources: [https://example.org/skarvik/ferry]",
        "sources:\n  - http://www.example.org/skarvik/ferry/?utm_source=feed",
        "sources:\n  - {title: Boats, url: https://example.org/skarvik/ferry}",
        "sources: [The Skarvik ferry]",
        "sources: [ferry-article]",
        "sources: [[ferry-article]]",
        'sources: ["[[sources/ferry-article|the article]]"]',
        "sources: [wiki/sources/ferry-article.md]",
        'title: Boats: a "history\ntags: [unclosed\nsources:\n  - ferry.md',
        "sources: [ferry.md\n\tbroken: {",
    ],
)
def test_sources_in_front_matter(wiki, front):
    wiki.write("wiki/sources/ferry-article.md", "---\nsource_file: raw/articles/ferry.md\n---\n# Article\n")
    wiki.write("wiki/concepts/crossing.md", f"---\n{front}\n---\n{CLAIMS}")
    assert wiki.rules() == ["changed-number", "uncited-source"]


@pytest.mark.parametrize(
    "citation",
    [
        "## Sources\n\n- [Ferry](../../raw/articles/ferry.md)",
        "## Sources\n\n- [Ferry](../raw/articles/ferry.md), 2019, 88 pages",
        "## References\n\n1. `raw/articles/ferry.md`",
        "## Sources\n\n- ferry.md",
        "## Sources\n\n- https://example.org/skarvik/ferry",
        "## Sources\n\n- [[ferry-article|The article]]",
        "**Sources**: ferry.md",
        "It sails in fog.[^1]\n\n[^1]: raw/articles/ferry.md, 21:13",
        "It sails in fog.[^a]\n\n[^a]: [[ferry-article]], §5.4",
        "It sails in fog (source: ferry.md).",
        "It sails in fog.^[ferry.md]",
        "It sails in fog ([ferry](../raw/articles/ferry.md)).",
        "It sails in fog, as [[ferry-article|the article]] tells.",
        "| Boat | Told in |\n|---|---|\n| ferry | [[ferry-article\\|the article]] |",
    ],
)
def test_sources_in_the_body(wiki, citation):
    wiki.write("wiki/sources/ferry-article.md", "---\nurl: https://example.org/skarvik/ferry\n---\n# Article\n")
    wiki.write("wiki/concepts/crossing.md", f"{CLAIMS}\n{citation}\n")
    assert wiki.rules() == ["changed-number", "uncited-source"]


def test_a_source_page_stands_for_the_raw_file_of_its_name(wiki):
    wiki.write("wiki/sources/ferry.md", CLAIMS)
    assert wiki.rules() == ["changed-number", "uncited-source"]


def test_a_transcript_is_found_by_its_video_and_read_without_its_times(wiki):
    lines = (
        "[00:09] so um the move took us eighteen months\n[16:23] and we didn't lose a single invoice in the cutover\n"
    )
    wiki.write("raw/talk.md", f"---\nsource: https://www.youtube.com/watch?v=abc\n---\n{lines}")
    claims = "The move took 18 months (00:09).\nThe move took 28 months [00:09].\nNo invoices were lost in the cutover."
    wiki.write("wiki/a.md", f"---\nsources: [https://youtu.be/abc?t=9]\n---\n{claims}\n")
    assert [(f.line, f.rule, f.severity) for f in wiki.audit().findings] == [(5, "changed-number", "error")]


def test_source_pages_that_cite_each_other_end(wiki):
    wiki.write("wiki/sources/a.md", f"---\nsources: [b]\n---\n{FAULT}\n")
    wiki.write("wiki/sources/b.md", "---\nsources: [a, ferry.md]\n---\n")
    assert wiki.rules() == ["changed-number"]


@pytest.mark.parametrize(
    ("text", "line", "rule"),
    [
        ("---\nsources:\n  - ferry.md\n  - raw/gone.md\n---\n", 4, "missing-source"),
        ("---\nsources: [ferry.md, gone.pdf]\n---\n", 2, "missing-source"),
        ("---\nsources: [lost-article]\n---\n", 2, "missing-source"),
        ("# A\n\n## Sources\n\n- [Gone](../raw/gone.md)\n", 5, "missing-source"),
        ("# A\n\n[^1]: raw/gone.md\n", 3, "missing-source"),
        ("# A\n\n[[galley|The galley]] and [[galley]]\n", 3, "broken-link"),
        ("# A\r\n\r\n## See also\r\n\r\n- [Galley](../concepts/galley.md)\r\n", 5, "broken-link"),
        ("| Room | Page |\n|---|---|\n| aft | [[galley\\|here]] |\n", 3, "broken-link"),
    ],
)
def test_a_reference_that_leads_nowhere(wiki, text, line, rule):
    wiki.write("wiki/concepts/crossing.md", text)
    assert [(finding.line, finding.rule) for finding in wiki.audit().findings] == [(line, rule)]


def test_links_that_a_wiki_can_follow_are_not_broken(wiki):
    wiki.write("wiki/entities/Upper Saloon.md", "---\naliases: [lounge]\n---\n# Saloon deck\n")
    wiki.write("wiki/assets/map.png", b"\x89PNG")
    wiki.write("wiki/index.md", "# Index\n")
    links = "[[upper-saloon]] [[Upper Saloon#Seats|seats]] [[lounge]] [[Saloon deck]] [[index]] ![[map.png]] [[#top]]"
    wiki.page(f"{links} [a](../entities/Upper%20Saloon.md) [b](mailto:a@example.org) `[[code]]`\n\n```\n[[code]]\n```")
    assert wiki.rules() == []


@pytest.mark.parametrize(
    "aside",
    [
        "## See also\n\n- {}",
        "## Related pages\n\n### Boats\n\n{}",
        "> [!synthesis]\n> {}",
        "> [!note] Synthesis\n> {}",
        "> [!inference]- Mine\n>\n> {}",
        "> **Synthesis:** {}",
        "{} ^[inferred]",
        "<!-- {} -->",
        "```\n{}\n```",
    ],
)
def test_what_is_no_claim_about_the_sources_is_skipped(wiki, aside):
    wiki.page(f"{aside.format(FAULT)}\n\n## Deck\n\nThe hull was designed by Petra Vinterberg.")
    assert wiki.rules() == ["unknown-name"]


def test_an_ordinary_callout_is_checked(wiki):
    wiki.page(f"> [!note] Capacity\n> {FAULT}")
    assert [(finding.line, finding.rule) for finding in wiki.audit().findings] == [(5, "changed-number")]


def test_index_and_log_are_skipped(wiki):
    for name in ("index.md", "log.md", "concepts/index.md", "concepts/crossing.md"):
        wiki.page(FAULT, f"wiki/{name}")
    assert [finding.page for finding in wiki.audit().findings] == ["wiki/concepts/crossing.md"]


def test_a_file_named_in_the_note_on_a_source_is_not_cited(wiki):
    wiki.write("wiki/a.md", "# A\n\n## Sources\n\n- `raw/articles/ferry.md` — why the crew keep a `RULES.md`\n")
    assert wiki.rules() == []


def test_a_quotation_in_the_note_on_a_source_is_checked(wiki):
    note = 'Brekke: "we sail in any weather that the eagles will fly in"'
    wiki.write("wiki/a.md", f"# A\n\n## Sources\n\n- `raw/articles/ferry.md` — {note}\n")
    assert [(finding.rule, finding.text) for finding in wiki.audit().findings] == [("altered-quotation", note)]


def test_the_writer_s_own_callout_ends_at_an_empty_line(wiki):
    wiki.page(f"> [!synthesis]\n> Boats are a way of life.\n\n> [!warning] Capacity\n> {FAULT}")
    assert wiki.rules() == ["changed-number"]
